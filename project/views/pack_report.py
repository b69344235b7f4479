"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter, defaultdict

from project.incidents.packs.plan import Json
from project.incidents.packs.summary import COSTS, QUALITY, Figure, Group, unfinished, warnings
from project.models.seam import STAND_IN_NOTICE
from project.views.incidents import claim_verdict, figure_text
from project.views.page import Markup, details, html_table, join, page, tag


def pack_report(manifest: Json, rows: list[Json], groups: list[Group]) -> bytes:
    models = [*manifest["bundles"], *filter(None, [manifest["judge"]])]
    offline = [bundle["name"] for bundle in models if bundle["provider"] == "offline"]
    notice = f"{STAND_IN_NOTICE} It applies to: {', '.join(dict.fromkeys(offline))}."
    cautions = [tag("li", warning) for warning in warnings(manifest, groups)]
    method = "Finished cells only. Brackets hold 95% intervals, where there are repeats."
    return page(
        "North Quay Lab: evidence pack",
        tag("p", tag("strong", notice), class_="notice") if offline else None,
        tag("p", f"{len(rows)} cells on fictional incidents. Each result belongs to its bundle."),
        tag("ul", cautions),
        [
            _bundle_section(bundle["name"], [g for g in groups if g.name == bundle["name"]], method)
            for bundle in manifest["bundles"]
        ],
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


def _bundle_section(name: str, groups: list[Group], method: str) -> Markup:
    def figures(keys: list[str]) -> Markup:
        shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
        rows = [[g.pattern, *(figure_text(key, g.figures[key]) for key in shown)] for g in groups]
        return html_table(["pattern", *(key.replace("_", " ") for key in shown)], rows, "figures")

    availability = [
        (
            g.pattern,
            f"{g.statuses['ok']} of {g.statuses.total()}",
            unfinished(g) or "-",
        )
        for g in groups
    ]
    left = tag("div", tag("h3", "Grounding against overclaims"), _chart(groups))
    right = tag(
        "div",
        tag("h3", "Availability"),
        html_table(["pattern", "finished", "the rest"], availability),
    )
    return join(
        tag("h2", f"Bundle {name}"),
        tag("div", left, right, class_="columns"),
        tag("h3", "Quality"),
        tag(
            "p",
            method,
            " Hard failures, overclaimed and aligned are shares of answers.",
            class_="soft",
        ),
        figures(QUALITY),
        tag("h3", "Spent on a finished answer, on average"),
        figures(COSTS),
    )


def _chart(groups: list[Group]) -> Markup:
    """A row a pattern, with its two bars side by side and a line for each interval."""
    panels = {"grounding": (0, "longer is better"), "overclaimed": (185, "shorter is better")}
    marks = []
    for key, (left, advice) in panels.items():
        marks.append(tag("text", key, x=left, y=12, class_="title"))
        marks.append(tag("text", advice, x=left, y=26))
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


def _routes(manifest: Json, rows: list[Json]) -> Markup:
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


def _cell(row: Json) -> Markup:
    evaluation = row["evaluation"] or {}
    verdict = evaluation.get("stance") or f"{row['status']}: {row['detail']}"
    steps = [
        (step["chosen_by"], step["name"], step["outcome"], _step_text(step))
        for step in row["trajectory"]
    ]
    claims = [(claim["sentence"], claim_verdict(claim)) for claim in evaluation.get("claims", [])]
    reviews = [
        tag(
            "p",
            f"{layer}: {review['status']}, rescued {len(review['rescued'])}",
            " (self-judged)" * review["self_judged"],
        )
        for layer in ("escalation", "judge")
        if (review := evaluation.get(layer))
    ]
    return details(
        f"{row['incident']}, {row['name']}, run {row['repeat']}: {verdict}",
        tag("p", row["answer"], class_="prose panel") if row["answer"] else None,
        html_table(["sentence", "verdict"], claims) if claims else None,
        reviews,
        html_table(["chosen by", "step", "outcome", ""], steps),
    )


def _step_text(step: Json) -> Markup | None:
    summary = "reply" if step["arguments"] is None else json.dumps(step["arguments"])
    return details(summary, tag("pre", step["output"])) if step["output"] else None
