"""Figures from one pack. Availability counts every cell; quality counts finished ones only."""

import random
from collections import Counter
from itertools import product
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from project.incidents.packs.folder import Row
from project.incidents.packs.plan import Json

COSTS = ["model_calls", "tool_calls", "input_tokens", "output_tokens", "seconds", "cost"]
QUALITY = ["grounding", "hard_failures", "overclaimed", "aligned"]
SUBSTANCE = ["unsupported_claims", "right_cause", "key_evidence"]
UNREAD = ["unchecked_values", "unchecked_sentences", "no_position"]
SHARES = [*QUALITY, "right_cause", "key_evidence"]


class Figure(NamedTuple):
    mean: float | None  # None when n is 0
    n: int
    low: float | None = None  # a 95% interval, where there are repeats
    high: float | None = None


class Group(NamedTuple):
    """All the cells of one bundle and one pattern."""

    name: str
    pattern: str
    cells: list[Row]
    finished: int
    figures: dict[str, Figure]


def summarise(manifest: Json, rows: list[Row]) -> list[Group]:
    groups = []
    for bundle, pattern in product(manifest["bundles"], manifest["patterns"]):
        cells = [row for row in rows if (row["name"], row["pattern"]) == (bundle["name"], pattern)]
        finished = [_measures(row, row["evaluation"]) for row in cells if row["evaluation"]]
        figures = {}
        for key in QUALITY + COSTS + SUBSTANCE + UNREAD:
            values = [measures[key] for measures in finished if measures[key] is not None]
            figures[key] = _figure(values, intervals=manifest["repeat"] > 1)
        if any(m["grounding"] is None and m["unchecked_sentences"] for m in finished):
            figures["grounding"] = Figure(None, 0)  # The easy answers' mean would flatter it.
        groups.append(Group(bundle["name"], pattern, cells, len(finished), figures))
    return groups


def saturated(groups: list[Group]) -> list[str]:
    """The shares on which every one of these has 0%, or every one has 100%."""
    means = {key: {group.figures[key].mean for group in groups} - {None} for key in SHARES}
    return [key for key in SHARES if means[key] in ({0}, {1})]


def review_statuses(rows: list[Row], layer: str) -> Counter[str]:
    """How this reviewer's calls ended, on the answers that it was shown."""
    reviews = [row["evaluation"][layer] for row in rows if row["evaluation"]]
    return Counter(review["status"] for review in reviews if review and review["calls"])


def as_table(groups: list[Group]) -> list[list[Any]]:
    """New columns go at the end, so that a program that counts them still works."""

    def titles(keys: list[str]) -> list[str]:
        return [key + part for key in keys for part in ("", "_n", "_low", "_high")]

    def numbers(group: Group, keys: list[str]) -> list[float | None]:
        return [value and round(value, 8) for key in keys for value in group.figures[key]]

    keys = QUALITY + COSTS + SUBSTANCE
    header = ["bundle", "pattern", "cells", "finished", "unfinished"]
    table: list[list[Any]] = [[*header, *titles(keys), "notice", *titles(UNREAD)]]
    for group in groups:
        stops = Counter(_status(row) for row in group.cells if row["status"] != "ok")
        unfinished = ", ".join(f"{count} {status}" for status, count in stops.items())
        first = [group.name, group.pattern, len(group.cells), group.finished, unfinished]
        notice = group.cells[0]["notice"] or ""
        table.append([*first, *numbers(group, keys), notice, *numbers(group, UNREAD)])
    return table


def _status(row: Row) -> str:
    spent = row.get("spent_budget")
    return f"{row['status']} ({spent})" if spent else row["status"]


def _measures(row: Row, evaluation: Json) -> Json:
    grounding, stance = evaluation["grounding"], evaluation["stance"]
    return {
        "grounding": grounding["score"],
        "hard_failures": bool(grounding["hard_failures"]),
        "overclaimed": stance == "overclaimed",
        "aligned": stance == "aligned",
        "no_position": stance == "no_position",
        "unchecked_values": grounding["unchecked"],
        "unchecked_sentences": evaluation["unchecked"],
        "unsupported_claims": evaluation["unsupported"],
        "right_cause": evaluation["cause"] == "right",
        **{key: row.get(key) for key in [*COSTS, "key_evidence"]},
    }


def _figure(values: list[float], intervals: bool) -> Figure:
    n = len(values)
    if not intervals or n < 2:
        return Figure(fmean(values) if values else None, n)
    mean = fmean(values)
    if isinstance(values[0], bool):  # Wilson's interval, which is honest about 0 of 8
        z = 1.96
        centre = mean + z * z / (2 * n)
        spread = z * sqrt(mean * (1 - mean) / n + (z / (2 * n)) ** 2)
        scale = 1 + z * z / n
        return Figure(mean, n, max((centre - spread) / scale, 0), min((centre + spread) / scale, 1))
    chance = random.Random(0)  # a seeded bootstrap
    means = sorted(fmean(chance.choices(values, k=n)) for _ in range(400))
    return Figure(mean, n, means[10], means[389])
