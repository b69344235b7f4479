"""What do the words around a value tie it to: which metric, service, time or event?

Each function gives None or nothing when the words do not say. Silence is never a failure.
"""

import re
from typing import NamedTuple

from project.incidents.evaluation.facts import EVENTS, METRICS, SERVICE, Facts
from project.incidents.evaluation.specifics import specifics

TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?"
METRIC = r"\b(?:" + "|".join(f"({named})" for named, _ in METRICS.values()) + r")\b"
EVENT = r"\b(?:" + "|".join(EVENTS.values()) + ")"
FILLER = "had|showed|saw|reported|experienced|an?|the|its|query|write|service|was|version|value"

METRIC_AHEAD = re.compile(rf" (?!(?:and|while|with|but|as) )(?:of |in |for )?(?:[\w-]+ )??{METRIC}")
SERVICE_GAP = rf"(?:'s|,)?(?:[\s:(]|\b(?:{FILLER})\b)*(?:(?:reached|hit|rose to|peaked at) )?$"
TIME_AHEAD = re.compile(
    rf"(?: (?!and|after|before|when|to|until)\w+){{0,2}} \(?(at |by |@ |\()({TIME})"
)
TIME_BEHIND = re.compile(
    rf"(?:^|(?<![%s]) (?=at|by)|, |time )(at |by )?({TIME})((?:(?!{TIME}).)*)$"
)
MOVES_ON = re.compile(rf"{EVENT}|from (\w+ )?$|then|later|before|peak|began|start|^ ?(to|-) ?$")
EVENT_AHEAD = re.compile(rf"(?: utc)?[\s,:-]*(?:\S+ ){{0,3}}?{EVENT}\b(?: of)?(?: \S+){{0,2}}")
BREAK = re.compile(r"[,;]|\b(?:and|but|then|when|while|before|until|so)\b")


class Context(NamedTuple):
    before: str
    after: str


def metric_of(near: Context, dimension: str) -> tuple[set[str], Context]:
    """The metric that a value is given for, and the words around that metric's name."""
    ahead = METRIC_AHEAD.match(near.after)  # "a 4.8% error rate"
    if ahead and METRICS[_family(ahead)][1] == dimension:
        start = ahead.start(ahead.lastindex or 0)
        return {_family(ahead)}, Context(near.after[:start], near.after[ahead.end() :])
    # In "latency and errors rose to 1.2 s and 4.8%", the unit says which is which.
    mentions = list(re.finditer(METRIC, near.before))
    mentions = [m for m in mentions if dimension in (METRICS[_family(m)][1], "ratio")] or mentions
    if not mentions:
        return set(), Context("", "")
    last = mentions[-1]
    around = Context(near.before[: last.start()].removesuffix("p95 "), near.before[last.end() :])
    return set(map(_family, mentions if "respectively" in near.after else [last])), around


def service_of(near: Context, facts: Facts) -> str | None:
    """The service named right beside something: "x-api's latency", "latency of x-api"."""
    named = "|".join([SERVICE, *map(re.escape, facts.services)])
    ahead = re.match(rf" (?:was deployed )?(?:of|on|for|in|to) (?:the )?({named})\b", near.after)
    found = ahead or re.search(rf"\b({named})\b{SERVICE_GAP}", near.before[-60:])
    return facts.services.get(found[1], found[1]) if found else None


def time_of(near: Context) -> tuple[bool, str] | None:
    """Whether a measurement is given "by" a time rather than at it, and that time."""
    found = TIME_AHEAD.match(near.after)
    if not found:
        found = TIME_BEHIND.search(near.before)
        if not found or MOVES_ON.search(found[3]):
            return None
        if re.search(EVENT, near.before[: found.start()].rpartition(",")[2]):
            return None  # That time is an event's.
    return found[1] == "by ", next(specifics(found[2])).name


def real_times_of_the_event(near: Context, facts: Facts) -> set[str] | None:
    """If a time is given for an event, when that event really happened."""
    phrase = _event_phrase(near)
    events = [event for event in EVENTS if re.search(rf"\b(?:{EVENTS[event]})", phrase)]
    if events == ["deployment"]:
        for found in specifics(phrase):
            if found.name in facts.versions:  # An old version can only have been rolled back to.
                return facts.events.get(found.name, facts.events["rollback"])
        if service := re.search(SERVICE, phrase):
            own = [version for version, (owner, _) in facts.versions.items() if owner == service[0]]
            return {time for version in own for time in facts.events.get(version, ())}
    return {time for event in events for time in facts.events[event]} if events else None


def _event_phrase(near: Context) -> str:
    phrase = BREAK.split(near.before)[-1]
    if re.search(r"\b(at|around) $", phrase) and not re.search(
        rf"{METRIC}|{TIME}|\d ?(%|ms)", phrase
    ):
        # In "it slowed after the release at 14:10", the time could belong to either.
        *earlier, phrase = re.split(r"\b(?:after|following)\b", phrase)
        return phrase if re.search(r"^ *$|min\w* $", "".join(earlier)) else ""
    # The time may come first: "the 14:08 deployment", "14:08: v2 was deployed".
    ahead = EVENT_AHEAD.match(near.after) if re.search(r"(^|^at |\bthe )$", near.before) else None
    return ahead[0] if ahead and not re.search(f"{METRIC}|after|before|follow", ahead[0]) else ""


def _family(mention: re.Match[str]) -> str:
    return list(METRICS)[(mention.lastindex or 1) - 1]
