"""The check that stands between a model's tool call and any code, in Modules 3 and 4 alike."""

from collections.abc import Collection
from typing import NamedTuple

from project.models.schemas import problems
from project.models.seam import Tool


class BadCall(NamedTuple):
    no_such_tool: bool  # Otherwise the tool exists, and the arguments are wrong.
    advice: str  # in words that a model can act on


def check_call(tools: Collection[Tool], name: str, arguments: object) -> BadCall | None:
    for tool in tools:
        if tool.name == name:
            found = problems(tool.input_schema, arguments)
            if found and isinstance(arguments, str):  # The history now shows {} in their place.
                found.append(f"send one valid JSON object in place of {arguments[:200]!r}")
            return BadCall(False, "; ".join(found[:5])) if found else None
    return BadCall(True, f"no such tool. Use one of: {', '.join(tool.name for tool in tools)}")
