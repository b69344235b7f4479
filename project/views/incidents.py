"""Module 4 as text."""

from project.incidents.runner import Result
from project.views.bundles import bundle_text
from project.views.text import heading, paragraph, table


def tokens(read: int | None, written: int | None) -> str:
    return "{} in, {} out".format(*("unknown" if n is None else n for n in (read, written)))


def result_text(result: Result) -> str:
    steps = [
        (number, step.chosen_by, step.kind, step.outcome, step.name)
        for number, step in enumerate(result.trajectory, start=1)
    ]
    estimated = " (estimated)" if result.bundle.stand_in else ""
    totals = [
        ("status", f"{result.status}: {result.detail}" if result.detail else result.status),
        ("calls", f"{result.model_calls} model, {result.tool_calls} tool"),
        ("tokens", tokens(result.input_tokens, result.output_tokens) + estimated),
        ("latency", f"{result.seconds:.3f} s"),
    ]
    return "\n".join(
        [
            bundle_text(result.bundle),
            heading(f"{result.incident}, {result.pattern}"),
            paragraph(result.answer or "There is no answer."),
            heading("Trajectory"),
            table(["", "chosen by", "call", "outcome", "step"], steps),
            "\n" + table([], totals),
        ]
    )
