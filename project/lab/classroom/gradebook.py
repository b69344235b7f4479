"""Fill one column of a platform's export. Every other byte stays as it was."""

import json
import re
from pathlib import Path

from project.lab.classroom import tables
from project.lab.classroom.marks import Total
from project.lab.classroom.people import People
from project.lab.classroom.roster import ABOUT_A_PERSON, name_columns, people_in
from project.lab.classroom.tables import Table, as_text, heading_key, number_in
from project.support.textfiles import as_saved

EXCUSED = ("EX", "N/A")  # Canvas's cells for someone who is excused, or was not set the work


def fill_gradebook(
    path: Path, name: str, totals: list[Total], layout: str
) -> tuple[bytes, list[str]]:
    """The export, and what to say of it. A total that lacks a mark would be shown as final."""
    data = tables.table_bytes(path)
    text = as_saved(data, str(path), tables.MAX_BYTES)
    table = tables.read_table(text, str(path), lambda keys: bool(name_columns(keys)))
    if table is None:
        raise ValueError(
            f"{path} has no header that says whose each row is. Give Canvas's gradebook export"
            " (Student, ID, ...) or Moodle's grading worksheet (Identifier, ...)"
        )
    column = _column(table, name, path)
    most = _most(table, column)
    point = "," if "," in most or (table.separator == ";" and "." not in most) else "."
    notices = []
    if totals and number_in(most) not in (None, round(totals[0].out_of, 2)):
        out_of = as_text(totals[0].out_of)
        notices.append(f"The column is out of {most}, but totals are out of {out_of}, unscaled")

    people = people_in(table, str(path))
    sure = [total for total in totals if not total.learner.unmatched]
    matched = People(list(people.values()), layout).match([total.learner for total in sure])
    cells = {}
    for place, (number, person) in enumerate(people.items()):
        was = table.rows[number - 1].cell(column)
        total = sure[matched[place]] if place in matched else None
        if total is None:
            notices.append(f"{person}: left as it was, since they are not in the report")
        elif was.upper() in EXCUSED or total.unmarked:
            why = f"it says {was}" if was.upper() in EXCUSED else "some work is not marked"
            notices.append(f"{total.learner.label}: left as it was, since {why}")
        else:
            cells[number] = as_text(total.points).replace(".", point)
            if was and number_in(was) != number_in(cells[number]):
                notices.append(f"{total.learner.label}: {cells[number]} replaces {was}")
    placed = {sure[index].learner.label for index in matched.values()}
    labels = [total.learner.label for total in totals]
    notices += [f"{label}: no row is theirs for certain" for label in labels if label not in placed]
    notices.append(f"{table.header.cells[column]!r} is filled for {len(cells)} of {len(people)}")
    return _with_cells(data, table, column, cells), notices


def _column(table: Table, name: str, path: Path) -> int:
    """Canvas ends each assignment's heading with its number, which need not be typed."""
    header, keys = table.header.cells, table.keys
    headings = [" ".join(cell.casefold().split()) for cell in header]
    wanted = name.strip().casefold()
    found = [index for index, heading in enumerate(headings) if heading == wanted]
    found = found or [i for i, h in enumerate(headings) if re.sub(r" \(\d+\)$", "", h) == wanted]
    if len(found) != 1:
        raise ValueError(
            f"{len(found) or 'no'} columns of {path} are called {name!r}. If the assignment is new,"
            f" add it on the platform and export again. The columns are: {', '.join(header)}"
        )
    (column,) = found
    is_moodles_own = "maximumgrade" in keys and keys[column] != "grade"
    if keys[column] in ABOUT_A_PERSON or is_moodles_own or "read only" in _most(table, column):
        raise ValueError(f"the column {header[column]!r} of {path} does not take marks")
    return column


def _most(table: Table, column: int) -> str:
    """What the column is out of: Canvas has a row for that, and Moodle a column."""
    keys = table.keys
    for row in table.rows[table.header.number :]:
        if "pointspossible" in map(heading_key, row.cells):
            return row.cell(column)
        if "maximumgrade" in keys and (most := row.cell(keys.index("maximumgrade"))):
            return most
    return ""


def _with_cells(data: bytes, table: Table, column: int, cells: dict[int, str]) -> bytes:
    encoding, between = json.detect_encoding(data), re.escape(table.separator)
    texts = [row.text for row in table.rows]
    for number, value in cells.items():
        body = texts[number - 1].rstrip("\r\n")
        row = re.findall(rf'( *"(?:[^"]|"")*"|[^{between}]*){between}', body + table.separator)
        row += [""] * (column + 1 - len(row))
        needs_quotes = table.separator in value or row[column].startswith('"')
        row[column] = f'"{value}"' if needs_quotes else value
        texts[number - 1] = table.separator.join(row) + texts[number - 1][len(body) :]
    return "".join(texts).encode(encoding)
