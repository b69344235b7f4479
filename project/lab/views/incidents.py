"""Module 4 as text."""

from typing import Any

from project.incidents.packs.rows import Row
from project.incidents.packs.summary import SHARES, Figure, unchecked
from project.incidents.runner import Result
from project.lab.views.bundles import bundle_text
from project.lab.views.text import counted, heading, paragraph, table

MEANINGS = {
    "aligned": "as certain as the evidence",
    "overclaimed": "states a cause that is not confirmed",
    "over_hedged": "holds back from a cause that is confirmed",
    "insufficient_abstention": "floats a cause, and never says that the evidence is inconclusive",
    # These two describe the reading, and not the answer.
    "no_position": "no verdict: the rules found no position that they are sure of",
    "none": "no verdict: the rules found no cause that they are sure of",
}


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
            table(["", "chosen by", "call", "outcome", "name"], steps),
            "\n" + table([], totals),
        ]
    )


def claim_verdict(claim: dict[str, Any]) -> str:
    """A hard failure is a wrong value, and nothing else."""
    verdict = "HARD FAILURE" if claim["hard_failure"] else claim["kind"]
    position = [] if claim["position"] == "none" else [f"position: {claim['position']}"]
    return "; ".join(filter(None, [verdict, claim.get("why"), *position]))


def claim_grounds(claim: dict[str, Any]) -> list[tuple[str, str]]:
    """The lines that a sentence rests on or contradicts, and the values that were not checked."""
    rows = [("rests on", line) for line in claim["evidence"]]
    for check in claim["checks"]:
        if check["verdict"] == "unchecked":
            rows.append(("unchecked", check["value"]))
        elif check["verdict"] != "grounded" and check["evidence"]:
            rows.append(("contradicts", check["evidence"]))
        elif check["evidence"] and check["evidence"] not in claim["evidence"]:
            rows.append(("has values from", check["evidence"]))
    return list(dict.fromkeys(rows))


def verdict_text(verdict: str) -> str:
    """A stance, or a cause's verdict."""
    return f"{verdict} ({MEANINGS[verdict]})" if verdict in MEANINGS else verdict


def unchecked_text(*evaluations: dict[str, Any]) -> str:
    values, sentences = unchecked(*evaluations)
    return f"{counted(values, 'value')} and {counted(sentences, 'sentence')} unchecked"


def coverage_text(rows: list[Row], bundle: str) -> str:
    """What must stand beside one bundle's figures."""
    found = [row["evaluation"] for row in rows if row["evaluation"] and row["name"] == bundle]
    stances = sum(evaluation["stance"] == "no_position" for evaluation in found)
    causes = sum(evaluation.get("cause") == "none" for evaluation in found)
    text = f"In {counted(len(found), 'finished answer')}, the rules left {unchecked_text(*found)}."
    silence = f" They gave no verdict on the certainty of {stances}, or on the cause of {causes}."
    return text + (silence if stances or causes else "")


def evaluation_text(evaluation: dict[str, Any], evidence_stance: str) -> str:
    lines = []
    for claim in evaluation["claims"]:
        rows = [("verdict", claim_verdict(claim)), *claim_grounds(claim)]
        lines.append(f"{paragraph(claim['sentence'])}\n{table([], rows)}\n")
    grounding = evaluation["grounding"]
    checked = counted(grounding["checked"], "checked value")
    if grounding["score"] is not None:
        score = f"{_number('grounding', grounding['score'])} of {checked}"
    elif grounding["checked"]:
        score = f"no score, since most statements went unchecked; {checked}"
    else:
        score = "no score, since no value was checked"
    totals = [
        ("grounding", f"{score}; {unchecked_text(evaluation)}"),
        ("hard failures", str(len(grounding["hard_failures"]))),
        ("the evidence", evidence_stance.replace("_", " ")),
        ("stance", verdict_text(evaluation["stance"])),
    ]
    if "cause" in evaluation:
        sentences = "{unsupported} unsupported, {unchecked} unchecked".format(**evaluation)
        totals += [("cause", verdict_text(evaluation["cause"])), ("sentences", sentences)]
    for layer in ("escalation", "judge"):
        if review := evaluation[layer]:
            who = "{provider}/{model}".format(**review["bundle"])
            who += ", self-judged" if review["self_judged"] else ""
            totals.append((layer, f"{review['status']} ({who})"))
            totals += [("rescued", f"{said} <- {line}") for said, line in review["rescued"].items()]
    return "\n".join([*lines, table([], totals)])


def figure_text(key: str, figure: Figure) -> str:
    low, high = _number(key, figure.low), _number(key, figure.high)
    interval = "" if low == high else f" [{low}, {high}]"
    return f"{mean_text(key, figure)}{interval}"


def mean_text(key: str, figure: Figure) -> str:
    return _number(key, figure.mean)


def _number(key: str, value: float | None) -> str:
    if value is None:
        return "-"
    if key in (*SHARES, "no_position"):
        return f"{value if value == 1 else min(value, 0.99):.0%}"  # 100% means all.
    if key == "seconds" and value < 1:
        return f"{value:.2f}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
