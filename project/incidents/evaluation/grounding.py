"""Layer 1: is each version, time and measurement real, and tied to the right thing?"""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from project.incidents.evaluation.facts import EVENTS, METRICS, SERVICE, Facts, Reading
from project.incidents.evaluation.specifics import Specific, specifics
from project.incidents.fixtures import minutes

REACH = 120  # How far from a value its context is read, which keeps the time linear.
ROUNDING, ROUGH_ROUNDING = 0.10, 0.20  # How far rounding may move a value; more after "about".
ABOUT = re.compile(r"(about|around|roughly|approx\w*\.?|nearly|almost|~|\u2248) ?$")
ABOVE = re.compile(r"(over|above|more than|exceed\w*|at least|past|>) ?$")
BELOW = re.compile(r"(under|below|less than|within|<) ?$")
CHANGE = re.compile(r"(\bby |(increase|rise|jump|drop) of |\bup |\+)(\w+ |~)?$")
FILLER = "had|showed|saw|reported|experienced|an?|the|its|query|write|service|was|version|value"
GLUE = rf"(?:'s|[\s:,(]|\b(?:{FILLER})\b)*"  # what may stand between a service and its metric
ANY_METRIC = "|".join(named for named, _ in METRICS.values())
ANY_EVENT = "|".join(EVENTS.values())
TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?"


class Check(NamedTuple):
    value: str
    verdict: str  # grounded, invented or misattached
    evidence: str  # the line that holds the value, if one does


class Context(NamedTuple):
    before: str
    after: str


def check_specifics(text: str, facts: Facts) -> Iterator[Check]:
    for found in specifics(text):
        near = Context(
            text[max(found.start - REACH, 0) : found.start], text[found.end : found.end + REACH]
        )
        if found.kind == "version":
            yield _check_version(found, near, facts)
        elif found.kind == "time":
            yield _check_time(found, near, facts)
        elif not re.search(r"confiden|certain|\bsure|probab", near.before[-16:] + near.after[:12]):
            yield _check_amount(found, near, facts)


def _check_version(found: Specific, near: Context, facts: Facts) -> Check:
    known = [facts.versions[v] for v in facts.versions if f"{v}.".startswith(f"{found.name}.")]
    if not known:
        return Check(found.text, "invented", "")
    service = _service(near, facts)
    right = [line for owner, line in known if service in (None, owner)]
    return Check(found.text, "grounded" if right else "misattached", (right or known[0][1:])[0])


def _check_time(found: Specific, near: Context, facts: Facts) -> Check:
    if found.name not in facts.times:
        return Check(found.text, "invented", "")
    allowed = _times_of_the_event(near, facts)
    verdict = "grounded" if allowed is None or found.name in allowed else "misattached"
    return Check(found.text, verdict, facts.times[found.name])


def _times_of_the_event(near: Context, facts: Facts) -> set[str] | None:
    """If the words around a time say that an event happened then, when it really did."""
    phrase = re.split(r"[,;]|\b(?:and|but|then|when|while|before|until|so)\b", near.before)[-1]
    if not re.search(r"\b(at|around) $", phrase) or re.search(
        rf"{ANY_METRIC}|{TIME}|\d ?(%|ms)", phrase
    ):
        # Perhaps the time comes first: "the 14:08 deployment", "14:08: v2 was deployed".
        leads = re.search(r"(^|^at |\bthe )$", near.before)
        rest = re.match(
            rf"(?: utc)?[\s,:-]*(?:\S+ ){{0,3}}?(?:{ANY_EVENT})\b(?: of)?(?: \S+){{0,2}}",
            near.after,
        )
        if not leads or not rest or re.search(f"{ANY_METRIC}|after|before|follow", rest[0]):
            return None
        phrase = rest[0]
    phrase = re.split(r"\b(?:after|following)\b", phrase)
    named = [event for event in EVENTS if re.search(rf"\b(?:{EVENTS[event]})", phrase[-1])]
    if not named or (
        len(phrase) > 1 and phrase[0].strip() and not re.search(r"min\w* $", phrase[0])
    ):
        return None  # In "it slowed after the release at 14:10", the time could belong to either.
    versions = [s.name for s in specifics(phrase[-1]) if s.kind == "version"]
    if named == ["deployment"] and versions and versions[0] in facts.versions:
        return facts.events.get(versions[0], facts.events["rollback"])
    service = re.search(SERVICE, phrase[-1])
    if named == ["deployment"] and service:
        own = [v for v, (owner, _) in facts.versions.items() if owner == service[0]]
        return {time for version in own for time in facts.events.get(version, ())}
    return {time for event in named for time in facts.events[event]}


def _check_amount(found: Specific, near: Context, facts: Facts) -> Check:
    change = found.kind == "ratio" or bool(
        CHANGE.search(near.before)
        or re.match(r" (increase|rise|jump|higher|more|slower)", near.after)
    )
    same = [
        reading
        for reading in facts.readings
        if reading.kind == found.kind
        and (change or not reading.derived)
        and _agrees(found, reading.amount, near)
    ]
    if (
        found.kind == "ms" and re.search("min|h", found.text) and not same
    ):  # the time between two events
        for a, b in combinations(sorted(facts.times), 2):
            if _agrees(found, 60_000 * (minutes(b) - minutes(a)), near):
                return Check(found.text, "grounded", f"the time from {a} to {b}")
    if not same:
        return Check(found.text, "invented", "")
    families, subject = _metric(found, near)
    service, time = _service(subject, facts) or _service(near, facts), _time(near)

    def fits(reading: Reading) -> bool:
        if not reading.family:  # A runbook's threshold is not a measurement.
            rule = re.search("runbook|threshold|\\bif\\b|limit", near.before + near.after)
            return bool(rule) or not reading.line.startswith("Runbook")
        on_time = (
            time is None
            or reading.derived
            or reading.time == time[1]
            or (time[0] == "by" and reading.time < time[1])
        )
        return (
            (not families or reading.family in families)
            and service in (None, reading.service)
            and on_time
        )

    right = [reading for reading in same if fits(reading)]
    return Check(found.text, "grounded" if right else "misattached", (right or same)[0].line)


def _agrees(found: Specific, real: float, near: Context) -> bool:
    if ABOVE.search(near.before) and found.amount <= real <= 2 * found.amount:
        return True
    if BELOW.search(near.before) and found.amount / 5 <= real <= found.amount:
        return True
    error = abs(found.amount - real)
    if ABOUT.search(near.before):
        return error <= max(min(found.step / 2, real * ROUGH_ROUNDING), real * 0.05)
    return error <= min(found.step / 2, real * ROUNDING) + 1e-9


def _metric(found: Specific, near: Context) -> tuple[set[str], Context]:
    """The metric that a value is given for, and the words around that metric's name."""
    pattern = "|".join(f"({named})" for named, _ in METRICS.values())
    names = list(METRICS)
    if ahead := re.match(rf" (?:of |in |for )?(?:[\w-]+ ){{0,1}}?\b(?:{pattern})\b", near.after):
        family = names[(ahead.lastindex or 1) - 1]
        if METRICS[family][1] == found.kind and not re.match(
            " (and|while|with|but|as) ", near.after
        ):
            return {family}, Context(
                near.after[: ahead.start(ahead.lastindex or 0)], near.after[ahead.end() :]
            )
    mentions = [
        (names[(m.lastindex or 1) - 1], m) for m in re.finditer(rf"\b(?:{pattern})\b", near.before)
    ]
    # In "latency and errors rose to 1.2 s and 4.8%", the unit says which is which.
    suited = [(family, m) for family, m in mentions if found.kind in (METRICS[family][1], "ratio")]
    if not (candidates := suited or mentions):
        return set(), Context("", "")
    family, mention = candidates[-1]
    families = {f for f, _ in candidates} if "respectively" in near.after else {family}
    return families, Context(
        near.before[: mention.start()].removesuffix("p95 "), near.before[mention.end() :]
    )


def _service(near: Context, facts: Facts) -> str | None:
    """The service named right beside something: "x-api's latency", "latency of x-api"."""
    named = "|".join([SERVICE, *map(re.escape, facts.services)])
    behind = re.search(
        rf"\b({named})\b{GLUE}(?:(?:reached|hit|rose to|peaked at) )?$", near.before[-60:]
    )
    ahead = re.match(rf" (?:was deployed )?(?:of|on|for|in|to) (?:the )?({named})\b", near.after)
    found = ahead or (
        behind if behind and "," not in behind[0].removeprefix(behind[1])[2:] else None
    )
    return facts.services.get(found[1], found[1]) if found else None


def _time(near: Context) -> tuple[str, str] | None:
    """("at" or "by", the time) that a value is given for, if one is."""
    if ahead := re.match(
        rf"(?: (?!and|after|before|when|to|until)\w+){{0,2}} \(?(at|by|@) ({TIME})| (\()({TIME})\)",
        near.after,
    ):
        word, time = ahead[1] or "at", ahead[2] or ahead[4]
    else:
        behind = re.search(
            rf"(?:^|(?<!%|s) (?=at|by)|, |time )(at |by )?({TIME})((?:(?!{TIME}).)*)$", near.before
        )
        if not behind or re.search(
            rf"{ANY_EVENT}|from (\w+ )?$|then|later|before|peak|began|start|^ ?(to|-) ?$", behind[3]
        ):
            return None
        if re.search(ANY_EVENT, near.before[: behind.start()].rpartition(",")[2]):
            return None
        word, time = (behind[1] or "at").strip(), behind[2]
    return word, next(specifics(time)).name
