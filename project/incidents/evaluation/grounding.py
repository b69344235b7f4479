"""Layer 1: is each version, time and measurement real, and tied to the right thing?"""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from project.incidents.evaluation import attachment
from project.incidents.evaluation.attachment import Context
from project.incidents.evaluation.facts import Facts, Reading
from project.incidents.evaluation.specifics import Specific, specifics
from project.incidents.fixtures import minutes

REACH = 120  # How far from a value its context is read, which keeps the time linear.
ROUNDING, ROUGH_ROUNDING = 0.10, 0.20  # How far rounding may move a value; more after "about".
ABOUT = re.compile(r"(about|around|roughly|approx\w*\.?|nearly|almost|~|\u2248) ?$")
ABOVE = re.compile(r"(over|above|more than|exceed\w*|at least|past|>) ?$")
BELOW = re.compile(r"(under|below|less than|within|<) ?$")
CHANGE_BEFORE = re.compile(r"(\bby |(increase|rise|jump|drop) of |\bup |\+)(\w+ |~)?$")
CHANGE_AFTER = re.compile(r" (increase|rise|jump|higher|more|slower|reduction|cut|drop)")
CONFIDENCE = re.compile(r"confiden|certain|\bsure|probab")


class Check(NamedTuple):
    value: str
    verdict: str  # grounded, invented or misattached
    evidence: str  # the line that holds the value, if one does


def check_specifics(text: str, facts: Facts) -> Iterator[Check]:
    for found in specifics(text):
        before, after = (
            text[max(found.start - REACH, 0) : found.start],
            text[found.end : found.end + REACH],
        )
        if found.kind == "%" and CONFIDENCE.search(before[-16:] + after[:12]):
            continue  # "80% sure" is about the writer.
        finders = {"version": _find_version, "time": _find_time}
        real, right = finders.get(found.kind, _find_amount)(found, Context(before, after), facts)
        verdict = "grounded" if right else "misattached" if real else "invented"
        yield Check(found.text, verdict, next(iter(right or real), ""))


# Each finder gives the lines that hold the value, and those that hold it for the same thing.
Found = tuple[list[str], list[str]]


def _find_version(found: Specific, near: Context, facts: Facts) -> Found:
    known = [facts.versions[v] for v in facts.versions if f"{v}.".startswith(f"{found.name}.")]
    service = attachment.service_of(near, facts)
    right = [line for owner, line in known if service in (None, owner)]
    if found.name in facts.events and re.search(r"(roll\w* ?back|revert\w*) to $", near.before):
        right = []  # That is the version that was deployed, not the one before it.
    return [line for _, line in known], right


def _find_time(found: Specific, near: Context, facts: Facts) -> Found:
    real = [facts.times[found.name]] if found.name in facts.times else []
    allowed = attachment.real_times_of_the_event(near, facts)
    return real, real if allowed is None or found.name in allowed else []


def _find_amount(found: Specific, near: Context, facts: Facts) -> Found:
    change = found.kind == "ratio" or CHANGE_BEFORE.search(near.before)
    change = change or CHANGE_AFTER.match(near.after)
    low, high = _range(found, near)
    alike = [r for r in facts.readings if r.kind == found.kind and (change or not r.derived)]
    real = [reading for reading in alike if low <= reading.amount <= high]
    right = [reading.line for reading in real if _fits(reading, found, near, facts)]
    if not right and found.kind == "ms" and re.search("min|h", found.text):
        spans = {(a, b): minutes(b) - minutes(a) for a, b in combinations(sorted(facts.times), 2)}
        right = [
            f"the time from {a} to {b}" for (a, b), n in spans.items() if low <= n * 6e4 <= high
        ]
    return [reading.line for reading in real], right


def _range(found: Specific, near: Context) -> tuple[float, float]:
    """The real values that this wording could fairly stand for."""
    said, rough = found.amount, ABOUT.search(near.before)
    share = ROUGH_ROUNDING if rough else ROUNDING
    slack = max(found.step / 2, said * 0.05 if rough else 0) + 1e-9
    low, high = max(said - slack, said / (1 + share)), min(said + slack, said / (1 - share))
    if ABOVE.search(near.before):
        return low, 2 * said
    return (said / 5, high) if BELOW.search(near.before) else (low, high)


def _fits(reading: Reading, found: Specific, near: Context, facts: Facts) -> bool:
    if not reading.family:  # A number in prose. A runbook's threshold is not a measurement.
        as_a_rule = re.search(r"runbook|threshold|\bif\b|limit", near.before + near.after)
        return bool(as_a_rule) or not reading.line.startswith("Runbook")
    families, subject = attachment.metric_of(near, found.kind)
    service = attachment.service_of(subject, facts) or attachment.service_of(near, facts)
    by, time = attachment.time_of(near) or (False, reading.time)
    on_time = reading.derived or reading.time == time or (by and reading.time < time)
    same_metric = not families or reading.family in families
    return on_time and same_metric and service in (None, reading.service)
