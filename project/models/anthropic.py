"""Anthropic Messages."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import ClassVar

from project.models.adapter import Adapter, Json, read_call
from project.models.answers import parts_of, text_in
from project.models.seam import Message, Reply, Tool, ToolCall

EFFORTS = ["low", "medium", "high", "xhigh", "max"]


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

    def reply(self, body: Json, turn: int) -> Reply:
        if not body.keys() & {"stop_reason", "content"}:
            raise KeyError("content")
        blocks = parts_of(body.get("content"))
        calls: list[ToolCall] = []
        for block in blocks:
            if block["type"] == "tool_use":
                block.setdefault("input", {})
                calls.append(read_call(block, "id", block, calls, turn))
        outcome = self.outcome(str(body.get("stop_reason")), body, calls)
        return Reply(text_in(blocks), tuple(calls), outcome, self.usage(body), raw=blocks)
