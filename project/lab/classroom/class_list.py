"""Read a roster: a header that leaves no doubt, a plain list, or the columns that flags name.

Anything else is refused, since a wrong guess gives half names and calls a whole class absent.

Rows above the header are skipped. A plain list may have bullets, email addresses and `#` comments.
There `Okafor, Ada` is one name, but `Okafor,Ada` and `Ada Okafor, Tuesday` are two columns.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

# Headings, in lower-case letters and digits only.
WHOLE_NAME = {"name", "names", "fullname", "student", "students", "studentname", "learner"}
FIRST_NAME = {"firstname", "givenname", "forename", "first"}
LAST_NAME = {"lastname", "surname", "familyname", "last"}
IDS = [  # best first
    *("id", "username", "githubusername", "identifier", "sid", "studentid", "sisuserid"),
    *("sisloginid", "idnumber", "userid", "emailaddress", "email"),
]
NO_PART_OF_A_NAME = {*IDS, "section", "group", "role"}
# How each platform's header begins. Blackboard's, and Gradescope's other one, have a first and a
# last name.
MOODLE = ("identifier", "fullname")
GITHUB = ("identifier", "githubusername")
NAME_COMES_FIRST = {("student", "id"), ("name", "sid"), GITHUB}  # Canvas, Gradescope
NOT_PEOPLE = {"pointspossible", "manualposting", "teststudent", ""}  # Canvas's own rows
STAFF = {"instructor", "ta", "reader"}  # Gradescope lists them too, under Role.
HEADING_WORD = re.compile(r"(?i)names?\b|\b(students?|learners?|class|roster|list|id|email)\b")

Row = list[str]


class Person(NamedTuple):
    name: str
    ids: list[str]  # The first is the one that the platform puts in file names.


class Roster(NamedTuple):
    people: list[Person]
    how: str  # it was read


class Unclear(ValueError):
    """Only the instructor can say how to read it."""


def parse_roster(text: str, file: str, names: Sequence[str] = (), id_: str = "") -> Roster:
    """`names` and `id_` are columns, each by its heading or its number."""
    text = re.sub(r"(?i)\A\s*\"?sep=.\"?\n", "", text)  # a hint for Excel
    try:
        tables = [_rows(text, separator) for separator in "\t;|,"]
        tables.sort(key=lambda rows: -sum(len(row) > 1 for row in rows))
        people, how = _read(text, tables, names, id_)
    except csv.Error as error:
        raise ValueError(f"{file} cannot be read as a roster: {error}") from None
    except Unclear as why:
        widest = max(tables[0], key=len, default=[])
        columns = ", ".join(f"{n} {cell[:40]!r}" for n, cell in enumerate(widest[:20], start=1))
        raise ValueError(
            f"{file}: {why}. Its columns are: {columns}. Say which holds the name with"
            " --roster-name (once for each part, first name first), and any ID with --roster-id."
            " Give each one's heading, or its number if there is no header"
        ) from None
    people = [person for person in people if _key(person.name) not in NOT_PEOPLE]
    if not people:
        raise ValueError(f"{file} names nobody; give the platform's export, or one name a line")
    return Roster(people, how)


def _rows(text: str, separator: str) -> list[Row]:
    """With no empty rows, and no empty cells at the end of one."""
    rows = []
    for cells in csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t"
    ):
        if row := _tidied(cells):
            rows.append(row)
    return rows


def _tidied(cells: Row) -> Row:
    row = [" ".join(cell.split()) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def is_a_header(cells: Row) -> bool:
    return len(_tidied(cells)) > 1 and bool(_name_columns([_key(c) for c in _tidied(cells)]))


def is_about_a_person(heading: str) -> bool:
    return _key(heading) in WHOLE_NAME | FIRST_NAME | LAST_NAME | NO_PART_OF_A_NAME


def person_in(cells: Row, header: Row) -> Person | None:
    """Whose row of a platform's export this is."""
    row = _tidied(cells)
    people = _under(_tidied(header), [row], (), "").people if row else []
    return next((person for person in people if _key(person.name) not in NOT_PEOPLE), None)


def _read(text: str, tables: list[list[Row]], names: Sequence[str], id_: str) -> Roster:
    headings = [_key(column) for column in (*names, id_) if column and not column.isdecimal()]
    if names and not headings:
        return _without_a_header(tables[0], names, id_)
    for rows in tables:
        for start, row in enumerate(rows):
            keys = [_key(cell) for cell in row]
            if len(row) > 1 and set(headings) <= set(keys) and (names or _name_columns(keys)):
                return _under(row, rows[start + 1 :], names, id_)
    if id_ or len(names) > 1:
        raise Unclear("no header has the columns that are needed")
    return _plain_list(text, headings)


def _name_columns(keys: Row) -> list[int]:
    """Nothing, if there is doubt. Beside "Surname" or "Vorname", "Name" is only half a name."""
    first = [index for index, key in enumerate(keys) if key in FIRST_NAME]
    last = [index for index, key in enumerate(keys) if key in LAST_NAME]
    if len(first) == len(last) == 1:
        return first + last
    if tuple(keys[:2]) in NAME_COMES_FIRST:
        return [0]
    if keys.count("fullname") == 1:
        return [keys.index("fullname")]
    others = [index for index, key in enumerate(keys) if key not in NO_PART_OF_A_NAME]
    return others if len(others) == 1 and keys[others[0]] in WHOLE_NAME else []


def _column(wanted: str, header: Row) -> int:
    if wanted.isdecimal():
        found = [index for index in range(len(header)) if index + 1 == int(wanted)]
    else:
        found = [index for index, cell in enumerate(header) if _key(cell) == _key(wanted)]
    if len(found) != 1:
        raise Unclear(f"{len(found)} columns answer to {wanted!r}")
    return found[0]


def _under(header: Row, rows: list[Row], names: Sequence[str], id_: str) -> Roster:
    keys = [_key(cell) for cell in header]
    name_columns = [_column(name, header) for name in names] or _name_columns(keys)
    id_columns = [_column(id_, header)] if id_ else []
    id_columns += [keys.index(key) for key in IDS if key in keys]
    people = []
    for row in rows:
        if len(row) > len(header):
            raise ValueError(
                f"the roster's row {', '.join(row)[:80]!r} has more cells than its header; give"
                " each column a heading, and put quotes round a name that holds a comma"
            )
        cells = dict(zip(keys, row, strict=False))
        if row == header or _key(cells.get("role", "")) in STAFF:
            continue
        name, ids = _person(row, name_columns, id_columns)
        if tuple(keys[:2]) == MOODLE:  # "Participant 7", in any language
            ids = [
                re.sub(r"^\D+(?=\d+$)", "", value) if value == row[0] else value for value in ids
            ]
        if tuple(keys[:2]) == GITHUB and not names and " " not in name:
            name = first_name_first(cells.get("name", "")) or name  # The identifier is an ID.
        people.append(Person(name, ids))
    name_headings = " + ".join(header[column] for column in name_columns)
    about_ids = f"IDs from {header[id_columns[0]]}" if id_columns else "no IDs"
    return Roster(people, f"names from {name_headings}, {about_ids}")


def _without_a_header(rows: list[Row], names: Sequence[str], id_: str) -> Roster:
    rows = [row for row in rows if not row[0].startswith("#")]
    numbers = [f"column {n + 1}" for n in range(max(map(len, rows), default=0))]
    people, how = _under(numbers, rows, names, id_)
    first, *rest = rows
    has_a_heading = any(_key(cell).endswith("name") or _key(cell) in WHOLE_NAME for cell in first)
    has_digits = [bool(re.search(r"\d", "".join(row))) for row in rows]
    alone_lacks_digits = len(rest) > 1 and all(has_digits[1:]) and not has_digits[0]
    if has_a_heading or (alone_lacks_digits and len(first) > 1):
        raise Unclear(f"{people[0].name!r} may be a heading, and not a person")
    return Roster(people, f"no header, {how}")


def _person(row: Row, name_columns: list[int], id_columns: list[int]) -> Person:
    def filled(columns: list[int]) -> list[str]:
        return [row[column] for column in columns if column < len(row) and row[column]]

    # A spreadsheet may have turned 1001 into 1001.0 or ="1001".
    ids = [re.sub(r'^Participant |^=?["\']|"$|(?<=\d)\.0+$', "", id_) for id_ in filled(id_columns)]
    parts = filled(name_columns) or ids[:1]
    name = first_name_first(parts[0]) if len(parts) == 1 else " ".join(parts)
    return Person(unicodedata.normalize("NFC", name), ids)


def _plain_list(text: str, headings: list[str]) -> Roster:
    """A line is "Ada Okafor" or "Okafor, Ada", perhaps with a bullet and an email address."""
    lines = [re.sub(r"^\s*(\d+[.)]|[-*\u2022])\s", "", line) for line in text.split("\n")]
    lines = [line for line in (line.strip("\"',; \t") for line in lines) if line]
    lines = [line for line in lines if not line.startswith("#")]
    known = headings or WHOLE_NAME
    heading = next((line for line in lines if _key(line) in known), "")
    if heading:
        lines = [line for line in lines[lines.index(heading) :] if line != heading]
    elif headings:
        raise Unclear("no column has that heading")

    people, names = [], []
    for line in lines:
        address = re.fullmatch(r"(.*?)[\s,;<(\"-]*([^\s<(,;]+@[^\s,;>)]+)[>)]?", line)
        name, ids = (address[1], [address[2]]) if address else (line, [])
        is_last_then_first = re.fullmatch(r"[^,;|\t\d@]+, [^,;|\t\d@]+", name)
        if re.search("[,;|\t]", name) and not is_last_then_first:
            raise Unclear("it has several columns, and no header that leaves their meaning certain")
        names.append(name)
        people.append(Person(first_name_first(" ".join(name.split())) or ids[0], ids))
    if names and not heading:
        _require_only_names(names)
    return Roster(people, "one name a line" + (f", under {heading}" if heading else ""))


def _require_only_names(names: list[str]) -> None:
    first, *rest = names
    is_the_only_single_word = rest and " " not in first and all(" " in name for name in rest)
    is_the_only_one_with_digits = re.search(r"\d", first) and not re.search(r"\d", "".join(rest))
    if HEADING_WORD.search(first) or is_the_only_single_word or is_the_only_one_with_digits:
        raise Unclear(f"{first!r} may be a heading, and not a person")
    before_commas = [name.partition(",")[0] for name in names if "," in name]
    several_words = [words for words in before_commas if " " in words]
    if 2 * len(several_words) > len(before_commas):  # as in "Ada Okafor, Tuesday"
        raise Unclear(f"{several_words[0]!r} may be a whole name, or only a last name")
    after_commas = [name.partition(", ")[2] for name in names if "," in name]
    if after_commas and all(" " in words for words in after_commas):  # as in "ada, Ada Okafor"
        raise Unclear(f"{after_commas[0]!r} may be a whole name, or only given names")


def first_name_first(name: str) -> str:
    last, comma, first = name.partition(",")
    return unicodedata.normalize("NFC", f"{first.strip()} {last.strip()}" if comma else name)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
