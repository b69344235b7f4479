"""What the three wire formats share: the call itself, and the mending of servers' quirks.

a token total above input plus output    the difference counts as output
a normal end, with the whole cap used    truncated, unless the text is over 4 tokens past it
an error under HTTP 200                  reported, with the usual retries
content as a list of parts               the text parts are kept
an unfamiliar finish reason, or none     the answer is kept, unless evidently cut or refused
arguments that are not a JSON object     replayed as {}, and the model is told why

A turn is mended before it goes back only for a missing or repeated call ID, malformed arguments or
null content.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, ClassVar

from project.models.answers import control_token_in, is_written_call, without_thoughts
from project.models.failures import ENDINGS, cause_in, says
from project.models.seam import (
    Bundle,
    Message,
    ModelError,
    Outcome,
    Reply,
    Tool,
    ToolCall,
    Usage,
    total,
)
from project.models.transport import Transport, parse_json
from project.models.usage import count, read_usage, used_the_cap

Json = dict[str, Any]


class Adapter(ABC):
    """A provider is these few facts and two translations."""

    API: ClassVar[str]
    BASE_URL: ClassVar[str]
    PATH: ClassVar[str]
    KEY_VARIABLE: ClassVar[str]
    HEADERS: ClassVar[dict[str, str]] = {}
    INPUT_COUNT: ClassVar[str] = "input_tokens"
    OUTPUT_COUNT: ClassVar[str] = "output_tokens"

    def __init__(self, bundle: Bundle, transport: Transport) -> None:
        self.bundle = bundle
        self.transport = transport

    @abstractmethod
    def request(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json: ...

    @abstractmethod
    def reply(self, body: Json, turn: int) -> Reply:
        """Give TRUNCATED, REFUSED or else FINISHED. `complete` works out the rest."""

    def exchange(self, request: Json, deadline: float) -> Any:
        return self.transport.post(request, deadline)

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        began = monotonic()
        request = self.request(system, messages, tools)
        request["stream"] = False  # Some gateways stream unless they are told not to.
        if self.bundle.temperature is not None:
            request["temperature"] = self.bundle.temperature
        try:
            reply = self.reply(self.exchange(request, began + self.bundle.timeout), len(messages))
            text = without_thoughts(reply.text)
        except (LookupError, TypeError, AttributeError) as error:
            detail = f"the reply is not in the {self.API} format ({error!r})"
            raise ModelError("provider_error", detail) from None

        # Truncation comes first: half of a tool call can look like a whole one.
        outcome = Outcome.TRUNCATED if self._filled_the_window(reply.usage) else reply.outcome
        calls = reply.calls if outcome is Outcome.FINISHED else ()
        if outcome is Outcome.FINISHED:
            check_parsed(text, calls, tools)
        outcome = Outcome.WANTS_TOOLS if calls else outcome
        return replace(reply, text=text, calls=calls, outcome=outcome, seconds=monotonic() - began)

    def usage(self, body: Json) -> Usage:
        return read_usage(body, self.INPUT_COUNT, self.OUTPUT_COUNT)

    def outcome(self, reason: str, body: Json, calls: Sequence[ToolCall]) -> Outcome:
        """A reply is whole, unless its stated reason or its token counts show otherwise."""
        cause = cause_in(reason, ENDINGS)
        if cause in (Outcome.REFUSED, Outcome.TRUNCATED):
            return Outcome(cause)
        visible, billed = count(body, self.OUTPUT_COUNT), self.usage(body).output_tokens
        if used_the_cap(self.bundle.max_output_tokens, visible, billed, bool(calls)):
            return Outcome.TRUNCATED
        if cause:
            raise ModelError(cause, f"the reply ended with {reason[:300]}")
        if not calls and says(reason, "(tool|function) (call|use)"):
            raise unparsed(f"says that the model called a tool ({reason[:200]}), and shows no call")
        return Outcome.FINISHED

    def _filled_the_window(self, usage: Usage) -> bool:
        """Some servers cut a long prompt and say nothing."""
        used = total([usage.input_tokens, usage.output_tokens or 0]) or 0
        return self.bundle.context_window is not None and used >= self.bundle.context_window


def read_call(
    record: Json, id_key: str, function: Json, earlier: Sequence[ToolCall], turn: int
) -> ToolCall:
    """Read a call. Its record is mended in place, only where sending it back would fail."""
    given = record.get(id_key)
    if not given or type(given) is not str or given in (call.id for call in earlier):
        record[id_key] = f"call_{turn}_{len(earlier)}"
    key = "input" if "input" in function else "arguments"  # Messages wants an object, not text.
    written = arguments = function.get(key) or {}
    if type(written) is str:
        with suppress(ModelError):  # Broken JSON stays text, and the tool's schema refuses it.
            arguments = parse_json(written.strip() or "{}")

    # Servers refuse a history whose arguments are anything but an object.
    sound = arguments if isinstance(arguments, dict) else {}
    if key == "input":
        function[key] = sound
    elif not sound or type(written) is not str:
        function[key] = json.dumps(sound)
    return ToolCall(record[id_key], str(function["name"]), arguments)


def check_parsed(text: str, calls: Sequence[ToolCall], tools: Sequence[Tool]) -> None:
    """A server turns what the model wrote into an answer and calls. Refuse what it left raw."""
    if tools and not calls and is_written_call(text, [tool.name for tool in tools]):
        detail = "the model wrote a tool call as text, which is never run"
        raise ModelError("invalid_tool_call", f"{detail}: {text[:200]!r}")
    for written in (text, *(call.name for call in calls)):
        if token := control_token_in(written):
            raise unparsed(f"still holds the control token {token!r}")


def unparsed(fault: str) -> ModelError:
    advice = "Update the server, or check its chat template and parsers for this model."
    return ModelError("provider_error", f"the server's reply {fault}. {advice}")
