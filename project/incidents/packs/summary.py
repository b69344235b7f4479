"""Figures from one pack. Availability counts every cell; quality counts finished ones only."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from project.incidents.packs.plan import Json
from project.incidents.packs.rows import Row
from project.models.seam import TRUNCATION_ADVICE, bundle_from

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


@dataclass
class Group:
    """All the cells of one bundle and one pattern."""

    name: str
    pattern: str
    statuses: Counter[str]
    figures: dict[str, Figure]
    notice: str = ""  # what must be said wherever an offline model's figures go


def summarise(manifest: Json, rows: list[Row]) -> list[Group]:
    groups = []
    for bundle in manifest["bundles"]:
        for pattern in manifest["patterns"]:
            cells = [
                row for row in rows if (row["name"], row["pattern"]) == (bundle["name"], pattern)
            ]
            finished = [_measures(row) for row in cells if row["status"] == "ok"]
            figures = {
                key: _figure(
                    [m[key] for m in finished if m[key] is not None], manifest["repeat"] > 1
                )
                for key in QUALITY + COSTS + SUBSTANCE + UNREAD
            }
            if any(m["grounding"] is None and m["unchecked_sentences"] for m in finished):
                figures["grounding"] = Figure(None, 0)  # The easy answers' mean would flatter it.
            statuses, notice = Counter(map(_status, cells)), bundle_from(bundle).notice
            groups.append(Group(bundle["name"], pattern, statuses, figures, notice or ""))
    return groups


def warnings(manifest: Json, groups: list[Group], title: Callable[[str], str] = str) -> list[str]:
    found = []
    if manifest["repeat"] == 1:
        found.append("There is one run a cell, so any difference may be chance. Use --repeat.")
    for bundle in manifest["bundles"]:
        mine = [group.figures for group in groups if group.name == bundle["name"]]
        means = {key: {figures[key].mean for figures in mine} - {None} for key in SHARES}
        if flat := [key for key in SHARES if means[key] in ({0}, {1})]:
            names = ", ".join(map(title, flat))
            found.append(
                f"Saturated for {bundle['name']}, so unable to rank the designs: {names}."
                " A figure is saturated when every design has 0%, or every design has 100%."
            )
    unfinished = sum(group.statuses.total() - group.statuses["ok"] for group in groups)
    if unfinished:
        found.append(
            f"Cells that did not finish: {unfinished}. They may have been the harder ones."
        )
    return found


def review_failures(rows: list[Row]) -> list[tuple[str, bool]]:
    """What to say of each reviewer whose calls failed, and whether all of them did."""
    found = []
    for layer in ("escalation", "judge"):
        reviews = [(row["evaluation"] or {}).get(layer) for row in rows]
        statuses = Counter(review["status"] for review in reviews if review and review["calls"])
        if failed := statuses.total() - statuses["ok"]:
            causes = ", ".join(status for status in statuses if status != "ok")
            text = f"The {layer} failed on {failed} of the {statuses.total()} answers shown to it"
            advice = f" {TRUNCATION_ADVICE}" * ("truncated" in statuses)
            text += f" ({causes}), and rescued nothing there.{advice}"
            found.append((text, not statuses["ok"]))
    return found


def as_table(groups: list[Group]) -> list[list[Any]]:
    """New columns go at the end, so that a program that counts them still works."""

    def titles(keys: list[str]) -> list[str]:
        return [key + part for key in keys for part in ("", "_n", "_low", "_high")]

    def numbers(group: Group, keys: list[str]) -> list[float | None]:
        return [value and round(value, 8) for key in keys for value in group.figures[key]]

    keys = QUALITY + COSTS + SUBSTANCE
    header = ["bundle", "pattern", "cells", "finished", "unfinished"]
    table: list[list[Any]] = [[*header, *titles(keys), "notice", *titles(UNREAD)]]
    for g in groups:
        counts = [g.statuses.total(), g.statuses["ok"], unfinished(g)]
        table.append([g.name, g.pattern, *counts, *numbers(g, keys), g.notice, *numbers(g, UNREAD)])
    return table


def unchecked(*evaluations: Json) -> tuple[int, int]:
    """How many values and how many sentences the scores of these answers leave out."""
    claims = [claim for evaluation in evaluations for claim in evaluation["claims"]]
    values = sum(check["verdict"] == "unchecked" for claim in claims for check in claim["checks"])
    return values, sum(claim["kind"] == "unchecked" for claim in claims)


def unfinished(group: Group) -> str:
    return ", ".join(
        f"{count} {status}" for status, count in group.statuses.items() if status != "ok"
    )


def _status(row: Row) -> str:
    spent = row.get("spent_budget")
    return f"{row['status']} ({spent})" if spent else row["status"]


def _measures(row: Row) -> Json:
    evaluation = row["evaluation"] or {}
    grounding, stance = evaluation["grounding"], evaluation["stance"]
    values, sentences = unchecked(evaluation)
    return {
        "grounding": grounding["score"],
        "hard_failures": bool(grounding["hard_failures"]),
        "overclaimed": stance == "overclaimed",
        "aligned": stance == "aligned",
        "no_position": stance == "no_position",
        "unchecked_values": values,
        "unchecked_sentences": sentences,
        "unsupported_claims": evaluation.get("unsupported"),
        "right_cause": evaluation["cause"] == "right" if "cause" in evaluation else None,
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
