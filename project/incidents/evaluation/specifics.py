"""Find the versions, times and measurements in a piece of lower-case text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

UNITS = {  # pattern -> (dimension, size in that dimension's base unit)
    r"ms|msecs?|milliseconds?": ("ms", 1),
    r"s|secs?|seconds?": ("ms", 1000),
    r"mins?|minutes?": ("ms", 60_000),
    r"h|hrs?|hours?": ("ms", 3_600_000),
    r"%|percentage points?|per ?cent": ("%", 1),
    r"rps|qps|req/s|req/sec|requests?(?: per |/| a )s(?:ec(?:ond)?)?": ("rps", 1),
    r"x|\u00d7|times|fold": ("ratio", 1),
    r"connections?": ("connections", 1),
    r"[kmgt]i?b|users?|customers?|requests?|orders?|errors?|failures?|uploads?|pods?|cores?": (
        "other",
        1,
    ),
}
NUMBER = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?|\d{1,12}(?:\.\d{1,6})?"
UNIT = "|".join(UNITS)
SPECIFIC = re.compile(
    r"(?<![\w.:,])(?<![a-z]-)(?:"
    r"(?P<version>v\d{1,6}(?:\.\d{1,6}){0,3}|(?:\d{1,6}\.){2}\d{1,6}|(?<=version )\d+\.\d+)"
    r"|(?P<time>\d{1,2}:\d\d)(?::\d\d)?(?: ?(?P<half>[ap])\.?m\b)?z?"
    rf"|(?P<number>{NUMBER})(?:[ -]?(?P<unit>{UNIT})"
    # The first number of a range borrows the second one's unit.
    rf"|(?= ?(?:to|and|[-\u2013]|->|\u2192) ?(?:{NUMBER}) ?(?P<shared>{UNIT})(?!\w)))"
    r")(?!\w|\.\d)"
)


class Specific(NamedTuple):
    text: str
    start: int
    end: int
    kind: str  # version, time, or a dimension from UNITS
    name: str = ""  # a version or a time, in one spelling
    amount: float = 0.0  # in the dimension's base unit
    step: float = 0.0  # the size of its last significant digit


def specifics(text: str) -> Iterator[Specific]:
    for found in SPECIFIC.finditer(re.sub(r"(?<=\d{4}-\d\d-\d\d)t", " ", text)):
        place = (found[0], *found.span())
        if found["version"]:
            yield Specific(*place, "version", "v" + found["version"].lstrip("v"))
        elif found["time"]:
            hour, minute = map(int, found["time"].split(":"))
            if found["half"]:
                hour = hour % 12 + 12 * (found["half"] == "p")
            yield Specific(*place, "time", f"{hour:02}:{minute:02}")
        else:
            unit, digits = found["unit"] or found["shared"], found["number"].replace(",", "")
            kind, size = next(UNITS[pattern] for pattern in UNITS if re.fullmatch(pattern, unit))
            whole, _, decimals = digits.partition(".")
            places = len(decimals) or len(whole.rstrip("0") or "0") - len(whole)
            yield Specific(*place, kind, amount=float(digits) * size, step=size * 10.0**-places)
