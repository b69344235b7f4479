"""`quay incident benchmark`, `verify` and `rescore`."""

import os
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from project import __version__
from project.incidents.fixtures import INCIDENT_IDS
from project.incidents.packs import folder as pack
from project.incidents.packs.benchmark import CapReached, rescored, run_cells
from project.incidents.packs.plan import (
    Json,
    NamedModel,
    Plan,
    commit,
    incident_in,
    name_of,
    parse_bundles,
    scoring,
)
from project.incidents.packs.summary import as_table, review_failures, summarise, warnings
from project.incidents.runner import PATTERNS
from project.lab.cli import options
from project.lab.cli.incident_flags import INCIDENT_HELP, chosen_incident, incident_model
from project.lab.cli.model_flags import add_cost
from project.lab.cli.options import Arguments, Parser
from project.lab.views.bundles import bundle_text
from project.lab.views.console import Refused, progress, say
from project.lab.views.csvfile import csv_bytes
from project.lab.views.incidents import coverage_text, mean_text
from project.lab.views.pack_report import pack_report
from project.lab.views.text import counted, heading, paragraph, table
from project.models.cost import Prices
from project.models.seam import Bundle, bundle_from
from project.support.textfiles import read_text
from project.support.writing import SUMS, locked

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


def add_flags(benchmarking: Parser, verifying: Parser, rescoring: Parser) -> None:
    for action in (verifying, rescoring):
        action.add_argument("pack", type=options.path, metavar="DIR", help="a finished pack")
    for action in (benchmarking, rescoring):
        action.add_argument(
            "--out", type=options.path, required=True, metavar="DIR", help="the new pack"
        )
    add = benchmarking.add_argument
    add(
        "--bundles",
        type=options.path,
        metavar="FILE",
        help="a TOML file, instead of the provider flags",
    )
    add("--pattern", action="append", choices=PATTERNS, help="only this design; may be repeated")
    add("--incident", action="append", metavar="INCIDENT", help=f"{INCIDENT_HELP}; may be repeated")
    options.add_repeat(benchmarking)
    add_cost(benchmarking)


def benchmark(arguments: Arguments) -> int:
    """Run every design on every incident, and save the results in a new folder, called a pack.

    If it is interrupted, the same command goes on from the last finished cell. Exits 1 if a
    reviewer failed every time that it was called.

    Example: quay incident benchmark --out pack --repeat 3
    """
    plan, out = _plan(arguments), arguments.out
    total = len(plan.cells())
    with locked(out):
        rows = pack.begin(out, plan.manifest(__version__), _provenance())
        try:
            for row in run_cells(plan, out, rows, arguments.max_cost):
                rows.append(row)
                progress(len(rows), total, "{name} {incident} {pattern}: {status}".format(**row))
        except CapReached as cap:
            raise Refused(
                f"{cap}. The pack keeps {counted(len(rows), 'cell')}; raise --max-cost to go on"
            ) from None
        return _finish(out)


def verify(arguments: Arguments) -> int:
    """Name every changed, missing or added file in a pack, and exit 1 if there is one.

    Example: quay incident verify pack
    """
    faults = pack.verify(arguments.pack)
    say("\n".join(faults) or f"Every file in {arguments.pack} matches {SUMS}.")
    return int(bool(faults))


def rescore(arguments: Arguments) -> None:
    """Score a pack's stored answers again, into a new pack. It calls no model.

    Example: quay incident rescore pack --out pack-rescored
    """
    if faults := [fault for fault in pack.verify(arguments.pack) if not fault.startswith("added")]:
        raise Refused(f"{arguments.pack} is not as it was frozen: {'; '.join(faults)}")
    if Path(os.path.realpath(arguments.out)).is_relative_to(os.path.realpath(arguments.pack)):
        raise ValueError("--out must be outside the pack, which is never changed")
    manifest, rows = pack.read(arguments.pack)
    manifest |= {**scoring(), "escalate": False, "judge": None}
    manifest["rescored_from"] = pack.digest(arguments.pack / SUMS)
    with locked(arguments.out):
        provenance = {"rescored": {"version": __version__, **_provenance()}}
        done = pack.begin(arguments.out, manifest, provenance)
        for row in rows[len(done) :]:
            pack.append(arguments.out, rescored(row, incident_in(manifest, row["incident"])))
        _finish(arguments.out)


def chosen_judge(arguments: Arguments) -> NamedModel | None:
    if arguments.judge is None:
        return None
    if arguments.record:
        raise ValueError("--record saves one model's replies, so it cannot be used with --judge")
    (name, bundle, prices), *others = parse_bundles(
        read_text(arguments.judge), str(arguments.judge)
    )
    if others:
        raise ValueError(f"{arguments.judge}: a judge is exactly one [[bundle]]")
    return NamedModel(name, incident_model(arguments, bundle), prices)


def _plan(arguments: Arguments) -> Plan:
    flagged = bundle_from(vars(arguments))
    bundles = [(name_of(flagged), flagged, Prices.given(arguments.price_in, arguments.price_out))]
    if arguments.bundles:
        if bundles[0][1:] != (Bundle(), None):
            raise ValueError("with --bundles, put the provider's settings and prices in the file")
        bundles = parse_bundles(read_text(arguments.bundles), str(arguments.bundles))
    if arguments.record and len(bundles) > 1:
        raise ValueError("--record saves one model's replies; record each bundle to its own file")
    models = [NamedModel(name, incident_model(arguments, b), p) for name, b, p in bundles]
    judge, cap = chosen_judge(arguments), arguments.max_cost
    if cap is not None and not 0 <= cap < 1e12:
        raise ValueError(f"--max-cost must be a number from 0 to below 1e12, not {cap}")
    if cap is not None and not all(e.prices for e in filter(None, [*models, judge])):
        raise ValueError("--max-cost needs both prices for every bundle")
    patterns = [name for name in PATTERNS if name in (arguments.pattern or PATTERNS)]
    incidents = [chosen_incident(name) for name in set(arguments.incident or INCIDENT_IDS)]
    own = {incident.id: incident for incident in incidents if incident.id not in INCIDENT_IDS}
    if any(incident != own.get(incident.id, incident) for incident in incidents):
        raise ValueError("two incident files have the same name; give each its own `id`")
    names = sorted({incident.id for incident in incidents})
    return Plan(models, patterns, names, arguments.repeat, arguments.escalate, judge, own)


def _provenance() -> Json:
    return {"commit": commit(), "begun": datetime.now(UTC).isoformat(timespec="seconds")}


def _finish(out: Path) -> int:
    manifest, rows = pack.read(out)
    try:
        groups = summarise(manifest, rows)
        report = pack_report(manifest, rows, groups)
    except (KeyError, TypeError) as error:
        advice = "If it was edited, restore it, or choose a new --out"
        raise ValueError(f"{out / 'runs.jsonl'} cannot be read ({error!r}). {advice}") from None
    pack.freeze(out, {"summary.csv": csv_bytes(as_table(groups)), "report.html": report})
    for bundle in manifest["bundles"]:
        say(heading(bundle["name"]))
        say(bundle_text(bundle_from(bundle)))
        lines = [
            [g.pattern, f"{g.statuses['ok']}/{g.statuses.total()}"]
            + [mean_text(key, g.figures[key]) for key in COLUMNS]
            for g in groups
            if g.name == bundle["name"]
        ]
        say(table(["pattern", "finished", *COLUMNS.values()], lines, indent=0))
        say(paragraph(coverage_text(rows, bundle["name"])))
    failed = [row for row in rows if row["status"] != "ok"]
    for status, times in Counter(row["status"] for row in failed).most_common(1):
        details = Counter(row["detail"] for row in failed if row["status"] == status)
        detail, alike = details.most_common(1)[0]
        commonest = f"\nThe commonest failure was {status}, in {counted(times, 'cell')}."
        say(paragraph(f"{commonest} In {alike} of those: {detail}"))
    failures = review_failures(rows)
    cautions = [*warnings(manifest, groups), *(text for text, _ in failures)]
    say(paragraph("\n".join(["", KEY, *cautions, f"Open {out / 'report.html'}"])))
    return int(any(always for _, always in failures))
