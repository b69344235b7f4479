"""Find the versions, times and measurements in a piece of lower-case text.

"p95 hit 1.2 s at 2:15 pm" holds 1200 of the kind "ms", and the time "14:15".
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

UNITS = {  # pattern -> (kind, size in that kind's base unit)
    r"ms|msecs?|milliseconds?": ("ms", 1),
    r"s|secs?|seconds?": ("ms", 1000),
    r"mins?|minutes?": ("ms", 60_000),
    r"h|hrs?|hours?": ("ms", 3_600_000),
    r"%|percentage[ -]points?|per ?cent|pp|points": ("%", 1),
    r"rps|qps|req/s|req/sec|requests?(?: per |/| a )s(?:ec(?:ond)?)?": ("rps", 1),
    r"x|\u00d7|times|fold": ("ratio", 1),
    r"connections?|conns?": ("connections", 1),
    r"[kmgt]i?b|users?|customers?|requests?|orders?|errors?|failures?|uploads?|pods?|cores?": (
        "other",
        1,
    ),
}
GROUPED = r"\d{1,3}(?:[, ']\d{3}){1,4}(?:\.\d{1,6})?"  # 1,200 or 1 200
NUMBER = rf"(?:{GROUPED}|\d{{1,12}}(?:\.\d{{1,6}}|,\d{{1,2}}(?!\d))?)k?"  # 4.8 or 4,8
VERSION = r"v\d{1,6}(?:\.\d{1,6}){0,3}|(?:\d{1,6}\.){2}\d{1,6}|(?<=version )\d+\.\d+"
TIME = r"(?P<time>\d{1,2}:\d\d)(?::\d\d)?(?: ?(?P<half>[ap])\.?m\b)?z?"
RANGE = r" ?(?:to|and|[-\u2013]|->|\u2192) ?"


class Specific(NamedTuple):
    text: str
    start: int
    end: int
    kind: str  # version, time, a kind from UNITS or from the incident, or "" with no unit
    name: str = ""  # a version or a time, in one spelling
    amount: float = 0.0  # in the kind's base unit
    step: float = 0.0  # the size of its last significant digit


def specifics(text: str, units: tuple[str, ...]) -> Iterator[Specific]:
    """`units` are an incident's own."""
    for found in _pattern(units).finditer(re.sub(r"(?<=\d{4}-\d\d-\d\d)t", " ", text)):
        place = (found[0], *found.span())
        if found["version"]:
            yield Specific(*place, "version", "v" + found["version"].lstrip("v"))
        elif found["time"]:
            hour, minute = map(int, found["time"].split(":"))
            if found["half"]:
                hour = hour % 12 + 12 * (found["half"] == "p")
            yield Specific(*place, "time", f"{hour:02}:{minute:02}")
        else:
            kind, size = kind_of(found["unit"] or found["shared"] or "", units)
            amount, step = _amount(found["number"])
            yield Specific(*place, kind, amount=amount * size, step=step * size)


def kind_of(unit: str, units: tuple[str, ...]) -> tuple[str, int]:
    known = next((UNITS[pattern] for pattern in UNITS if re.fullmatch(pattern, unit)), None)
    return (unit, 1) if known is None or (unit in units and known[0] == "other") else known


def _amount(written: str) -> tuple[float, float]:
    scale, digits = (1000, written[:-1]) if written.endswith("k") else (1, written)
    digits = (
        re.sub("[, ']", "", digits) if re.fullmatch(GROUPED, digits) else digits.replace(",", ".")
    )
    whole, _, decimals = digits.partition(".")
    places = len(decimals) or len(whole.rstrip("0") or "0") - len(whole)
    return float(digits) * scale, 10.0**-places * scale


@cache
def _pattern(units: tuple[str, ...]) -> re.Pattern[str]:
    unit = "|".join([*map(re.escape, filter(None, units)), *UNITS])
    # The first number of a range borrows the second one's unit.
    borrowed = rf"(?={RANGE}{NUMBER} ?(?P<shared>{unit})(?!\w))"
    measurement = rf"(?P<number>{NUMBER})(?:[ -]?(?P<unit>{unit})|{borrowed})?"
    starts_a_word = r"(?<![\w.:#/])(?<!\d,)(?<![a-z]-)"
    return re.compile(
        rf"{starts_a_word}(?:(?P<version>{VERSION})|{TIME}|{measurement})(?!\w|[.,:]\d)"
    )
