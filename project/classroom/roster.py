"""Read a class list, and match it to the submissions. A doubtful match is reported, not made."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from project.classroom.submissions import Learner, with_unique_names
from project.course.intake.workbook import Submission, Unused

# What each platform calls its columns, best first, in letters and digits only.
FULL_NAME = ["student", "fullname", "name", "studentname", "learner", "displayname", "identifier"]
FIRST_NAME = ["firstname", "givenname", "forename", "first"]
LAST_NAME = ["lastname", "surname", "familyname", "last"]
IDS = [
    *("id", "username", "githubusername", "identifier", "sid", "studentid", "sisuserid"),
    *("sisloginid", "idnumber", "userid", "emailaddress", "email"),
]
NOT_PEOPLE = {"pointspossible", "manualposting", "studenttest", "teststudent", ""}
CODE_PAGES = [720, 737, 775, 850, 852, 857, 862, 866, 874, 932, 936, 949, 950, 1250, 1251, 1252]
NOTHING = "nothing was handed in"
UNMATCHED = "no submission could be matched to this name for certain"


class Evidence(IntEnum):
    LIKE_NAME = 1  # in another order, squeezed, or without its accents
    SAME_NAME = 2
    SAME_ID = 3


class Person(NamedTuple):
    name: str
    ids: list[str]  # The first is the one that the platform puts in file names.


def parse_roster(text: str, file: str) -> list[Person]:
    text = re.sub(r"(?i)\A\s*\"?sep=.\"?\n", "", text)
    try:
        tables = [
            _table(
                list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=mark != "\t"))
            )
            for mark in ",;\t|"
        ]
    except csv.Error as error:
        raise ValueError(f"{file} cannot be read as a roster: {error}") from None
    width, people = max(tables, key=lambda table: table[0])
    if width < 2:
        people = _plain_list(text, file)
    people = [person for person in people if _letters(person.name) not in NOT_PEOPLE]
    if not people:
        raise ValueError(f"{file} names nobody; give the platform's export, or one name a line")
    return people


def _table(rows: list[list[str]]) -> tuple[int, list[Person]]:
    """How many columns the header has, if there is one, and the people beneath it."""
    for start, row in enumerate(rows):
        header = [_letters(cell) for cell in row]
        if len({*FULL_NAME, *FIRST_NAME, *LAST_NAME, *IDS} & set(header)) >= min(
            2, len(header)
        ) > 1 or (len(header) > 1 and set(FULL_NAME) & set(header) and all(header)):
            body = [cells for cells in rows[start + 1 :] if cells != row]  # A header may repeat.
            return len(header), [_person(dict(zip(header, cells, strict=False))) for cells in body]
    return 0, []


def _person(cells: dict[str, str]) -> Person:
    def values(columns: list[str]) -> list[str]:
        found = [" ".join(cells.get(column, "").split()) for column in columns]
        return [value for value in found if value]

    # A spreadsheet may have turned 1001 into 1001.0 or ="1001".
    ids = [re.sub(r'^Participant |^=?["\']|"$|(?<=\d)\.0+$', "", value) for value in values(IDS)]
    name = " ".join(values(FIRST_NAME)[:1] + values(LAST_NAME)[:1])
    identifier = "".join(values(["identifier"]))
    if "fullname" in cells and identifier in ids:  # Moodle: "Participant 7", in any language
        ids[ids.index(identifier)] = re.sub(r"^\D+(?=\d+$)", "", identifier)
    if "githubusername" in cells and re.fullmatch(r"[^\d@]+ [^\d@]+", identifier):
        name = identifier  # What the instructor typed is better than a profile's nickname.
    name = name or next(iter(values(FULL_NAME) + ids), "")
    return Person(_first_name_first(name), ids)


def _plain_list(text: str, file: str) -> list[Person]:
    people = []
    for number, line in enumerate(text.split("\n"), start=1):
        name = " ".join(re.sub(r"^\s*(\d+[.)]|[-*\u2022])\s", "", line).split()).strip("\"',; ")
        if len(re.findall("[,;|]", name)) > 1:
            raise ValueError(
                f"{file} line {number} has several columns, but no header names them; add one, such"
                " as Name,ID, or give one name a line"
            )
        if _letters(name) not in (*FULL_NAME, "names", "students") and not name.startswith("#"):
            address = re.fullmatch(r"(.*?)\W*([^\s<,]+@[^\s>]+)>?", name)
            name, ids = (address[1] or address[2], [address[2]]) if address else (name, [])
            people.append(Person(_first_name_first(name), ids))
    return people


def _first_name_first(name: str) -> str:
    last, comma, first = name.partition(",")
    return unicodedata.normalize("NFC", f"{first.strip()} {last.strip()}" if comma else name)


def apply_roster(
    learners: list[Learner], people: list[Person], unused: Sequence[Unused] = ()
) -> list[Learner]:
    """`unused` holds the files that are no learner's, one of which may bear an absent name."""
    spellings = [_spellings(person.name) for person in people]
    every_spelling = {spelling for own in spellings for spelling in own}
    learners = [_in_its_code_page(learner, every_spelling) for learner in learners]
    fits = [_candidates(learner, people, spellings) for learner in learners]
    sure = _sure_matches(fits)
    absent = [index for index in range(len(people)) if index not in sure.values()]

    result = []
    rumours = {index: _files_named_after(people[index], unused) for index in absent}
    for row, learner in enumerate(learners):
        if row in sure:
            person = people[sure[row]]
            result.append(replace(learner, name=person.name, id=learner.id or _id(person)))
            continue
        alike = [i for i in absent if _resembles(learner, people[i], spellings[i])]
        maybe = sorted({*fits[row][1], *alike})
        for index in rumours.keys() & maybe:
            rumours[index].append(learner.submission.name)
        names = " or ".join(_told_apart(people[index], people) for index in maybe[:5])
        note = f"Doubtful match, not made: it may be {names}." if maybe else "Not on the roster."
        result.append(replace(learner, notes=[*learner.notes, note]))

    for index, names_in_doubt in rumours.items():
        person, which = people[index], " or ".join(names_in_doubt[:5])
        notes = [f"Doubtful match, not made: {which} may be theirs."] if which else []
        submission = Submission(person.name, problem=UNMATCHED if which else NOTHING)
        result.append(Learner(submission, person.name, _id(person), None, notes))
    return with_unique_names(result)


def _told_apart(person: Person, people: list[Person]) -> str:
    has_a_namesake = sum(other.name == person.name for other in people) > 1
    return f"{person.name} ({_id(person)})" if has_a_namesake and person.ids else person.name


def _in_its_code_page(learner: Learner, spellings: set[str]) -> Learner:
    """An old zip does not say how its names are encoded. A name on the roster can settle it."""
    readings = set()
    if not _spellings(learner.name) & spellings:
        for page in CODE_PAGES:
            with suppress(UnicodeError):
                readings.add(learner.name.encode("cp437").decode(f"cp{page}"))
    known = [name for name in readings if _spellings(name) & spellings]
    return replace(learner, name=known[0]) if len(known) == 1 else learner


def _sure_matches(fits: list[tuple[Evidence, list[int]]]) -> dict[int, int]:
    """A submission's person, if it has one candidate and no other has as good a claim to them."""
    claims: dict[int, list[Evidence]] = {}
    for evidence, found in fits:
        if len(found) == 1:
            claims.setdefault(found[0], []).append(evidence)
    return {
        row: found[0]
        for row, (evidence, found) in enumerate(fits)
        if len(found) == 1 and sum(other >= evidence for other in claims[found[0]]) == 1
    }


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
    if by_id and by_name:  # They may disagree.
        return Evidence.SAME_ID, [i for i in by_id if i in by_name] or by_id + by_name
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
    return re.findall(r"[^\W_]+", _first_name_first(name).casefold())


def _files_named_after(person: Person, unused: Sequence[Unused]) -> list[str]:
    words = {word for word in _words(person.name) if len(word) > 1}
    return [file.origin for file in unused if not file.routine and words & _words(file.origin)]


def _resembles(learner: Learner, person: Person, spellings: set[str]) -> bool:
    own = _letters(learner.name)
    words = _words(learner.name)
    shares_a_name = any(
        word in own if len(word) > 2 else len(word) == 2 and word in words
        for word in _words(person.name)
    )
    same_id = bool(_handles(person) & {learner.id.casefold(), *filter(str.isalpha, words)} - {""})
    return shares_a_name or same_id or bool(difflib.get_close_matches(own, spellings, 1, 0.8))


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
