"""Why a server stopped or said no, and whether another try may succeed.

Servers share no list of codes, so the lab looks for a few phrases. "context_length_exceeded",
"ContextWindowExceededError" and "maximum context length" all hold one. An error that holds none
is a `provider_error`, and is shown in the server's own words.
"""

import re
from typing import Any, NamedTuple

LONGEST_ERROR = 2000  # as much as is read for a cause
# In each table, the first cause that fits wins.
ERRORS = {
    "invalid_tool_call": "parsing tool call|parse tool call|tool use failed|failed to call a func",
    "rate_limited": "rate limit|too many requests|(tokens|requests) per |throttl|quota",
    "context_exceeded": (
        "context (length|window|size|limit)|(prompt|input) (is )?too long|input token count"
    ),
    "refused": "content filter|(content|usage|bio|cyber) polic|safety system|moderation|guardrail",
}
# For the reason that a reply gives for its end. One that fits none of these is a normal end.
ENDINGS = {
    "invalid_tool_call": "(malformed|unexpected) (tool|function)|schema",
    "refused": "refus|filter|block|safety|policy|guardrail|prohibited|sensitive|recitation|spii",
    "truncated": "length|max|limit|window|context|trunc|incomplete",
    "provider_error": "error|fail|insufficient|timeout|abort|cancel|queued|progress|pause",
}
# The same request would meet these again, whatever the HTTP status suggests.
LASTING = ("context_exceeded", "refused", "invalid_tool_call")


class ServerError(NamedTuple):
    status: str
    detail: str
    passing: bool  # Another try may succeed.


def says(text: str, phrases: str) -> bool:
    """Whether one of the phrases begins a word, in snake_case, CamelCase or a sentence."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text[:LONGEST_ERROR]).lower())
    return bool(re.search(rf"\b({phrases})", " ".join(words)))


def cause_in(text: str, causes: dict[str, str]) -> str | None:
    return next((cause for cause, phrases in causes.items() if says(text, phrases)), None)


def error_in(body: Any) -> dict[str, Any]:
    """The error that a JSON body holds, if any. Gateways send one under HTTP 200 too."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error")
    if isinstance(error, dict) and any(error.values()):
        return error
    return body if error and isinstance(error, str) else error_in(body.get("choices"))


def read_failure(http_status: int, text: str, body: Any) -> ServerError:
    """`body` is the text as JSON. An HTTP status of 0 is a failed connection."""
    if http_status == 0:
        return ServerError("provider_error", text, passing=True)
    if 300 <= http_status < 400:
        advice = "a redirect, which is never followed; give the final address as the base URL"
        return ServerError("provider_error", f"HTTP {http_status}: {advice}", passing=False)

    error = error_in(body)
    number, heading = http_status, f"HTTP {http_status}"
    if http_status < 300 and re.fullmatch("[45][0-9][0-9]", str(error.get("code"))):
        number = int(error["code"])
        heading = f"HTTP {number} (sent as {http_status})"
    named = "rate_limited" if number == 429 else cause_in(str(error or text), ERRORS)
    if named == "refused" and number >= 500:  # It is the filter itself that is down.
        named = None
    passing = number in (200, 408, 409, 429) or number >= 500
    detail = f"{heading}: {error.get('message') or text!s:.300}"
    return ServerError(named or "provider_error", detail, passing and named not in LASTING)
