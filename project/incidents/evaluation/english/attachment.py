"""What do the words round a value plainly tie it to: which metric, service, time or event?

A tie is plain only if nothing but linking words stands in between. In "latency rose to 1.2 s
and 4.8% failed", "and" cuts latency off from 4.8%. Where no tie is plain, each function
gives nothing, and silence is never a failure.
"""

import re
from typing import NamedTuple

from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english import times as t
from project.incidents.evaluation.english.specifics import specifics
from project.incidents.evaluation.facts import Facts, Measurement

NO_FACTS = Facts([], {}, {}, {})
THE_SERVICE = "<service>"  # stands in for whichever service is named


class Context(NamedTuple):
    before: str
    after: str


class Mention(NamedTuple):
    """A metric's name, and how it is joined to a value."""

    families: set[str]
    name: str
    around: Context  # the words round the name
    gap: str = ""  # the words between the name and the value


def metric_before(near: Context, facts: Facts) -> Mention | None:
    """The metric in: latency rose from 180 ms to [value]."""
    found = _names(near.before, facts)
    if not found:
        return None
    family, name = found[-1]
    gap = near.before[name.end() :]
    if not _only_links(q.OF_A_SERVICE.without(_masked(gap, facts)), facts):
        return None
    lead = near.before[: name.start()]
    if found[1:] and q.AND.match(lead[found[-2][1].end() :]):
        return None  # "Latency and errors rose to" may mean either.
    return Mention({family}, name[0], Context(lead, gap), gap)


def metric_after(near: Context, facts: Facts) -> Mention | None:
    """The metric in: [value] error rate, or [value] of payments failed."""
    if failing := q.FAILING.match(near.after):
        return Mention({"error rate"}, "", Context("", near.after[failing.end() :]))
    for family, name in _names(near.after, facts)[:1]:
        between = near.after[: name.start()]
        if _masked(between, facts).strip() in ("", THE_SERVICE):
            return Mention({family}, name[0], Context(between, near.after[name.end() :]))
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


def time_of(near: Context) -> tuple[bool, str] | None:
    """Whether a measurement is given "by" a time rather than at it, and that time."""
    if beside := t.AT_A_TIME.match(near.after):
        return " by " in beside[0], _time_in(beside[0])
    # Otherwise the only time must open the sentence, or follow the metric's name.
    times = list(t.CLOCK.finditer(near.before))
    if len(times) != 1 or t.CLOCK.search(near.after[:30]):
        return None
    lead, since = near.before[: times[0].start()], near.before[times[0].end() :]
    if t.ANOTHER_MOMENT.search(since + near.after[:16]) or since.endswith("("):
        return None
    names = _names(lead, NO_FACTS)
    follows_name = names and lead[names[-1][1].end() :] == " at " and "," not in since
    if lead in ("", "at ", "by ") or (follows_name and _only_links(since, NO_FACTS)):
        return lead == "by ", _time_in(times[0][0])
    return None


def real_times_of_the_event(near: Context, facts: Facts) -> set[str] | None:
    """If a time is plainly given for an event, when that event really happened."""
    event, phrase = _event_before(near, facts) or ("", "")
    if not facts.events.get(event):
        return None
    if event == "deployment":
        if versions := [found.name for found in specifics(phrase) if found.name in facts.versions]:
            rolled_back = facts.events["rollback"]  # An old version can only be rolled back to.
            return {time for v in versions for time in facts.events.get(v, rolled_back)} or None
        if services := facts.services_in(phrase):
            own = [version for version, (owner, _) in facts.versions.items() if owner in services]
            return {time for version in own for time in facts.events.get(version, ())}
    return facts.events[event]


def _event_before(near: Context, facts: Facts) -> tuple[str, str] | None:
    """The event in: v2 was deployed at [time]. With it come the words that say what of."""
    for event, cue in t.EVENTS.items():
        for name in cue.finditer(near.before):
            lead, gap = near.before[: name.start()], near.before[name.end() :]
            plain = t.UP_TO_ITS_TIME.regex.fullmatch(_masked(gap, facts))
            subject = " ".join(re.split(r"[;:]|\b(?:and|but|while)\b", lead)[-1].split()[-4:])
            # In "rolled back a release at 10:24", the time is the rollback's.
            an_object = any(
                other.search(subject) for other in t.EVENTS.values() if other is not cue
            )
            if plain and not an_object and not t.SINCE_AN_EVENT.search(lead):
                return event, subject + gap
    return None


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
    for found in reversed(list(specifics(gap, facts.units, bare=True))):
        gap = f"{gap[: found.start]} {gap[found.end :]}"
    return not q.LINK.without(gap).strip(" ,:=()~<>-\u2248\u2192\u2013")


def _masked(text: str, facts: Facts) -> str:
    return facts.any_service.sub(THE_SERVICE, text)


def _time_in(text: str) -> str:
    return next((found.name for found in specifics(text) if found.kind == "time"), "")
