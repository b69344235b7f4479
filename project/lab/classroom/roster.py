"""Match a class list to the submissions. A doubtful match is reported, not made.

An ID beats a name, and the name as written beats one reordered or without accents.
"""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from project.lab.checker.intake.workbook import Submission, Unused
from project.lab.classroom.class_list import Person, first_name_first
from project.lab.classroom.submissions import GARBLED, Learner, with_unique_names

NOTHING = "nothing was handed in"
UNMATCHED = "no submission could be matched to this name for certain"
NOT_LISTED = "Not on the roster."
IN_DOUBT = ("Doubtful", NOT_LISTED)  # how each note begins that leaves open whose a row is


class Evidence(IntEnum):
    LIKE_NAME = 1  # in another order, squeezed, or without its accents
    SAME_NAME = 2
    SAME_ID = 3


def apply_roster(
    learners: list[Learner], people: list[Person], unused: Sequence[Unused] = ()
) -> list[Learner]:
    """`unused` holds the files that are no learner's, one of which may bear an absent name."""
    spellings = [_spellings(person.name) for person in people]
    fits = [_candidates(learner, people, spellings) for learner in learners]
    sure = _sure_matches(fits)
    absent = [index for index in range(len(people)) if index not in sure.values()]

    result = []
    rumours = {index: _files_named_after(people[index], unused) for index in absent}
    for row, learner in enumerate(learners):
        notes = [note for note in learner.notes if note != GARBLED]  # A match settles that.
        if row in sure:
            person = people[sure[row]]
            id_ = learner.id or _id(person)
            result.append(replace(learner, name=person.name, id=id_, notes=notes))
            continue
        alike = [i for i in absent if _resembles(learner, people[i], spellings[i])]
        maybe = sorted({*fits[row][1], *alike})
        for index in rumours.keys() & maybe:
            rumours[index].append(learner.submission.name)
        names = " or ".join(_told_apart(people[index], people) for index in maybe[:5])
        note = f"Doubtful match, not made: it may be {names}." if maybe else NOT_LISTED
        notes += [note, GARBLED] if learner.in_a_code_page else [note]
        result.append(replace(learner, notes=notes))

    for index, names_in_doubt in rumours.items():
        person, which = people[index], " or ".join(names_in_doubt[:5])
        notes = [f"Doubtful match, not made: {which} may be theirs."] if which else []
        submission = Submission(person.name, problem=UNMATCHED if which else NOTHING)
        result.append(Learner(submission, person.name, _id(person), None, notes))
    return with_unique_names(result)


def has_handed_in(learner: Learner) -> bool:
    return learner.submission.problem not in (NOTHING, UNMATCHED)


def is_one_name(one: str, other: str) -> bool:
    return bool(_spellings(one) & _spellings(other))


def sure_matches(learners: Sequence[Learner], people: list[Person]) -> dict[int, int]:
    """The place of each learner's person, where there is no doubt."""
    spellings = [_spellings(person.name) for person in people]
    return _sure_matches([_candidates(learner, people, spellings) for learner in learners])


def _told_apart(person: Person, people: list[Person]) -> str:
    has_a_namesake = sum(other.name == person.name for other in people) > 1
    return f"{person.name} ({_id(person)})" if has_a_namesake and person.ids else person.name


def _sure_matches(fits: list[tuple[Evidence, list[int]]]) -> dict[int, int]:
    """A submission's person, if it has one candidate and no other has as good a claim to them."""
    claims: dict[int, list[Evidence]] = {}
    for evidence, found in fits:
        if len(found) == 1:
            claims.setdefault(found[0], []).append(evidence)
    sure = {}
    for row, (evidence, found) in enumerate(fits):
        if len(found) == 1:
            as_good = [claim for claim in claims[found[0]] if claim >= evidence]
            if len(as_good) == 1:
                sure[row] = found[0]
    return sure


def _candidates(
    learner: Learner, people: list[Person], spellings: list[set[str]]
) -> tuple[Evidence, list[int]]:
    own = _spellings(learner.name)
    by_name = [
        index
        for index, theirs in enumerate(spellings)
        if own & theirs and _accents_agree(learner.name, people[index].name)
    ]
    key = (learner.id or learner.name).casefold()
    by_id = [index for index, person in enumerate(people) if _id(person).casefold() == key]
    by_id = by_id or [index for index, person in enumerate(people) if key in _handles(person)]
    if by_id and by_name:
        by_both = [index for index in by_id if index in by_name]
        return Evidence.SAME_ID, by_both or by_id + by_name  # If they disagree, it is doubtful.
    if by_id:
        return Evidence.SAME_ID, [i for i in by_id if _id_is_enough(learner, key, people[i])]
    numbered_otherwise = any(_id(people[i]).isdigit() and learner.id.isdigit() for i in by_name)
    if numbered_otherwise and " " not in learner.name:
        return Evidence.LIKE_NAME, []
    exact = [i for i in by_name if _as_written(people[i].name) == _as_written(learner.name)]
    return (Evidence.SAME_NAME, exact) if exact else (Evidence.LIKE_NAME, by_name)


def _id_is_enough(learner: Learner, key: str, person: Person) -> bool:
    """Numbers from two systems coincide by chance, so a name must not speak against the ID."""
    if learner.name.casefold() == key:
        return True
    if key.isdigit() and key != _id(person):
        return False
    if learner.name.casefold() in (f"participant {key}", f"anon {key}"):
        return True
    if " " in learner.name:
        return bool(_words(learner.name) & _words(person.name))
    squeezed = _letters(learner.name)
    return any(
        squeezed.startswith(word) or squeezed.endswith(word) or word.startswith(squeezed)
        for word in _words(person.name)
        if len(word) > 1 or not word.isascii()
    )


def _accents_agree(one: str, other: str) -> bool:
    """A platform may drop every accent, but different accents make a different name."""
    accented = [
        sorted(letter for letter in "".join(_as_written(name)) if _unaccented(letter) != letter)
        for name in (one, other)
    ]
    return not all(accented) or accented[0] == accented[1]


def _as_written(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", first_name_first(name).casefold())


def _files_named_after(person: Person, unused: Sequence[Unused]) -> list[str]:
    words = {word for word in _words(person.name) if len(word) > 1}
    return [file.origin for file in unused if not file.routine and words & _words(file.origin)]


def _resembles(learner: Learner, person: Person, spellings: set[str]) -> bool:
    own = _letters(learner.name)
    words = _words(learner.name)
    theirs = _words(person.name)
    shares_a_long_word = any(word in own for word in theirs if len(word) > 2)
    shares_a_short_word = any(word in words for word in theirs if len(word) == 2)
    possible_ids = {learner.id.casefold(), *filter(str.isalpha, words)} - {""}
    shares_an_id = bool(_handles(person) & possible_ids)
    may_be_garbled = learner.in_a_code_page and not person.name.isascii()
    if shares_a_long_word or shares_a_short_word or shares_an_id or may_be_garbled:
        return True
    return bool(difflib.get_close_matches(own, spellings, 1, 0.8))


def _spellings(name: str) -> set[str]:
    """The name's letters, beginning at each word: "adaokafor" and Canvas's "okaforada"."""
    words = [word for word in re.findall(r"[^\W_]+", _unaccented(name)) if word != "workbook"]
    turned = {"".join(words[start:] + words[:start]) for start in range(len(words))}
    return turned - {""}


def _handles(person: Person) -> set[str]:
    return {part.casefold() for value in person.ids for part in (value, value.partition("@")[0])}


def _id(person: Person) -> str:
    return person.ids[0] if person.ids else ""


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _unaccented(name)))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]", _unaccented(text)))


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
