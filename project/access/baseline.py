"""The baseline: a model reads the request once, and fixed code picks every step."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from project.access.contracts import Name
from project.access.control import Control
from project.access.prompts import NORMALIZE, briefing, question_in
from project.access.reasons import Reason
from project.access.receipts import Json, Step
from project.models.schemas import problems, schema_of

STEPS = 6  # find, inspect, propose, verify, apply, inspect again


@dataclass(frozen=True)
class ParsedRequest:
    employee: Name
    resource: Name


def restore_access(control: Control) -> None:
    if control.budget.max_steps < STEPS:
        control.end(Reason.STEP_BUDGET, f"The baseline needs {STEPS} steps.")
    reading = control.receipt.reading or _read(control, briefing(control))
    while reading and control.running:
        control.take(*next_step(reading, control.receipt.seen))


def next_step(reading: Json, seen: Mapping[str, Step]) -> tuple[str, Json]:
    """The first of the five tools that has no result yet. Control adds the sixth step."""
    if "find_employee" not in seen:
        return "find_employee", {"name": reading["employee"]}

    employee = seen["find_employee"]["result"]
    target = {"employee_id": employee["employee_id"], "resource": reading["resource"]}
    if "inspect_access" not in seen:
        return "inspect_access", target

    record = seen["inspect_access"]["result"]
    if "propose_restore" not in seen:
        return "propose_restore", {**target, "version": record["version"]}

    proposal = {"proposal_digest": seen["propose_restore"]["result"]["proposal_digest"]}
    if "verify_approval" not in seen:
        return "verify_approval", proposal
    return "apply_restore", proposal


def _read(control: Control, text: str) -> Json:
    """The one model call, which is not a step. It yields two names and no authority."""
    reply = control.ask_model(NORMALIZE, [text])
    if reply is None:
        return {}
    try:
        reading: Json = json.loads(re.sub(r"\A```\w*|```\Z", "", reply.text))
    except (ValueError, RecursionError):
        reading = {}
    if not problems(schema_of(ParsedRequest), reading):
        control.keep_reading(reading)
        return reading
    if question := question_in(reply.text):
        control.end(Reason.UNCLEAR_REQUEST, question)
    else:
        control.end(Reason.MALFORMED_READING, "The model named no employee and resource.")
    return {}
