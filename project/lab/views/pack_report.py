"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from project.incidents.fixtures import Incident
from project.incidents.packs.plan import Json, incident_in
from project.incidents.packs.rows import Row
from project.incidents.packs.summary import COSTS, Group, review_failures, warnings
from project.lab.views import incidents as words
from project.lab.views.bundles import who_spoke
from project.lab.views.page import Markup, definitions, details, join, page, tag
from project.models.seam import bundle_from

DESIGNS = {
    "augmented": "One call sees all the evidence.",
    "chaining": "Three calls in a row. The later two see only what the first passed on.",
    "routing": "One call picks a specialist, who sees only part of the evidence.",
    "parallel": "Three calls each read one topic, and a fourth joins what they report.",
    "evaluator-optimizer": "A critic checks the draft, and may ask for two revisions.",
    "agent": "The model fetches evidence with tools, within 6 model calls and 8 tool calls.",
}
FITTING = {
    "confirmed_cause": "states the cause, which the evidence confirms: {}",
    "correlation_only": "hedges, since the evidence shows only a coincidence with {}",
    "inconclusive": "declines to name a cause, since the evidence points nowhere",
}
FAULTS = {
    "wrong_cause": "wrong cause",
    "hard_failures": "wrong value",
    "overclaimed": "too certain",
    "over_hedged": "too cautious",
    "insufficient_abstention": "should have declined",
    "unfinished": "did not finish",
}
COUNTS = {  # Each of these links to the cells that it counts.
    **FAULTS,
    "right_cause": "right cause",
    "aligned": "as certain as the evidence",
    "no_position": "no verdict on certainty",
    "none_cause": "no verdict on the cause",
    "all": "all cells",
}
TITLES = {
    **COUNTS,
    "grounding": "checked values that are grounded",
    "unchecked_values": "unchecked values an answer",
    "unchecked_sentences": "unchecked sentences an answer",
    "unsupported_claims": "unsupported sentences an answer",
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
KEY = (
    "Each figure is a share of the finished answers, or a mean over them. One that rests on fewer"
    " gives their number, n. With repeats, [low, high] and a bar's line give the 95% interval."
    " A design has no grounding figure if an answer of its own was read too little to be scored."
)


def pack_report(manifest: Json, rows: list[Row], groups: list[Group]) -> bytes:
    models = [*manifest["bundles"], *filter(None, [manifest["judge"]])]
    notices = {model["name"]: who_spoke(bundle_from(model)) for model in models}
    cautions = [*warnings(manifest, groups, _title), *(text for text, _ in review_failures(rows))]
    incidents = {name: incident_in(manifest, name) for name in manifest["incidents"]}
    filters = ", ".join(f".cells > .{key}:target ~ details.{key}" for key in COUNTS)
    body = [
        tag("style", Markup(f"{filters} {{ display: block; }}")),
        [tag("p", f"{name}. {text}", class_="notice") for name, text in notices.items()],
        tag("p", "A cell is one design on one incident. Choose a count to read its cells."),
        tag("ul", [tag("li", caution) for caution in cautions]),
        [_bundle(bundle["name"], groups, rows, incidents) for bundle in manifest["bundles"]],
        tag("h2", "Routes"),
        _routes(manifest, rows),
        tag("h2", "The incidents and the manifest"),
        [details(each.brief, tag("pre", each.evidence())) for each in incidents.values()],
        details("Settings, versions and digests", tag("pre", json.dumps(manifest, indent=2))),
    ]
    title = "North Quay Lab: evidence pack"
    return page(title, tag("div", body, class_="pack"), kind="evidence pack")


def _title(key: str) -> str:
    return TITLES.get(key, key.replace("_", " "))


def _anchor(group: Group, key: str) -> str:
    return f"{group.name.encode('utf-8', 'replace').hex()}-{group.pattern}-{key}"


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


def _bundle(
    name: str, everyones: list[Group], rows: list[Row], incidents: dict[str, Incident]
) -> Markup:
    groups = [group for group in everyones if group.name == name]
    return join(
        tag("h2", f"Bundle {name}"),
        tag("p", words.coverage_text(rows, name)),
        [_design(group, rows, incidents) for group in groups],
        tag("h3", "The designs compared"),
        tag("ul", [tag("li", _difference(key, groups)) for key in HEADLINES]),
        tag("p", KEY, class_="soft"),
        _chart(groups),
        [join(tag("h3", title), _figures(keys, groups)) for title, keys in TABLES.items()],
    )


def _figures(keys: list[str], groups: list[Group]) -> Markup:
    def figure(key: str, group: Group) -> object:
        found = group.figures[key]
        text = words.figure_text(key, found)
        text += f" n={found.n}" if 0 < found.n < group.statuses["ok"] else ""
        is_a_count = key in COUNTS and found.mean
        return tag("a", text, href=f"#{_anchor(group, key)}") if is_a_count else text

    shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
    lines = [
        [f"{g.pattern} ({g.statuses['ok']} finished)"] + [figure(key, g) for key in shown]
        for g in groups
    ]
    return _table(["design", *map(_title, shown)], lines)


def _difference(key: str, groups: list[Group]) -> str:
    """Every lowest and highest design on one measure, and whether chance could explain the gap."""
    title = _title(key).capitalize()
    measured = [group for group in groups if group.figures[key].mean is not None]
    measured.sort(key=lambda group: group.figures[key].mean or 0)
    tied: dict[str, list[Group]] = defaultdict(list)  # by the figure as it is shown
    for group in measured:
        tied[words.mean_text(key, group.figures[key])].append(group)
    if len(tied) < 2:
        return f"{title}: {', '.join(tied)} throughout." if tied else f"{title}: not measured."
    (low, lowest), *_, (high, highest) = tied.items()
    tops = [group.figures[key].high for group in lowest]
    bottoms = [group.figures[key].low for group in highest]
    distinct = all(a is not None and b is not None and a < b for a in tops for b in bottoms)
    doubt = "" if distinct or key == "model_calls" else ", which may be chance"
    least, most = (", ".join(group.pattern for group in end) for end in (lowest, highest))
    return f"{title}: from {low} ({least}) to {high} ({most}){doubt}."


def _chart(groups: list[Group]) -> Markup:
    """A row a pattern, with its two bars side by side and a line for each interval."""
    marks = []
    for key, left in {"hard_failures": 0, "overclaimed": 185}.items():
        marks.append(tag("text", _title(key), x=left, y=12, class_="title"))
        marks.append(tag("text", "shorter is better", x=left, y=26))
        for row, group in enumerate(groups):
            figure, top = group.figures[key], 52 + 36 * row
            marks.append(tag("rect", x=left, y=top, width=100, height=12, class_="track"))
            marks.append(tag("rect", x=left, y=top, width=100 * (figure.mean or 0), height=12))
            count = f"{(figure.mean or 0) * figure.n:.0f} of {figure.n}"
            marks.append(tag("text", count, x=left + 104, y=top + 10))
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
        cells = [", ".join(f"{r}: {n}" for r, n in by_name[name].items()) or "-" for name in names]
        table.append([incident, *cells, tag("mark", "bundles differ") if differ else ""])
    return _table(["incident", *names, ""], table) if table else tag("p", "No route was chosen.")


def _design(group: Group, rows: list[Row], incidents: dict[str, Incident]) -> Markup:
    """Its counts as links, and its cells, which the style shows for the count that is chosen."""
    own = [row for row in rows if (row["name"], row["pattern"]) == (group.name, group.pattern)]
    counts = Counter(key for row in own for key in _counted_in(row))
    links, headings = [], []
    for key in filter(counts.get, COUNTS):
        text, anchor = f"{_title(key)}: {counts[key]}", _anchor(group, key)
        headings.append(tag("h4", f"{group.pattern}, {text}", id=anchor, class_=key))
        if key in (*FAULTS, "no_position", "none_cause", "all"):
            links.append(tag("a", text, href=f"#{anchor}", class_="fault" * (key in FAULTS)))
    return tag(
        "section",
        tag("p", tag("strong", group.pattern), ". ", DESIGNS.get(group.pattern)),
        tag("p", links, class_="counts"),
        headings,
        [_cell(row, incidents[row["incident"]]) for row in own],
        class_="cells",
    )


def _counted_in(row: Row) -> list[str]:
    found = row["evaluation"]
    if not found:
        return ["all", "unfinished"]
    wrong_value = ["hard_failures"] if found["grounding"]["hard_failures"] else []
    return ["all", f"{found.get('cause')}_cause", *wrong_value, found["stance"]]


def _cell(row: Row, incident: Incident) -> Markup:
    found, keys = row["evaluation"] or {}, _counted_in(row)
    suspects = " and ".join(cause.name for cause in incident.causes if cause.supported)
    facts = [("a fitting answer", FITTING[incident.stance].format(suspects or "its suspect"))]
    if found:
        shown = row.get("key_evidence")
        facts += [
            ("stance", words.verdict_text(found["stance"])),
            ("cause", words.verdict_text(found.get("cause", "none"))),
            ("coverage", words.unchecked_text(found)),
            ("key evidence", "not measured" if shown is None else f"{shown:.0%}"),
        ]
    else:
        facts.append(("it stopped as", f"{row['status']} ({row['detail']})"))
    reviews = {layer: found[layer] for layer in ("escalation", "judge") if found.get(layer)}
    for layer, review in reviews.items():
        facts.append((layer, review["status"] + " (self-judged)" * bool(review["self_judged"])))
    calls = [
        (step["name"], step["chosen_by"], step["outcome"].replace("_", " "), _step_text(step))
        for step in row["trajectory"]
    ]
    marks = [join(" ", tag("mark", FAULTS[key])) for key in keys if key in FAULTS]
    return tag(
        "details",
        tag("summary", f"{row['incident']}, run {row['repeat']}", marks),
        definitions(facts),
        tag("p", row["answer"], class_="prose panel") if row["answer"] else None,
        [_claim(claim, reviews) for claim in found.get("claims", [])],
        _table(["call", "chosen by", "outcome", ""], calls),
        class_=" ".join(keys),
    )


def _claim(claim: Json, reviews: Json) -> Markup:
    grounds = words.claim_grounds(claim)
    for layer, review in reviews.items():
        if line := review["rescued"].get(claim["sentence"]):
            grounds.append((f"the {layer} rescued it, citing", line))
    verdict = words.claim_verdict(claim).replace("_", " ", 1)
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
