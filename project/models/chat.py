"""OpenAI-compatible Chat Completions: OpenAI, Groq, Ollama, llama.cpp."""

from collections.abc import Sequence

from project.models.adapter import Adapter, Json, read_call
from project.models.answers import parts_of, text_in
from project.models.seam import Message, Outcome, Reply, Tool, ToolCall


class Chat(Adapter):
    API = "OpenAI Chat Completions"
    BASE_URL = "https://api.openai.com/v1"
    PATH = "/chat/completions"
    KEY_VARIABLE = "OPENAI_API_KEY"
    INPUT_COUNT = "prompt_tokens"
    OUTPUT_COUNT = "completion_tokens"

    def request(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json:
        turns: list[Json] = [{"role": "system", "content": system}]
        for message in messages:
            if isinstance(message, str):
                turns.append({"role": "user", "content": message})
            elif isinstance(message, Reply):
                turns.append(message.raw or {"role": "assistant", "content": message.text})
            else:
                result = {"tool_call_id": message.call_id, "content": message.content}
                turns.append({"role": "tool", **result})
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            for tool in tools
        ]
        declared = [{"type": "function", "function": function} for function in functions]
        effort = self.bundle.reasoning_effort
        return {
            "model": self.bundle.model,
            self.bundle.cap_field or "max_completion_tokens": self.bundle.max_output_tokens,
            "messages": turns,
            **({"tools": declared} if tools else {}),
            **({"reasoning_effort": effort} if effort else {}),
        }

    def reply(self, body: Json, turn: int) -> Reply:
        message = body["choices"][0]["message"]
        message["content"] = message.get("content") or ""  # Some servers refuse their own null.
        if message.get("function_call") and not message.get("tool_calls"):  # the old form
            message["tool_calls"] = [{"type": "function", "function": message.pop("function_call")}]
        calls: list[ToolCall] = []
        for call in message.get("tool_calls") or []:
            calls.append(read_call(call, "id", call["function"], calls, turn))
        parts = parts_of(message["content"])
        # A gateway may add its provider's own reason, or split one reply over several choices.
        keys = ("finish_reason", "native_finish_reason")
        reasons = [choice.get(key) for choice in body["choices"] for key in keys]
        if message.get("refusal") or any(part.get("type") == "refusal" for part in parts):
            outcome = Outcome.REFUSED
        else:
            outcome = self.outcome(" ".join(str(r) for r in reasons if r), body, calls)
        text = message.get("refusal") or text_in(parts)
        return Reply(text, tuple(calls), outcome, self.usage(body), raw=message)
