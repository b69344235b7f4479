"""An incident's evidence, indexed for checking: each value with what it belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from project.incidents.evaluation.english.pattern import Cue
from project.incidents.evaluation.english.quantities import METRICS
from project.incidents.evaluation.english.specifics import kind_of, specifics
from project.incidents.evaluation.english.times import EVENTS
from project.incidents.fixtures import Incident, Record, minutes, stems

KINDS_OF_SERVICE = {"database": ["database", "db"], "outside provider": ["provider", "vendor"]}


class Measurement(NamedTuple):
    line: str  # the evidence that it comes from
    kind: str
    amount: float
    family: str = ""  # Empty for a number in prose.
    service: str = ""
    time: str = ""
    derived: bool = False  # worked out from others: a difference, a ratio, a remainder


@dataclass
class Facts:
    readings: list[Measurement]
    versions: dict[str, tuple[str, str]]  # version -> (service, line)
    events: dict[str, set[str]]  # an event, or a deployed version -> its times
    services: dict[str, str]  # a way of naming a service -> the service
    metrics: dict[str, Cue] = field(default_factory=dict)  # families that only this incident has
    units: tuple[str, ...] = ()
    event_lines: dict[str, set[str]] = field(default_factory=dict)  # time -> the events' lines
    lines_at: dict[str, list[str]] = field(default_factory=dict)  # time -> every line that has it

    @cached_property
    def any_service(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self.services, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<![\w-])(?:{names})(?![\w-])")

    def services_in(self, text: str) -> list[str]:
        return [self.services[name] for name in self.any_service.findall(text)]

    def line_about(self, time: str, text: str) -> str:
        """Of the lines that have this time, the one with most words and numbers from the text."""
        return max(self.lines_at[time], key=lambda line: len(_terms(line) & _terms(text)))


def the_only(lines: Iterable[str]) -> str:
    """A failure cites a line only if no other could be meant."""
    distinct = set(lines)
    return distinct.pop() if len(distinct) == 1 else ""


@lru_cache(maxsize=1024)
def _terms(text: str) -> set[str]:
    return stems(text) | set(re.findall(r"\d+(?:[.:]\d+)*", text))


_INDEXED: dict[str, Facts] = {}  # by all that the incident says, so an edit is indexed afresh


def index(incident: Incident) -> Facts:
    key = repr(incident)
    if key not in _INDEXED:
        _INDEXED[key] = _index(incident)
    return _INDEXED[key]


def _index(incident: Incident) -> Facts:
    units = tuple(sorted({metric["unit"].lower() for metric in incident.metrics}))
    facts = Facts([], {}, {event: set() for event in EVENTS}, _services(incident), {}, units)
    metric_lines = incident.sections()["metrics"]
    for line in incident.lines():
        _index_prose(facts, line, numbers=line not in metric_lines)
    for metric, line in zip(incident.metrics, metric_lines, strict=True):
        _index_metric(facts, metric, line)
    for deployment in incident.deployments:
        version = "v" + deployment["version"].lower().lstrip("v")
        facts.events[version] = {deployment["time"]}
    for a, b in combinations(sorted(facts.lines_at), 2):
        span = (minutes(b) - minutes(a)) * 60_000
        facts.readings.append(Measurement(f"the time from {a} to {b}", "ms", span, derived=True))
    return facts


def _services(incident: Incident) -> dict[str, str]:
    names = {incident.service.lower(): incident.service.lower()}
    for record in [*incident.metrics, *incident.deployments, *incident.dependencies]:
        name = (record.get("service") or record["name"]).lower()
        ways = [name, name.replace("-", " "), *KINDS_OF_SERVICE.get(record.get("kind", ""), [])]
        names |= dict.fromkeys(ways, name)
    return names


def _index_metric(facts: Facts, metric: Record, line: str) -> None:
    name = metric["name"].lower()
    # A family is shared only by a name that is nothing more than one of that family's.
    usual = re.sub(r" (usage|utili[sz]ation)$", "", name)
    family = next((f for f, cue in METRICS.items() if cue.regex.fullmatch(usual)), name)
    if family == name and name not in METRICS:
        facts.metrics[name] = Cue(re.escape(name), yes=name, no="")
    kind, size = kind_of(metric["unit"].lower(), facts.units)
    base = Measurement(line, kind, 0, family, metric["service"].lower())
    series = [base._replace(amount=value * size, time=t) for t, value in metric["points"].items()]
    facts.readings += [*series, *_changes(series)]
    if kind == "%":
        facts.readings += [r._replace(amount=100 - r.amount, derived=True) for r in series]


def _index_prose(facts: Facts, line: str, numbers: bool) -> None:
    for sentence in line.lower().split(". "):
        amounts = []
        for found in specifics(sentence, facts.units, bare=True):
            if found.kind == "time":
                facts.lines_at.setdefault(found.name, []).append(line)
                for event, cue in EVENTS.items():
                    if cue.search(sentence):
                        facts.events[event].add(found.name)
                        facts.event_lines.setdefault(found.name, set()).add(line)
            elif found.kind == "version":
                owners = facts.services_in(f"{sentence[: found.start]} {line.lower()}")
                facts.versions.setdefault(found.name, (next(iter(owners), ""), line))
            elif numbers:
                amounts.append(Measurement(line, found.kind, found.amount))
        facts.readings += [*amounts, *_changes(amounts)]


def _changes(series: list[Measurement]) -> Iterator[Measurement]:
    """The difference, the ratio and the percentage change between each two values."""
    for a, b in permutations(series[:60], 2):
        if a.kind != b.kind:
            continue
        difference = a._replace(amount=abs(a.amount - b.amount), time="", derived=True)
        yield difference
        if b.amount:
            yield difference._replace(kind="ratio", amount=a.amount / b.amount)
            yield difference._replace(kind="%", amount=100 * difference.amount / abs(b.amount))
