"""Anthropic Messages."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from project.models.adapter import Adapter, Json, count, read_call, unusable
from project.models.seam import Message, ModelError, Outcome, Reply, Tool, ToolCall, Usage, total

OUTCOMES = {
    **dict.fromkeys(["end_turn", "stop_sequence", "tool_use"], Outcome.FINISHED),
    **dict.fromkeys(["max_tokens", "model_context_window_exceeded"], Outcome.TRUNCATED),
    "refusal": Outcome.REFUSED,
}
MAX_REQUESTS = 3  # for one turn that keeps pausing


class Anthropic(Adapter):
    API = "Anthropic Messages 2026-10-21"
    BASE_URL = "https://api.anthropic.com"
    PATH = "/v1/messages"
    KEY_VARIABLE = "ANTHROPIC_API_KEY"
    HEADERS: ClassVar = {"anthropic-version": "2026-10-21"}

    def request(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json:
        turns: list[Json] = []
        for message in messages:
            if isinstance(message, str):
                turns.append({"role": "user", "content": message})
            elif isinstance(message, Reply):
                turns.append({"role": "assistant", "content": message.raw or message.text})
            else:  # All the results of one turn share one user message.
                if turns[-1]["role"] != "user":
                    turns.append({"role": "user", "content": []})
                result = {"type": "tool_result", "tool_use_id": message.call_id}
                result["content"] = message.content
                turns[-1]["content"].append({**result, "is_error": message.is_error})
        return {
            "model": self.bundle.model,
            "max_tokens": self.bundle.max_output_tokens,
            "system": system,
            "messages": turns,
            **({"tools": [asdict(tool) for tool in tools]} if tools else {}),
        }

    def exchange(self, request: Json, deadline: float) -> Any:
        """A paused turn is sent back to be continued. Its parts become one reply."""
        content: list[Json] = []
        usages = []
        for _ in range(MAX_REQUESTS):
            so_far = [{"role": "assistant", "content": content}] if content else []
            body = super().exchange({**request, "messages": request["messages"] + so_far}, deadline)
            content = content + (body.get("content") or [])
            usages.append(_usage(body))
            if body.get("stop_reason") != "pause_turn":
                break
        usage = {name: total([getattr(part, name) for part in usages]) for name in vars(Usage())}
        return {**body, "content": content, "usage": usage}

    def reply(self, body: Json, turn: int) -> Reply:
        reason, blocks = body["stop_reason"], body["content"]
        if reason == "schema_enforcement_failed":
            raise ModelError("invalid_tool_call", "the model's call broke its tool's schema")
        if reason not in OUTCOMES:
            raise unusable(reason)
        calls: list[ToolCall] = []
        for block in blocks:
            if block["type"] == "tool_use":
                block["input"] = block.get("input") or {}
                calls.append(read_call(block, "id", block, calls, turn))
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Reply(text, tuple(calls), OUTCOMES[reason], _usage(body), raw=blocks)


def _usage(body: Json) -> Usage:
    cached = [count(body, f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")]
    return Usage(total([count(body, "input_tokens"), *cached]), count(body, "output_tokens"))
