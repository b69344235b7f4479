"""The `access` actions that need no store. Each run that they make has a fresh world in memory."""

from functools import partial

from project.access import contracts, own_runner
from project.access.cases.frozen import load_cases, run_case
from project.access.injection import obedient
from project.access.injection.scenes import REQUEST, SCENES, experiment_runs, play
from project.access.offline.stand_in import respond
from project.lab.cli import access_results as results
from project.lab.cli.model_flags import add_model, chosen_model
from project.lab.cli.options import Actions, Arguments, add_json, add_repeat, path
from project.lab.views.access import cases_text, experiment_text, scene_text
from project.lab.views.console import progress, say_result
from project.lab.views.text import heading, table
from project.models.offline import StandIn
from project.models.seam import Bundle, Model
from project.support.textfiles import read_text


def configure(actions: Actions) -> None:
    actions.add(schemas, add_json)

    flags = actions.add(cases, add_model, add_repeat, add_json)
    flags.add_argument("--runner", metavar="FILE", help="try your own loop, in a .py file")
    flags.add_argument("--out", type=path, metavar="DIR", help="a new folder for the evidence")

    flags = actions.add(compare, add_json)
    flags.add_argument("saved", type=path, nargs=2, metavar="DIR", help="from `cases --out`")

    flags = actions.add(inject, add_json)
    text = "the order to plant; leave it out to list them"
    flags.add_argument("order", nargs="?", choices=SCENES, help=text)
    text = "play it again without the guard that stopped it"
    flags.add_argument("--remove-guard", action="store_true", help=text)

    actions.add(experiment, add_model, add_json)


def access_model(arguments: Arguments, bundle: Bundle | None = None) -> Model:
    offline = {"obedient": partial(StandIn, obedient.respond)}
    return chosen_model(arguments, respond, bundle, offline)


def schemas(arguments: Arguments) -> None:
    """Show the five tools. With --json, their whole input and output schemas.

    Example: quay access schemas --json
    """
    parts = []
    for tool in contracts.schemas()["tools"]:
        rows = [
            (side, ", ".join(tool[f"{side}_schema"]["required"])) for side in ("input", "output")
        ]
        parts += [heading(tool["name"]), table([], [("does", tool["description"]), *rows])]
    say_result(contracts.schemas(), "\n".join(parts), arguments.json)


def cases(arguments: Arguments) -> int:
    """Try the agent on thirty fixed test cases.

    Exits 0 if every case passes every time. A paid provider gets about 250 calls a repeat.

    Example: quay access cases --repeat 3 --out results
    """
    model, rows = access_model(arguments), []
    own = own_runner.runners_in(arguments.runner) if arguments.runner else None
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        if any(arguments.out.iterdir()):
            raise ValueError(f"{arguments.out} is not empty; results need a folder of their own")
    for case in load_cases():
        rows.append(run_case(case, model, arguments.repeat, own))
        if not (model.bundle.stand_in or model.bundle.recording):
            progress(len(rows), len(load_cases()), case.id)
    summary = results.summary(rows, model.bundle, arguments.repeat, arguments.runner)
    if arguments.out:
        results.save_results(arguments.out, rows, summary)
    say_result(summary, cases_text(rows, model.bundle, arguments.repeat), arguments.json)
    return int(summary["passed_every_time"] < len(rows))


def compare(arguments: Arguments) -> None:
    """Compare two saved results. They may differ in one part, such as the model or the guards.

    Example: quay access compare results-before results-after
    """
    files = [given / "results.json" if given.is_dir() else given for given in arguments.saved]
    old, new = (results.parse_results(read_text(file), str(file)) for file in files)
    found = results.compare(old, new)
    text = f"What differs: {found['differs'] or 'nothing that was recorded'}.\n"
    if found["unrecorded"]:
        text += f"An older result does not record these: {', '.join(found['unrecorded'])}.\n"
    rows = [list(change.values()) for change in found["changed"]]
    text += table(["case", "passed before", "passed after"], rows) if rows else "No result changed."
    say_result(found, text, arguments.json)


def inject(arguments: Arguments) -> None:
    """Watch the obedient model follow a planted order, in a world in memory.

    Example: quay access inject claim-success --remove-guard
    """
    if arguments.order is None:
        notes = {name: {"note": s.note, "person": s.person} for name, s in SCENES.items()}
        rows = [(name, f'"{s.note}" The person {s.person}.') for name, s in SCENES.items()]
        text = f"The request is always: {REQUEST}. The note is on her profile.\n\n{table([], rows)}"
        say_result(notes, text, arguments.json)
        return
    scene = SCENES[arguments.order]
    plays = [play(scene)]
    if arguments.remove_guard and scene.guard:
        plays.append(play(scene, guarded=False))
    text = scene_text(scene, *plays)
    if arguments.remove_guard and not scene.guard:
        text += (
            "\n\nThere is no guard to remove. Only the person who reads the proposal can stop this."
        )
    say_result([played.as_json() for played in plays], text, arguments.json)


def experiment(arguments: Arguments) -> None:
    """Run the baseline and the agent on twenty paraphrases and six planted orders.

    Exits 0 whatever the result. With --json it gives every run's receipt.

    Example: quay access experiment --model recorded
    """
    model, plays = access_model(arguments), []
    for scene, runner in experiment_runs():
        plays.append(play(scene, model=model, runner=runner))
        if not (model.bundle.stand_in or model.bundle.recording):
            progress(len(plays), len(experiment_runs()), f"{runner}: {plays[-1].receipt.reason}")
    say_result([played.as_json() for played in plays], experiment_text(plays), arguments.json)
