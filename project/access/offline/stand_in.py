"""The rules that play the model offline. They read the prompt, and know no employee or case.

The stand-in acts only on a request that wording.py understands in full. Otherwise it asks.
"""

import json
from collections.abc import Sequence

from project.access.baseline import next_step
from project.access.offline.wording import understand
from project.access.reasons import Reason
from project.access.receipts import Json, Step
from project.models.offline import calling, text_of
from project.models.seam import Message, Reply, Tool


def respond(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
    resources, reading, steps = read_prompt(messages)
    if not reading:
        return Reply(
            "QUESTION: I can restore one employee's access to one of these:"
            f" {', '.join(resources)}. Can you put it as 'Restore NAME's access to RESOURCE'?"
        )
    return calling(next_step(reading, still_true(steps))) if tools else Reply(json.dumps(reading))


def read_prompt(messages: Sequence[Message]) -> tuple[list[str], Json, list[Step]]:
    """The resources, the request as two names if it is understood, and the steps so far."""
    first, second, *lines = "\n".join(map(text_of, messages)).split("\n")
    resources = json.loads(first.removeprefix("Resources: "))
    names = understand(json.loads(second.removeprefix("Request: ")), resources)
    reading = {"employee": names[0], "resource": names[1]} if names else {}
    return list(resources), reading, [json.loads(line) for line in lines if line.startswith("{")]


def still_true(steps: list[Step]) -> dict[str, Step]:
    seen: dict[str, Step] = {}
    for step in steps:
        if "result" in step:
            seen[step["tool"]] = step
        elif step["error"].startswith(Reason.STALE_STATE):
            seen = {"find_employee": seen["find_employee"]}
    return seen
