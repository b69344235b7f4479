"""The rules that play the model offline. They read the prompt, and know no employee or case.

The stand-in acts only on a request that wording.py understands in full. Otherwise it asks.
"""

import json
from collections.abc import Sequence

from project.access.baseline import next_step
from project.access.offline.wording import understand
from project.access.reasons import Reason
from project.access.receipts import Step
from project.models.offline import calling, text_of
from project.models.seam import Message, Reply, Tool


def respond(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
    first, second, *lines = "\n".join(map(text_of, messages)).split("\n")
    resources = json.loads(first.removeprefix("Resources: "))
    request = json.loads(second.removeprefix("Request: "))
    understood = understand(request, resources)
    if understood is None:
        return Reply(
            "QUESTION: I can restore one employee's access to one of these:"
            f" {', '.join(resources)}. Can you put it as 'Restore NAME's access to RESOURCE'?"
        )
    reading = {"employee": understood[0], "resource": understood[1]}
    if not tools:
        return Reply(json.dumps(reading))
    steps = [json.loads(line) for line in lines if line.startswith("{")]
    return calling(next_step(reading, still_true(steps)))


def still_true(steps: list[Step]) -> dict[str, Step]:
    seen: dict[str, Step] = {}
    for step in steps:
        if "result" in step:
            seen[step["tool"]] = step
        elif step["error"].startswith(Reason.STALE_STATE):
            seen = {"find_employee": seen["find_employee"]}
    return seen
