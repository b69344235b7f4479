"""The model picks every next step. Code picks the tools on offer, and when to stop."""

from project.incidents.runs import ANALYSE, Run, Step, Stop
from project.incidents.tools import TOOLS, use_tool
from project.models.seam import Message

MAX_STEPS = 6
MAX_TOOL_CALLS = 8


def solve(run: Run) -> str:
    messages: list[Message] = [f"Gather evidence with the tools. {ANALYSE}\n\n{run.incident.brief}"]
    calls_left = MAX_TOOL_CALLS
    for step in range(MAX_STEPS):
        reply = run.call("decide", messages, TOOLS, chosen_by="model" if step else "code")
        if not reply.calls:
            return reply.text
        messages.append(reply)
        for call in reply.calls:
            if calls_left == 0:
                detail = f"the tool-call budget is spent: it asked for more than {MAX_TOOL_CALLS}"
                raise Stop("budget_exhausted", detail, spent="tool calls")
            calls_left -= 1  # A refused call is charged too.
            result = use_tool(run.incident, call)
            outcome = "refused" if result.is_error else "finished"
            run.steps.append(
                Step("tool", call.name, "model", outcome, result.content, call.arguments)
            )
            messages.append(result)
    detail = f"the step budget is spent: there was no answer after {MAX_STEPS} model calls"
    raise Stop("budget_exhausted", detail, spent="steps")
