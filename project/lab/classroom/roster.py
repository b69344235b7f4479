"""Read the people in a roster or a gradebook: under a header, or one name a line.

Anything else is refused, since a wrong guess gives half names and calls a whole class absent.
"""

import re
from collections.abc import Sequence

from project.lab.classroom.people import Person
from project.lab.classroom.tables import Row, Table, heading_key, read_table, require_no_more_cells

# Headings, in lower-case letters and digits only.
WHOLE_NAME = ["fullname", "student", "students", "studentname", "learner", "name", "names"]
FIRST_NAME = ["firstname", "givenname", "forename", "first"]
LAST_NAME = ["lastname", "surname", "familyname", "last"]
IDS = [  # best first
    *("id", "githubusername", "identifier", "username", "sid", "studentid", "sisuserid"),
    *("sisloginid", "idnumber", "userid", "emailaddress", "email"),
]
ABOUT_A_PERSON = {*WHOLE_NAME, *FIRST_NAME, *LAST_NAME, *IDS, "section", "group", "role"}
NOT_PEOPLE = {"pointspossible", "manualposting", "teststudent", ""}  # Canvas's own rows
STAFF = {"instructor", "ta", "reader"}  # Gradescope lists them too, under Role.
NAME_THE_COLUMNS = (
    "Say which column holds the name with --roster-name (once for each part, first name first),"
    " and any ID with --roster-id. Give each one's heading, or its number if there is no header"
)


def parse_roster(text: str, file: str, names: Sequence[str] = (), id_: str = "") -> list[Person]:
    """`names` and `id_` are columns, each by its heading or its number."""
    headings = {
        heading_key(column) for column in (*names, id_) if column and not column.isdecimal()
    }
    table = read_table(
        text, file, lambda keys: headings <= {*keys} and bool(names or name_columns(keys))
    )
    if table is None:
        people = _one_name_a_line(text, file, headings)
    elif names and not headings and ABOUT_A_PERSON.isdisjoint(table.keys):
        blank = Row(0, [""] * max(len(row.cells) for row in table.rows), "")
        people = list(people_in(table._replace(header=blank), file, names, id_).values())
    else:
        people = list(people_in(table, file, names, id_).values())
    if not people:
        raise ValueError(f"{file} names nobody; give the platform's export, or one name a line")
    return people


def name_columns(keys: list[str]) -> list[int]:
    """Nothing, if there is doubt. Beside "Surname" or "Vorname", "Name" is only half a name."""
    first, last = _columns(FIRST_NAME, keys), _columns(LAST_NAME, keys)
    if len(first) == len(last) == 1:
        return first + last
    whole = _columns(WHOLE_NAME, keys)[:1]
    if whole and keys[whole[0]] in ("name", "names"):
        other_names = [key for key in keys if key.endswith("name") and key not in IDS]
        return [] if first or last or other_names[1:] else whole
    return whole or _columns(["identifier"], keys)  # Moodle's anonymous worksheet has only that.


def people_in(
    table: Table, file: str, names: Sequence[str] = (), id_: str = ""
) -> dict[int, Person]:
    """By the number of their row."""
    keys = table.keys
    parts = [_named_column(name, keys, file) for name in names] or name_columns(keys)
    id_columns = ([_named_column(id_, keys, file)] if id_ else []) + _columns(IDS, keys)
    people = {}
    for row in table.rows[table.header.number :]:
        require_no_more_cells(row, table, file)
        cells = dict(zip(keys, map(str.strip, row.cells), strict=False))
        ids = [_as_id(row.cell(c), keys[c], keys) for c in id_columns if row.cell(c)]
        if not names and keys[parts[0] + 1 :][:1] == [""] and row.cell(parts[0] + 1):
            raise ValueError(f"{file} has a column with no heading. {NAME_THE_COLUMNS}")
        name = " ".join(_first_name_first(row.cell(column)) for column in parts).strip()
        if "githubusername" in keys and not names and " " in cells.get("identifier", ""):
            name = _first_name_first(cells["identifier"])  # It is what the instructor typed.
        first_id, *other_ids = ids or [""]
        name = name or first_id
        is_a_header = list(map(heading_key, row.cells)) == keys
        is_staff = heading_key(cells.get("role", "")) in STAFF
        if not (is_a_header or is_staff or heading_key(name) in NOT_PEOPLE):
            people[row.number] = Person(name, first_id, cells.get("group", ""), other_ids)
    return people


def _columns(wanted: list[str], keys: list[str]) -> list[int]:
    return [keys.index(key) for key in wanted if key in keys]


def _named_column(wanted: str, keys: list[str], file: str) -> int:
    numbers = [str(number) for number in range(1, len(keys) + 1)]
    among = numbers if wanted.isdecimal() else keys
    if among.count(heading_key(wanted)) != 1:
        raise ValueError(f"{file} has no one column {wanted!r}. {NAME_THE_COLUMNS}")
    return among.index(heading_key(wanted))


def _as_id(cell: str, key: str, keys: list[str]) -> str:
    if key == "identifier" and "githubusername" not in keys:  # Moodle's "Participant 7"
        return re.sub(r"^\D+(?=\d+$)", "", cell)
    return re.sub(r'^=?["\']|"$|(?<=\d)\.0+$', "", cell)  # A spreadsheet may write ="1001".


def _one_name_a_line(text: str, file: str, headings: set[str]) -> list[Person]:
    """A line is "Ada Okafor" or "Okafor, Ada". Any above a heading such as "Name" are a title."""
    lines = [line.strip("\"',; \t") for line in text.split("\n") if heading_key(line)]
    known = headings or {*WHOLE_NAME}
    headed = [number for number, line in enumerate(lines) if heading_key(line) in known]
    if len(headings) > bool(headed):
        raise ValueError(f"{file} has no header with those columns. {NAME_THE_COLUMNS}")
    names = [line for line in lines[min(headed, default=0) :] if heading_key(line) not in known]
    for name in names:
        if (
            not re.fullmatch(r"[^,;|\t<]+|[^,;|\t\d@]+, [^,;|\t\d@]+", name)
            or "name," in name.lower()
        ):
            raise ValueError(f"{file}: {name[:80]!r} is not one name. {NAME_THE_COLUMNS}")
    return [Person(_first_name_first(name)) for name in names]


def _first_name_first(name: str) -> str:
    last, _, first = name.partition(",")
    return " ".join(f"{first} {last}".split())
