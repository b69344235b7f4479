"""The agent: a model picks every next tool. Compare baseline.py: only the chooser differs."""

import json

from project.access.contracts import TOOLS, Halt
from project.access.control import Control
from project.access.prompts import AGENT, briefing, halt_on_a_question
from project.models.seam import Message, ToolResult


def run_agent(control: Control) -> None:
    earlier = [json.dumps(step) for step in control.receipt.seen.values()]
    resumed = ["These steps are done, and were just checked again:", *earlier] if earlier else []
    messages: list[Message] = ["\n".join([briefing(control), *resumed])]
    while True:  # Each turn spends a step or raises Halt, so the step budget bounds the loop.
        reply = control.ask(AGENT, messages, list(TOOLS.values()))
        if not reply.calls:
            halt_on_a_question(reply.text)
            # After a real write Control ends the run, so a model that stops has changed nothing.
            detail = f"Nothing was restored. The model stopped with: {reply.text[:300]!r}"
            raise Halt("failed", "false_success", detail)
        messages.append(reply)
        for call in reply.calls:
            step = control.step(call.name, call.arguments)
            messages.append(ToolResult(call.id, json.dumps(step), is_error="error" in step))
