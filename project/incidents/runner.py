"""Run a pattern by name. A new pattern is a file in patterns/ and one line in PATTERNS."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from time import perf_counter
from typing import Any

from project.incidents.fixtures import Incident
from project.incidents.patterns import (
    agent,
    augmented,
    chaining,
    evaluator_optimizer,
    parallel,
    routing,
)
from project.incidents.runs import Run, Step, Stop
from project.models.seam import Bundle, Model, total

PATTERNS: dict[str, Callable[[Run], str]] = {
    "augmented": augmented.solve,
    "chaining": chaining.solve,
    "routing": routing.solve,
    "parallel": parallel.solve,
    "evaluator-optimizer": evaluator_optimizer.solve,
    "agent": agent.solve,
}


@dataclass(frozen=True)
class Result:
    incident: str
    pattern: str
    bundle: Bundle
    status: str  # "ok" only for a finished answer
    detail: str
    answer: str | None
    route: str | None
    model_calls: int
    tool_calls: int
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    trajectory: list[Step]
    spent_budget: str | None = None  # which one, if the status is budget_exhausted
    key_evidence: float | None = None  # the share of it that reached the final call

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "notice": self.bundle.notice}


def run_pattern(pattern: str, incident: Incident, model: Model) -> Result:
    """Run one design to its end. A stop is a status in the result, and not an exception."""
    run, began = Run(incident, model), perf_counter()
    try:
        answer, status, detail, spent = PATTERNS[pattern](run), "ok", "", None
    except Stop as stop:
        answer, status, detail, spent = None, stop.status, str(stop), stop.spent
    made = [s for s in run.steps if s.kind == "model" and s.outcome != "cost_budget_exhausted"]
    return Result(
        incident.id,
        pattern,
        model.bundle,
        status,
        detail,
        answer,
        run.route,
        model_calls=len(made),
        tool_calls=sum(step.kind == "tool" for step in run.steps),
        input_tokens=total([step.input_tokens for step in made]),
        output_tokens=total([step.output_tokens for step in made]),
        seconds=perf_counter() - began + sum(run.replayed_seconds),
        trajectory=run.steps,
        spent_budget=spent,
        key_evidence=incident.key_evidence_in(run.last_prompt) if answer else None,
    )
