"""marks.csv: written for a spreadsheet, and read back in whatever shape that leaves it."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from project.lab.checker.intake.trees import CLUTTER
from project.lab.classroom import tables
from project.lab.classroom.record import Learner, Line
from project.lab.classroom.tables import MOST_IN_A_CELL, as_text, heading_key, number_in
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
    cells: dict[str, str]  # by heading

    def cell(self, heading: str) -> str:
        return self.cells.get(heading, "")

    @property
    def mark(self) -> str:
        """It is text, so that even a mistyped one is not lost."""
        return as_text(number_in(self.cell("mark"))) or self.cell("mark")

    @property
    def comment(self) -> str:
        return self.cell("comment")

    @property
    def is_marked(self) -> bool:
        return bool(self.mark or self.comment)

    @property
    def own_columns(self) -> dict[str, str]:
        return {name: cell for name, cell in self.cells.items() if cell and name not in COLUMNS}

    def is_older_than(self, line: Line) -> bool:
        """A flag holds the mark that it was raised on, so a new mark lowers it."""
        is_flagged = self.cell("flag") in (CHANGED, f"{CHANGED} {self.mark}")
        return is_flagged or self.cell("work") not in ("", line.work)

    def typed_on(self, line: Line) -> dict[str, str]:
        flag = f"{CHANGED} {self.mark}" if self.is_marked and self.is_older_than(line) else ""
        return self.own_columns | {"mark": self.mark, "comment": self.comment, "flag": flag.strip()}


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
    text = decode(tables.table_bytes(path), str(path), tables.MAX_BYTES)
    table = tables.read_table(text, str(path), _is_a_header)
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
        tables.require_no_more_cells(row, table, str(path))
        cells = {name: _as_typed(row.cell(column)) for column, name in enumerate(header)}
        if cells["exercise"] and (number_in(cells.get("format", "")) or 0) > FORMAT:
            raise ValueError(f"{where} is in format {cells['format']}; use a newer North Quay Lab")
        yield Entry(sheet, where, cells)


def _is_a_header(keys: list[str]) -> bool:
    return {"exercise", "mark"} <= {*keys} and bool({"learner", "learnerid"} & {*keys})


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps text from being taken for a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell)


def cells_of(line: Line, learner: Learner) -> dict[str, str]:
    more = " [the rest is on their page]" if line.answer[MOST_IN_A_CELL:] else ""
    return {
        "learner": learner.label,
        "learner_id": learner.id,
        "exercise": line.exercise,
        "out_of": as_text(line.out_of),
        "automatic": as_text(line.automatic),
        "answer": line.answer[:MOST_IN_A_CELL] + more,
        "note": line.note[:MOST_IN_A_CELL],
        "late": learner.late,
        "work": line.work,
        "format": str(FORMAT),
    }


def table_of(rows: list[dict[str, str]]) -> list[list[str]]:
    """Under a header, in which the instructor's own columns come last."""
    header = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    return [header, *([row.get(name, "") for name in header] for row in rows)]
