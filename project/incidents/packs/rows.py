"""One line of a pack's runs.jsonl: one run of one pattern on one incident."""

from typing import Any, NotRequired, TypedDict, cast

from project.models.schemas import record
from project.models.validation import Validator


class Row(TypedDict):
    # The cell
    name: str
    repeat: int
    incident: str
    pattern: str
    # The run, as in runner.Result
    bundle: dict[str, Any]
    notice: str | None
    status: str
    detail: str
    answer: str | None
    route: str | None
    model_calls: int
    tool_calls: int
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    trajectory: list[dict[str, Any]]
    spent_budget: NotRequired[str | None]  # Packs from the first release lack these two.
    key_evidence: NotRequired[float | None]
    # What the benchmark adds
    cost: float | None
    evaluation: dict[str, Any] | None  # None unless the status is "ok"


def _list(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {**schema, "type": [schema["type"], "null"]}


# What the summary and the report read. Text is checked only for its type.
TEXT = {"type": "string"}
COUNT = {"type": "integer", "minimum": 0, "maximum": 1e15}
AMOUNT = {"type": "number", "minimum": 0, "maximum": 1e30}
CHECK = record(value=TEXT, verdict=TEXT, evidence=TEXT)
CLAIM = record(
    sentence=TEXT,
    position=TEXT,
    kind=TEXT,
    evidence=_list(TEXT),
    checks=_list(CHECK),
    hard_failure=True,
)
REVIEW = _or_null(
    record(
        bundle=record(provider=TEXT, model=TEXT),
        self_judged=True,
        status=TEXT,
        calls=COUNT,
        rescued={"type": "object"},
    )
)
EVALUATION = record(
    stance=TEXT,
    grounding=record(score=_or_null(AMOUNT), checked=COUNT, hard_failures={"type": "array"}),
    claims=_list(CLAIM),
    escalation=REVIEW,
    judge=REVIEW,
)
ROW = record(
    **dict.fromkeys(["name", "incident", "pattern", "status", "detail"], TEXT),
    **dict.fromkeys(["repeat", "model_calls", "tool_calls"], COUNT),
    **dict.fromkeys(["input_tokens", "output_tokens"], _or_null(COUNT)),
    **dict.fromkeys(["answer", "route"], _or_null(TEXT)),
    seconds=AMOUNT,
    cost=_or_null(AMOUNT),
    trajectory=_list(record(name=TEXT, chosen_by=TEXT, outcome=TEXT, output=TEXT, arguments=True)),
    evaluation=_or_null(EVALUATION),
)
ROW["properties"] |= {"spent_budget": _or_null(TEXT), "key_evidence": _or_null(AMOUNT)}
EVALUATION["properties"] |= {"unsupported": COUNT, "cause": TEXT}
VALIDATOR = Validator(ROW)


def checked(stored: dict[str, Any], where: str) -> Row:
    # A model's text may be any string at all, so that alone is no damage.
    faults = [fault for fault in VALIDATOR.problems(stored, "row") if "Unicode" not in fault]
    if not faults and stored["status"] == "ok" and stored["answer"] is None:
        faults = ["a finished row has no answer"]
    if faults:
        raise ValueError(f"{where} is damaged: {faults[0]}. Restore it, or choose a new --out")
    return cast(Row, stored)
