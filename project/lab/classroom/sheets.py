"""marks.csv: written for a spreadsheet, and read back in whatever shape that leaves it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from project.lab.checker.intake.trees import CLUTTER
from project.lab.classroom.marks import Line, Place, as_text, number_in
from project.lab.classroom.record import Record
from project.lab.classroom.tables import (
    MAX_BYTES,
    MOST_IN_A_CELL,
    heading_key,
    read_table,
    require_no_more_cells,
    table_bytes,
)
from project.support.textfiles import decode

SHEET, MARKERS = "marks.csv", "markers"
FORMAT = 1
COLUMNS = [
    *("learner", "learner_id", "exercise", "out_of", "automatic", "answer", "mark", "comment"),
    *("flag", "note", "late", "work", "format"),
]
CHANGED = "changed since it was marked"
NOT_COUNTED = "kept, but not counted"


class Entry(NamedTuple):
    """One row of one sheet."""

    sheet: str  # its path in the report
    where: str
    cells: dict[str, str]  # by heading, with every one of COLUMNS
    columns: Sequence[str] = ()  # that the sheet really has

    @property
    def mark(self) -> str:
        """It is text, so that even a mistyped one is not lost."""
        return as_text(number_in(self.cells["mark"])) or self.cells["mark"]

    @property
    def comment(self) -> str:
        return self.cells["comment"]

    @property
    def own_columns(self) -> dict[str, str]:
        return {name: cell for name, cell in self.cells.items() if cell and name not in COLUMNS}

    def is_older_than(self, work: str) -> bool:
        """A flag holds the mark that it was raised on, so a new mark lowers it."""
        is_flagged = self.cells["flag"] in (CHANGED, f"{CHANGED} {self.mark}")
        return is_flagged or self.cells["work"] not in ("", work)


def sheets_in(report: Path) -> dict[str, Path]:
    """The instructor's sheet and each marker's, by their path in the report."""
    markers = [path for path in (report / MARKERS).glob("*") if not CLUTTER.fullmatch(path.name)]
    own = {SHEET: report / SHEET} if (report / SHEET).exists() else {}
    return own | {f"{MARKERS}/{path.name}": path for path in sorted(markers)}


def place_in_markers(path: PurePath) -> str:
    """A browser saves Ann's second sheet as "ann (1).csv", which is still ann.csv.

    Every copy begins life as marks.csv, so that name takes its folder's too: ann-marks.csv.
    """
    name = re.sub(r" ?\(\d\)(?=\.\w+$)", "", path.name)
    return f"{MARKERS}/{path.parent.name}-{path.name}" if name == SHEET else f"{MARKERS}/{name}"


def read_sheets(sheets: dict[str, Path]) -> list[Entry]:
    return [entry for sheet, path in sheets.items() for entry in _read_sheet(sheet, path)]


def _read_sheet(sheet: str, path: Path) -> Iterable[Entry]:
    """Sorting may have put rows above the header too."""
    table = read_table(decode(table_bytes(path), str(path), MAX_BYTES), str(path), _is_a_header)
    if table is None:
        why = "no row has the headings learner, exercise and mark"
        raise ValueError(f"{path} is no marks sheet: {why}")
    ours = {heading_key(name): name for name in COLUMNS}
    header = [ours.get(heading_key(cell), cell) for cell in table.header.cells]
    for name in COLUMNS:
        if header.count(name) > 1:
            raise ValueError(f"{path} has {header.count(name)} columns headed {name}; keep one")
    for row in table.rows:
        where, keys = f"{path}, row {row.number}", list(map(heading_key, row.cells))
        if _is_a_header(keys):
            if keys[: len(header)] != table.keys:
                raise ValueError(f"{where} is a second header, with other columns than the first")
            continue
        require_no_more_cells(row, table, str(path))
        cells = dict.fromkeys(COLUMNS, "") | dict(
            zip(header, map(_as_typed, row.cells), strict=False)
        )
        if cells["exercise"] and (number_in(cells["format"]) or 0) > FORMAT:
            raise ValueError(f"{where} is in format {cells['format']}; use a newer North Quay Lab")
        yield Entry(sheet, where, cells, header)


def _is_a_header(keys: list[str]) -> bool:
    return {"exercise", "mark"} <= {*keys} and bool({"learner", "learnerid"} & {*keys})


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps text from being taken for a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell.strip())


def sheet_rows(
    record: Record, typed: dict[Place, list[Entry]], uncounted: list[Entry]
) -> list[list[str]]:
    """The record's lines, with all that the instructor typed on them."""
    learners = {learner.label: learner for learner in record.learners}
    rows = []
    for line in record.lines:
        learner = learners[line.learner]
        row = _cells(line) | {"learner_id": learner.id, "late": learner.late}
        entries = [entry for entry in typed.get(line.place, []) if entry.sheet == SHEET]
        rows += [row | _typed_cells(entry, line) for entry in entries] or [row]
    rows += [entry.cells | {"note": NOT_COUNTED} for entry in uncounted if entry.sheet == SHEET]
    header = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    return [header, *([row.get(name, "") for name in header] for row in rows)]


def _cells(line: Line) -> dict[str, str]:
    more = " [the rest is on their page]" if line.answer[MOST_IN_A_CELL:] else ""
    return {
        "learner": line.learner,
        "exercise": line.exercise,
        "out_of": as_text(line.out_of),
        "automatic": as_text(line.automatic),
        "answer": line.answer[:MOST_IN_A_CELL] + more,
        "note": line.note[:MOST_IN_A_CELL],
        "work": line.work,
        "format": str(FORMAT),
    }


def _typed_cells(entry: Entry, line: Line) -> dict[str, str]:
    is_flagged = (entry.mark or entry.comment) and entry.is_older_than(line.work)
    flag = f"{CHANGED} {entry.mark}".strip() if is_flagged else ""
    return entry.own_columns | {"mark": entry.mark, "comment": entry.comment, "flag": flag}
