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
from project.support.tables import closed, require_valid
from project.support.textfiles import parse_data, read_text

FORMAT = 1
MOST_STEPS = 200
TEXT = {"type": "string"}
DETAILS: dict[str, Json] = {  # of faults
    FaultKind.TEAR: {"enum": list(TEARS)},
    FaultKind.ERROR: {"type": "integer", "minimum": 400, "maximum": 599},
    FaultKind.GARBLE: {"type": "object"},
    FaultKind.STALL: {"type": "number", "minimum": 0, "maximum": 600},
}


class Shapes(NamedTuple):
    """JSON Schemas for the parts of a schedule that are a subject's own."""

    subject: str
    setup: Json
    given: Json
    changes: dict[str, Json]  # each change's detail
    faults: list[FaultKind]


def as_text(schedule: Schedule, subject: str) -> str:
    steps = [_as_json(step) for step in schedule.steps]
    whole = {"format": FORMAT, "subject": subject, **vars(schedule), "steps": steps}
    return json.dumps(whole, indent=2) + "\n"


def _as_json(step: Step) -> Json:
    if isinstance(step, Change):
        return {"change": step.what, "detail": step.detail}
    if isinstance(step, Resume):
        return {"go": step}
    faults = [{**vars(f), "at": f.at.request, "number": f.at.number} for f in step.faults]
    return {"deliver": step.given, "faults": faults}


def read_schedule(path: Path, shapes: Shapes) -> Schedule:
    keys: Json = {"format": {}, "subject": {"const": shapes.subject}, "name": TEXT, "title": TEXT}
    keys["setup"] = shapes.setup
    keys["steps"] = {"type": "array", "items": {"type": "object"}, "maxItems": MOST_STEPS}
    text = read_text(path)
    try:
        saved = parse_data(json.loads, text)
        if isinstance(saved, dict) and saved.get("format", FORMAT) != FORMAT:
            raise ValueError(f"it is not in format {FORMAT}; a newer North Quay Lab may read it")
        require_valid(closed(keys, "steps"), saved)
        steps = [_step(step, shapes, f"steps[{n}]") for n, step in enumerate(saved["steps"])]
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as a saved schedule: {error}") from None
    name, title = saved.get("name", path.stem), saved.get("title", "A saved schedule")
    return Schedule(name, title, steps, saved.get("setup", {}))


def _step(step: Json, shapes: Shapes, where: str) -> Step:
    if "go" in step:
        require_valid(closed({"go": {"enum": list(map(str, Resume))}}), step, where)
        return Resume(step["go"])
    if "change" in step:
        keys = {"change": {"enum": list(map(str, shapes.changes))}, "detail": {}}
        require_valid(closed(keys), step, where)
        require_valid(shapes.changes[step["change"]], step.get("detail"), f"{where}.detail")
        return Change(step["change"], step.get("detail"))
    fault: Json = {
        "at": TEXT,
        "number": {"type": "integer", "minimum": 1},
        "what": {"enum": list(map(str, shapes.faults))},
        "lands": {"enum": list(map(str, Lands))},
        "detail": {},
    }
    faults = {"type": "array", "items": closed(fault, "at", "what")}
    require_valid(closed({"deliver": shapes.given, "faults": faults}, "deliver"), step, where)
    return Deliver(step["deliver"], [_fault(each, where) for each in step.get("faults", [])])


def _fault(fault: Json, where: str) -> Fault:
    what, detail = FaultKind(fault["what"]), fault.get("detail")
    require_valid(DETAILS.get(what, {}), detail, f"the detail of the {what} in {where}")
    at = Point(fault["at"], fault.get("number", 1))
    return Fault(at, what, Lands(fault.get("lands", "now")), detail)
