"""OpenAI Responses. Nothing is stored on the server: the whole history is sent each time."""

from collections.abc import Sequence

from project.models.adapter import Adapter, Json, count, read_call, unusable
from project.models.seam import Message, Outcome, Reply, Tool, ToolCall, Usage


class Responses(Adapter):
    API = "OpenAI Responses"
    BASE_URL = "https://api.openai.com/v1"
    PATH = "/responses"
    KEY_VARIABLE = "OPENAI_API_KEY"

    def request(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json:
        items: list[Json] = []
        for message in messages:
            if isinstance(message, str):
                items.append({"role": "user", "content": message})
            elif isinstance(message, Reply):  # Reasoning items go back too, in their order.
                items += message.raw or [{"role": "assistant", "content": message.text}]
            else:
                result = {"call_id": message.call_id, "output": message.content}
                items.append({"type": "function_call_output", **result})
        declared = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.input_schema,
                "strict": False,  # Our own code checks the arguments, whatever the server does.
            }
            for tool in tools
        ]
        return {
            "model": self.bundle.model,
            "max_output_tokens": self.bundle.max_output_tokens,
            "instructions": system,
            "input": items,
            "store": False,
            **({"tools": declared} if tools else {}),
        }

    def reply(self, body: Json, turn: int) -> Reply:
        if body["status"] not in ("completed", "incomplete"):
            raise unusable(f"{body['status']}: {body.get('error')}")
        items = body.get("output") or []
        parts = [p for item in items if item["type"] == "message" for p in item["content"] or []]
        calls: list[ToolCall] = []
        for item in items:
            if item["type"] == "function_call":
                calls.append(read_call(item, "call_id", item, calls, turn))
        usage = Usage(count(body, "input_tokens"), count(body, "output_tokens"))

        outcome = Outcome.FINISHED
        # Local servers say "completed" even when they stopped at the cap.
        at_the_cap = (usage.output_tokens or 0) >= self.bundle.max_output_tokens
        if body["status"] == "incomplete" or at_the_cap:
            outcome = Outcome.TRUNCATED
        filtered = (body.get("incomplete_details") or {}).get("reason") == "content_filter"
        if filtered or any(part["type"] == "refusal" for part in parts):
            outcome = Outcome.REFUSED
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        return Reply(text, tuple(calls), outcome, usage, raw=items)
