"""The one reader of text that people saved, and of the TOML and JSON in it."""

import codecs
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

MAX_BYTES = 1_000_000
MAX_NESTING = 100
HOW_TO_SAVE = 'save it as UTF-8 text, or from a spreadsheet as "CSV UTF-8"'
OTHER_FORMATS = (b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")


def files_matching(folder: Path, pattern: str) -> list[Path]:
    """For a digest of the lab's own files, which must not quietly miss one that has moved."""
    if files := list(folder.glob(pattern)):
        return files
    raise FileNotFoundError(f"the lab's own {pattern} is missing from {folder}")


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1), str(path))


def decode(data: bytes, name: str, most: int = MAX_BYTES) -> str:
    """The text as it looks: one kind of space and of line ending, and nothing invisible."""
    text = re.sub("[\ufeff\u200b]", "", as_saved(data, name, most))
    text = re.sub("[\u00a0\u202f]", " ", text)
    return re.sub("\r*\n|\r", "\n", text)


def as_saved(data: bytes, name: str, most: int = MAX_BYTES) -> str:
    if len(data) > most:
        raise ValueError(f"{name} is larger than the limit of {most:,} bytes")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise ValueError(f"{name} is not UTF-8 text (see line {line}); {HOW_TO_SAVE}") from None
    text = text.rstrip("\x00\x1a")  # padding, and the end-of-file mark of old editors
    if data.startswith(OTHER_FORMATS) or "\x00" in text:
        raise ValueError(f"{name} is not plain text; {HOW_TO_SAVE}")
    return text


def as_appended(data: bytes, text: str) -> bytes:
    """Text in the encoding and line ending of the file that it is to be added to."""
    encoding = json.detect_encoding(data).removesuffix("-sig")  # Only a file's start has a mark.
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return text.replace("\n", "\r\n" if "\r\n".encode(encoding) in data else "\n").encode(encoding)


def parse_data(loads: Callable[[str], Any], text: str) -> Any:
    """`json.loads` or `tomllib.loads`, but shallow enough that any later code can walk it."""
    too_deep = ValueError(f"it is nested too deeply; the limit is {MAX_NESTING} levels")
    try:
        value = loads(text)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [inner for outer in level for inner in _inside(outer)]
        if not level:
            return value
    raise too_deep


def _inside(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
