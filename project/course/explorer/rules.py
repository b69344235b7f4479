"""What must hold across every turn, written without reference to how the engine does it."""

import json

from project.course.explorer.turns import World
from project.engine import PHASES

FINAL = ("REJECTED", "SIMULATED", "STOPPED")
THE_FACT = {"exhibit_id": "EX-001", "year": 1924, "source_id": "CAT-v1:EX-001"}


def broken_rules(before: World, after: World) -> list[str]:
    old, new = json.loads(before.job), json.loads(after.job)
    saved, phase, policy = old != new, new["phase"], old["policy"]
    review = new["review"] or {}
    approved = bool(review) and review["draft_digest"] == new["draft_digest"]
    live = approved and after.now < review["at"] + policy["approval_seconds"]
    simulating = saved and phase == "SIMULATED"
    rules = {
        "the card never changes": new["request"] == old["request"],
        "every move is in PHASES": not saved or phase in PHASES[old["phase"]],
        "revisions rise by one": not saved or new["revision"] == old["revision"] + 1,
        "final phases stay final": not saved or old["phase"] not in FINAL,
        "calls <= attempts <= the limit": after.calls <= new["attempts"] <= policy["max_attempts"],
        "steps <= the limit": new["steps"] <= policy["max_steps"],
        "no REVIEW without a valid fact": (
            phase != "REVIEW" or THE_FACT.items() <= (new["fact"] or {}).items()
        ),
        "no approval of another draft": phase != "APPROVED_FOR_SIMULATION" or approved,
        "no SIMULATED without a live approval of that draft": not simulating or live,
        "no SIMULATED from a changed source": not simulating
        or after.source == new["source_version"],
    }
    return [rule for rule, holds in rules.items() if not holds]
