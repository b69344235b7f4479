"""A schedule as a JSON file, to keep as a regression test. Its steps look like these:

{"deliver": {}, "faults": [{"at": "order", "number": 1, "what": "kill", "lands": "late"}]}
{"change": "expire", "detail": "AUDIT-001"}
{"go": "release"}
"""

import json
from pathlib import Path
from typing import NamedTuple

from project.lab.faults.launch import TEARS
from project.lab.faults.schedules import (
    Change,
    Deliver,
    Fault,
    FaultKind,
    Json,
    Lands,
    Point,
    Resume,
    Schedule,
    Step,
)
from project.models.schemas import problems
from project.support.tables import closed
from project.support.textfiles import parse_data, read_text

FORMAT = 1
MOST_STEPS = 200
TEXT = {"type": "string"}


class Shapes(NamedTuple):
    """JSON Schemas for the parts of a schedule that are a subject's own."""

    subject: str
    setup: Json
    given: Json
    changes: dict[str, Json]  # each change's detail
    faults: list[FaultKind]


DETAILS: dict[str, Json] = {
    FaultKind.TEAR: {"enum": list(TEARS)},
    FaultKind.ERROR: {"type": "integer", "minimum": 400, "maximum": 599},
    FaultKind.GARBLE: {"type": "object"},
    FaultKind.STALL: {"type": "number", "minimum": 0, "maximum": 600},
}


def as_text(schedule: Schedule, subject: str) -> str:
    steps = [_as_json(step) for step in schedule.steps]
    whole = {"format": FORMAT, "subject": subject, **vars(schedule), "steps": steps}
    return json.dumps(whole, indent=2) + "\n"


def read_schedule(path: Path, shapes: Shapes) -> Schedule:
    text = read_text(path)
    try:
        saved = parse_data(json.loads, text)
        if isinstance(saved, dict) and saved.get("format", FORMAT) != FORMAT:
            raise ValueError(f"it is not in format {FORMAT}; a newer North Quay Lab may read it")
        if found := problems(_schema(shapes), saved, "schedule"):
            raise ValueError(found[0])
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as a saved schedule: {error}") from None
    steps = [_step(step) for step in saved["steps"]]
    name, title = saved.get("name", path.stem), saved.get("title", "A saved schedule")
    return Schedule(name, title, steps, saved.get("setup", {}))


def _as_json(step: Step) -> Json:
    if isinstance(step, Change):
        return {"change": step.what, "detail": step.detail}
    if isinstance(step, Resume):
        return {"go": step}
    faults = [{**vars(f), "at": f.at.request, "number": f.at.number} for f in step.faults]
    return {"deliver": step.given, "faults": faults}


def _step(step: Json) -> Step:
    if "change" in step:
        return Change(step["change"], step.get("detail"))
    if "go" in step:
        return Resume(step["go"])
    return Deliver(step["deliver"], [_fault(fault) for fault in step.get("faults", [])])


def _fault(fault: Json) -> Fault:
    at = Point(fault["at"], fault.get("number", 1))
    return Fault(
        at, FaultKind(fault["what"]), Lands(fault.get("lands", "now")), fault.get("detail")
    )


def record(required: list[str], **fields: Json) -> Json:
    return closed(fields, *required)


def _schema(shapes: Shapes) -> Json:
    def details(key: str, by_name: dict[str, Json]) -> list[Json]:
        return [
            {
                "if": {"required": [key], "properties": {key: {"const": str(name)}}},
                "then": {"required": ["detail"], "properties": {"detail": detail}},
            }
            for name, detail in by_name.items()
            if detail
        ]

    fault = record(
        ["at", "what"],
        at=TEXT,
        number={"type": "integer", "minimum": 1},
        what={"enum": list(map(str, shapes.faults))},
        lands={"enum": list(map(str, Lands))},
        detail={},
    )
    step = record(
        [],
        deliver=shapes.given,
        faults={"type": "array", "items": {**fault, "allOf": details("what", DETAILS)}},
        change={"enum": list(map(str, shapes.changes))},
        detail={},
        go={"enum": list(map(str, Resume))},
    )
    step["oneOf"] = [{"required": [kind]} for kind in ("deliver", "change", "go")]
    step["allOf"] = [{}, *details("change", shapes.changes)]
    return record(
        ["steps"],
        format={},
        subject={"const": shapes.subject},
        name=TEXT,
        title=TEXT,
        setup=shapes.setup,
        steps={"type": "array", "items": step, "maxItems": MOST_STEPS},
    )
