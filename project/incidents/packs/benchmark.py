"""Run a plan's cells into a folder, one durable row at a time."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from project.incidents.evaluation.layers import MAX_CHARACTERS, evaluate
from project.incidents.fixtures import load
from project.incidents.packs import folder as pack
from project.incidents.packs.plan import Entrant, Json, Plan
from project.incidents.runner import run_pattern
from project.models.cost import Metered, Purse
from project.models.seam import Model, Usage


class CapReached(Exception):
    """The next call could pass the cost cap. The pack is left ready to resume."""


def run_cells(plan: Plan, folder: Path, done: list[Json], cap: float | None) -> Iterator[Json]:
    """Run the cells that are not done. The cap covers every sitting, lost cells included."""
    record = folder / pack.SPENT
    purse = Purse(cap, pack.parse(record.read_bytes(), record)["spent"] if record.exists() else 0.0)
    purse.on_change = lambda spent: pack.put(record, json.dumps({"spent": spent}).encode())

    def metered(entrant: Entrant) -> Model:
        return Metered(entrant.model, entrant.prices, purse)

    finished = {(row["repeat"], row["name"], row["incident"], row["pattern"]) for row in done}
    for repeat, entrant, incident, pattern in plan.cells():
        if (repeat, entrant.name, incident, pattern) in finished:
            continue
        model = metered(entrant)
        result = run_pattern(pattern, load(incident), model)
        if result.status == "cost_budget_exhausted":
            raise CapReached(result.detail)
        if len(result.answer or "") > MAX_CHARACTERS:
            result = replace(result, status="too_long")
        evaluation = None
        if result.status == "ok" and result.answer:
            reviewers = model if plan.escalate else None, plan.judge and metered(plan.judge)
            evaluation = evaluate(load(incident), result.answer, model.bundle, *reviewers).as_json()
        cost = entrant.prices and entrant.prices.of(
            Usage(result.input_tokens, result.output_tokens)
        )
        row = {"name": entrant.name, "repeat": repeat, **result.as_json()}
        row |= {"cost": cost, "evaluation": evaluation}
        pack.append(folder, row)
        yield row


def rescored(row: Json) -> Json:
    """The row under today's rules. Reviews were of the old verdicts, so they are not kept."""
    if row["status"] != "ok":
        return row
    return {**row, "evaluation": evaluate(load(row["incident"]), row["answer"]).as_json()}
