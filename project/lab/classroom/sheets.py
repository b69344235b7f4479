"""marks.csv: written for a spreadsheet, and read back in whatever shape that leaves it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from project.lab.classroom.marks import Line, Mark, Place, as_text, place_of
from project.lab.classroom.results import MOST_IN_A_CELL
from project.lab.classroom.tables import MAX_BYTES, read_table, table_bytes
from project.support.textfiles import decode

SHEET = "marks.csv"
FORMAT = 1
COLUMNS = [
    *("learner", "learner_id", "exercise", "out_of", "automatic", "answer", "mark", "comment"),
    *("flag", "note", "work", "format"),
]
CHANGED = "changed since it was marked"
NOT_COUNTED = "kept, but not counted: the report no longer has this learner or exercise"

Cells = dict[str, str]  # by column


def sheet_rows(lines: Sequence[Line], marks: dict[Place, Mark]) -> list[list[object]]:
    rest = dict(marks)
    rows: list[dict[str, object]] = []
    for line in lines:
        row = line._asdict() | {"out_of": as_text(line.out_of), "answer": _answer_cell(line)}
        row |= {"automatic": as_text(line.automatic), "note": line.note[:MOST_IN_A_CELL]}
        if mark := rest.pop(place_of(line), None):
            flag = CHANGED if mark.work != line.work else ""
            row |= {"mark": mark.mark, "comment": mark.comment, "flag": flag}
        rows.append(row)
    rows += [mark._asdict() | {"note": NOT_COUNTED} for mark in rest.values()]
    return [[*COLUMNS], *([*(row.get(name, "") for name in COLUMNS[:-1]), FORMAT] for row in rows)]


def _answer_cell(line: Line) -> str:
    if line.answer[MOST_IN_A_CELL:]:
        return f"{line.answer[:MOST_IN_A_CELL]} [the rest is on their page]"
    return line.answer


def shows_another_answer(cells: Cells, line: Line) -> bool:
    """Only ASCII's letters and digits are sure to come back from a spreadsheet as they went."""
    theirs = re.findall(r"[A-Za-z0-9]", cells.get("answer", ""))
    return bool(theirs) and theirs != re.findall(r"[A-Za-z0-9]", _answer_cell(line))


def read_sheet(path: Path) -> Iterator[tuple[str, Cells]]:
    """Where each row is, and its cells. Sorting may have put rows above the header too."""
    text = decode(table_bytes(path), str(path), MAX_BYTES)
    table = read_table(text, str(path), _is_a_header)
    if table is None:
        raise ValueError(
            f"{path} is no marks sheet: no row has the headings learner, exercise and mark"
        )
    header = list(map(_column, table.header.cells))
    for name in COLUMNS:
        if header.count(name) > 1:
            raise ValueError(f"{path} has {header.count(name)} columns headed {name}; keep one")
    for row in table.rows:
        where = f"{path}, row {row.number}"
        cells = dict.fromkeys(header, "")
        cells.update(zip(header, map(_as_typed, row.cells), strict=False))
        if _is_a_header(row.cells):
            if list(map(_column, row.cells))[: len(header)] != header:
                raise ValueError(f"{where} is a second header, with other columns than the first")
            continue
        if any(cell.strip() for cell in row.cells[len(header) :]):
            raise ValueError(
                f"{where} has more cells than the header. Give each column a heading, and put"
                f" quotation marks round a mark or a comment that holds {table.separator!r}"
            )
        version = re.match(r"\d{1,6}", cells.get("format", ""))
        if version and cells.get("exercise") and int(version[0]) > FORMAT:
            raise ValueError(f"{where} is in format {version[0]}; use a newer North Quay Lab")
        yield where, cells


def _is_a_header(cells: list[str]) -> bool:
    names = {_column(cell) for cell in cells if len(cell) < 30}
    return {"exercise", "mark"} <= names and bool({"learner", "learner_id"} & names)


def _column(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps text from being taken for a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell.strip())
