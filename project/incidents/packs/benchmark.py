"""Run a plan's cells into a folder, one durable row at a time."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from project.incidents.evaluation.layers import MAX_CHARACTERS, evaluate
from project.incidents.fixtures import Incident
from project.incidents.packs import folder as pack
from project.incidents.packs.folder import Row
from project.incidents.packs.plan import Plan
from project.incidents.runner import run_pattern
from project.models.cost import CostBudget, Metered
from project.models.seam import Usage, for_repeat
from project.support.writing import put


class CapReached(Exception):
    """The next call could pass the cost cap. The pack is left ready to resume."""


def run_cells(plan: Plan, folder: Path, done: list[Row], cap: float | None) -> Iterator[Row]:
    """Run the cells that are not done. The cap covers every invocation, lost cells included."""
    state = pack.progress(folder, spent=sum(row["cost"] or 0 for row in done))

    def note(**changes: object) -> None:
        state.update(changes)
        put(folder / pack.PROGRESS, json.dumps(state).encode())

    cost_budget = CostBudget(cap, state["spent"])
    cost_budget.on_change = lambda spent: note(spent=spent)
    judge = Metered(plan.judge.model, plan.judge.prices, cost_budget) if plan.judge else None
    finished = set(map(_cell, done))
    if len(finished) < len(done):
        raise ValueError(f"{folder / 'runs.jsonl'} is damaged: it holds a cell twice")
    for repeat, named, incident, pattern in plan.cells():
        cell = (repeat, named.name, incident.id, pattern)
        if cell in finished:
            continue
        author = for_repeat(named.model, repeat)  # so a resumed pack equals an unbroken one
        model, row = Metered(author, named.prices, cost_budget), state["unreviewed"]
        if row is None or _cell(row) != cell:
            answer = _answer(pattern, incident, model)
            row = cast(Row, {"name": named.name, "repeat": repeat, **answer})
            if plan.escalate or judge:  # The answer is paid for, whatever stops its review.
                note(unreviewed=row)
        if row["status"] == "ok":
            reviewers = model if plan.escalate else None, judge
            found = evaluate(incident, row["answer"], model.bundle, *reviewers)
            if any(
                r and r.status == "cost_budget_exhausted" for r in (found.escalation, found.judge)
            ):
                raise CapReached("a review's next call could pass the cost cap")
            row = {**row, "evaluation": found.as_json()}
        pack.append(folder, row)
        yield row


def _cell(row: Row) -> tuple[int, str, str, str]:
    return row["repeat"], row["name"], row["incident"], row["pattern"]


def _answer(pattern: str, incident: Incident, model: Metered) -> dict[str, Any]:
    result = run_pattern(pattern, incident, model)
    if result.status == "cost_budget_exhausted":
        raise CapReached(result.detail)
    if len(result.answer or "") > MAX_CHARACTERS:
        result = replace(result, status="too_long")
    cost = model.prices and model.prices.of(Usage(result.input_tokens, result.output_tokens))
    return {**result.as_json(), "cost": cost, "evaluation": None}


def rescored(row: Row, incident: Incident) -> Row:
    """The row under today's rules. Reviews were of the old verdicts, so they are not kept."""
    if row["status"] != "ok":
        return row
    found = evaluate(incident, row["answer"] or "")
    return {**row, "evaluation": found.as_json()}
