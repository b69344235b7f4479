"""Modules 1 and 2 as text: a receipt, and a job's history by revision."""

from collections.abc import Mapping
from typing import Any

from project.lab.views.text import table
from project.snapshots import Snapshot
from project.workflow import Receipt

WAITING_FOR = {
    "ACTIVE": "step or run",
    "RESERVED": "step or run",
    "IN_FLIGHT": "wait for the caller, or recover if it is gone",
    "REVIEW": "review",
    "APPROVED_FOR_SIMULATION": "simulate",
}


def receipt_text(receipt: Receipt) -> str:
    result = receipt.result
    calls = f"{receipt.new_tool_calls} new"
    if receipt.replayed:
        calls += f"; replayed, and the saved run made {result.tool_calls}"
    rows = [
        ("status", f"{result.status} ({result.reason})"),
        ("visits", " -> ".join(visit.state for visit in result.trace) or "none"),
        ("calls", calls),
    ]
    if draft := result.draft:
        rows += [("finding", _finding(vars(draft))), ("advice", draft.recommendation)]
    return table([], rows)


def history_text(history: list[Snapshot], first_revision: int = 0) -> str:
    rows = [
        (job["revision"], job["phase"], job["steps"], job["attempts"], event(before, job))
        for before, job in zip([None, *history], history, strict=False)
    ]
    return table(["rev", "phase", "steps", "attempts", "what happened"], rows[first_revision:])


def event(before: Snapshot | None, job: Snapshot) -> str:
    """Say what a revision recorded, from how it differs from the one before."""
    if before is None:
        return "card stored"
    match job["phase"]:
        case "RESERVED":
            return f"attempt {job['attempts']} charged"
        case "IN_FLIGHT":
            return "the call may have begun"
        case "ACTIVE" if job["fact"] and job["fact"] != before["fact"]:
            return f"fact: {job['fact']['year']} from {job['fact']['source_id']}"
        case "ACTIVE" if before["phase"] == "IN_FLIGHT" and job["steps"] == before["steps"]:
            return "recovered; outcome unknown"
        case "ACTIVE" if before["phase"] == "IN_FLIGHT":
            return "temporary failure" if job["fact"] is None else "no new fact"
        case "REVIEW" if job["draft"]:
            return f"draft: {job['draft']['finding']}"
        case "APPROVED_FOR_SIMULATION" | "REJECTED" if job["review"]:
            return f"by {job['review']['reviewer']}"
        case "SIMULATED" if job["simulation"]:
            return "pretended {label_from} -> {label_to}".format(**job["simulation"])
    return str(job["reason"] or "saved")


def job_text(job: Snapshot) -> str:
    policy = job["policy"]
    spent = (
        f"{job['steps']} of {policy['max_steps']} steps,"
        f" {job['attempts']} of {policy['max_attempts']} attempts"
    )
    rows = [
        ("job", f"{job['request_id']}, revision {job['revision']}"),
        ("phase", job["phase"] + (f" ({job['reason']})" if job["reason"] else "")),
        ("spent", spent),
    ]
    if job["draft"]:
        rows += [("finding", _finding(job["draft"])), ("digest", str(job["draft_digest"]))]
    if job["phase"] in WAITING_FOR:
        rows.append(("next", WAITING_FOR[job["phase"]]))
    return table([], rows)


def _finding(draft: Mapping[str, Any]) -> str:
    return "{finding}: label {observed_year}, catalogue {catalogue_year} ({source_id})".format(
        **draft
    )
