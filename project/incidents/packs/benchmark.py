"""Run a plan's cells into a folder, one durable row at a time."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from project.incidents.evaluation.layers import MAX_CHARACTERS, evaluate
from project.incidents.fixtures import load
from project.incidents.packs import folder as pack
from project.incidents.packs.plan import Json, Plan
from project.incidents.runner import run_pattern
from project.models.cost import Metered, Purse
from project.models.seam import Usage


class CapReached(Exception):
    """The next call could pass the cost cap. The pack is left ready to resume."""


def run_cells(plan: Plan, folder: Path, done: list[Json], cap: float | None) -> Iterator[Json]:
    """Run the cells that are not done. The cap covers every sitting, lost cells included."""
    state = pack.progress(folder, spent=sum(row["cost"] or 0 for row in done))

    def note(**changes: object) -> None:
        state.update(changes)
        pack.put(folder / pack.PROGRESS, json.dumps(state).encode())

    purse = Purse(cap, state["spent"])
    purse.on_change = lambda spent: note(spent=spent)
    judge = Metered(plan.judge.model, plan.judge.prices, purse) if plan.judge else None
    finished = set(map(_cell, done))
    for repeat, entrant, incident, pattern in plan.cells():
        cell = (repeat, entrant.name, incident, pattern)
        if cell in finished:
            continue
        model, row = Metered(entrant.model, entrant.prices, purse), state["unreviewed"]
        if row is None or _cell(row) != cell:
            row = {"name": entrant.name, "repeat": repeat, **_answer(pattern, incident, model)}
            if plan.escalate or judge:  # The answer is paid for, whatever stops its review.
                note(unreviewed=row)
        if row["status"] == "ok":
            reviewers = model if plan.escalate else None, judge
            found = evaluate(load(incident), row["answer"], model.bundle, *reviewers)
            if any(
                r and r.status == "cost_budget_exhausted" for r in (found.escalation, found.judge)
            ):
                raise CapReached("a review's next call could pass the cost cap")
            row = {**row, "evaluation": found.as_json()}
        pack.append(folder, row)
        yield row


def _cell(row: Json) -> tuple[int, str, str, str]:
    return row["repeat"], row["name"], row["incident"], row["pattern"]


def _answer(pattern: str, incident: str, model: Metered) -> Json:
    result = run_pattern(pattern, load(incident), model)
    if result.status == "cost_budget_exhausted":
        raise CapReached(result.detail)
    if len(result.answer or "") > MAX_CHARACTERS:
        result = replace(result, status="too_long")
    cost = model.prices and model.prices.of(Usage(result.input_tokens, result.output_tokens))
    return {**result.as_json(), "cost": cost, "evaluation": None}


def rescored(row: Json) -> Json:
    """The row under today's rules. Reviews were of the old verdicts, so they are not kept."""
    if row["status"] != "ok":
        return row
    return {**row, "evaluation": evaluate(load(row["incident"]), row["answer"]).as_json()}
