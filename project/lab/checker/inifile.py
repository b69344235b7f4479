"""Read predictions.ini as people type it, remembering the line of every answer.

`configparser` would not serve. It gives no lines, and refuses a whole file for a title above the
first section. It also takes an indented answer for more of the one before.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TRUTHS = {"yes": True, "true": True, "y": True, "no": False, "false": False, "n": False}
ENUM_PREFIX = re.compile(r"\b(?:status|state|phase|reason)\.")

ENCLOSED = re.compile(r"[\[({].*[\])}]|\".+\"|'.+'")  # an answer, even with no word in it
# A number with its sign, a word, or a symbol. Quotes, arrows and a sentence's marks are none.
PIECE = re.compile(
    r"->|((?<!\w)-?\d+(?:\.\d+)*\b|[^\W_]+|!=|[^\w\s,;:.?!'\"`\u2018-\u201f\u2192-])"
)


@dataclass(frozen=True)
class Printed:
    """What a command prints. `[-1, 2]` equals `-1,2`, but not `[1, 2]`."""

    pieces: tuple[str, ...]
    text: str = field(compare=False)

    @classmethod
    def of(cls, text: str) -> "Printed":
        plain = unicodedata.normalize("NFKC", text).lower().replace("\u2212", "-")
        pieces = [piece for piece in PIECE.findall(plain) if piece]
        is_a_list = pieces[:1] == ["["] and pieces[-1:] == ["]"]
        return cls(tuple(pieces[1:-1] if is_a_list else pieces), text)

    def __str__(self) -> str:
        return self.text


Value = str | int | float | bool | list[str] | Printed


class IniLine(NamedTuple):
    line: int
    key: str  # empty for a line that is not "name = value"
    text: str
    whole: str = ""  # with what looks like a comment, since a command may print that too


@dataclass
class Section:
    line: int
    entries: list[IniLine] = field(default_factory=list)


@lru_cache(maxsize=64)  # Each exercise in a file asks.
def parse(text: str) -> dict[str, Section]:
    """Sections by name. Whatever comes before the first one, such as a title, has no name."""
    section = Section(0)
    sections = {"": section}
    for number, raw in enumerate(unicodedata.normalize("NFKC", text).split("\n"), start=1):
        line = re.split(r"#|^\s*;|\s;|//", raw.lower(), maxsplit=1)[0].strip()
        if header := re.fullmatch(r"\[([^=\]]*)\]", line):
            section = sections.setdefault(word(header[1]), Section(number))
        elif pair := re.fullmatch(r"([^=:]+)[=:](.*)", line):
            whole = re.split("[=:]", raw, maxsplit=1)[1].strip()
            if word(pair[2]) or ENCLOSED.match(whole):
                section.entries.append(IniLine(number, word(pair[1]), pair[2].strip(), whole))
        elif word(line):
            section.entries.append(IniLine(number, "", line))
    return sections


def word(text: str) -> str:
    """One spelling for `Status.AWAITING_REVIEW`, "awaiting review" and the like."""
    return "_".join(re.findall(r"[^\W_]+", ENUM_PREFIX.sub("", text.lower())))


def read_value(text: str, like: Value) -> Value:
    """Read the text as the same kind of value as `like`."""
    if isinstance(like, bool):
        if word(text) not in TRUTHS:
            raise ValueError(f"{text!r} is not yes or no")
        return TRUTHS[word(text)]
    if isinstance(like, int):
        if word(text) in NUMBERS:
            return NUMBERS.index(word(text))
        number = re.fullmatch(r"[^\w.-]*(\d{1,9})(?:\.0*)?(?: *(?:call|step|attempt)s?)?\W*", text)
        if not number:
            raise ValueError(f"{text!r} is not one whole number")
        return int(number[1])
    if isinstance(like, float):
        figure = re.fullmatch(
            r"[^\w.-]*(-?(?:\d+(?:[.,]\d+)?|\.\d+))\W*", text.replace("\u2212", "-")
        )
        if figure and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", figure[1]):  # 1,500 may be 1.5.
            return float(figure[1].replace(",", "."))
        if word(text) not in NUMBERS:
            raise ValueError(f"{text!r} is not one plain number, such as 1500 or 1.5")
        return float(NUMBERS.index(word(text)))
    if isinstance(like, Printed):
        return Printed.of(text)
    if isinstance(like, list):
        return [step for step in re.findall(r"\w+", ENUM_PREFIX.sub("", text)) if step != "then"]
    return word(text)
