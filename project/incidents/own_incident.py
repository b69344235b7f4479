"""Read an incident that a learner wrote. data/INC-001.toml shows the shape."""

import re
import tomllib
from itertools import pairwise
from typing import Any

from project.incidents.fixtures import INCIDENT_IDS, Incident, Record, from_table, minutes
from project.support.tables import closed, described, mistakes
from project.support.textfiles import parse_data

LINE = described(
    "one line of text, of up to 1,000 characters",
    type="string",
    pattern=r"^[^\n]*\S[^\n]*$",
    maxLength=1000,
)
TIME = described('a time such as "09:30"', type="string", pattern="^([01][0-9]|2[0-3]):[0-5][0-9]$")
NUMBER = {"type": "number", "minimum": -1e12, "maximum": 1e12}


def _record(required: Record, **optional: Any) -> Record:
    return closed(required | optional, *required)


def _list(item: Record, least: int = 0) -> Record:
    return {"type": "array", "items": item, "minItems": least, "maxItems": 50}


def _lines(*names: str) -> Record:
    return dict.fromkeys(names, LINE)


POINTS = {
    "type": "object",
    "propertyNames": TIME,
    "additionalProperties": NUMBER,
    "minProperties": 1,
    "maxProperties": 60,
}
UNIT = {"type": "string", "pattern": r"^[^\n]*$", "maxLength": 30}
FLAG = {"type": "boolean"}
SHAPE = _record(
    {
        "stance": {"enum": ["confirmed_cause", "correlation_only", "inconclusive"]},
        **_lines("service", "alert"),
    },
    format={"const": 1},
    id={"type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$"},
    suspects={"type": "string"},
    metrics=_list(_record({**_lines("service", "name"), "unit": UNIT, "points": POINTS})),
    deployments=_list(
        _record({**_lines("service", "version", "change"), "time": TIME}, notes=LINE)
    ),
    dependencies=_list(_record(_lines("name", "kind", "status"), notes=LINE)),
    runbook=_list(_record(_lines("title", "text"))),
    previous=_list(_record(_lines("id", "summary", "cause"), distractor=FLAG)),
    causes=_list(_record({"name": LINE, "words": _list(LINE, least=1)}, supported=FLAG)),
    key_evidence=_list(_list(LINE, least=1)),
)


def parse_incident(text: str, file_stem: str) -> Incident:
    table = parse_data(tomllib.loads, text)
    if found := mistakes(SHAPE, table, "incident"):
        raise ValueError("; ".join(found[:3]))
    name = table.get("id", re.sub("[^A-Za-z0-9_-]+", "-", file_stem)[:20].strip("-") or "MINE")
    if name.upper() in INCIDENT_IDS:  # An edited copy must not pass for the lab's own.
        name = f"MY-{name}"
    try:
        re.compile(table.get("suspects", ""))
    except re.error as error:
        raise ValueError(f"suspects is not a pattern ({error}); list `causes` instead") from None
    for metric in table.get("metrics", []):
        metric["points"] = dict(sorted(metric["points"].items()))
    incident = from_table(name, table)
    evidence = "\n".join(incident.lines()).lower()
    times = sorted(set(re.findall(r"\b[0-2]\d:[0-5]\d\b", evidence)))
    for early, late in pairwise(times):
        if minutes(late) - minutes(early) > 12 * 60:  # It may as well be the night before.
            raise ValueError(
                f"{early} and {late} are over 12 hours apart, so their order is in doubt. An"
                " incident may not cross midnight: shift its times into one day"
            )
    for fact in incident.key_evidence:
        if not all(piece.lower() in evidence for piece in fact):
            raise ValueError(f"the key evidence {fact} is not in the incident's own text")
    return incident
