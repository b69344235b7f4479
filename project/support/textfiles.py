"""The one reader of text that people saved: any usual encoding, any line ending."""

import codecs
import re
from pathlib import Path

MAX_BYTES = 1_000_000
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # It begins like UTF-16's mark, so it is tried first.
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
OTHER_FORMATS = (b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1), str(path))


def decode(data: bytes, name: str, most: int = MAX_BYTES) -> str:
    if len(data) > most:
        raise ValueError(f"{name} is larger than the limit of {most:,} bytes")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
    text = text.rstrip("\x00\x1a")  # padding, and the end-of-file mark of old editors
    if data.startswith(OTHER_FORMATS) or "\x00" in text:
        raise ValueError(f"{name} is not plain text; save it as UTF-8 text")
    text = re.sub("[\ufeff\u200b]", "", text)
    text = re.sub("[\u00a0\u202f]", " ", text)
    return re.sub("\r*\n|\r", "\n", text)


def as_appended(data: bytes, text: str) -> bytes:
    """ASCII text in the encoding and line ending of the file that it is to be added to."""
    encoding = _encoding(data)
    if encoding in ("utf-16", "utf-32"):  # Only the start of a file has the mark.
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return text.replace("\n", "\r\n" if "\r\n".encode(encoding) in data else "\n").encode(encoding)


def _encoding(data: bytes) -> str:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return encoding
    # UTF-16 without its mark: in English, every other byte is zero.
    if data[1::2].count(0) > len(data) // 4:
        return "utf-16-le"
    return "utf-16-be" if data[::2].count(0) > len(data) // 4 else "utf-8"
