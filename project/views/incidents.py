"""Module 4 as text."""

from typing import Any

from project.incidents.packs.summary import QUALITY, Figure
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


def claim_verdict(claim: dict[str, Any]) -> str:
    notes = [
        f"{c['value']} is {c['verdict']}" for c in claim["checks"] if c["verdict"] != "grounded"
    ]
    notes += [f"position: {claim['position']}"] * (claim["position"] != "none")
    if claim["kind"] == "unsupported" and not notes:
        notes = ["the rules matched it to no line of evidence"]
    return "; ".join(["HARD FAILURE" if claim["hard_failure"] else claim["kind"], *notes])


def evaluation_text(evaluation: dict[str, Any], evidence_stance: str) -> str:
    lines = []
    for claim in evaluation["claims"]:
        wrong = [c["evidence"] for c in claim["checks"] if c["verdict"] == "misattached"]
        rows = [("verdict", claim_verdict(claim))]
        rows += [("rests on", line) for line in claim["evidence"]]
        rows += [("really", line) for line in dict.fromkeys(wrong)]
        lines.append(f"{paragraph(claim['sentence'])}\n{table([], rows)}\n")
    grounding = evaluation["grounding"]
    score = "no score: there is no version, time or measurement to check"
    if grounding["checked"]:
        failures = len(grounding["hard_failures"])
        score = (
            f"{grounding['score']:.0%} of {grounding['checked']} values; hard failures: {failures}"
        )
    stance = f"{evaluation['stance']} (the evidence is: {evidence_stance.replace('_', ' ')})"
    totals = [("grounding", score), ("stance", stance)]
    for layer in ("escalation", "judge"):
        if review := evaluation[layer]:
            who = (
                "{provider}/{model}".format(**review["bundle"])
                + ", self-judged" * review["self_judged"]
            )
            totals.append((layer, f"{review['status']} ({who})"))
            totals += [("rescued", f"{said} <- {line}") for said, line in review["rescued"].items()]
    return "\n".join([*lines, table([], totals)])


def figure_text(key: str, figure: Figure) -> str:
    def number(value: float | None) -> str:
        if value is None:
            return "-"
        return (
            f"{value:.0%}"
            if key in QUALITY
            else f"{value:,.0f}"
            if value >= 100
            else f"{value:.3g}"
        )

    interval = (
        "" if figure.low == figure.high else f" [{number(figure.low)}, {number(figure.high)}]"
    )
    return f"{number(figure.mean)}{interval} n={figure.n}"
