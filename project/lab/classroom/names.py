"""One name for a person on every page and sheet, and one file name for their pages."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain, count

DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")  # names that Windows keeps for itself


def sheet_key(text: str) -> str:
    """What is left of a name or an ID, whatever a spreadsheet did to it: 007 is 7, and 7.0."""
    text = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    number = re.fullmatch(r"""(?:'|=")?0*(\d+)(?:[.,]0+)?"?""", text)
    return number[1] if number else text


def stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "learner"


def numbered(names: Iterable[str], pattern: str, key: Callable[[str], str] = str) -> list[str]:
    """The names, with a number on each whose key an earlier one has."""
    taken: dict[str, str] = {}
    for name in names:
        spellings = chain([name], (pattern.format(name, number) for number in count(2)))
        free = next(spelling for spelling in spellings if key(spelling) not in taken)
        taken[key(free)] = free
    return list(taken.values())


def page_names(labels: Iterable[str]) -> list[str]:
    """A name for each page that is safe on any system, and that no other page has."""
    stems = [f"{each}-page" if DEVICES.fullmatch(each) else each for each in map(stem, labels)]
    return [f"{name}.html" for name in numbered(stems, "{}-{}", str.casefold)]
