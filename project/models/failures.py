"""A server's error, whatever its shape and HTTP status: its name, its words, and if it may pass."""

import re
from dataclasses import dataclass
from typing import Any

from project.models.causes import ERRORS, OUTAGE, cause_in, shows

LONGEST_MESSAGE = 2000  # as much as is read for a cause
# The same request would meet these again, whatever the HTTP status suggests.
LASTING = ("context_exceeded", "refused", "invalid_tool_call")


@dataclass(frozen=True)
class Failure:
    status: str
    detail: str
    passing: bool  # Another try may succeed.


def error_in(body: Any) -> dict[str, Any] | None:
    """The error that a JSON body holds, if any. Gateways send one under HTTP 200 too."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    error = body.get("error")
    if isinstance(error, dict) and any(error.values()):
        return error
    if error and isinstance(error, str):
        return {**body, "message": body.get("message") or error}
    if "error" in (body.get("object"), body.get("type")) or {"code", "message"} <= body.keys():
        return body
    choices = body.get("choices")
    return error_in(choices) if isinstance(choices, list) else None


def read_failure(http_status: int, text: str, body: Any) -> Failure:
    """`body` is the text as JSON, or None. An HTTP status of 0 is a failed connection."""
    if http_status == 0:
        return Failure("provider_error", text, passing=True)
    if 300 <= http_status < 400:
        advice = "a redirect, which is never followed; give the final address as the base URL"
        return Failure("provider_error", f"HTTP {http_status}: {advice}", passing=False)

    error = error_in(body) or (body if isinstance(body, dict) else {})
    message = str(error.get("message") or error.get("detail") or text)
    labels = [str(error[key])[:100] for key in ("code", "status", "type") if error.get(key)]
    number, heading = http_status, f"HTTP {http_status}"
    stated = [int(label) for label in labels if re.fullmatch("[45][0-9][0-9]", label)]
    if http_status < 300 and stated:
        number, heading = stated[0], f"HTTP {stated[0]} (sent as {http_status})"

    status = _name(number, [*labels, *_sentences(message), *_sentences(_relayed(error))])
    if number < 300:  # No number was given, so the words must say whether to try again.
        passing = status == "rate_limited" or shows(" ".join([*labels, message[:300]]), OUTAGE)
    else:
        passing = number in (408, 409, 429) or number >= 500
    detail = f"{heading}: {message[:300]}"
    if status == "provider_error" and re.search("reasoning.effort", message):
        detail += " (The flag is --reasoning-effort.)"
    return Failure(status, detail, passing and status not in LASTING)


def _name(number: int, clues: list[str]) -> str:
    """The first clue that names a cause decides, unless the HTTP status already has."""
    if number == 429:
        return "rate_limited"
    if number in (401, 404, 407):  # The request never reached a model.
        return "provider_error"
    for clue in clues:
        cause = cause_in(clue, ERRORS)
        filter_is_down = cause == "refused" and number >= 500
        if cause and not filter_is_down:
            return cause
    return "provider_error"


def _sentences(message: str) -> list[str]:
    """Without fields of the request: "Invalid 'messages[2].tool_calls'" is no fault of a model."""
    field = r"""(['"`])[\w.\[\]]+\1|\b\w+(?:\[|\.)\d+\]?\.[\w.\[\]]+"""
    return re.split(r"[.!?;]\s|\n|\braw=", re.sub(field, " ", message[:LONGEST_MESSAGE]))


def _relayed(error: dict[str, Any]) -> str:
    """A gateway may say only that its provider failed, and attach the provider's words."""
    metadata = error.get("metadata")
    return str(metadata.get("raw", "")) if isinstance(metadata, dict) else ""
