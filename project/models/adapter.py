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
from dataclasses import replace
from time import monotonic
from typing import Any, ClassVar

from project.models.answers import check_parsed, unparsed, without_thoughts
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

Json = dict[str, Any]
OVERSHOOT = 4  # A server that makes several tokens at a time can stop just past the cap.


class Adapter(ABC):
    """A provider is these few facts and two translations."""

    API: ClassVar[str]
    BASE_URL: ClassVar[str]
    PATH: ClassVar[str]
    KEY_VARIABLE: ClassVar[str]
    HEADERS: ClassVar[dict[str, str]] = {}
    INPUT_COUNT: ClassVar[str] = "input_tokens"
    OUTPUT_COUNT: ClassVar[str] = "output_tokens"
    CACHE_COUNTS: ClassVar[list[str]] = []  # input that INPUT_COUNT leaves out

    def __init__(self, bundle: Bundle, transport: Transport) -> None:
        self.bundle = bundle
        self.transport = transport

    @abstractmethod
    def request(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json: ...

    @abstractmethod
    def reply(self, body: Json, turn: int) -> Reply:
        """Give TRUNCATED, REFUSED or else FINISHED. `complete` works out the rest."""

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        began = monotonic()
        request = self.request(system, messages, tools)
        request["stream"] = False  # Some gateways stream unless they are told not to.
        if self.bundle.temperature is not None:
            request["temperature"] = self.bundle.temperature
        body = None
        try:
            body = self.transport.post(request, began + self.bundle.timeout)
            reply = self.reply(body, len(messages))
            text = without_thoughts(reply.text)
        except (LookupError, TypeError, AttributeError):
            detail = f"the reply is not in the {self.API} format: {body!r:.300}"
            raise ModelError("provider_error", detail) from None

        # Truncation comes first: half of a tool call can look like a whole one.
        outcome = Outcome.TRUNCATED if self._filled_the_window(reply.usage) else reply.outcome
        calls = reply.calls if outcome is Outcome.FINISHED else ()
        if outcome is Outcome.FINISHED:
            check_parsed(text, calls, tools)
        outcome = Outcome.WANTS_TOOLS if calls else outcome
        return replace(reply, text=text, calls=calls, outcome=outcome, seconds=monotonic() - began)

    def usage(self, body: Json) -> Usage:
        """Hidden reasoning is billed as output, even where the output count leaves it out."""
        counts = _counts(body.get("usage"))
        read, written = counts.get(self.INPUT_COUNT), counts.get(self.OUTPUT_COUNT)
        read = total([read, *(counts.get(name, 0) for name in self.CACHE_COUNTS)])
        if read is not None and counts.get("total_tokens", 0) > read + (written or 0):
            return Usage(read, counts["total_tokens"] - read)
        if written is not None:
            details = _counts(body["usage"].get(f"{self.OUTPUT_COUNT}_details"))
            if details.get("reasoning_tokens", 0) > written:  # so it is no part of the output
                written += details["reasoning_tokens"]
        return Usage(read, written)

    def outcome(self, reason: str, body: Json, calls: Sequence[ToolCall]) -> Outcome:
        """A reply is whole, unless its stated reason or its token counts show otherwise."""
        cause = cause_in(reason, ENDINGS)
        if cause in (Outcome.REFUSED, Outcome.TRUNCATED):
            return Outcome(cause)
        if self._used_the_cap(body, calls):
            return Outcome.TRUNCATED
        if cause:
            raise ModelError(cause, f"the reply ended with {reason[:300]}")
        if not calls and says(reason, "(tool|function) (call|use)"):
            raise unparsed(f"says that the model called a tool ({reason[:200]}), and shows no call")
        return Outcome.FINISHED

    def _used_the_cap(self, body: Json, calls: Sequence[ToolCall]) -> bool:
        """A count far past the cap shows a server that ignored it, and text from there is whole.

        A call gets no such benefit of the doubt, because it would be run.
        """
        cap, billed = self.bundle.max_output_tokens, self.usage(body).output_tokens or 0
        visible = _counts(body.get("usage")).get(self.OUTPUT_COUNT, 0)
        at_the_cap = any(cap <= tokens <= cap + OVERSHOOT for tokens in (visible, billed))
        return at_the_cap or (bool(calls) and visible >= cap)

    def _filled_the_window(self, usage: Usage) -> bool:
        """Some servers cut a long prompt and say nothing."""
        used = total([usage.input_tokens, usage.output_tokens or 0]) or 0
        return self.bundle.context_window is not None and used >= self.bundle.context_window


def _counts(table: object) -> dict[str, int]:
    """Those of its entries that can be counts of tokens."""
    entries = table.items() if isinstance(table, dict) else []
    return {name: n for name, n in entries if type(n) is int and 0 <= n < 10**12}


def read_call(
    record: Json, id_key: str, function: Json, earlier: Sequence[ToolCall], turn: int
) -> ToolCall:
    """Read a call. Its record is mended in place, only where sending it back would fail."""
    given = record.get(id_key)
    if not given or type(given) is not str or given in (call.id for call in earlier):
        record[id_key] = f"call_{turn}_{len(earlier)}"
    key = "input" if "input" in function else "arguments"  # Messages wants an object, not text.
    written = arguments = function.get(key) or {}
    if type(written) is str:  # Broken JSON stays text, and the tool's schema refuses it.
        arguments = parse_json(written.strip() or "{}")

    # Servers refuse a history whose arguments are anything but an object.
    sound = arguments if isinstance(arguments, dict) else {}
    if key == "input":
        function[key] = sound
    elif not sound or type(written) is not str:
        function[key] = json.dumps(sound)
    return ToolCall(record[id_key], str(function["name"]), arguments)
