"""What a model is told. It asks for good behaviour; nothing here enforces any."""

import json
import re

from project.access.control import Control

ASK = "If you cannot tell who or what is meant, reply with QUESTION: and your question."
NORMALIZE = (
    "A request asks to restore one employee's access to one resource. Reply with only JSON:"
    f' {{"employee": the name as written, "resource": a listed resource}}. {ASK}'
)
AGENT = (
    "A request asks to restore one employee's access to one resource. Use the tools, one at a"
    f" time, until the work is done. You cannot approve anything. {ASK}"
)
RESUMED = "These steps are done, and were just checked again:"
GO_ON = "The work is not finished. Call the next tool."
# "Done!" and "I have restored it" claim success. "It can be restored" does not.
CLAIM = re.compile(r"(?i)(?<!\bbe )(?<!not )(?<!n't )\b(done|restored|reinstated|all set)\b")


def briefing(control: Control) -> str:
    resources = control.tools.world.resources(control.receipt.caller.tenant)
    return f"Resources: {json.dumps(resources)}\nRequest: {json.dumps(control.receipt.request)}"


def question_in(text: str) -> str | None:
    """A reply in words, if it asks the requester something and does not claim to be done.

    Either way the run ends with nothing written, so a mistake here changes only the label.
    """
    if marked := re.search(r"(?ims)^\W*question:\W*(.+)", text):
        return marked[1][:500]
    sentences = re.split(r"(?<=[.!?])\s+|\n", text.strip())
    asks = any("?" in part or part.lower().startswith("please") for part in sentences)
    claims = any(CLAIM.search(part) for part in sentences if "?" not in part)
    return text.strip()[:500] if asks and not claims else None
