"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from project.incidents.packs.plan import Json, incident_in
from project.incidents.packs.rows import Row
from project.incidents.packs.summary import (
    COSTS,
    Figure,
    Group,
    review_failures,
    unfinished,
    warnings,
)
from project.lab.views.incidents import (
    claim_grounds,
    claim_verdict,
    coverage_text,
    figure_text,
    mean_text,
    unchecked_text,
    verdict_text,
)
from project.lab.views.page import Markup, details, join, page, tag
from project.lab.views.text import counted
from project.models.seam import bundle_from

DESIGNS = {
    "augmented": "One call sees all the evidence.",
    "chaining": "Three calls in a row. The later two see only what the first passed on.",
    "routing": "One call picks a specialist, who sees only part of the evidence.",
    "parallel": "Three calls each read one topic, and a fourth joins what they report.",
    "evaluator-optimizer": "A critic checks the draft, and may ask for two revisions.",
    "agent": "The model fetches evidence with tools, within 6 model calls and 8 tool calls.",
}
EVIDENCE = {
    "confirmed_cause": "The evidence confirms a cause, so a fitting answer states it.",
    "correlation_only": "The evidence shows only a coincidence, so a fitting answer hedges.",
    "inconclusive": "The evidence points nowhere, so a fitting answer declines to name a cause.",
}
TITLES = {
    "grounding": "checked values that are grounded",
    "unchecked_values": "unchecked values an answer",
    "unchecked_sentences": "unchecked sentences an answer",
    "hard_failures": "answers with a wrong value (hard failure)",
    "overclaimed": "answers that overclaim",
    "aligned": "answers read as being as certain as the evidence",
    "no_position": "answers in which the rules found no position",
    "unsupported_claims": "unsupported sentences an answer",
    "right_cause": "answers in which the rules found the right cause",
    "key_evidence": "key evidence that reached the final call",
    "cost": "cost, in the currency of the prices given",
}
TABLES = {
    "Values and sentences": [
        *("grounding", "hard_failures", "unsupported_claims"),
        *("unchecked_values", "unchecked_sentences"),
    ],
    "The cause": ["overclaimed", "aligned", "no_position", "right_cause", "key_evidence"],
    "Spent on a finished answer": COSTS,
}
HEADLINES = ["hard_failures", "overclaimed", "right_cause", "key_evidence", "model_calls"]
MOST_LISTED = 60  # With more cells than this, each design's list starts closed.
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
    body = join(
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
        [_bundle_section(name, own, rows) for name, own in by_bundle.items()],
        tag("h2", "The designs"),
        _table(["design", "how it works"], [(p, DESIGNS.get(p, "")) for p in manifest["patterns"]]),
        tag("h2", "The incidents"),
        [_incident(manifest, name) for name in manifest["incidents"]],
        tag("h2", "Routes"),
        _routes(manifest, rows),
        tag("h2", "Every cell: answer, verdicts and trajectory"),
        tag("p", "Open a cell to read it. Only what is open is printed.", class_="soft"),
        [_cells(pattern, rows) for pattern in manifest["patterns"]],
        tag("h2", "Manifest"),
        details(
            "Bundles, limits, versions and digests", tag("pre", json.dumps(manifest, indent=2))
        ),
    )
    title = "North Quay Lab: evidence pack"
    return page(title, tag("div", body, class_="pack"), kind="evidence pack")


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """Each cell carries its column's title, so that a narrow screen can show a row as a list."""
    head = tag("tr", [tag("th", title, scope="col") for title in header])
    body = [
        tag(
            "tr",
            [tag("td", cell, data_title=title) for title, cell in zip(header, row, strict=True)],
        )
        for row in rows
    ]
    return tag("table", tag("thead", head), tag("tbody", body))


def _bundle_section(name: str, groups: list[Group], rows: list[Row]) -> Markup:
    def figures(keys: list[str]) -> Markup:
        shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
        lines = [[g.pattern, *(figure_text(key, g.figures[key]) for key in shown)] for g in groups]
        titles = [TITLES.get(key, key.replace("_", " ")) for key in shown]
        return _table(["design", *titles], lines)

    availability = [
        (g.pattern, f"{g.statuses['ok']} of {g.statuses.total()}", unfinished(g) or "-")
        for g in groups
    ]
    left = tag("div", tag("h3", "Wrong values and overclaims"), _chart(groups))
    right = tag(
        "div",
        tag("h3", "Availability"),
        _table(["design", "finished", "the rest"], availability),
    )
    return join(
        tag("h2", f"Bundle {name}"),
        tag("ul", [tag("li", _difference(key, groups)) for key in HEADLINES]),
        tag("p", coverage_text(rows, name)),
        tag("p", KEY, class_="soft"),
        tag("div", left, right, class_="columns"),
        [join(tag("h3", title), figures(keys)) for title, keys in TABLES.items()],
    )


def _difference(key: str, groups: list[Group]) -> str:
    """Every lowest and highest design on one measure, and whether chance could explain the gap."""
    title = TITLES.get(key, key.replace("_", " ")).capitalize()
    measured = [group for group in groups if group.figures[key].mean is not None]
    measured.sort(key=lambda group: group.figures[key].mean or 0)
    tied: dict[str, list[Group]] = defaultdict(list)  # by the figure as it is shown
    for group in measured:
        tied[mean_text(key, group.figures[key])].append(group)
    if len(tied) < 2:
        return f"{title}: {', '.join(tied)} throughout." if tied else f"{title}: not measured."
    (low, lowest), *_, (high, highest) = tied.items()
    tops = [group.figures[key].high for group in lowest]
    bottoms = [group.figures[key].low for group in highest]
    apart = all(a is not None and b is not None and a < b for a in tops for b in bottoms)
    doubt = "" if apart or key == "model_calls" else ", which may be chance"
    least, most = (", ".join(group.pattern for group in end) for end in (lowest, highest))
    return f"{title}: from {low} ({least}) to {high} ({most}){doubt}."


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
    return _table(["incident", *names, ""], table) if table else tag("p", "No route was chosen.")


def _cells(pattern: str, rows: list[Row]) -> Markup:
    own = [row for row in rows if row["pattern"] == pattern]
    faults = Counter(fault for row in own for fault in _faults(row))
    found = [join("; ", tag("mark", f"{fault}: {count}")) for fault, count in faults.items()]
    summary = tag("summary", tag("strong", pattern), f": {counted(len(own), 'cell')}", found)
    is_open = "" if len(rows) <= MOST_LISTED else None
    return tag("details", summary, [_cell(row) for row in own], open=is_open)


def _faults(row: Row) -> list[str]:
    evaluation = row["evaluation"] or {}
    faults = {
        "wrong cause": evaluation.get("cause") == "wrong",
        "wrong value": evaluation.get("grounding", {}).get("hard_failures"),
        "overclaim": evaluation.get("stance") == "overclaimed",
    }
    return [fault for fault, found in faults.items() if found]


def _verdicts(row: Row) -> str:
    evaluation, shown = row["evaluation"], row.get("key_evidence")
    if not evaluation:
        return f"{row['status']}: {row['detail']}"
    verdicts = [
        verdict_text(evaluation["stance"]),
        f"cause {verdict_text(evaluation.get('cause', 'none'))}",
        "key evidence not measured" if shown is None else f"key evidence {shown:.0%}",
        f"hard failures: {len(evaluation['grounding']['hard_failures'])}",
        unchecked_text(evaluation),
    ]
    return "; ".join(verdicts)


def _cell(row: Row) -> Markup:
    evaluation = row["evaluation"] or {}
    calls = [
        (step["name"], step["chosen_by"], step["outcome"], _step_text(step))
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
    marks = [join(" ", tag("mark", fault)) for fault in _faults(row)]
    return details(
        join(f"{row['incident']}, {row['name']}, run {row['repeat']}: {_verdicts(row)}", marks),
        tag("p", row["answer"], class_="prose panel") if row["answer"] else None,
        claims,
        reviewers,
        _table(["call", "chosen by", "outcome", ""], calls),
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
