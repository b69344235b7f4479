"""Module 4 as text."""

from collections import Counter

from project.incidents.evaluation.review import REVIEWERS
from project.incidents.packs.folder import Row
from project.incidents.packs.plan import Json
from project.incidents.packs.summary import SHARES, Group, review_statuses, saturated
from project.incidents.runner import Result
from project.lab.views.bundles import bundle_text
from project.lab.views.text import counted, heading, paragraph, table
from project.models.seam import bundle_from

MEANINGS = {
    "aligned": "as certain as the evidence",
    "overclaimed": "states a cause that is not confirmed",
    "over_hedged": "holds back from a cause that is confirmed",
    "insufficient_abstention": "floats a cause, and never says that the evidence is inconclusive",
    # These two describe the reading, and not the answer.
    "no_position": "no verdict: the rules found no position that they are sure of",
    "none": "no verdict: the rules found no cause that they are sure of",
}
TITLES = {  # of a pack's measures and counts, where the name would not be understood
    "hard_failures": "wrong value",
    "overclaimed": "too certain",
    "over_hedged": "too cautious",
    "insufficient_abstention": "should have declined",
    "aligned": "as certain as the evidence",
    "no_position": "no verdict on certainty",
    "none_cause": "no verdict on the cause",
    "unsupported_claims": "unsupported sentences",
    "unfinished": "did not finish",
}
COLUMNS = {
    "hard_failures": "wrong value",
    "overclaimed": "overclaim",
    "right_cause": "cause",
    "key_evidence": "evidence",
    "model_calls": "calls",
}
KEY = (
    "The figures cover finished answers only. 'wrong value', 'overclaim' and 'cause' are the shares"
    " in which the rules found a wrong value, too much certainty, and the right cause. 'evidence'"
    " is the share of the key facts that reached the final call. 'calls' is the mean number of"
    " model calls. The report has intervals."
)


def result_text(result: Result) -> str:
    steps = [
        (number, step.chosen_by, step.kind, step.outcome, step.name)
        for number, step in enumerate(result.trajectory, start=1)
    ]
    counts = ["unknown" if n is None else n for n in (result.input_tokens, result.output_tokens)]
    estimated = " (estimated)" if result.bundle.stand_in else ""
    totals = [
        ("status", f"{result.status}: {result.detail}" if result.detail else result.status),
        ("calls", f"{result.model_calls} model, {result.tool_calls} tool"),
        ("tokens", "{} in, {} out".format(*counts) + estimated),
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


def evaluation_text(evaluation: Json, evidence_stance: str) -> str:
    claims = evaluation["claims"]
    parts = [f"{paragraph(each['sentence'])}\n{table([], claim_rows(each))}\n" for each in claims]
    evidence = ("the evidence", evidence_stance.replace("_", " "))
    return "\n".join([*parts, table([], [evidence, *verdict_rows(evaluation)])])


def claim_rows(claim: Json) -> list[tuple[str, str]]:
    """A sentence's verdict, the lines that it rests on or contradicts, and its unchecked values."""
    kind = "HARD FAILURE" if claim["hard_failure"] else claim["kind"]
    position = "" if claim["position"] == "none" else f"position: {claim['position']}"
    rows = [("verdict", "; ".join(filter(None, [kind, claim["why"], position])))]
    rows += [("rests on", line) for line in claim["evidence"]]
    for check in claim["checks"]:
        if check["verdict"] == "unchecked":
            rows.append(("unchecked", check["value"]))
        elif check["verdict"] != "grounded" and check["evidence"]:
            rows.append(("contradicts", check["evidence"]))
        elif check["evidence"] and check["evidence"] not in claim["evidence"]:
            rows.append(("has values from", check["evidence"]))
    return list(dict.fromkeys(rows))


def unchecked_text(*evaluations: Json) -> str:
    values = sum(evaluation["grounding"]["unchecked"] for evaluation in evaluations)
    sentences = sum(evaluation["unchecked"] for evaluation in evaluations)
    return f"{counted(values, 'value')} and {counted(sentences, 'sentence')} unchecked"


def verdict_rows(evaluation: Json) -> list[tuple[str, str]]:
    """What each layer made of the whole answer."""
    grounding, stance, cause = evaluation["grounding"], evaluation["stance"], evaluation["cause"]
    checked = counted(grounding["checked"], "checked value")
    if grounding["score"] is not None:
        score = f"{number_text('grounding', grounding['score'])} of {checked}"
    elif grounding["checked"]:
        score = f"no score, since most statements went unchecked; {checked}"
    else:
        score = "no score, since no value was checked"
    rows = [
        ("grounding", f"{score}; {unchecked_text(evaluation)}"),
        ("hard failures", str(len(grounding["hard_failures"]))),
        ("stance", f"{stance} ({MEANINGS[stance]})"),
        ("cause", f"{cause} ({MEANINGS[cause]})" if cause in MEANINGS else cause),
        ("sentences", "{unsupported} unsupported, {unchecked} unchecked".format(**evaluation)),
    ]
    for layer in REVIEWERS:
        if review := evaluation[layer]:
            who = "{provider}/{model}".format(**review["bundle"])
            who += ", self-judged" if review["self_judged"] else ""
            rows.append((layer, f"{review['status']} ({who})"))
            rows += [("rescued", f"{said} <- {line}") for said, line in review["rescued"].items()]
    return rows


def pack_text(manifest: Json, rows: list[Row], groups: list[Group]) -> str:
    parts = []
    for bundle in manifest["bundles"]:
        lines = []
        for group in (group for group in groups if group.name == bundle["name"]):
            means = [number_text(key, group.figures[key].mean) for key in COLUMNS]
            lines.append([group.pattern, f"{group.finished}/{len(group.cells)}", *means])
        parts += [
            heading(bundle["name"]),
            bundle_text(bundle_from(bundle)),
            table(["pattern", "finished", *COLUMNS.values()], lines, indent=0),
            paragraph(coverage_text(rows, bundle["name"])),
        ]
    return "\n".join([*parts, "", *map(paragraph, [KEY, *cautions(manifest, rows, groups)])])


def coverage_text(rows: list[Row], bundle: str) -> str:
    """What must stand beside one bundle's figures."""
    found = [row["evaluation"] for row in rows if row["evaluation"] and row["name"] == bundle]
    stances = sum(evaluation["stance"] == "no_position" for evaluation in found)
    causes = sum(evaluation["cause"] == "none" for evaluation in found)
    text = f"In {counted(len(found), 'finished answer')}, the rules left {unchecked_text(*found)}."
    silence = f" They gave no verdict on the certainty of {stances}, or on the cause of {causes}."
    return text + (silence if stances or causes else "")


def cautions(manifest: Json, rows: list[Row], groups: list[Group]) -> list[str]:
    """What a pack cannot show."""
    found = []
    if manifest["repeat"] == 1:
        found.append("There is one run a cell, so any difference may be chance. Use --repeat.")
    for name in (bundle["name"] for bundle in manifest["bundles"]):
        if keys := saturated([group for group in groups if group.name == name]):
            titles = ", ".join(map(title, keys))
            found.append(
                f"Saturated for {name}, so unable to rank the designs: {titles}."
                " A figure is saturated when every design has 0%, or every design has 100%."
            )
    if stops := Counter(row["status"] for row in rows if row["status"] != "ok").most_common():
        counts = ", ".join(f"{times} {status}" for status, times in stops)
        example = next(row for row in rows if row["status"] == stops[0][0])
        found.append(
            f"Cells that did not finish: {counts}. They may have been the harder ones."
            f" One that ended as {example['status']} says: {example['detail']}"
        )
    for layer in REVIEWERS:
        statuses = review_statuses(rows, layer)
        if causes := ", ".join(status for status in statuses if status != "ok"):
            found.append(
                f"The {layer} failed on {statuses.total() - statuses['ok']} of the"
                f" {statuses.total()} answers shown to it ({causes}), and rescued nothing there."
            )
    return found


def title(key: str) -> str:
    return TITLES.get(key, key.replace("_", " "))


def number_text(key: str, value: float | None) -> str:
    if value is None:
        return "-"
    if key in (*SHARES, "no_position"):
        return f"{value if value == 1 else min(value, 0.99):.0%}"  # 100% means all.
    if key == "seconds" and value < 1:
        return f"{value:.2f}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
