"""`quay access cases` and `quay access compare`."""

from pathlib import Path

from project.access.cases import results
from project.access.cases.frozen import load_cases, run_case
from project.access.receipts import Json
from project.lab.cli import options
from project.lab.cli.access_flags import access_model, runner_from
from project.lab.cli.model_flags import add_model
from project.lab.cli.options import Arguments, Parser, add_repeat
from project.lab.views.access import cases_text
from project.lab.views.bundles import bundle_text
from project.lab.views.console import Refused, progress, say, say_json
from project.lab.views.text import table
from project.support.textfiles import read_text


def add_flags(casing: Parser, comparing: Parser) -> None:
    add_model(casing)
    add_repeat(casing)
    casing.add_argument("--runner", metavar="FILE", help="try your own loop, in a .py file")
    casing.add_argument(
        "--out", type=options.path, metavar="DIR", help="a new folder for the evidence"
    )
    comparing.add_argument(
        "saved", type=options.path, nargs=2, metavar="DIR", help="from `cases --out`"
    )


def cases(arguments: Arguments) -> int:
    """Try the agent on thirty fixed test cases.

    Exits 0 if every case passes every time. A paid provider gets about 250 calls a repeat.

    Example: quay access cases --repeat 3 --out results
    """
    model, rows, file = access_model(arguments), [], arguments.runner
    own = runner_from(file) if file else None
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        if any(arguments.out.iterdir()):
            raise ValueError(f"{arguments.out} is not empty; results need a folder of their own")
    for case in load_cases():
        rows.append(run_case(case, model, arguments.repeat, own))
        if not (model.bundle.stand_in or model.bundle.recording):
            progress(len(rows), len(load_cases()), case.id)
    summary = results.summary(rows, model.bundle, arguments.repeat, Path(file) if file else None)
    if arguments.out:
        results.save_results(arguments.out, rows, summary)
    if arguments.json:
        say_json(summary)
    else:
        times = f" all {arguments.repeat} times" if arguments.repeat > 1 else ""
        say(f"{bundle_text(model.bundle)}\n\n{cases_text(rows)}")
        say(f"\n{summary['passed_every_time']} of {len(rows)} cases passed{times}.")
        _name_a_crash(rows)
    return int(summary["passed_every_time"] < len(rows))


def _name_a_crash(rows: list[Json]) -> None:
    runs = [trial["receipt"] for row in rows for trial in row["trials"]]
    for detail in dict.fromkeys(run["detail"] for run in runs if run["reason"] == "interrupted"):
        say(f"Interrupted: {detail}")


def compare(arguments: Arguments) -> None:
    """Compare two saved results. They may differ in one part, such as the model or the guards.

    Example: quay access compare results-before results-after
    """
    paths = [path / "results.json" if path.is_dir() else path for path in arguments.saved]
    try:
        found = results.compare(*(results.parse_results(read_text(p), str(p)) for p in paths))
    except results.Declined as declined:
        raise Refused(str(declined)) from None
    if arguments.json:
        say_json(found)
        return
    say(f"What differs: {found['differs'] or 'nothing that was recorded'}.")
    if found["unrecorded"]:
        say(f"An older result does not record these: {', '.join(found['unrecorded'])}.")
    rows = [list(change.values()) for change in found["changed"]]
    say(table(["case", "passed before", "passed after"], rows) if rows else "No result changed.")
