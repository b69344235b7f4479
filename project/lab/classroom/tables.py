"""Read a CSV file as a spreadsheet or a platform saved it, and keep each row's own text."""

import csv
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 200_000_000  # A class of 60 writes about one megabyte in a term.


class Row(NamedTuple):
    number: int  # as a spreadsheet counts
    cells: list[str]
    text: str


class Table(NamedTuple):
    separator: str
    header: Row
    rows: list[Row]  # every one: the header, and any above it, too


def table_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def read_table(text: str, file: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Nothing, if there is no header. The separator is the one that makes a header of a line."""
    lines = io.StringIO(text, newline="").readlines()
    separators = (s for line in lines for s in ",;\t|" if is_header(_cells(line, s)))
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
        raise ValueError(
            f"{file}, row {len(rows) + 1}: {error}. Is a quotation mark left open?"
        ) from None
    header = next((row for row in rows if is_header(row.cells)), None)
    return header and Table(separator, header, rows)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return []
