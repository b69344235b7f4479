"""Layer 1: is each version, time and measurement real, and tied to the right thing?

A hard failure cannot be appealed, so one is given only when the rules are sure:

    invented      it is a version, a time, a metric's reading or a count that the evidence lacks
    misattached   it is real, and the sentence plainly ties it to something else
    reversed      the sentence plainly says that a metric moved the other way

Anything that they are not sure of is unchecked.
"""

import math
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from project.incidents.evaluation.english import attachment, cues
from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english.attachment import Context
from project.incidents.evaluation.english.specifics import Specific, specifics
from project.incidents.evaluation.facts import Facts, Measurement, the_only

REACH = 120  # How far from a value its context is read, which keeps the time linear.
ROUNDING, ROUGH_ROUNDING = 0.10, 0.20  # How far rounding may move a value; more after "about".


class Verdict(StrEnum):
    GROUNDED = "grounded"
    UNCHECKED = "unchecked"
    INVENTED = "invented"
    MISATTACHED = "misattached"
    REVERSED = "reversed"

    __repr__ = str.__repr__


class Check(NamedTuple):
    value: str
    verdict: str
    evidence: str = ""  # the line that holds the value, or the one that it contradicts

    @property
    def failed(self) -> bool:
        return self.verdict not in (Verdict.GROUNDED, Verdict.UNCHECKED)


def check_specifics(text: str, facts: Facts) -> Iterator[Check]:
    """Check one stated part of a sentence, in lower case."""
    previous = None
    for found in specifics(text, facts.units):
        before = text[max(found.start - REACH, 0) : found.start]
        near = Context(before, text[found.end : found.end + REACH])
        if found.kind == "%" and q.CONFIDENCE.search(before[-24:] + near.after[:14]):
            continue  # "80% sure" is about the writer.
        checker = {"version": _check_version, "time": _check_time}.get(found.kind, _check_amount)
        check = checker(found, near, facts)
        if not check.failed:
            check = _reversal(previous, found, near, facts) or check
        if check.failed and not _is_claimed(near):
            check = Check(found.text, Verdict.UNCHECKED)
        yield check
        if found.kind != "time" or not before.endswith((" at ", " by ")):
            previous = found


def _is_claimed(near: Context) -> bool:
    """Not supposed, as in "if it passes 9%", and not denied, as in "it never passed 9%"."""
    clause = cues.CLAUSE.split(near.before)[-1].rpartition("(")[2].rpartition(" because ")[2]
    return not (q.SUPPOSING.search(clause) or cues.NEGATION.search(re.split("[,:] ", clause)[-1]))


def _check_version(found: Specific, near: Context, facts: Facts) -> Check:
    known = [facts.versions[v] for v in facts.versions if f"{v}.".startswith(f"{found.name}.")]
    if not known:
        return Check(found.text, Verdict.INVENTED)
    of_it = near.after.startswith(" of ")  # "v2 of x-api", but not "v2 on x-db"
    service = attachment.service_of(Context(near.before, near.after if of_it else ""), facts)
    right = [line for owner, line in known if service in (None, owner) or not owner]
    if found.name in facts.events and re.search(rf"{q.EVENTS['rollback']} to $", near.before):
        right = []  # That is a version that was deployed, and not the one before it.
    return Check(found.text, Verdict.GROUNDED if right else Verdict.MISATTACHED, known[0][1])


def _check_time(found: Specific, near: Context, facts: Facts) -> Check:
    hour, minute = found.name.split(":")
    on_a_12_hour_clock = f"{int(hour) + 12}:{minute}" if len(found.text) == 4 else ""
    time = next((time for time in (found.name, on_a_12_hour_clock) if time in facts.lines_at), None)
    rough = q.ROUGHLY_WHEN.search(near.before)
    if q.ANOTHER_ZONE.match(near.after) or (rough and time is None):
        return Check(found.text, Verdict.UNCHECKED)
    happened = None if rough else attachment.times_of_the_event(near, facts)
    truth = the_only((happened or {}).values())
    if time is None:
        return Check(found.text, Verdict.INVENTED, truth)
    if happened is None:
        return Check(found.text, Verdict.GROUNDED, the_only(facts.lines_at[time]))
    if time in happened:
        return Check(found.text, Verdict.GROUNDED, happened[time])
    return Check(found.text, Verdict.MISATTACHED if happened else Verdict.UNCHECKED, truth)


def _check_amount(found: Specific, near: Context, facts: Facts) -> Check:
    if not found.kind and not re.search(r",\d{3}", found.text):
        return Check(found.text, Verdict.UNCHECKED)  # Unlike 5,000, it may be a year or a status.
    low, high = _range(found, near)
    real = [r for r in facts.readings if found.kind in (r.kind, "") and low <= r.amount <= high]
    a_change = q.CHANGE_BEFORE.search(near.before) or q.CHANGE_AFTER.match(near.after)
    is_level = not (a_change or found.kind == "ratio" or q.A_SPAN.match(found.text))
    if is_level and (series := _tied_series(found, near, facts)) is not None:
        return _check_reading(found, near, series, real, facts)

    # It is tied to no metric, so all that can be asked is whether it is real.
    if real:
        return _unless_anothers(found, near, real, facts)
    # A share or a length of time may have been worked out from the evidence. A count cannot be.
    is_a_count = is_level and found.kind in ("", "other") and not q.ONE_IN.search(near.before)
    sure = is_a_count and q.REPORTING.search(near.before + near.after)
    return Check(found.text, Verdict.INVENTED if sure else Verdict.UNCHECKED)


def _unless_anothers(
    found: Specific, near: Context, real: list[Measurement], facts: Facts
) -> Check:
    """A real value is in doubt where the sentence names only what it does not belong to."""
    times = _times_in(" ".join(near))
    timely = [r for r in real if not times or r.time in ("", *times)]
    line = next((r.line for r in timely if attachment.fits_the_names(r, near, facts)), "")
    return Check(found.text, Verdict.GROUNDED if line else Verdict.UNCHECKED, line)


def _tied_series(found: Specific, near: Context, facts: Facts) -> list[Measurement] | None:
    """The readings of each metric that the value is plainly given for. None if there is no such."""
    before, after = attachment.metric_before(near, facts), attachment.metric_after(near, facts)
    if after and found.kind not in ({reading.kind for reading in after.series} or {"%"}):
        after = None
    a_share_of = found.kind == "%" and near.after.startswith(" of ") and not after
    if a_share_of or found.kind in ("", "connections", "other"):
        before = None  # It is of something else, as in "errors hit 3,000 shoppers".
    ties = [tie for tie in (before, after) if tie]
    return [reading for tie in ties for reading in tie.series] if ties else None


def _check_reading(
    found: Specific, near: Context, series: list[Measurement], real: list[Measurement], facts: Facts
) -> Check:
    right = [reading for reading in real if reading in series]
    plain = q.AT_A_TIME.match(near.after) or q.AT_THAT_TIME.match(near.before)
    # A time counts only if the metric was measured then.
    times = _times_in(plain[0] if plain else near.before) & {reading.time for reading in series}
    by = max(times) if times and plain and "by " in plain[0] else ""  # Any earlier time will do.
    timely = [r for r in right if not times or r.time in times or r.time < by]
    if timely and q.FAILING.match(near.after):  # It says for itself whose requests failed.
        return _unless_anothers(found, Context("", near.after[:40]), timely, facts)
    if timely:
        return Check(found.text, Verdict.GROUNDED, timely[0].line)
    # The time may be something else's, or the value may be a limit from a runbook.
    if (right and not plain) or any(not reading.family for reading in real):
        return Check(found.text, Verdict.UNCHECKED)
    verdict = Verdict.MISATTACHED if real else Verdict.INVENTED
    return Check(found.text, verdict, the_only(reading.line for reading in series or real))


def _times_in(text: str) -> set[str]:
    return {found.name for found in specifics(text, ()) if found.kind == "time"}


def _range(found: Specific, near: Context) -> tuple[float, float]:
    """The real values that this wording could fairly stand for."""
    said, rough = found.amount, q.ABOUT.search(near.before)
    share = ROUGH_ROUNDING if rough else ROUNDING
    slack = max(found.step / 2, said * 0.1 if rough else 0) + 1e-9
    low, high = max(said - slack, said / (1 + share)), min(said + slack, said / (1 - share))
    if q.ABOVE.search(near.before) or near.after.startswith("+"):
        return low, float("inf")
    return (0, high) if q.BELOW.search(near.before) else (low, high)


def _reversal(first: Specific | None, last: Specific, near: Context, facts: Facts) -> Check | None:
    """A metric that is said to rise to a value, or between two values or times, must have risen."""
    span = q.FROM_TO.search(near.before) if first and first.kind == last.kind else None
    lead = near.before[: span.start()] if span else near.before
    tie = attachment.metric_before(Context(lead, ""), facts)
    in_a_list = re.match(r"(?: at \S+)?,? (?:and )?\d", near.after)  # It may move later on.
    if tie is None or in_a_list or re.search(r"\d", tie.gap):
        return None
    starts, ends = tie.series, _readings_at(last, tie.series)
    if span and first and last.kind == "time":
        measured = {first.name, last.name} <= {reading.time for reading in tie.series}
        starts = ends = [r for r in tie.series if measured and first.name <= r.time <= last.name]
    elif span and first:
        starts = _readings_at(first, tie.series)
    elif not tie.gap.endswith(" to "):
        return None
    pairs = [(a, b) for a in starts for b in ends if a.line == b.line]
    moves = [b.amount - a.amount for a, b in pairs if a.time < b.time]
    rises, falls = bool(q.RISE.search(tie.gap)), bool(q.FALL.search(tie.gap))
    happened = any(move > 0 if rises else move < 0 for move in moves)
    if rises == falls or happened or (span and not pairs):
        return None
    if not span and not moves:  # No reading comes before this one.
        return Check(last.text, Verdict.UNCHECKED)
    words = f"{tie.gap}{span[0] if span else ''}{last.text}".strip()
    return Check(words, Verdict.REVERSED, the_only(reading.line for reading in ends))


def _readings_at(value: Specific, series: list[Measurement]) -> list[Measurement]:
    """The readings that a value stands for: those that equal it, or else those close to it."""
    alike = [reading for reading in series if value.kind in (reading.kind, "")]
    exact = [reading for reading in alike if math.isclose(reading.amount, value.amount)]
    return exact or [r for r in alike if math.isclose(r.amount, value.amount, rel_tol=ROUNDING)]
