"""Fill one column of a platform's export. Every other byte stays as it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from project.lab.classroom.class_list import Person, is_a_header, is_about_a_person, person_in
from project.lab.classroom.marks import Total, as_text, number_in
from project.lab.classroom.names import sheet_key
from project.lab.classroom.roster import sure_matches
from project.lab.classroom.submissions import Learner
from project.lab.classroom.tables import MAX_BYTES, Row, Table, read_table, table_bytes
from project.support.textfiles import as_saved


class Gradebook(NamedTuple):
    content: bytes
    column: str
    filled: int
    notices: list[str]


def fill_gradebook(path: Path, name: str, totals: Sequence[tuple[Learner, Total]]) -> Gradebook:
    """A total that still lacks a mark is left out, since a platform would show it as final."""
    data = table_bytes(path)
    table = read_table(as_saved(data, str(path), MAX_BYTES), str(path), is_a_header)
    if table is None:
        raise ValueError(
            f"{path} has no header that says whose each row is. Give Canvas's gradebook export"
            " (Student, ID, ...) or Moodle's grading worksheet (Identifier, Full name, ...)"
        )
    column = _column(table, name, path)
    below = table.rows[table.header.number :]
    people = [(row, p) for row in below if (p := person_in(row.cells, table.header.cells))]
    pairs = _pairs([learner for learner, _ in totals], [person for _, person in people])
    most = _most(table, column)
    has_a_decimal_comma = "," in most or (table.separator == ";" and "." not in most)

    notices, cells = [], {}
    if number_in(most) not in (None, round(totals[0][1].out_of, 2)):
        out_of = as_text(totals[0][1].out_of)
        notices.append(f"The column is out of {most}, but totals are out of {out_of}, unscaled")
    for index, (learner, total) in enumerate(totals):
        if index not in pairs:
            notices.append(f"{learner.label}: no row is theirs for certain (try compare --roster)")
        elif total.unmarked:
            notices.append(f"{learner.label}: left as it was, since some work is not marked")
        else:
            row, text = people[pairs[index]][0], as_text(total.points)
            cells[row.number] = text.replace(".", ",") if has_a_decimal_comma else text
            if (was := _cell(row, column)) and number_in(was) != number_in(text):
                notices.append(f"{learner.label}: {text} replaces {was}")
    for index in sorted(set(range(len(people))) - set(pairs.values())):
        notices.append(f"{people[index][1].name}: left as it was, being no one in the report")
    content = _with_cells(data, table, column, cells)
    return Gradebook(content, table.header.cells[column], len(cells), notices)


def _column(table: Table, name: str, path: Path) -> int:
    """Canvas ends each assignment's heading with its number, which need not be typed."""
    header, wanted = table.header.cells, sheet_key(name)
    keys = [sheet_key(heading) for heading in header]
    found = [index for index, key in enumerate(keys) if key == wanted]
    found = found or [i for i, key in enumerate(keys) if re.sub(r" \(\d+\)$", "", key) == wanted]
    if len(found) != 1:
        raise ValueError(
            f"{len(found) or 'no'} columns of {path} are called {name!r}. If the assignment is new,"
            f" add it on the platform and export again. The columns are: {', '.join(header)}"
        )
    (column,) = found
    is_moodles_own = "maximum grade" in keys and keys[column] != "grade"
    is_read_only = is_moodles_own or "read only" in _most(table, column)
    if is_about_a_person(header[column]) or is_read_only:
        raise ValueError(f"the column {header[column]!r} of {path} does not take marks")
    return column


def _most(table: Table, column: int) -> str:
    """What the column is out of: Canvas has a row for that, and Moodle a column."""
    keys = [sheet_key(heading) for heading in table.header.cells]
    for row in table.rows[table.header.number :]:
        if sheet_key(_cell(row, 0)) == "points possible":
            return _cell(row, column)
        if "maximum grade" in keys and (most := _cell(row, keys.index("maximum grade"))):
            return most
    return ""


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def _pairs(learners: list[Learner], people: list[Person]) -> dict[int, int]:
    learners = [replace(learner, id=sheet_key(learner.id)) for learner in learners]
    people = [Person(person.name, list(map(sheet_key, person.ids))) for person in people]
    pairs = sure_matches(learners, people)
    differ = {a for a, b in pairs.items() if learners[a].id not in ("", *people[b].ids)}
    same_kind_of_id = any(learners[a].id in people[b].ids for a, b in pairs.items())
    # Where other IDs agree, a name with another ID is a namesake's.
    return {a: b for a, b in pairs.items() if not (same_kind_of_id and a in differ)}


def _with_cells(data: bytes, table: Table, column: int, cells: dict[int, str]) -> bytes:
    """The table's text has one character for each that is read here, so its rows line up."""
    encoding = json.detect_encoding(data)
    saved = data.decode(encoding, "surrogateescape")
    pieces, start = [], 0
    for row in table.rows:
        text, start = saved[start : start + len(row.text)], start + len(row.text)
        if row.number in cells:
            text = _with_cell(text, table.separator, column, cells[row.number])
        pieces.append(text)
    return "".join([*pieces, saved[start:]]).encode(encoding, "surrogateescape")


def _with_cell(row: str, separator: str, column: int, value: str) -> str:
    body, between = row.rstrip("\r\n"), re.escape(separator)
    cells = re.findall(rf'( *"(?:[^"]|"")*"|[^{between}]*){between}', body + separator)
    cells += [""] * (column + 1 - len(cells))
    needs_quotes = separator in value or cells[column].startswith('"')
    cells[column] = f'"{value}"' if needs_quotes else value
    return separator.join(cells) + row[len(body) :]
