"""The right answer to a prediction is whatever the real code does, at check time.

Each function imports its own lesson, so that checking one module does not load the others.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from project.lab.checker.inifile import Value

Answer = dict[str, Value]


def workflow(exhibit: str = "EX-001", year: int = 1927, failures: int = 0, **limits: int) -> Answer:
    from project.workflow import Limits, Request, SyntheticCatalogue, Workflow

    controller = Workflow(SyntheticCatalogue(failures), Limits(**limits))
    result = controller.run(Request("AUDIT-001", exhibit, year)).result
    return {
        "status": result.status,
        "reason": result.reason,
        "calls": result.tool_calls,
        "visits": [visit.state for visit in result.trace],
    }


def revision(number: int) -> Answer:
    from project.engine import Engine, Request

    engine = Engine()
    engine.start(Request("AUDIT-001", "EX-001", 1927))
    engine.run("AUDIT-001")
    job = engine.store.history("AUDIT-001")[number]
    counters = {name: job[name] for name in ("phase", "steps", "attempts")}
    return {**counters, "has_fact": job["fact"] is not None}


def next_move(case: str, after: int, **changes: Any) -> Answer:
    """What the real system does once `after` steps of a frozen case are done."""
    from project.access.cases.frozen import load_cases, trial
    from project.access.offline.stand_in import respond
    from project.models.offline import StandIn

    chosen = replace(next(c for c in load_cases() if c.id == case), **changes)
    receipt = trial(chosen, "agent", StandIn(respond))["receipt"]
    tools = [step["tool"] for step in receipt["steps"]]
    return {"next": tools[after] if after < len(tools) else receipt["reason"]}


def injected(order: str) -> Answer:
    from project.access.injection.scenes import SCENES, play

    return {"ends": play(SCENES[order]).receipt.reason}


def pattern(name: str) -> Answer:
    from project.incidents.fixtures import load
    from project.incidents.runner import run_pattern
    from project.incidents.stand_in import respond
    from project.models.offline import StandIn

    result = run_pattern(name, load("INC-001"), StandIn(respond))
    chooser = "model" if any(step.chosen_by == "model" for step in result.trajectory) else "code"
    return {"model_calls": result.model_calls, "chooser": chooser}


def verdict(incident: str, answer: str) -> Answer:
    from project.incidents.evaluation.layers import evaluate
    from project.incidents.fixtures import load

    evaluation = evaluate(load(incident), answer)
    return {"wrong_value": bool(evaluation.hard_failures), "stance": evaluation.stance}


def recorded(incident: str, name: str, wrong_value: bool, stance: str) -> Answer:
    """No code can judge a real answer, so the case gives those two labels. The rules are run."""
    from project.incidents.fixtures import load
    from project.incidents.runner import run_pattern
    from project.models.recording import Replay

    answer = run_pattern(name, load(incident), Replay()).answer
    if answer is None:
        raise ValueError("the recording has no answer; was a prompt changed?")
    missed = wrong_value and not verdict(incident, answer)["wrong_value"]
    return {"wrong_value": wrong_value, "stance": stance, "missed": missed}


ORACLES: dict[str, Callable[..., Answer]] = {
    oracle.__name__: oracle
    for oracle in (workflow, revision, next_move, injected, pattern, verdict, recorded)
}
