"""Module 4: analyse a fictional incident with one of six designs, and measure the answers.

Example: quay incident run INC-001 --pattern agent
"""

from pathlib import Path

from project import __version__
from project.incidents.evaluation import layers
from project.incidents.evaluation.review import REVIEWERS
from project.incidents.fallible import RATES, Fallible
from project.incidents.fixtures import INCIDENT_IDS, Incident, load
from project.incidents.own_incident import parse_incident
from project.incidents.packs import folder as pack
from project.incidents.packs import plan, summary
from project.incidents.packs.benchmark import CapReached, rescored, run_cells
from project.incidents.runner import PATTERNS, run_pattern
from project.incidents.stand_in import respond
from project.lab.cli import options
from project.lab.cli.model_flags import add_cost, add_model, chosen_model
from project.lab.cli.options import Arguments, Parser
from project.lab.views.console import Refused, progress, say, say_result, warn
from project.lab.views.csvfile import csv_bytes
from project.lab.views.incidents import evaluation_text, pack_text, result_text
from project.lab.views.pack_report import pack_report
from project.lab.views.text import counted, paragraph
from project.models.cost import Prices
from project.models.seam import Bundle, Model, bundle_from, for_repeat
from project.support.textfiles import read_text
from project.support.writing import SUMS, locked

INCIDENT_HELP = f"{', '.join(INCIDENT_IDS)}, or a TOML file of your own"


def configure(parser: Parser) -> None:
    actions = options.Actions(parser)
    actions.add(show, _add_incident)

    flags = actions.add(run, _add_incident, _add_model, options.add_json)
    text = "the design (default augmented)"
    flags.add_argument("--pattern", choices=PATTERNS, default="augmented", help=text)
    text = "with --model recorded or fallible, play this repeat of a benchmark"
    options.add_count(flags, "--from-repeat", None, text)

    flags = actions.add(evaluate, _add_incident, _add_model, _add_reviewers, options.add_json)
    flags.add_argument("file", type=Path, metavar="FILE", help="the answer, as text or Markdown")

    flags = actions.add(benchmark, _add_out, _add_model, _add_reviewers, add_cost)
    options.add_repeat(flags)
    text = "a TOML file, instead of the provider flags"
    flags.add_argument("--bundles", type=options.path, metavar="FILE", help=text)
    text = "only this design; may be repeated"
    flags.add_argument("--pattern", action="append", choices=PATTERNS, help=text)
    text = f"{INCIDENT_HELP}; may be repeated"
    flags.add_argument("--incident", action="append", metavar="INCIDENT", help=text)

    actions.add(verify, _add_pack)
    actions.add(rescore, _add_pack, _add_out)


def _add_incident(parser: Parser) -> None:
    parser.add_argument("incident", metavar="INCIDENT", help=INCIDENT_HELP)


def _add_model(parser: Parser) -> None:
    add_model(parser)
    options.add_count(parser, "--seed", None, "for --model fallible (default 0)")
    for name, (default, meaning) in RATES.items():
        text = f"the chance that {meaning} (default {default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="P", help=text)


def _add_reviewers(parser: Parser) -> None:
    text = "layer 4: let the author's own model rescue paraphrases"
    parser.add_argument("--escalate", action="store_true", help=text)
    text = "layer 5: let another model rescue paraphrases; FILE is its bundle, in TOML"
    parser.add_argument("--judge", type=Path, metavar="FILE", help=text)


def _add_pack(parser: Parser) -> None:
    parser.add_argument("pack", type=options.path, metavar="DIR", help="a finished pack")


def _add_out(parser: Parser) -> None:
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="a new pack")


def show(arguments: Arguments) -> None:
    """Print all the evidence that a model can be given.

    Example: quay incident show INC-001
    """
    incident = _incident(arguments.incident)
    say(paragraph(f"{incident.brief}\n\n{incident.evidence()}"))


def run(arguments: Arguments) -> int:
    """Run one pattern on one incident.

    Exits 0 only for a finished answer.

    Example: quay incident run INC-001 --pattern routing
    """
    model = _model(arguments)
    if arguments.from_repeat is not None:
        model = for_repeat(model, arguments.from_repeat)
    result = run_pattern(arguments.pattern, _incident(arguments.incident), model)
    say_result(result.as_json(), result_text(result), arguments.json)
    if result.pattern == "agent" and result.answer and not result.tool_calls:
        warn("The agent read no evidence. `quay probe` tests whether tools reach this model.")
    return int(result.status != "ok")


def evaluate(arguments: Arguments) -> None:
    """Score any answer, sentence by sentence.

    Exits 0 whatever the verdict. The provider flags name the model that wrote the answer.

    Example: quay incident evaluate INC-001 answer.md
    """
    incident, model = _incident(arguments.incident), _model(arguments)
    author = model.bundle if arguments.escalate or not model.bundle.stand_in else None
    judge = _judge(arguments)
    reviewers = model if arguments.escalate else None, judge.model if judge else None
    found = layers.evaluate(incident, read_text(arguments.file), author, *reviewers).as_json()
    notices = [reviewer.bundle.notice for reviewer in reviewers if reviewer]
    notice = " ".join(dict.fromkeys(filter(None, notices))) or None
    text = evaluation_text(found, incident.stance) + (f"\n{paragraph(notice)}" if notice else "")
    say_result({**found, "notice": notice}, text, arguments.json)


def benchmark(arguments: Arguments) -> int:
    """Run every design on every incident, and save the results in a new folder, called a pack.

    If it is interrupted, the same command goes on from the last finished cell. Exits 1 if a
    reviewer failed every time that it was called.

    Example: quay incident benchmark --out pack --repeat 3
    """
    planned, out = _plan(arguments), arguments.out
    total = len(planned.cells())
    with locked(out):
        rows = pack.begin(out, planned.manifest(__version__), plan.provenance())
        try:
            for row in run_cells(planned, out, rows, arguments.max_cost):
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
    manifest, rows = pack.read(arguments.pack)
    manifest |= {**plan.scoring(), "escalate": False, "judge": None}
    manifest["rescored_from"] = pack.digest(arguments.pack / SUMS)
    with locked(arguments.out):
        provenance = {"rescored": {"version": __version__, **plan.provenance()}}
        done = pack.begin(arguments.out, manifest, provenance)
        for row in rows[len(done) :]:
            incident = plan.incident_in(manifest, row["incident"])
            pack.append(arguments.out, rescored(row, incident))
        _finish(arguments.out)


def _model(arguments: Arguments, bundle: Bundle | None = None) -> Model:
    return chosen_model(arguments, respond, bundle, offline={"fallible": Fallible})


def _incident(name: str) -> Incident:
    path = Path(name)
    if name.strip().upper() in INCIDENT_IDS or not (path.suffix or path.is_file()):
        return load(name)
    text = read_text(path)
    try:
        return parse_incident(text, path.stem)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _judge(arguments: Arguments) -> plan.NamedModel | None:
    if arguments.judge is None:
        return None
    judge, *others = _bundles_in(arguments.judge, arguments)
    if others:
        raise ValueError(f"{arguments.judge}: a judge is exactly one [[bundle]]")
    return judge


def _bundles_in(path: Path, arguments: Arguments) -> list[plan.NamedModel]:
    bundles = plan.parse_bundles(read_text(path), str(path))
    if arguments.record and (len(bundles) > 1 or arguments.judge):
        raise ValueError("--record saves one model's replies, so give one bundle and no --judge")
    return [plan.NamedModel(name, _model(arguments, b), prices) for name, b, prices in bundles]


def _plan(arguments: Arguments) -> plan.Plan:
    flagged = bundle_from(vars(arguments))
    prices = Prices.given(arguments.price_in, arguments.price_out)
    judge, cap = _judge(arguments), arguments.max_cost
    if not arguments.bundles:
        models = [plan.NamedModel(plan.name_of(flagged), _model(arguments), prices)]
    elif prices or flagged != Bundle():
        raise ValueError("with --bundles, put the provider's settings and prices in the file")
    else:
        models = _bundles_in(arguments.bundles, arguments)
    if cap is not None and not 0 <= cap < 1e12:
        raise ValueError(f"--max-cost must be a number from 0 to below 1e12, not {cap}")
    if cap is not None and not all(named.prices for named in filter(None, [*models, judge])):
        raise ValueError("--max-cost needs both prices for every bundle")
    patterns = [name for name in PATTERNS if name in (arguments.pattern or PATTERNS)]
    by_id: dict[str, Incident] = {}
    for incident in map(_incident, arguments.incident or INCIDENT_IDS):
        if by_id.setdefault(incident.id, incident) != incident:
            raise ValueError("two incident files have the same name; give each its own `id`")
    incidents = [by_id[name] for name in sorted(by_id)]
    return plan.Plan(models, patterns, incidents, arguments.repeat, arguments.escalate, judge)


def _finish(out: Path) -> int:
    manifest, rows = pack.read(out)
    try:
        groups = summary.summarise(manifest, rows)
        report = pack_report(manifest, rows, groups)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{out / 'runs.jsonl'} is damaged: {error!r}") from None
    pack.freeze(out, {"summary.csv": csv_bytes(summary.as_table(groups)), "report.html": report})
    say(f"{pack_text(manifest, rows, groups)}\nOpen {out / 'report.html'}")
    reviews = [summary.review_statuses(rows, layer) for layer in REVIEWERS]
    return int(any(statuses and not statuses["ok"] for statuses in reviews))
