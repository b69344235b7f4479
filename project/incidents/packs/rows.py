"""One line of a pack's runs.jsonl: one run of one pattern on one incident."""

from typing import Any, NotRequired, TypedDict, cast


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


def as_row(stored: dict[str, Any], where: str) -> Row:
    if missing := sorted(Row.__required_keys__ - stored.keys()):
        raise ValueError(f"{where} has no {missing[0]}. Restore it, or choose a new --out")
    return cast(Row, stored)
