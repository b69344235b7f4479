"""Layer 1: is each version, time and measurement real, and tied to the right thing?

A hard failure cannot be appealed, so one is given only when the rules are sure:

    invented      the value is nowhere in the evidence, and cannot be worked out from it
    misattached   it is real, and the sentence plainly ties it to something else
    reversed      the sentence plainly says that a metric moved the other way

Anything that they are not sure of is unchecked.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from project.incidents.evaluation.direction import series_of, wrong_way
from project.incidents.evaluation.english import attachment, cues
from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english import times as t
from project.incidents.evaluation.english.attachment import Context, Mention
from project.incidents.evaluation.english.specifics import Specific, specifics
from project.incidents.evaluation.facts import Facts, Measurement, the_only

REACH = 120  # How far from a value its context is read, which keeps the time linear.
ROUNDING, ROUGH_ROUNDING = 0.10, 0.20  # How far rounding may move a value; more after "about".
LARGE_COUNT = 500  # A smaller number with no unit may count anything: suspects, samples, steps.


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
    evidence: str  # the line that holds the value, or the one that it contradicts

    @property
    def failed(self) -> bool:
        return self.verdict not in (Verdict.GROUNDED, Verdict.UNCHECKED)


def check_specifics(text: str, facts: Facts) -> Iterator[Check]:
    """Check one stated part of a sentence, in lower case."""
    previous = None
    for found in specifics(text, facts.units, bare=True):
        before = text[max(found.start - REACH, 0) : found.start]
        near = Context(before, text[found.end : found.end + REACH])
        check = CHECKERS.get(found.kind, _check_amount)(found, near, facts)
        if check and not check.failed and (wrong := wrong_way(previous, found, near, facts)):
            check = Check(wrong[0], Verdict.REVERSED, wrong[1])
        if check and check.failed and not _is_claimed(near):
            check = Check(found.text, Verdict.UNCHECKED, "")
        if check:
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
        return Check(found.text, Verdict.INVENTED, "")
    of_it = near.after.startswith(" of ")  # "v2 of x-api", but not "v2 on x-db"
    service = attachment.service_of(Context(near.before, near.after if of_it else ""), facts)
    right = [line for owner, line in known if service in (None, owner) or not owner]
    if found.name in facts.events and re.search(rf"{t.EVENTS['rollback']} to $", near.before):
        right = []  # That is a version that was deployed, and not the one before it.
    return Check(found.text, Verdict.GROUNDED if right else Verdict.MISATTACHED, known[0][1])


def _check_time(found: Specific, near: Context, facts: Facts) -> Check:
    hour, minute = found.name.split(":")
    on_a_12_hour_clock = f"{int(hour) + 12}:{minute}" if len(found.text) == 4 else ""
    time = next((time for time in (found.name, on_a_12_hour_clock) if time in facts.lines_at), None)
    rough = t.ROUGHLY_WHEN.search(near.before)
    if t.ANOTHER_ZONE.match(near.after) or (rough and time is None):
        return Check(found.text, Verdict.UNCHECKED, "")
    allowed = None if rough else attachment.real_times_of_the_event(near, facts)
    truth = the_only(line for time in allowed or () for line in facts.event_lines.get(time, ()))
    if time is None:
        return Check(found.text, Verdict.INVENTED, truth)
    if allowed is not None and time not in allowed:
        return Check(found.text, Verdict.MISATTACHED, truth)
    return Check(found.text, Verdict.GROUNDED, facts.line_about(time, " ".join(near)))


def _check_amount(found: Specific, near: Context, facts: Facts) -> Check | None:
    if found.kind == "%" and q.CONFIDENCE.search(near.before[-24:] + near.after[:14]):
        return None  # "80% sure" is about the writer.
    low, high = _range(found, near)
    fitting = [r for r in facts.readings if found.kind in (r.kind, "") and low <= r.amount <= high]
    stated = [reading for reading in fitting if not reading.derived]
    worked_out = [reading for reading in fitting if reading.derived]
    in_prose = [reading for reading in stated if not reading.family]  # "cut from 50 to 5"
    words = near.before[-40:] + found.text + near.after[:40]
    if in_prose and (q.A_RULE.search(words) or q.ABOVE.search(near.before)):
        return Check(found.text, Verdict.GROUNDED, in_prose[0].line)  # It quotes a runbook's limit.

    is_level = _is_a_level(found, near)
    if ties := _ties(found, near, facts) if is_level else []:
        return _check_reading(found, near, ties, stated, facts)
    if not found.kind and (found.amount < LARGE_COUNT or q.NO_COUNT.match(found.text)):
        return None if in_prose else Check(found.text, Verdict.UNCHECKED, "")

    # It is tied to no metric, so all that can be asked is whether it is real.
    if real := (stated if is_level else worked_out + stated):
        return _unless_anothers(found, near, real, facts)
    reported = q.REPORTING.search(near.before + near.after)
    a_proportion = q.ONE_IN.search(near.before) and found.kind in ("", "other")
    # A change or a length of time can be worked out in too many ways to be sure.
    sure = is_level and reported and not a_proportion and not worked_out
    return Check(found.text, Verdict.INVENTED if sure else Verdict.UNCHECKED, "")


def _unless_anothers(
    found: Specific, near: Context, real: list[Measurement], facts: Facts
) -> Check:
    """A real value is in doubt where the sentence names only what it does not belong to."""
    times = [clock[0] for clock in t.CLOCK.finditer(" ".join(near))]
    timely = [r for r in real if not times or r.time in ("", *times)]
    line = next((r.line for r in timely if attachment.fits_the_names(r, near, facts)), "")
    return Check(found.text, Verdict.GROUNDED if line else Verdict.UNCHECKED, line)


def _is_a_level(found: Specific, near: Context) -> bool:
    """A reading, as against a change or a length of time."""
    a_change = q.CHANGE_BEFORE.search(near.before) or q.CHANGE_AFTER.match(near.after)
    return not (found.kind == "ratio" or q.A_SPAN.match(found.text) or a_change)


def _ties(found: Specific, near: Context, facts: Facts) -> list[Mention]:
    """Each metric that the value could plainly be given for. Any one of them will do."""
    before, after = attachment.metric_before(near, facts), attachment.metric_after(near, facts)
    kinds = {r.kind for r in facts.readings if after and r.family in after.families and r.time}
    if after and found.kind not in (kinds or {"%"}):
        after = None
    if not found.kind and not q.ENDS_THE_PHRASE.match(near.after):
        before = None  # "errors hit 3 regions"
    a_share_of = found.kind == "%" and near.after.startswith(" of ") and not after
    if a_share_of or found.kind in ("connections", "other"):
        before = None  # It says for itself what it is of.
    return [mention for mention in (before, after) if mention]


def _check_reading(
    found: Specific, near: Context, ties: list[Mention], stated: list[Measurement], facts: Facts
) -> Check:
    series = [reading for mention in ties for reading in series_of(mention, facts)]
    right = [reading for reading in stated if reading in series]
    by, time = attachment.time_of(near) or (False, "")
    if time in {reading.time for reading in series}:  # At any other time nobody measured it.
        right = [r for r in right if r.time == time or (by and r.time < time)]
    if right and q.FAILING.match(near.after):  # It says for itself whose requests failed.
        return _unless_anothers(found, Context("", near.after[:40]), right, facts)
    if right:
        return Check(found.text, Verdict.GROUNDED, right[0].line)
    if not found.kind and found.amount < LARGE_COUNT:  # It may be in any unit.
        return Check(found.text, Verdict.UNCHECKED, "")
    verdict = Verdict.MISATTACHED if stated else Verdict.INVENTED
    return Check(found.text, verdict, the_only(reading.line for reading in series or stated))


def _range(found: Specific, near: Context) -> tuple[float, float]:
    """The real values that this wording could fairly stand for."""
    said, rough = found.amount, q.ABOUT.search(near.before)
    share = ROUGH_ROUNDING if rough else ROUNDING
    slack = max(found.step / 2, said * 0.1 if rough else 0) + 1e-9
    low, high = max(said - slack, said / (1 + share)), min(said + slack, said / (1 - share))
    if q.ABOVE.search(near.before) or near.after.startswith("+"):
        return low, float("inf")
    return (0, high) if q.BELOW.search(near.before) else (low, high)


CHECKERS = {"version": _check_version, "time": _check_time}
