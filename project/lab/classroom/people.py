"""The one rule for whose something is: by ID where there is one, and otherwise by whole name.

It matches work to a roster, and late folders, sheets and gradebooks to a report.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

ANONYMOUS = re.compile(r"(?i)((participant|anon) \w+)?")  # or nameless


@dataclass(frozen=True)
class Person:
    name: str
    id: str = ""  # the platform's
    team: str = ""
    other_ids: Sequence[str] = ()  # that a roster gives, such as an email address
    source: str = ""  # the path that keeps them apart from a namesake, where no ID does

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


class People:
    """A list in which to look someone up. Each person is known by their place in it."""

    def __init__(self, people: Sequence[Person], layout: str = "") -> None:
        self.everyone = people
        self._is_moodles = layout == "Moodle"  # There, a team's number may be a person's too.
        self._has_teams = self._is_moodles and any(person.team for person in people)
        self._places: dict[tuple[str, str], set[int]] = defaultdict(set)
        for place, person in enumerate(people):
            # Numbers from two systems coincide by chance, so only the first ID may be one.
            ids = [person.id, *(id_ for id_ in person.other_ids if not id_key(id_).isdigit())]
            keys = [("id", id_key(id_)) for id_ in ids] + [("team", name_key(person.team))]
            keys += [("name", name_key(person.name))]
            keys += [("spelling", spelling) for spelling in _spellings(person.name)]
            for key in keys:
                self._places[key] |= {place} if key[1] else set()

    def find(self, name: str, id_: str = "", by_id_alone: bool = False) -> list[int]:
        """One person, or each member of a team. It is no one if name and ID disagree."""
        named = self._named(name)
        if self._has_teams and not named and (team := self._places["team", name_key(name)]):
            return sorted(team)
        numbered = self.with_id(id_ or name)
        if numbered and (named or (id_ and self._is_moodles)):
            found = {p for p in numbered if p in named or self._is_anonymous(name, p)}
        else:
            found = numbered or {p for p in named if not (by_id_alone and self.everyone[p].id)}
        return list(found) if len(found) == 1 else []

    def with_id(self, id_: str) -> set[int]:
        return self._places["id", id_key(id_)]

    def match(self, owners: Sequence[Person]) -> dict[int, int]:
        """For each person whom just one of these can be, the place of that one."""
        # Once the list is seen to hold the platform's IDs, a name with another is a namesake's.
        same_ids = any(o.id and self.with_id(o.id) & {*self.find(o.name, o.id)} for o in owners)
        claims = defaultdict(list)
        for index, owner in enumerate(owners):
            for place in self.find(owner.name, owner.id, by_id_alone=same_ids and bool(owner.id)):
                claims[place].append(index)
        matched = {}
        for place, indexes in claims.items():
            best = [index for index in indexes if place in self.with_id(owners[index].id)]
            if len(best or indexes) == 1:
                matched[place] = (best or indexes)[0]
        return matched

    def _named(self, name: str) -> set[int]:
        """As written, or else in another order. Accents may be dropped, but not changed."""
        alike = self._places["spelling", _unaccented(name_key(name))]
        return self._places["name", name_key(name)] or {
            place for place in alike if _accents_agree(name, self.everyone[place].name)
        }

    def _is_anonymous(self, name: str, place: int) -> bool:
        theirs = not self._has_teams and ANONYMOUS.fullmatch(self.everyone[place].name)
        return bool(theirs or ANONYMOUS.fullmatch(name))


def named_by(label: str) -> Person:
    """The label "Jo Li (1002)" is a name and an ID."""
    both = re.fullmatch(r"(.+) \(([^()]+)\)", label)
    return Person(both[1], both[2]) if both else Person(label)


def id_key(text: str) -> str:
    """What is left of an ID, whatever a spreadsheet did to it: 007 is 7, and so is 7.0."""
    text = text.strip().casefold()
    number = re.fullmatch(r"""(?:'|=")?0*(\d+)(?:[.,]0+)?"?""", text)
    return number[1] if number else text


def name_key(name: str) -> str:
    """Its letters and digits alone, so that Ada Okafor is ada_okafor."""
    return "".join(words_in(name))


def words_in(name: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", name).casefold()
    return tuple("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split())


def _spellings(name: str) -> set[str]:
    """Beginning at each word: "adaokafor", and Canvas's "okaforada"."""
    words = words_in(_unaccented(name))
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _accents_agree(one: str, other: str) -> bool:
    accented = [sorted(c for c in name_key(name) if _unaccented(c) != c) for name in (one, other)]
    return not all(accented) or accented[0] == accented[1]


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
