"""Not all that a model writes is its answer: some is thought, and some is a misplaced tool call."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

# <think>, </thinking>, [/THINK] and the like. A tag after a backtick is only being talked about.
THOUGHT_TAG = re.compile(
    r"(?i)(?<!`)(?:<|\[(?=/?think]))(/?)(?:think|thinking|thought|reasoning)[>\]]"
)
CALL_TAG = re.compile(r"(?i)(?<!`)(?:<\|?|\[)(?:tool|function)_?(?:calls?|use|request)\|?[>\]]")
# A chat template's own marks, which a server should have consumed. They are told by their shape.
CONTROL_TOKEN = re.compile(
    r"""(?x) <[|\uff5c] [^\s<>]{1,40} > | < [a-z_]{1,40} \|>  # <|im_end|>, <channel|>
    | </? (?: (?:start|end|begin)_of_\w+ | [be]os | \w+:(?:think|tool_call) ) >  # <end_of_turn>
    | \[/? (?: INST | SYSTEM_PROMPT | TOOL_RESULTS ) \] | </s> \s* \Z
    | assistant (?: final | commentary )        # what is left when a server drops only the brackets
    """
)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "tool_input", "action_input")
MOST_OBJECTS = 50  # to examine in one reply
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


def control_token_in(text: str) -> str:
    """The first mark of a chat template. One that is set as code is only being talked about."""
    prose = CODE.sub(" ", text)
    found = CONTROL_TOKEN.search(prose) or CALL_TAG.search(prose) or THOUGHT_TAG.search(prose)
    return found[0] if found else ""


def is_written_call(text: str, tool_names: Collection[str]) -> bool:
    """Whether this is a tool call that the server did not recognise. An answer may quote one."""
    if CALL_TAG.search(text):
        return True
    text = re.sub(r"```\w*", "", text).strip()
    objects = list(_json_objects(text))
    for before, value, after in objects:
        if _is_call(value, tool_names) and not _is_quoted(before, after):
            return True
    if objects and not (objects[0][0] + objects[0][2]).strip():
        return False  # All of it is sound JSON of some other kind.

    # Broken JSON, markup or Python: the reply opens by naming a tool as a call would.
    tool = "(?:" + "|".join(map(re.escape, tool_names)) + r")\b"
    as_data = rf"""[<\[{{].{{0,80}}?(?:{"|".join(NAME_KEYS)})["']?\s*[:=]\s*["']?{tool}"""
    as_code = rf"\[?{tool}\s*[({{].*[)}}]\]?\Z"
    return bool(re.match(f"(?s){as_data}|{as_code}", text))


def _json_objects(text: str) -> Iterator[tuple[str, Any, str]]:
    """Each outermost object, with the text before it and after it."""
    end = 0
    for brace in islice(re.finditer("{", text), MOST_OBJECTS):
        if brace.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, brace.start())
            except (ValueError, RecursionError):
                continue
            yield text[: brace.start()], value, text[end:]


def _is_call(value: Any, tool_names: Collection[str], levels: int = 3) -> bool:
    if not isinstance(value, dict) or levels == 0:
        return False
    names = [value[key] for key in NAME_KEYS if isinstance(value.get(key), str)]
    if names and any(key in value for key in ARGUMENT_KEYS):
        return True
    if any(name in tool_names for name in names):
        return True
    if len(value) == 1 and any(isinstance(value.get(name), dict) for name in tool_names):
        return True
    for key in ("function", "function_call", "tool_call", "tool_calls"):  # an API's own wrapping
        inner = value.get(key)
        first = inner[0] if isinstance(inner, list) and inner else inner
        if _is_call(first, tool_names, levels - 1):
            return True
    return False


def _is_quoted(before: str, after: str) -> bool:
    """It sits in the middle of a sentence, or follows the start of a real answer."""
    line_before, line_after = before.rpartition("\n")[2], after.partition("\n")[0]
    if _has_words(line_before) and _has_words(line_after):
        return True
    return _has_words(before) and len(before + after) > LONGEST_PREAMBLE


def _has_words(text: str) -> bool:
    return bool(re.search(r"\w", re.sub("<[^<>]{1,40}>", "", text)))
