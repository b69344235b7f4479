"""Anthropic Messages."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from project.models.adapter import Adapter, Json, read_call
from project.models.answers import parts_of, text_in
from project.models.seam import Message, Reply, Tool, ToolCall, Usage, total

EFFORTS = ["low", "medium", "high", "xhigh", "max"]
MAX_REQUESTS = 3  # for one turn that keeps pausing


class Anthropic(Adapter):
    API = "Anthropic Messages 2026-10-21"
    BASE_URL = "https://api.anthropic.com"
    PATH = "/v1/messages"
    KEY_VARIABLE = "ANTHROPIC_API_KEY"
    HEADERS: ClassVar = {"anthropic-version": "2026-10-21"}
    CACHE_COUNTS: ClassVar = ["cache_read_input_tokens", "cache_creation_input_tokens"]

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
        effort = self.bundle.reasoning_effort
        return {
            "model": self.bundle.model,
            "max_tokens": self.bundle.max_output_tokens,
            "system": system,
            "messages": turns,
            **({"tools": [asdict(tool) for tool in tools]} if tools else {}),
            **({"output_config": {"effort": effort}} if effort else {}),
        }

    def exchange(self, request: Json, deadline: float) -> Any:
        """A paused turn is sent back to be continued. Its parts become one reply."""
        content: list[Json] = []
        usages = []
        for _ in range(MAX_REQUESTS):
            so_far = [{"role": "assistant", "content": content}] if content else []
            body = super().exchange({**request, "messages": request["messages"] + so_far}, deadline)
            if not isinstance(body, dict) or not body.keys() & {"stop_reason", "content"}:
                return body  # `reply` refuses it.
            content = content + parts_of(body.get("content"))
            usages.append(self.usage(body))
            if body.get("stop_reason") != "pause_turn":
                break
        usage = {name: total([getattr(part, name) for part in usages]) for name in vars(Usage())}
        return {**body, "content": content, "usage": usage, "last_part": body}

    def reply(self, body: Json, turn: int) -> Reply:
        blocks = body["content"]
        calls: list[ToolCall] = []
        for block in blocks:
            if block["type"] == "tool_use":
                block.setdefault("input", {})
                calls.append(read_call(block, "id", block, calls, turn))
        last_part = body.get("last_part", body)  # Each request had the whole cap to itself.
        outcome = self.outcome(str(body.get("stop_reason")), last_part, calls)
        return Reply(text_in(blocks), tuple(calls), outcome, self.usage(body), raw=blocks)
