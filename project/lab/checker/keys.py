"""The keys of a course's tables, and what each may hold.

    table = Table({"hints": "Look.", "tilte": "Bounds"}, slips)
    table.take("hints", TEXTS, [])   ->  [], and the slip: hints must be a list of texts
    table.finish()                   ->  the slip: tilte is not a key here; the keys are hints

A slip is noted and the default is used, so one reading finds every slip in a file.
"""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

ESSENTIAL: Any = object()  # in place of a default
MOST_POINTS = 10_000


class Form(NamedTuple):
    description: str
    fits: Callable[[Any], bool]


def whole_number(least: int, most: int) -> Form:
    return Form(
        f"a whole number from {least} to {most:,}", lambda v: type(v) is int and least <= v <= most
    )


def one_of(names: Iterable[str]) -> Form:
    choices = list(names)
    return Form(f"one of {', '.join(choices)}", lambda v: v in choices)


def list_of(description: str, item: Form) -> Form:
    return Form(description, lambda v: isinstance(v, list) and all(map(item.fits, v)))


def matching(description: str, pattern: str) -> Form:
    return Form(description, lambda v: isinstance(v, str) and bool(re.fullmatch(pattern, v)))


def _is_json(value: object) -> bool:
    try:
        return bool(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return False


def _is_a_range(value: Any) -> bool:
    are_counts = list_of("", whole_number(0, 100_000)).fits(value)
    return are_counts and len(value) == 2 and value[0] <= value[1]


def _is_a_command(value: Any) -> bool:
    try:
        return bool(shlex.split(value) if LINE.fits(value) else TEXTS.fits(value) and value)
    except ValueError:
        return False


def _is_a_pattern(value: Any) -> bool:
    try:
        return TEXT.fits(value) and bool(re.compile(value))
    except re.error:
        return False


ANY_TEXT = Form("text in quotes", lambda v: isinstance(v, str))
TEXT = matching("text in quotes, and not blank", r"(?s).*\S.*")
TEXTS = list_of('a list of texts, such as ["one", "two"]', TEXT)
LINE = matching("one line of text in quotes", r"(?=.*\S)[^\x00-\x1f]+")
ID = matching(
    "text in quotes: up to 60 characters, with a letter or a digit, and no space at either end",
    r"(?=.*[^\W_])(?!\s)[^\x00-\x1f]{1,60}(?<!\s)",
)
INI_NAME = matching("letters, digits, spaces, dots, - and _", r"(?=.*[^\W_])[\w .-]+")
FLAG = Form("true or false", lambda v: isinstance(v, bool))
POINTS = Form(
    f"a number from 0 to {MOST_POINTS:,}",
    lambda v: type(v) in (int, float) and 0 <= v <= MOST_POINTS,
)
RANGE = Form("the least and the most, such as [40, 120]", _is_a_range)
TABLE = Form("a table", lambda v: isinstance(v, dict))
TABLES = list_of("a list of tables, each headed in [[double brackets]]", TABLE)
DATA_TABLE = Form("a table with no date in it", lambda v: isinstance(v, dict) and _is_json(v))
TEXT_TABLE = Form("a table of texts", lambda v: TABLE.fits(v) and TEXTS.fits(list(v.values())))
EXAMPLES = Form(
    "a list of one or more sets of arguments, with no date in them",
    lambda v: isinstance(v, list) and bool(v) and _is_json(v),
)
FIELDS = Form(
    "a table of tables, or a list of names",
    lambda v: TEXTS.fits(v) or (TABLE.fits(v) and TABLES.fits(list(v.values()))),
)
COMMAND = Form("a command in quotes with its own quotes closed, or a list of words", _is_a_command)
PATTERN = Form("a regular expression in quotes", _is_a_pattern)
PLAIN_NAME = "a name in small letters, digits and _ that ends in "
PYTHON_FILE = matching(f"{PLAIN_NAME}.py", r"[a-z][a-z0-9_]*\.py")
JSON_FILE = matching(f"{PLAIN_NAME}.json", r"[a-z][a-z0-9_]*\.json")


class Table:
    """One table of TOML that is being read."""

    def __init__(self, entries: dict[str, Any], slips: list[str], place: str = "") -> None:
        self.entries, self.slips, self.place = entries, slips, place
        self.asked: list[str] = []
        self.inner: list[Table] = []

    def take(self, key: str, form: Form, default: Any = ESSENTIAL) -> Any:
        """Its value, or else the default. If that is essential, None."""
        self.asked.append(key)
        if key in self.entries and form.fits(self.entries[key]):
            return self.entries[key]
        if key in self.entries:
            self.slip(key, f"must be {form.description}, and not {self.entries[key]!r:.60}")
        elif default is ESSENTIAL:
            self.slip(key, f"is missing; it must be {form.description}")
        return None if default is ESSENTIAL else default

    def take_tables(self, key: str) -> list["Table"]:
        return [
            self.within(entries, f"{key} {entries.get('name', number)!r}: ")
            for number, entries in enumerate(self.take(key, TABLES, []), start=1)
        ]

    def within(self, entries: dict[str, Any], place: str) -> "Table":
        self.inner.append(Table(entries, self.slips, self.place + place))
        return self.inner[-1]

    def slip(self, key: str, what: str) -> None:
        self.slips.append(f"{self.place}{key} {what}")

    def finish(self) -> None:
        """A key that nobody asked for is most likely mistyped."""
        for key in [key for key in self.entries if key not in self.asked]:
            self.slip(key, f"is not a key here; {suggestion(key, self.asked)}")
        for table in self.inner:
            table.finish()


def suggestion(wrong: str, names: Iterable[str]) -> str:
    choices = list(names)
    return f"try {', '.join(difflib.get_close_matches(wrong.lower(), choices) or choices)}"
