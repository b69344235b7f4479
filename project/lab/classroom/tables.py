"""The one reader of CSV, as a spreadsheet or a platform saved it. Each row keeps its own text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 200_000_000  # A class of 60 writes about one megabyte in a term.
MOST_IN_A_CELL = 30_000  # characters. Excel breaks a row whose cell has many more.


class Row(NamedTuple):
    number: int  # as a spreadsheet counts
    cells: list[str]
    text: str

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Table(NamedTuple):
    separator: str
    header: Row
    rows: list[Row]  # every one: the header, and any above it, too

    @property
    def keys(self) -> list[str]:
        return list(map(heading_key, self.header.cells))


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def table_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def read_table(text: str, file: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Nothing, if there is no header. The separator is the one that makes a header of a line."""

    def heads_a_table(cells: list[str]) -> bool:
        return len(cells) > 1 and is_header(list(map(heading_key, cells)))

    lines = io.StringIO(text, newline="").readlines()
    separators = (s for line in lines for s in "\t;|," if heads_a_table(_cells(line, s)))
    separator = next(separators, None)
    if separator is None:
        return None

    rows: list[Row] = []
    start = 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            rows.append(Row(len(rows) + 1, cells, "".join(lines[start : reader.line_num])))
            start = reader.line_num
    except csv.Error as error:
        why = f"{error}. Is a quotation mark left open?"
        raise ValueError(f"{file}, row {len(rows) + 1}: {why}") from None
    header = next((row for row in rows if heads_a_table(row.cells)), None)
    return header and Table(separator, header, rows)


def require_no_more_cells(row: Row, table: Table, file: str) -> None:
    if "".join(row.cells[len(table.header.cells) :]).strip():
        raise ValueError(
            f"{file}, row {row.number} has more cells than the header. Give each column a heading,"
            f" and put quotation marks round a cell that holds {table.separator!r}"
        )


def number_in(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".")
    is_a_number = re.fullmatch(r"(?ai)\+?(\d{1,9}(\.\d*)?|\.\d+)(e[+-]?0?\d)?", text)
    return float(text) if is_a_number else None


def as_text(number: float | None) -> str:
    return "" if number is None else f"{number:.6f}".rstrip("0").rstrip(".")


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return []
