"""An incident's evidence, indexed for checking: each value with what it belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from project.incidents.evaluation.specifics import specifics
from project.incidents.fixtures import Incident

METRICS = {  # family -> (the words that name it, its dimension)
    "latency": (r"latenc(?:y|ies)|response times?|p95", "ms"),
    "another percentile": (r"(?:p(?!95)\d\d|median)(?: latency)?", "ms"),
    "error rate": (r"(?:error|failure)(?:s| rates?)?|fail(?:ed|ing)|5xx", "%"),
    "CPU usage": (r"cpu", "%"),
    "memory usage": (r"memory|ram|heap", "%"),
    "pool usage": (r"pool", "%"),
    "another percentage": (r"disk|hit rat\w+|availability|uptime|packet loss|success rate", "%"),
    "traffic": (r"traffic|throughput|request rate", "rps"),
}
EVENTS = {
    "deployment": r"deploy\w*|release[ds]?|rolled out|rollout|shipped|went (?:live|out)",
    "alert": r"alert\w*",
    "rollback": r"roll(?:ed)? ?back|revert\w*",
    "replay": r"replay\w*",
    "rebuild": r"rebuild",
    "outage": r"provider\S* (?:\w+ ){0,2}outage",
}
SERVICE = r"[a-z]+-(?:api|db|cache|worker|sms|store|scanner|service|svc|gateway|queue)"


class Reading(NamedTuple):
    line: str  # the evidence that it comes from
    kind: str
    amount: float
    family: str = ""  # Empty for a number in prose.
    service: str = ""
    time: str = ""
    derived: bool = False  # a difference or a ratio of two others


@dataclass
class Facts:
    readings: list[Reading]
    times: dict[str, str]  # time -> line
    versions: dict[str, tuple[str, str]]  # version -> (service, line)
    events: dict[str, set[str]]  # an event, or a deployed version -> its times
    services: dict[str, str]  # a way of naming a service -> the service


def index(incident: Incident) -> Facts:
    sections = incident.sections()
    facts = Facts([], {}, {}, {event: set() for event in EVENTS}, {})
    for line in incident.lines():
        _index_prose(facts, line, numbers=line not in sections["metrics"])
    for metric, line in zip(incident.metrics, sections["metrics"], strict=True):
        family = next(
            f for f, (named, _) in METRICS.items() if re.search(named, metric["name"].lower())
        )
        base = Reading(line, metric["unit"], 0, family, metric["service"])
        facts.readings += [base._replace(amount=v, time=t) for t, v in metric["points"].items()]
        facts.readings += _changes(base, metric["points"].values())
    for deployment in incident.deployments:
        facts.events[deployment["version"]] = {deployment["time"]}
    for record in [*incident.metrics, *incident.deployments, *incident.dependencies]:
        name = record.get("service") or record["name"]
        facts.services |= dict.fromkeys([name, name.replace("-", " ")], name)
        aliases = {"database": ["database", "db", "query"], "outside provider": ["provider"]}
        facts.services |= dict.fromkeys(aliases.get(record.get("kind", ""), []), name)
    return facts


def _index_prose(facts: Facts, line: str, numbers: bool) -> None:
    for sentence in line.lower().split(". "):
        for found in specifics(sentence):
            if found.kind == "time":
                facts.times.setdefault(found.name, line)
                for event, named in EVENTS.items():
                    if re.search(named, sentence):
                        facts.events[event].add(found.name)
            elif found.kind == "version":
                owners = re.findall(SERVICE, sentence[: found.start]) or re.findall(SERVICE, line)
                facts.versions.setdefault(found.name, (owners[0], line))
            elif numbers:
                facts.readings.append(Reading(line, found.kind, found.amount))
        counts = [found.amount for found in specifics(sentence) if found.kind == "connections"]
        facts.readings += _changes(Reading(line, "connections", 0), counts)


def _changes(base: Reading, values: Iterable[float]) -> Iterator[Reading]:
    """The difference, the ratio and the percentage change between each two values."""
    for a, b in permutations(values, 2):
        for kind, amount in [
            (base.kind, abs(a - b)),
            ("ratio", a / b),
            ("%", 100 * abs(a - b) / b),
        ]:
            yield base._replace(kind=kind, amount=amount, derived=True)
