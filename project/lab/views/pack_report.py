"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter
from collections.abc import Sequence

from project.incidents.fixtures import Incident
from project.incidents.packs.folder import Row
from project.incidents.packs.plan import Json, incident_in
from project.incidents.packs.summary import COSTS, Group
from project.lab.views import incidents as words
from project.lab.views.bundles import who_spoke
from project.lab.views.page import Markup, definitions, details, join, meter, page, tag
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
FAULTS = ["wrong_cause", "hard_failures", "overclaimed", "over_hedged", "insufficient_abstention"]
FAULTS += ["unfinished"]
BUTTONS = [*FAULTS, "no_position", "none_cause", "all_cells"]
COUNTS = [*BUTTONS, "right_cause", "aligned"]  # Each of these links to the cells that it counts.
TABLES = {
    "Values and sentences": [
        *("grounding", "hard_failures", "unsupported_claims"),
        *("unchecked_values", "unchecked_sentences"),
    ],
    "The cause": ["overclaimed", "aligned", "no_position", "right_cause", "key_evidence"],
    "Spent on a finished answer": COSTS,
}
KEY = (
    "Each figure is a share of the finished answers, or a mean for one answer. One that rests on"
    " fewer gives their number, n. With repeats, [low, high] is the 95% interval. Where two"
    " intervals overlap, the difference may be chance. Grounding is the share of checked values"
    " that are right. A design has none if one of its answers was read too little to be scored."
    " Key evidence is the share of the key facts that reached the final call."
)


def pack_report(manifest: Json, rows: list[Row], groups: list[Group]) -> bytes:
    models = [*manifest["bundles"], *filter(None, [manifest["judge"]])]
    notices = {model["name"]: who_spoke(bundle_from(model)) for model in models}
    names = [bundle["name"] for bundle in manifest["bundles"]]
    incidents = {name: incident_in(manifest, name) for name in manifest["incidents"]}
    filters = ", ".join(f".cells > .{key}:target ~ details.{key}" for key in COUNTS)
    body = [
        tag("style", Markup(f"{filters} {{ display: block; }}")),
        [tag("p", f"{name}. {text}", class_="notice") for name, text in notices.items()],
        tag("p", "A cell is one design on one incident. Choose a count to read its cells."),
        tag("ul", [tag("li", caution) for caution in words.cautions(manifest, rows, groups)]),
        [_bundle(name, groups, rows, incidents) for name in names],
        tag("h2", "Routes"),
        _routes(names, rows),
        tag("h2", "The incidents and the manifest"),
        [details(each.brief, tag("pre", each.evidence())) for each in incidents.values()],
        details("Settings, versions and digests", tag("pre", json.dumps(manifest, indent=2))),
    ]
    title = "North Quay Lab: evidence pack"
    return page(title, tag("div", body, class_="pack"), kind="evidence pack")


def _anchor(group: Group, key: str) -> str:
    return f"{group.name.encode('utf-8', 'replace').hex()}-{group.pattern}-{key}"


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """Each cell carries its column's title, so that a narrow screen can show a row as a list."""
    head = tag("tr", [tag("th", title, scope="col") for title in header])
    body = []
    for row in rows:
        cells = [tag("td", cell, data_title=title) for title, cell in zip(header, row, strict=True)]
        body.append(tag("tr", cells))
    return tag("table", tag("thead", head), tag("tbody", body))


def _bundle(
    name: str, everyones: list[Group], rows: list[Row], incidents: dict[str, Incident]
) -> Markup:
    groups = [group for group in everyones if group.name == name]
    return join(
        tag("h2", f"Bundle {name}"),
        tag("p", words.coverage_text(rows, name)),
        [_design(group, incidents) for group in groups],
        tag("h3", "The designs compared"),
        tag("p", KEY, class_="soft"),
        [join(tag("h4", title), _figures(keys, groups)) for title, keys in TABLES.items()],
    )


def _figures(keys: list[str], groups: list[Group]) -> Markup:
    shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
    lines = [
        [f"{group.pattern} ({group.finished} finished)", *(_figure(key, group) for key in shown)]
        for group in groups
    ]
    return _table(["design", *map(words.title, shown)], lines)


def _figure(key: str, group: Group) -> str:
    figure = group.figures[key]
    text, low, high = (words.number_text(key, n) for n in (figure.mean, figure.low, figure.high))
    if low != high:
        text += f" [{low}, {high}]"
    if 0 < figure.n < group.finished:
        text += f" n={figure.n}"
    if key in COUNTS and figure.mean:
        text = tag("a", text, href=f"#{_anchor(group, key)}")
    return meter(figure.mean or 0, 1, text) if key in FAULTS else text


def _routes(names: list[str], rows: list[Row]) -> Markup:
    """A row for each incident, and a column for each bundle."""
    table = []
    for incident in sorted({row["incident"] for row in rows if row["route"]}):
        routed = [row for row in rows if row["route"] and row["incident"] == incident]
        taken = [Counter(row["route"] for row in routed if row["name"] == name) for name in names]
        differ = len({frozenset(routes) for routes in taken if routes}) > 1
        cells = [", ".join(f"{r}: {n}" for r, n in routes.items()) or "-" for routes in taken]
        table.append([incident, *cells, tag("mark", "bundles differ") if differ else ""])
    return _table(["incident", *names, ""], table) if table else tag("p", "No route was chosen.")


def _design(group: Group, incidents: dict[str, Incident]) -> Markup:
    """Its counts as links, and its cells, which the style shows for the count that is chosen."""
    counts = Counter(key for row in group.cells for key in _counted_in(row))
    links, headings = [], []
    for key in filter(counts.get, COUNTS):
        text, anchor = f"{words.title(key)}: {counts[key]}", _anchor(group, key)
        headings.append(tag("h4", f"{group.pattern}, {text}", id=anchor, class_=key))
        if key in BUTTONS:
            links.append(tag("a", text, href=f"#{anchor}", class_="fault" * (key in FAULTS)))
    return tag(
        "section",
        tag("p", tag("strong", group.pattern), ". ", DESIGNS.get(group.pattern)),
        tag("p", links, class_="counts"),
        headings,
        [_cell(row, incidents[row["incident"]]) for row in group.cells],
        class_="cells",
    )


def _counted_in(row: Row) -> list[str]:
    found = row["evaluation"]
    if not found:
        return ["all_cells", "unfinished"]
    wrong_value = ["hard_failures"] if found["grounding"]["hard_failures"] else []
    return ["all_cells", f"{found['cause']}_cause", *wrong_value, found["stance"]]


def _cell(row: Row, incident: Incident) -> Markup:
    found, keys = row["evaluation"] or {}, _counted_in(row)
    suspects = " and ".join(cause.name for cause in incident.causes if cause.supported)
    facts = [("a fitting answer", FITTING[incident.stance].format(suspects or "its suspect"))]
    if found:
        facts += words.verdict_rows(found)
        facts.append(("key evidence", words.number_text("key_evidence", row.get("key_evidence"))))
    else:
        facts.append(("it stopped as", f"{row['status']} ({row['detail']})"))
    calls = [
        (step["name"], step["chosen_by"], step["outcome"].replace("_", " "), _step_text(step))
        for step in row["trajectory"]
    ]
    marks = [join(" ", tag("mark", words.title(key))) for key in keys if key in FAULTS]
    return tag(
        "details",
        tag("summary", f"{row['incident']}, run {row['repeat']}", marks),
        definitions(facts),
        tag("p", row["answer"], class_="prose panel") if row["answer"] else None,
        [_claim(claim) for claim in found.get("claims", [])],
        _table(["call", "chosen by", "outcome", ""], calls),
        class_=" ".join(keys),
    )


def _claim(claim: Json) -> Markup:
    (_, verdict), *grounds = words.claim_rows(claim)
    emphasis = "mark" if claim["kind"] == "unsupported" else "strong"
    return tag(
        "div",
        tag("p", claim["sentence"]),
        tag("p", tag(emphasis, verdict.replace("_", " ", 1))),
        [tag("p", f"{how}: {line}", class_="soft") for how, line in grounds],
        class_="claim",
    )


def _step_text(step: Json) -> Markup | None:
    summary = "reply" if step["arguments"] is None else json.dumps(step["arguments"])
    return details(summary, tag("pre", step["output"])) if step["output"] else None
