"""The agent: a model picks every next tool. Compare baseline.py: only the chooser differs."""

import json

from project.access.contracts import TOOLS
from project.access.control import Control
from project.access.prompts import AGENT, GO_ON, RESUMED, briefing, question_in
from project.access.reasons import Reason
from project.models.seam import Message, ToolResult


def run_agent(control: Control) -> None:
    earlier = [json.dumps(step) for step in control.receipt.seen.values()]
    resumed = [RESUMED, *earlier, GO_ON] if earlier else []
    messages: list[Message] = ["\n".join([briefing(control), *resumed])]

    # Each turn spends a step or ends the run, so the step budget bounds the loop.
    while reply := control.ask_model(AGENT, messages, list(TOOLS.values())):
        messages.append(reply)
        for call in reply.calls:
            step = control.take(call.name, call.arguments)
            messages.append(ToolResult(call.id, json.dumps(step), is_error="error" in step))
        if reply.calls:
            continue
        if question := question_in(reply.text):
            control.end(Reason.UNCLEAR_REQUEST, question)
        else:  # This is only a claim, and a guard will check it.
            control.end(Reason.RESTORED, f"The model stopped with: {reply.text[:300]!r}")
