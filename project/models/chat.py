"""OpenAI-compatible Chat Completions: OpenAI, Groq, Ollama, llama.cpp."""

from collections.abc import Sequence

from project.models.adapter import Adapter, Json, count, read_call, unusable
from project.models.seam import Message, Outcome, Reply, Tool, ToolCall, Usage

OUTCOMES = {
    **dict.fromkeys(["stop", "tool_calls", "function_call"], Outcome.FINISHED),
    "length": Outcome.TRUNCATED,
    "content_filter": Outcome.REFUSED,
}


class Chat(Adapter):
    API = "OpenAI Chat Completions"
    BASE_URL = "https://api.openai.com/v1"
    PATH = "/chat/completions"
    KEY_VARIABLE = "OPENAI_API_KEY"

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
        return {
            "model": self.bundle.model,
            self.bundle.cap_field or "max_completion_tokens": self.bundle.max_output_tokens,
            "messages": turns,
            **({"tools": declared} if tools else {}),
        }

    def reply(self, body: Json, turn: int) -> Reply:
        message, reason = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        if reason not in OUTCOMES:
            raise unusable(reason)
        message["content"] = message.get("content") or ""  # Some servers refuse their own null.
        if message.get("function_call") and not message.get("tool_calls"):  # the old form
            message["tool_calls"] = [{"type": "function", "function": message.pop("function_call")}]
        calls: list[ToolCall] = []
        for call in message.get("tool_calls") or []:
            calls.append(read_call(call, "id", call["function"], calls, turn))
        outcome = Outcome.REFUSED if message.get("refusal") else OUTCOMES[reason]
        usage = Usage(count(body, "prompt_tokens"), count(body, "completion_tokens"))
        text = message.get("refusal") or message["content"]
        return Reply(text, tuple(calls), outcome, usage, raw=message)
