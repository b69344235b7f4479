"""An evidence pack as one page. What it cannot show comes before what it does."""

import json
from collections import Counter, defaultdict

from project.incidents.packs.plan import Json
from project.incidents.packs.summary import COSTS, QUALITY, Group, unfinished, warnings
from project.models.seam import STAND_IN_NOTICE
from project.views.incidents import claim_verdict, figure_text
from project.views.page import Markup, details, html_table, join, page, tag


def pack_report(manifest: Json, rows: list[Json], groups: list[Group]) -> bytes:
    models = [*manifest["bundles"], *filter(None, [manifest["judge"]])]
    offline = any(bundle["provider"] == "offline" for bundle in models)
    cautions = [tag("li", warning) for warning in warnings(manifest, groups)]
    method = "Finished cells only. Brackets hold 95% intervals, where there are repeats."
    return page(
        "North Quay Lab: evidence pack",
        tag("p", tag("strong", STAND_IN_NOTICE), class_="notice") if offline else None,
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
    )


def _bundle_section(name: str, groups: list[Group], method: str) -> Markup:
    def figures(keys: list[str]) -> Markup:
        shown = [key for key in keys if key != "cost" or any(g.figures[key].n for g in groups)]
        rows = [[g.pattern, *(figure_text(key, g.figures[key]) for key in shown)] for g in groups]
        return html_table(["pattern", *(key.replace("_", " ") for key in shown)], rows, "figures")

    availability = [
        (
            f"{number}. {g.pattern}",
            f"{g.statuses['ok']} of {g.statuses.total()}",
            unfinished(g) or "-",
        )
        for number, g in enumerate(groups, start=1)
    ]
    left = tag("div", tag("h3", "Grounding against overclaims"), _chart(groups))
    right = tag(
        "div", tag("h3", "Availability"), html_table(["pattern", "finished", "else"], availability)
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
    """Each pattern is a dot, numbered as under Availability. Dots that are close share a label."""

    def place(grounding: float, overclaims: float) -> tuple[int, int]:
        return round(62 + 260 * grounding), round(200 - 170 * overclaims)

    marks = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        (x, bottom), (left, y), (right, top) = place(share, 0), place(0, share), place(1, 1)
        marks.append(tag("path", d=f"M{x} {top}V{bottom}M{left} {y}H{right}"))
        marks.append(tag("text", f"{share:.0%}", x=x, y=bottom + 20))
        marks.append(tag("text", f"{share:.0%}", x=left - 22, y=y + 4))
    labels: dict[tuple[int, int], list[int]] = {}
    for number, group in enumerate(groups, start=1):
        grounding, overclaims = (group.figures[key].mean for key in ("grounding", "overclaimed"))
        if grounding is not None and overclaims is not None:
            x, y = place(grounding, overclaims)
            marks.append(tag("circle", tag("title", group.pattern), cx=x, cy=y, r=5))
            close = (spot for spot in labels if abs(spot[0] - x) < 45 and abs(spot[1] - y) < 18)
            labels.setdefault(next(close, (x, y)), []).append(number)
    for (x, y), numbers in labels.items():
        marks.append(tag("text", ",".join(map(str, numbers)), x=x, y=y - 10, class_="point"))
    marks.append(tag("text", "grounding (right is better)", x=192, y=240))
    marks.append(
        tag("text", "overclaims (low is better)", transform="translate(12 115) rotate(-90)")
    )
    note = "Numbers are those under Availability. A pattern with no grounding score has no dot."
    chart = tag("svg", marks, viewBox="0 0 370 248", width=480, class_="chart", role="img")
    return join(chart, tag("p", note, class_="soft"))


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
