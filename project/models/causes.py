"""Why a server stopped or said no, read from its own words.

Servers share no list of codes, but they do share a vocabulary. "context_length_exceeded",
"ContextWindowExceededError" and "the prompt is too long" each name the input, a size and an
excess. So a sign is a few ideas that must all appear, in any order and any spelling.
"""

import re
from fnmatch import filter as matching

Sign = tuple[str, ...]  # Each idea is the words that can express it.

INPUT = "context ctx prompt* input* messages conversation"
SIZE = "length long longer large larger size window token* len"
EXCESS = "exceed* too maximum overflow* greater longer larger reduce"
TOOL = "tool* function*"
CALL = "call* use"
GARBLED = "parse parsed parsing unpars* malformed fail* invalid unexpected"

BAD_CALL: Sign = (TOOL, CALL, GARBLED)

# In an error's code, or in one sentence of its message. The first that fits wins.
ERRORS: list[tuple[str, Sign]] = [
    ("rate_limited", ("rate", "limit*")),
    ("rate_limited", ("too", "many", "requests")),
    ("rate_limited", ("tokens requests", "per", "second min minute hour day")),
    ("rate_limited", ("ratelimit* throttl*",)),
    ("rate_limited", ("quota resource", "exceed* exhausted insufficient")),
    ("context_exceeded", (INPUT, SIZE, EXCESS)),
    ("context_exceeded", ("context", "length window size", "limit only full")),
    ("invalid_tool_call", BAD_CALL),
    ("refused", ("content usage bio cyber", "filter* policy policies risk")),
    ("refused", ("content", "blocked inappropriate prohibited sensitive unsafe")),
    ("refused", ("safety", "block* reject* filter* policy reasons system*")),
    ("refused", ("policy policies", "violat*")),
    ("refused", ("moderation flagged guardrail*",)),
]

# In the reason that a reply gives for its end. One that shows none of these is a normal end.
ENDINGS: list[tuple[str, Sign]] = [
    ("invalid_tool_call", BAD_CALL),
    ("invalid_tool_call", ("schema", GARBLED)),
    ("refused", ("refus* filter* block* safety policy moderat* guardrail* prohibited",)),
    ("refused", ("sensitive recitation spii censor* flagged",)),
    ("truncated", ("length max maximum limit* window context trunc* incomplete cut*",)),
    ("provider_error", ("error* fail* malformed insufficient timeout abort* cancel* interrupt*",)),
    ("provider_error", ("queued progress pending pause*",)),
]

OUTAGE: Sign = ("server internal overload* unavailable timeout",)


def shows(text: str, sign: Sign) -> bool:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return all(any(matching(words, pattern) for pattern in idea.split()) for idea in sign)


def cause_in(text: str, signs: list[tuple[str, Sign]]) -> str | None:
    return next((cause for cause, sign in signs if shows(text, sign)), None)
