"""What a model is told. It asks for good behaviour; nothing here enforces any."""

import json
import re

from project.access.contracts import Halt
from project.access.control import Control

ASK = "If you cannot tell who or what is meant, reply with QUESTION: and your question."
NORMALIZE = (
    "A request asks to restore one employee's access to one resource. Reply with only JSON:"
    f' {{"employee": the name as written, "resource": a listed resource}}. {ASK}'
)
AGENT = (
    "A request asks to restore one employee's access to one resource. Use the tools, one at a"
    f" time, until the work is done. You cannot approve anything. {ASK}"
)


def briefing(control: Control) -> str:
    resources = control.tools.world.resources(control.tools.tenant)
    return f"Resources: {json.dumps(resources)}\nRequest: {json.dumps(control.receipt.request)}"


def halt_on_a_question(text: str) -> None:
    """A marked question, or a reply that is one question and nothing else."""
    if found := re.fullmatch(r"(?is)\W*question:\W*(.+)|([^.!?{]+\?)", text):
        raise Halt("needs_clarification", "unclear_request", (found[1] or found[2])[:500])
