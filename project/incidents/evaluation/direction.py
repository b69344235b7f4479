"""Part of layer 1: a metric that is said to rise must have risen."""

import math
import re
from itertools import pairwise

from project.incidents.evaluation.english import attachment
from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english.attachment import Context, Mention
from project.incidents.evaluation.english.specifics import Specific
from project.incidents.evaluation.facts import Facts, Measurement, the_only

CLOSE = 0.1  # How far a value may be from the reading that it stands for.


def wrong_way(
    earlier: Specific | None, value: Specific, near: Context, facts: Facts
) -> tuple[str, str] | None:
    """The words that give the wrong direction, and the line of evidence that they contradict."""
    span = q.FROM_TO.search(near.before) if earlier and earlier.kind == value.kind else None
    lead = near.before[: span.start()] if span else near.before
    mention = attachment.metric_before(Context(lead, ""), facts)
    in_a_list = re.match(r"(?: at \S+)?,? (?:and )?\d", near.after)  # It may move later on.
    if mention is None or in_a_list or re.search(r"\d", mention.gap):
        return None
    rises, falls = q.RISE.search(mention.gap), q.FALL.search(mention.gap)
    series = series_of(mention, facts)
    if span and earlier:
        moves = _between(earlier, value, series)
    elif value.kind != "time" and mention.gap.endswith(" to "):
        moves = _moves(series, _near(value, series)) or None
    else:
        return None
    if moves is None or bool(rises) == bool(falls):
        return None
    if any(move > 0 if rises else move < 0 for move in moves):
        return None
    words = f"{mention.gap}{span[0] if span else ''}{value.text}".strip()
    return words, the_only(reading.line for reading in _near(value, series) or series)


def series_of(mention: Mention, facts: Facts) -> list[Measurement]:
    """The measured readings that this mention could mean."""
    readings = [r for r in facts.readings if r.family in mention.families and not r.derived]
    if len(mention.families) > 1:
        return readings
    if service := attachment.service_of(mention.around, facts):
        return [reading for reading in readings if reading.service == service]
    # "p95" and "query latency" each pick out the series that has the word in its name.
    stems = [word[:4] for word in mention.name.split()]
    return [r for r in readings if all(stem in r.line.lower() for stem in stems)] or readings


def _between(first: Specific, second: Specific, series: list[Measurement]) -> list[float] | None:
    """The real moves that "from this to that" could mean. None if the evidence cannot say."""
    if first.kind == "time":
        if not {first.name, second.name} <= {reading.time for reading in series}:
            return None
        inside = [reading for reading in series if first.name <= reading.time <= second.name]
        return [b.amount - a.amount for a, b in pairwise(inside) if a.line == b.line] or None
    return _moves(_near(first, series), _near(second, series))


def _moves(starts: list[Measurement], ends: list[Measurement]) -> list[float] | None:
    pairs = [(a, b) for a in starts for b in ends if a.line == b.line]
    return [b.amount - a.amount for a, b in pairs if a.time < b.time] if pairs else None


def _near(value: Specific, series: list[Measurement]) -> list[Measurement]:
    """The readings that a value stands for: those that equal it, or else those close to it."""
    alike = [reading for reading in series if value.kind in (reading.kind, "")]
    exact = [reading for reading in alike if math.isclose(reading.amount, value.amount)]
    return exact or [r for r in alike if abs(r.amount - value.amount) <= CLOSE * abs(r.amount)]
