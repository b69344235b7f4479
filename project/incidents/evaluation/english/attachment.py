"""What do the words round a value plainly tie it to: which metric, service, time or event?

A tie is plain only if nothing but linking words stands in between. In "latency rose to 1.2 s
and 4.8% failed", "and" cuts latency off from 4.8%. Where no tie is plain, each function
gives nothing, and silence is never a failure.
"""

import re
from typing import NamedTuple

from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english.specifics import specifics
from project.incidents.evaluation.facts import Facts, Measurement

THE_SERVICE = "<service>"  # stands in for whichever service is named


class Context(NamedTuple):
    before: str
    after: str


class Tie(NamedTuple):
    """A value's tie to a metric."""

    series: list[Measurement]  # the readings that the metric's name could mean
    gap: str = ""  # the words between the name and the value


def metric_before(near: Context, facts: Facts) -> Tie | None:
    """The metric in: latency rose from 180 ms to [value]."""
    found = _names(near.before, facts)
    if not found:
        return None
    family, name = found[-1]
    lead, gap = near.before[: name.start()], near.before[name.end() :]
    if not _only_links(q.OF_A_SERVICE.without(_masked(gap, facts)), facts):
        return None
    if found[1:] and q.AND.match(lead[found[-2][1].end() :]):
        return None  # "Latency and errors rose to" may mean either.
    return Tie(_series(family, name[0], Context(lead, gap), facts), gap)


def metric_after(near: Context, facts: Facts) -> Tie | None:
    """The metric in: [value] error rate, or [value] of payments failed."""
    if failing := q.FAILING.match(near.after):
        return Tie(_series("error rate", "", Context("", near.after[failing.end() :]), facts))
    for family, name in _names(near.after, facts)[:1]:
        around = Context(near.after[: name.start()], near.after[name.end() :])
        if _masked(around.before, facts).strip() in ("", THE_SERVICE):
            return Tie(_series(family, name[0], around, facts))
    return None


def fits_the_names(reading: Measurement, near: Context, facts: Facts) -> bool:
    """False if the words round a value name services or metrics, but not this reading's."""
    text = " ".join(near)
    services = facts.services_in(text) or [reading.service]
    families = [family for family, _ in _names(text, facts)] or [reading.family]
    return not reading.family or (reading.service in services and reading.family in families)


def service_of(near: Context, facts: Facts) -> str | None:
    """The service in: x-api's [latency], or [latency] of x-api."""
    if q.A_SERVICES.search(_masked(near.before, facts)):
        return facts.services_in(near.before)[-1]
    if q.OF_A_SERVICE.match(_masked(near.after, facts)):
        return facts.services_in(near.after)[0]
    return None


def times_of_the_event(near: Context, facts: Facts) -> dict[str, str] | None:
    """For the event in "v2 was deployed at [time]": each time that it happened, with its line."""
    for event, cue in q.EVENTS.items():
        for name in cue.finditer(near.before):
            lead, gap = near.before[: name.start()], near.before[name.end() :]
            plain = q.UP_TO_ITS_TIME.match(_masked(gap, facts))
            subject = " ".join(re.split(r"[;:]|\b(?:and|but|while)\b", lead)[-1].split()[-4:])
            # In "rolled back a release at 10:24", the time is the rollback's.
            an_object = any(e.search(subject) for e in q.EVENTS.values() if e is not cue)
            if plain and not an_object and not q.SINCE_AN_EVENT.search(lead):
                names = _deployed(subject + gap, facts) if event == "deployment" else []
                return facts.events.get(names[-1] if names else event, {})
    return None


def _deployed(phrase: str, facts: Facts) -> list[str]:
    """The versions that are named, or else the services."""
    versions = [found.name for found in specifics(phrase, ()) if found.kind == "version"]
    return versions or facts.services_in(phrase)


def _series(family: str, name: str, around: Context, facts: Facts) -> list[Measurement]:
    readings = [reading for reading in facts.readings if reading.family == family]
    if service := service_of(around, facts):
        return [reading for reading in readings if reading.service == service]
    # "p95" and "query latency" each pick out the series that has the word in its name.
    stems = [word[:4] for word in name.split()]
    return [r for r in readings if all(stem in r.line.lower() for stem in stems)] or readings


def _names(text: str, facts: Facts) -> list[tuple[str, re.Match[str]]]:
    """Each metric that is named, in order. A longer name hides one inside it."""
    cues = {**facts.metrics, **q.METRICS}
    found = [(family, name) for family, cue in cues.items() for name in cue.finditer(text)]
    kept: list[tuple[str, re.Match[str]]] = []
    for family, name in sorted(found, key=lambda item: (item[1].start(), -item[1].end())):
        hyphenated = text[: name.start()].endswith("-") or re.match("-[a-z]", text[name.end() :])
        if not hyphenated and (not kept or name.start() >= kept[-1][1].end()):
            kept.append((family, name))
    return kept


def _only_links(gap: str, facts: Facts) -> bool:
    """Other values may stand in the gap too, as in a list of readings."""
    for found in reversed(list(specifics(gap, facts.units))):
        gap = f"{gap[: found.start]} {gap[found.end :]}"
    return not q.LINK.without(gap).strip(" ,:=()~<>-\u2248\u2192\u2013")


def _masked(text: str, facts: Facts) -> str:
    return facts.any_service.sub(THE_SERVICE, text)
