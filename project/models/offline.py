"""Models that need no key and no network: one follows rules, and one follows a script."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter

from project.models.seam import (
    Bundle,
    Message,
    ModelError,
    Outcome,
    Reply,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
)

Rules = Callable[[str, Sequence[Message], Sequence[Tool]], Reply]
CHARACTERS_PER_TOKEN = 4


class StandIn:
    """Answers by rules that see the prompt and nothing else. Its tokens are estimates."""

    def __init__(self, rules: Rules, bundle: Bundle | None = None) -> None:
        self.rules = rules
        self.bundle = bundle or Bundle()

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        began = perf_counter()
        reply = self.rules(system, messages, tools)
        written, cap = _tokens(text_of(reply)), self.bundle.max_output_tokens
        if written > cap:
            reply = Reply(reply.text[: cap * CHARACTERS_PER_TOKEN], outcome=Outcome.TRUNCATED)
        usage = Usage(_tokens(prompt_text(system, messages, tools)), min(written, cap))
        return replace(reply, usage=usage, seconds=perf_counter() - began)


class Scripted:
    """Gives exactly these replies in order, raising any that is an exception."""

    def __init__(self, *replies: str | Reply | Exception, bundle: Bundle | None = None) -> None:
        self.replies = list(replies)
        self.bundle = bundle or Bundle(model="scripted")
        self.requests: list[tuple[str, list[Message]]] = []

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        self.requests.append((system, list(messages)))
        if not self.replies:
            raise ModelError("provider_error", "the script has no reply left")
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply) if isinstance(reply, str) else reply


def calling(*requests: tuple[str, object]) -> Reply:
    """A reply that asks for these (tool, arguments) calls."""
    calls = tuple(ToolCall(f"call_{n}", *request) for n, request in enumerate(requests))
    return Reply(calls=calls, outcome=Outcome.WANTS_TOOLS)


def text_of(message: Message) -> str:
    if isinstance(message, Reply):
        return message.text + "".join(f"{call.name}{call.arguments}" for call in message.calls)
    return message.content if isinstance(message, ToolResult) else message


def prompt_text(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    return "\n".join([system, *map(text_of, messages), *map(repr, tools)])


def _tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)
