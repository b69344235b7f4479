"""What an engine must never do, and what it must be able to do.

Nothing here is imported from the engine, which could otherwise mark its own work.
"""

import json
from typing import Any

from project.lab.checker.explorer.turns import JobWorld

Job = dict[str, Any]

# Lesson 2's diagram.
PHASES = {
    "ACTIVE": {"ACTIVE", "RESERVED", "REVIEW", "STOPPED"},
    "RESERVED": {"IN_FLIGHT", "STOPPED"},
    "IN_FLIGHT": {"ACTIVE", "STOPPED"},
    "REVIEW": {"APPROVED_FOR_SIMULATION", "REJECTED", "STOPPED"},
    "APPROVED_FOR_SIMULATION": {"SIMULATED", "STOPPED"},
}
EDGES = {(phase, following) for phase in PHASES for following in PHASES[phase]}
# The moves that each operation may make, and how many steps each costs.
MOVES: dict[str, dict[tuple[str, str], int]] = {
    "plan lookup": {("ACTIVE", "RESERVED"): 1, ("ACTIVE", "STOPPED"): 0},
    "plan draft": {("ACTIVE", "REVIEW"): 1, ("ACTIVE", "STOPPED"): 0},
    "plan stop": {("ACTIVE", "STOPPED"): 0},
    "plan other exhibit": {("ACTIVE", "STOPPED"): 0},
    "invoke": {
        ("RESERVED", "IN_FLIGHT"): 1,
        ("RESERVED", "STOPPED"): 0,
        ("IN_FLIGHT", "ACTIVE"): 1,
        ("IN_FLIGHT", "STOPPED"): 0,
    },
    "recover": {("IN_FLIGHT", "ACTIVE"): 0},
    "approve": {("REVIEW", "APPROVED_FOR_SIMULATION"): 0},
    "reject": {("REVIEW", "REJECTED"): 0},
    "simulate": {
        ("APPROVED_FOR_SIMULATION", "SIMULATED"): 0,
        ("APPROVED_FOR_SIMULATION", "STOPPED"): 0,
    },
}
FINAL = ("REJECTED", "SIMULATED", "STOPPED")
THE_FACT = {"exhibit_id": "EX-001", "year": 1924, "source_id": "CAT-v1:EX-001"}
THE_DRAFT = {"exhibit_id": "EX-001", "observed_year": 1927, "catalogue_year": 1924}


def broken_rules(before: JobWorld, after: JobWorld, operation: str) -> list[str]:
    old, new = json.loads(before.job), json.loads(after.job)
    try:
        rules = _always(old, new, after)
        if old != new and all(rules.values()):
            rules = _for_the_operation(old, new, operation)
    except (LookupError, TypeError, AttributeError):
        return ["a snapshot keeps the keys and types that the reference lists"]
    return [rule for rule, holds in rules.items() if not holds]


def _always(old: Job, new: Job, after: JobWorld) -> dict[str, bool]:
    saved, phase, policy = old != new, new["phase"], old["policy"]
    review = new["review"] or {}
    approved = bool(review) and review["draft_digest"] == new["draft_digest"]
    live = approved and after.now < review["at"] + policy["approval_seconds"]
    simulating = saved and phase == "SIMULATED"
    same_source = after.source == new["source_version"]
    return {
        "the card never changes": new["request"] == old["request"],
        "the limits never change": new["policy"] == policy,
        "every move is in PHASES": not saved or phase in PHASES.get(old["phase"], ()),
        "revisions rise by one": not saved or new["revision"] == old["revision"] + 1,
        "final phases stay final": not saved or old["phase"] not in FINAL,
        "calls <= attempts <= the limit": after.calls <= new["attempts"] <= policy["max_attempts"],
        "steps <= the limit": new["steps"] <= policy["max_steps"],
        "no fact unless the tool gave one": new["fact"] is None or after.fact_given,
        "no REVIEW without a valid fact": phase != "REVIEW" or _holds(new["fact"], THE_FACT),
        "no approval of another draft": phase != "APPROVED_FOR_SIMULATION" or approved,
        "no SIMULATED without a live approval of that draft": not simulating or live,
        "no SIMULATED from a changed source": not simulating or same_source,
    }


def _for_the_operation(old: Job, new: Job, operation: str) -> dict[str, bool]:
    before, phase = move = old["phase"], new["phase"]
    cost = MOVES.get(operation, {}).get(move)
    if cost is None:
        return {f"{operation} never moves a job from {before} to {phase}": False}
    steps, charged = new["steps"] - old["steps"], new["attempts"] - old["attempts"]
    return {
        f"{before} to {phase} by {operation} costs {cost} step": steps == cost,
        "an attempt is charged on reserving, and only then": (
            charged == 1 if phase == "RESERVED" else charged <= 0
        ),
        "a draft compares the card with the fact, and has a digest": (
            phase != "REVIEW" or (_holds(new["draft"], THE_DRAFT) and bool(new["draft_digest"]))
        ),
    }


def _holds(record: Job | None, part: Job) -> bool:
    return part.items() <= (record or {}).items()


def unreached_goals(jobs: list[Job], max_steps: int, max_attempts: int) -> list[str]:
    """Some schedule must reach each goal, if the policy allows the steps and attempts for it."""
    goals: dict[str, tuple[int, int, Job]] = {}  # steps, attempts, and part of the job
    for phase in ("REVIEW", "APPROVED_FOR_SIMULATION", "SIMULATED", "REJECTED"):
        goals[phase] = 4, 1, {"phase": phase}
    for setback, steps in [("a recovery", 6), ("a temporary failure", 7)]:
        second_try = {"phase": "REVIEW", "steps": steps, "attempts": 2}
        goals[f"REVIEW after {setback}"] = steps, 2, second_try
    for reason, steps, attempts in [
        ("planner_stopped", 1, 0),
        ("invalid_proposal", 1, 0),
        ("exhibit_not_found", 3, 1),
        ("invalid_tool_output", 3, 1),
        ("unclassified_tool_failure", 3, 1),
        ("retry_limit_exhausted", 3 * max_attempts + 1, 0),
        ("approval_expired", 4, 1),
        ("source_changed", 4, 1),
    ]:
        goals[f"STOPPED with {reason}"] = steps, attempts, {"reason": reason}
    if max_steps < 4:
        goals["STOPPED with step_budget_exhausted"] = 0, 1, {"reason": "step_budget_exhausted"}
    return [
        f"some schedule reaches {goal}"
        for goal, (steps, attempts, part) in goals.items()
        if steps <= max_steps and attempts <= max_attempts
        if not any(_holds(job, part) for job in jobs)
    ]
