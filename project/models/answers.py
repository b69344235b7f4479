"""Not all that a model writes is its answer: some is thought, and some is a misplaced tool call."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from project.models.seam import ModelError, Tool, ToolCall

# <think>, </thinking>, [/THINK] and the like. A tag after a backtick is only being talked about.
THOUGHT_TAG = re.compile(
    r"(?i)(?<!`)(?:<|\[(?=/?think]))(/?)(?:think|thinking|thought|reasoning)[>\]]"
)
CALL_TAG = re.compile(r"(?i)(?<!`)(?:<\|?|\[)(?:tool|function)_?(?:calls?|use|request)\|?[>\]]")
# A chat template's own marks, which a server should have consumed. They are told by their shape.
CONTROL_TOKEN = re.compile(
    r"""(?x) <[|\uff5c] [^\s<>]{1,40} > | < [a-z_]{1,40} \|>  # <|im_end|>, <channel|>
    | </? (?: (?:start|end|begin)_of_\w+ | [be]os | \w+:(?:think|tool_call) ) >  # <end_of_turn>
    | \[/? (?: INST | SYSTEM_PROMPT | TOOL_RESULTS ) \] | </?tool_response> | </s> \s* \Z
    | assistant (?: final | commentary )        # what is left when a server drops only the brackets
    """
)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
LONGEST_PREAMBLE = 200  # characters. With more prose than this, a reply is an answer.


def parts_of(content: Any) -> list[dict[str, Any]]:
    """Content as a list of typed parts, whether it came as text, one part or several."""
    parts = content if isinstance(content, list) else [content] if content else []
    return [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]


def text_in(parts: list[dict[str, Any]]) -> str:
    """Only kinds that are meant for the reader count, so a new kind of thought stays out."""
    said = []
    for part in parts:
        if part.get("type", "text") in ("text", "output_text", "refusal"):
            said.append(part.get("text") or part.get("refusal") or "")
    return "".join(said)


def without_thoughts(text: str) -> str:
    """Both <think>a</think>b and a</think>b give b: some prompts hold the opening tag."""
    start, thinking = 0, False
    for tag in THOUGHT_TAG.finditer(text):
        if tag[1]:  # a closing tag
            start, thinking = tag.end(), False
        elif not thinking:
            if text[start : tag.start()].strip():  # The answer has begun.
                break
            thinking = True
    return "" if thinking else text[start:].strip()


def check_parsed(text: str, calls: Sequence[ToolCall], tools: Sequence[Tool]) -> None:
    """A server turns what the model wrote into an answer and calls. Refuse what it left raw."""
    if tools and not calls and is_written_call(text, [tool.name for tool in tools]):
        detail = "the model wrote a tool call as text, which is never run"
        raise ModelError("invalid_tool_call", f"{detail}: {text[:200]!r}")
    for written in (text, *(call.name for call in calls)):
        prose = CODE.sub(" ", written)  # A token that is set as code is only being talked about.
        token = CONTROL_TOKEN.search(prose) or CALL_TAG.search(prose) or THOUGHT_TAG.search(prose)
        if token:
            raise unparsed(f"still holds the control token {token[0]!r}")


def unparsed(fault: str) -> ModelError:
    advice = "Update the server, or check its chat template and parsers for this model."
    return ModelError("provider_error", f"the server's reply {fault}. {advice}")


def is_written_call(text: str, tool_names: Collection[str]) -> bool:
    """Whether this is a tool call that the server did not recognise. An answer may quote one.

    {"name": "look_up", "arguments": ...    JSON, whole or not, that opens a line near the start
    <function=look_up>...                   markup, in the same place
    look_up(id=1)                           code, as the whole reply
    """
    text = re.sub(r"```\w*", "", text).strip()
    tool = "(?:" + "|".join(map(re.escape, tool_names)) + r")\b"
    opening = rf"(?:.{{0,{LONGEST_PREAMBLE}}}[\n:] *)?(?:\[\s*)?[<{{].{{0,80}}?"
    naming = rf"""(?:name|tool|function|action)["']?\s*[:=]\s*["']?{tool}"""
    passing = r'"(?:arguments|parameters)"\s*:'  # whatever the tool, which may be invented
    as_data = f"{opening}(?:{naming}|{passing})"
    as_code = rf"\[?{tool}\s*[({{].*[)}}]\]?\Z"
    return bool(CALL_TAG.search(text) or re.match(f"(?s){as_data}|{as_code}", text))
