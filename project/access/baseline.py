"""The baseline: a model reads the request once, and fixed code picks every step."""

import json
import re
from dataclasses import dataclass

from project.access.contracts import Halt, Name
from project.access.control import Control
from project.access.prompts import NORMALIZE, briefing, halt_on_a_question
from project.access.receipts import Json
from project.models.schemas import problems, schema_of

STEPS = 6  # find, inspect, propose, verify, apply, inspect again


@dataclass(frozen=True)
class Reading:
    employee: Name
    resource: Name


def restore_access(control: Control) -> None:
    receipt = control.receipt
    if control.budget.max_steps < STEPS:
        raise Halt("stopped", "step_budget_exhausted", f"The baseline needs {STEPS} steps.")
    receipt.reading = reading = receipt.reading or normalize(control, briefing(control))

    def once(tool: str, **arguments: object) -> Json:
        """A resumed run does not pay again for what it has seen."""
        return receipt.result(tool) or control.step(tool, arguments).get("result", {})

    for _ in range(2):  # The second pass follows a stale write, and ends at a new proposal.
        employee = once("find_employee", name=reading["employee"])
        target = {"employee_id": employee["employee_id"], "resource": reading["resource"]}
        record = once("inspect_access", **target)
        digest = once("propose_restore", **target, version=record["version"])["proposal_digest"]
        once("verify_approval", proposal_digest=digest)
        once("apply_restore", proposal_digest=digest)  # Control inspects again, and ends the run.


def normalize(control: Control, text: str) -> Json:
    """The one model call, which is not a step. It yields two names and no authority."""
    reply = control.ask(NORMALIZE, [text]).text
    halt_on_a_question(reply)
    try:
        reading: Json = json.loads(re.sub(r"\A```\w*|```\Z", "", reply))
        if not problems(schema_of(Reading), reading):
            return reading
    except (ValueError, RecursionError):
        pass
    raise Halt("failed", "malformed_reading", "The model named no employee and resource.")
