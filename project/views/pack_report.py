"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter, defaultdict

from project.incidents.packs.plan import Json, incident_in
from project.incidents.packs.rows import Row
from project.incidents.packs.summary import (
    COSTS,
    QUALITY,
    SUBSTANCE,
    Figure,
    Group,
    review_failures,
    unfinished,
    warnings,
)
from project.models.seam import bundle_from
from project.views.incidents import claim_grounds, claim_verdict, figure_text, mean_text
from project.views.page import Markup, details, html_table, join, page, tag
from project.views.text import counted

DESIGNS = {
    "augmented": "One call sees all the evidence.",
    "chaining": "Three calls in a row. The later two see only what the first passed on.",
    "routing": "One call picks a specialist, who sees only part of the evidence.",
    "parallel": "Three calls each read one topic, and a fourth joins what they report.",
    "evaluator-optimizer": "A critic checks the draft, and may ask for two revisions.",
    "agent": "The model fetches evidence with tools, within 6 steps and 8 tool calls.",
}
EVIDENCE = {
    "confirmed_cause": "The evidence confirms a cause, so a fitting answer states it.",
    "correlation_only": "The evidence shows only a coincidence, so a fitting answer hedges.",
    "inconclusive": "The evidence points nowhere, so a fitting answer declines to name a cause.",
}
TITLES = {
    "grounding": "values that are grounded",
    "hard_failures": "answers with a wrong value (hard failure)",
    "overclaimed": "answers that overclaim",
    "aligned": "answers as certain as the evidence",
    "unsupported_claims": "unsupported sentences an answer",
    "right_cause": "answers that name the right cause",
    "key_evidence": "key evidence that reached the final call",
    "cost": "cost, in the currency of the prices given",
}
KEY = (
    "Each figure is a mean over n finished answers. Where there are repeats, [low, high] and the"
    " line on a bar give its 95% interval."
)


def pack_report(manifest: Json, rows: list[Row], groups: list[Group]) -> bytes:
    models = [*manifest["bundles"], *filter(None, [manifest["judge"]])]
    notices = {model["name"]: bundle_from(model).notice for model in models}
    cautions = [*warnings(manifest, groups), *(text for text, _ in review_failures(rows))]
    by_bundle = {
        bundle["name"]: [g for g in groups if g.name == bundle["name"]]
        for bundle in manifest["bundles"]
    }
    return page(
        "North Quay Lab: evidence pack",
        [
            tag("p", tag("strong", f"{name}. {text}"), class_="notice")
            for name, text in notices.items()
            if text
        ],
        tag(
            "p",
            f"{counted(len(rows), 'cell')}. A cell is one design on one incident, with one bundle.",
        ),
        tag("ul", [tag("li", caution) for caution in cautions]),
        [_bundle_section(name, own) for name, own in by_bundle.items()],
        tag("h2", "The designs"),
        html_table(
            ["design", "how it works"], [(p, DESIGNS.get(p, "")) for p in manifest["patterns"]]
        ),
        tag("h2", "The incidents"),
        [_incident(manifest, name) for name in manifest["incidents"]],
        tag("h2", "Routes"),
        _routes(manifest, rows),
        tag("h2", "Every cell: answer, verdicts and trajectory"),
        [
            details(pattern, [_cell(row) for row in rows if row["pattern"] == pattern])
            for pattern in manifest["patterns"]
        ],
        tag("h2", "Manifest"),
        details(
            "Bundles, limits, versions and digests", tag("pre", json.dumps(manifest, indent=2))
        ),
        kind="evidence pack",
    )


def _bundle_section(name: str, groups: list[Group]) -> Markup:
    def figures(keys: list[str]) -> Markup:
        shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
        rows = [[g.pattern, *(figure_text(key, g.figures[key]) for key in shown)] for g in groups]
        titles = [TITLES.get(key, key.replace("_", " ")) for key in shown]
        return html_table(["design", *titles], rows, "figures")

    availability = [
        (g.pattern, f"{g.statuses['ok']} of {g.statuses.total()}", unfinished(g) or "-")
        for g in groups
    ]
    left = tag("div", tag("h3", "Wrong values and overclaims"), _chart(groups))
    right = tag(
        "div",
        tag("h3", "Availability"),
        html_table(["design", "finished", "the rest"], availability),
    )
    return join(
        tag("h2", f"Bundle {name}"),
        tag("p", _differences(groups)),
        tag("p", KEY, class_="soft"),
        tag("div", left, right, class_="columns"),
        tag("h3", "Quality"),
        figures(QUALITY),
        figures(SUBSTANCE),
        tag("h3", "Spent on a finished answer"),
        figures(COSTS),
    )


def _differences(groups: list[Group]) -> str:
    """The lowest and the highest design on each measure, and whether chance could explain it."""
    sentences = []
    for key in ("hard_failures", "overclaimed", "right_cause", "key_evidence", "model_calls"):
        measured = [group for group in groups if group.figures[key].mean is not None]
        measured.sort(key=lambda group: group.figures[key].mean or 0)
        if not measured or measured[0].figures[key].mean == measured[-1].figures[key].mean:
            continue
        low, high = measured[0].figures[key], measured[-1].figures[key]
        apart = low.high is not None and high.low is not None and low.high < high.low
        title = TITLES.get(key, key.replace("_", " ")).capitalize()
        sentences.append(
            f"{title}: from {mean_text(key, low)} for {measured[0].pattern} to"
            f" {mean_text(key, high)} for {measured[-1].pattern}"
            + ("." if apart or key == "model_calls" else ", which may be chance.")
        )
    return " ".join(sentences) or "Nothing that was measured differs between the designs."


def _incident(manifest: Json, name: str) -> Markup:
    incident = incident_in(manifest, name)
    supported = " and ".join(cause.name for cause in incident.causes if cause.supported)
    about = [EVIDENCE[incident.stance], f" It points to {supported}." if supported else None]
    return join(
        tag("p", incident.brief, " ", about),
        details(f"{name}'s evidence", tag("pre", incident.evidence())),
    )


def _chart(groups: list[Group]) -> Markup:
    """A row a pattern, with its two bars side by side and a line for each interval."""
    panels = {"hard_failures": (0, "with a wrong value"), "overclaimed": (185, "that overclaim")}
    marks = []
    for key, (left, title) in panels.items():
        marks.append(tag("text", f"answers {title}", x=left, y=12, class_="title"))
        marks.append(tag("text", "shorter is better", x=left, y=26))
        for row, group in enumerate(groups):
            figure, top = group.figures[key], 52 + 36 * row
            marks.append(tag("rect", x=left, y=top, width=100, height=12, class_="track"))
            marks.append(tag("rect", x=left, y=top, width=100 * (figure.mean or 0), height=12))
            marks.append(
                tag("text", figure_text(key, Figure(*figure[:2])), x=left + 104, y=top + 10)
            )
            if figure.low is not None and figure.high is not None:
                ends = left + 100 * figure.low, top + 6, left + 100 * figure.high
                marks.append(tag("path", d="M{:.1f} {}H{:.1f}".format(*ends)))
    for row, group in enumerate(groups):
        marks.append(tag("text", group.pattern, x=0, y=47 + 36 * row, class_="title"))
    size = f"0 0 370 {36 + 36 * len(groups)}"
    return tag("svg", marks, viewBox=size, width=460, class_="chart", role="img")


def _routes(manifest: Json, rows: list[Row]) -> Markup:
    taken: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows:
        if row["route"]:
            taken[row["incident"]][row["name"]][row["route"]] += 1
    names = [bundle["name"] for bundle in manifest["bundles"]]
    table = []
    for incident, by_name in taken.items():
        differ = len({frozenset(routes) for routes in by_name.values()}) > 1
        cells = [
            ", ".join(f"{r} (n={n})" for r, n in by_name[name].items()) or "-" for name in names
        ]
        table.append([incident, *cells, tag("mark", "bundles differ") if differ else ""])
    return (
        html_table(["incident", *names, ""], table) if table else tag("p", "No route was chosen.")
    )


def _cell(row: Row) -> Markup:
    evaluation = row["evaluation"] or {}
    verdict = evaluation.get("stance") or f"{row['status']}: {row['detail']}"
    steps = [
        (step["chosen_by"], step["name"], step["outcome"], _step_text(step))
        for step in row["trajectory"]
    ]
    reviews = {
        layer: evaluation[layer] for layer in ("escalation", "judge") if evaluation.get(layer)
    }
    claims = [_claim(claim, reviews) for claim in evaluation.get("claims", [])]
    reviewers = [
        tag(
            "p", f"{layer}: {review['status']}", " (self-judged)" if review["self_judged"] else None
        )
        for layer, review in reviews.items()
    ]
    if failures := evaluation.get("grounding", {}).get("hard_failures"):
        verdict += f", hard failures: {len(failures)}"
    return details(
        f"{row['incident']}, {row['name']}, run {row['repeat']}: {verdict}",
        tag("p", row["answer"], class_="prose panel") if row["answer"] else None,
        claims,
        reviewers,
        html_table(["chosen by", "step", "outcome", ""], steps),
    )


def _claim(claim: Json, reviews: Json) -> Markup:
    grounds = claim_grounds(claim)
    for layer, review in reviews.items():
        if line := review["rescued"].get(claim["sentence"]):
            grounds.append((f"the {layer} rescued it, citing", line))
    verdict = claim_verdict(claim)
    return tag(
        "div",
        tag("p", claim["sentence"]),
        tag("p", tag("mark" if claim["kind"] == "unsupported" else "strong", verdict)),
        [tag("p", f"{how}: {line}", class_="soft") for how, line in grounds],
        class_="claim",
    )


def _step_text(step: Json) -> Markup | None:
    summary = "reply" if step["arguments"] is None else json.dumps(step["arguments"])
    return details(summary, tag("pre", step["output"])) if step["output"] else None
