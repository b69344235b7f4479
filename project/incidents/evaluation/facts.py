"""An incident's evidence, indexed for checking: each value with what it belongs to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from project.incidents.evaluation.english.grammar import Cue
from project.incidents.evaluation.english.quantities import EVENTS, METRICS
from project.incidents.evaluation.english.specifics import kind_of, specifics
from project.incidents.fixtures import Incident, Record

KINDS_OF_SERVICE = {"database": ["database", "db"], "outside provider": ["provider", "vendor"]}


class Measurement(NamedTuple):
    line: str  # the evidence that it comes from
    kind: str
    amount: float
    family: str = ""  # Empty for a number in prose.
    service: str = ""
    time: str = ""


@dataclass
class Facts:
    services: dict[str, str]  # a way of naming a service -> the service
    units: tuple[str, ...]
    readings: list[Measurement] = field(default_factory=list)
    metrics: dict[str, Cue] = field(default_factory=dict)  # families that only this incident has
    versions: dict[str, tuple[str, str]] = field(default_factory=dict)  # -> (its service, line)
    lines_at: dict[str, list[str]] = field(default_factory=dict)  # time -> every line that has it
    # An event, or a version or service that was deployed -> each time that it happened -> the line
    events: dict[str, dict[str, str]] = field(default_factory=dict)

    @cached_property
    def any_service(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self.services, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<![\w-])(?:{names})(?![\w-])")

    def services_in(self, text: str) -> list[str]:
        return [self.services[name] for name in self.any_service.findall(text)]


def the_only(lines: Iterable[str]) -> str:
    """A check cites a line only if no other could be meant."""
    distinct = set(lines)
    return distinct.pop() if len(distinct) == 1 else ""


def index(incident: Incident) -> Facts:
    units = tuple(sorted({metric["unit"].lower() for metric in incident.metrics}))
    facts = Facts(_services(incident), units)
    metric_lines = incident.sections()["metrics"]
    for line in incident.lines():
        _index_prose(facts, line, numbers=line not in metric_lines)
    for metric, line in zip(incident.metrics, metric_lines, strict=True):
        _index_metric(facts, metric, line)
    for record, line in zip(incident.deployments, incident.sections()["deployments"], strict=True):
        for name in (record["service"].lower(), "v" + record["version"].lower().lstrip("v")):
            facts.events.setdefault(name, {})[record["time"]] = line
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
    service = metric["service"].lower()
    for time, value in metric["points"].items():
        facts.readings.append(Measurement(line, kind, value * size, family, service, time))


def _index_prose(facts: Facts, line: str, numbers: bool) -> None:
    for sentence in line.lower().split(". "):
        for found in specifics(sentence, facts.units):
            if found.kind == "time":
                facts.lines_at.setdefault(found.name, []).append(line)
                for event, cue in EVENTS.items():
                    if cue.search(sentence):
                        facts.events.setdefault(event, {})[found.name] = line
            elif found.kind == "version":
                owners = facts.services_in(f"{sentence[: found.start]} {line.lower()}")
                facts.versions.setdefault(found.name, (next(iter(owners), ""), line))
            elif numbers:
                facts.readings.append(Measurement(line, found.kind, found.amount))
