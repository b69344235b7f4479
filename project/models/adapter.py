"""What the three wire formats share: the call itself, and the mending of servers' quirks."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, ClassVar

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


class Adapter(ABC):
    """A provider is these five facts and two translations."""

    API: ClassVar[str]
    BASE_URL: ClassVar[str]
    PATH: ClassVar[str]
    KEY_VARIABLE: ClassVar[str]
    HEADERS: ClassVar[dict[str, str]] = {}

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
        if self.bundle.temperature is not None:
            request["temperature"] = self.bundle.temperature
        try:
            reply = self.reply(self.exchange(request, began + self.bundle.timeout), len(messages))
            text = re.sub(r"(?s)\A\s*<think>.*?(</think>|\Z)", "", reply.text).strip()
        except (LookupError, TypeError, AttributeError) as error:
            detail = f"the reply is not in the {self.API} format ({error!r})"
            raise ModelError("provider_error", detail) from None

        # Truncation comes first: half of a tool call can look like a whole one.
        outcome = Outcome.TRUNCATED if self._filled_the_window(reply.usage) else reply.outcome
        calls = reply.calls if outcome is Outcome.FINISHED else ()
        outcome = Outcome.WANTS_TOOLS if calls else outcome
        return replace(reply, text=text, calls=calls, outcome=outcome, seconds=monotonic() - began)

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
    if "input" in function:
        return ToolCall(record[id_key], str(function["name"]), function["input"])
    arguments = function.get("arguments") or {}
    function["arguments"] = arguments = (
        arguments if type(arguments) is str else json.dumps(arguments)
    )
    with suppress(ModelError):  # Broken JSON stays text, and the tool's schema refuses it.
        arguments = parse_json(arguments)
    return ToolCall(record[id_key], str(function["name"]), arguments)


def count(body: Json, name: str) -> int | None:
    usage = body.get("usage")
    value = usage.get(name) if isinstance(usage, dict) else None
    return value if type(value) is int and 0 <= value < 10**12 else None


def unusable(detail: object) -> ModelError:
    return ModelError("provider_error", f"the reply ended with {str(detail)[:300]}")
