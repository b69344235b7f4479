"""One line of a pack's runs.jsonl: one run of one pattern on one incident."""

from typing import Any, TypedDict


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
    # What the benchmark adds
    cost: float | None
    evaluation: dict[str, Any] | None  # None unless the status is "ok"
