"""One run of one pattern: the only way to reach the model, and a record of every step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from project.incidents.fixtures import Incident
from project.models.offline import text_of
from project.models.seam import Message, Model, ModelError, Reply, Tool, require_usable

# Every call of every pattern gets this, so that a comparison measures the architecture.
SYSTEM = (
    "You analyse a production incident. Use only the evidence that you are given, and quote its"
    " values exactly. State a cause only if the evidence confirms it. If events merely coincide,"
    " say that one may have caused the other. If the evidence points nowhere, say that the cause"
    " cannot be determined."
)
ANALYSE = "Say what happened, what can be said about the cause, and what to do next."


class Stop(Exception):
    """The run ends here without an answer. `spent` names the budget, if one ran out."""

    def __init__(self, status: str, detail: str, spent: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.spent = status, spent


def undecorated(reply: str) -> str:
    """A reply in lower case, without bold, quotes or a full stop: "**Pass.**" is "pass"."""
    return re.sub("[*_`]", "", reply).strip(" \t\r\n\"'\u201c\u201d\u2018\u2019.#>[]()").lower()


@dataclass
class Step:
    kind: str  # model or tool
    name: str
    chosen_by: str  # code or model
    outcome: str = "interrupted"
    output: str = ""
    arguments: object = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0


@dataclass
class Run:
    incident: Incident
    model: Model
    steps: list[Step] = field(default_factory=list)
    route: str | None = None
    last_prompt: str = ""  # all that the latest call was shown
    replayed_seconds: list[float] = field(default_factory=list)  # what recorded calls once took

    def ask(self, name: str, task: str, material: str, chosen_by: str = "code") -> str:
        """One model call with no tools."""
        reply = self.call(name, [f"{task}\n\n{self.incident.brief}\n\n{material}"], (), chosen_by)
        if reply.calls:
            raise Stop("invalid_tool_call", f"{name} was offered no tools, yet asked for one")
        return reply.text

    def call(
        self, name: str, messages: Sequence[Message], tools: Sequence[Tool], chosen_by: str
    ) -> Reply:
        step = Step("model", name, chosen_by)
        self.steps.append(step)  # Recorded first, so that a failed call stays in the trajectory.
        self.last_prompt = "\n".join(map(text_of, messages))
        try:
            reply = self.model.complete(SYSTEM, messages, tools)
            step.outcome, step.output, step.seconds = reply.outcome, reply.text, reply.seconds
            step.input_tokens = reply.usage.input_tokens
            step.output_tokens = reply.usage.output_tokens
            if reply.replayed:
                self.replayed_seconds.append(reply.seconds)
            require_usable(reply, self.model.bundle)
        except ModelError as error:
            step.outcome = error.status
            raise Stop(error.status, str(error)) from None
        return reply
