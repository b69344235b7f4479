"""OpenAI Responses. Nothing is stored on the server: the whole history is sent each time."""

from collections.abc import Sequence

from project.models.adapter import Adapter, Json, read_call
from project.models.answers import parts_of, text_in
from project.models.seam import Message, Outcome, Reply, Tool, ToolCall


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
        effort = self.bundle.reasoning_effort
        return {
            "model": self.bundle.model,
            "max_output_tokens": self.bundle.max_output_tokens,
            "instructions": system,
            "input": items,
            "store": False,
            **({"tools": declared} if tools else {}),
            **({"reasoning": {"effort": effort}} if effort else {}),
        }

    def reply(self, body: Json, turn: int) -> Reply:
        if "status" not in body and "output" not in body:
            raise KeyError("output")
        items = body.get("output") or []
        calls: list[ToolCall] = []
        answer: list[Json] = []
        refused = False
        for item in items:
            if item["type"] == "function_call":
                calls.append(read_call(item, "call_id", item, calls, turn))
            elif item["type"] == "message":
                parts = parts_of(item["content"])
                refused = refused or any(part.get("type") == "refusal" for part in parts)
                if item.get("phase") != "commentary":  # Remarks on the way are only replayed.
                    answer += parts

        reasons = [body.get("status"), (body.get("incomplete_details") or {}).get("reason")]
        reasons += [item["type"] for item in items if item["type"].endswith("tool_call")]
        if any(item.get("status") == "incomplete" for item in items):
            reasons.append("incomplete")
        reason = " ".join(str(r) for r in reasons if r)
        outcome = Outcome.REFUSED if refused else self.outcome(reason, body, calls)
        return Reply(text_in(answer), tuple(calls), outcome, self.usage(body), raw=items)
