"""Check a workbook: progress by module, feedback, and the next thing to do.

Exits 0 when nothing is failed or not started (unstarted stretch exercises aside), else 1.
Your tests are run with your own permissions.

Example: quay check workbook --exercise m1-traces
"""

import re
from itertools import groupby
from pathlib import Path

from project.cli import options
from project.course.checking.check import SECONDS, check_all
from project.course.exercises import Verdict, select
from project.course.workbook import read_workbook
from project.places import QUAY, SOLUTIONS
from project.views.console import say, say_json
from project.views.text import heading, paragraph

COLOURS = {"passed": "green", "failed": "red", "self_review": "yellow"}


def configure(parser: options.Parser) -> None:
    options.add_workbook(parser)
    options.add_count(parser, "--module", None, "check only this module")
    parser.add_argument("--exercise", metavar="ID", help="check only this exercise")
    options.add_timeout(parser, SECONDS, "the time limit for one run of your tests")
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    exercises = select(arguments.module, arguments.exercise)
    folder = Path(arguments.workbook)
    if not folder.exists():
        raise ValueError(f"there is no workbook at {folder}. {_advice(arguments)}")
    (verdicts,) = check_all(exercises, [read_workbook(folder)], arguments.timeout)
    if arguments.json:
        rows = [
            {"id": v.exercise.id, "kind": v.exercise.kind, "status": v.status, "message": v.message}
            for v in verdicts
        ]
        say_json({"exercises": rows})
    else:
        _show(verdicts, folder)
    return int(any(verdict.needs_work for verdict in verdicts))


def _advice(arguments: options.Arguments) -> str:
    if narrowing := re.fullmatch(r"(?:module)?(\d)|m\d-.+", arguments.workbook):
        flag = f"--module {narrowing[1]}" if narrowing[1] else f"--exercise {narrowing[0]}"
        return f"Did you mean: {QUAY} check {flag}"
    for place in (".", ".."):
        if any(Path(place).glob("module?/answers.md")):
            return f"You are inside one, so use: {QUAY} check {place}"
    return f"Make one with: {QUAY} init{options.workbook_argument(arguments)}"


def _show(verdicts: list[Verdict], folder: Path) -> None:
    for module, group in groupby(verdicts, lambda verdict: verdict.exercise.module):
        mine = list(group)
        core = [verdict for verdict in mine if not verdict.exercise.stretch] or mine
        done = sum(verdict.status in ("passed", "self_review") for verdict in core)
        say(heading(f"Module {module}: {done} of {len(core)} done"))
        for verdict in mine:
            exercise = verdict.exercise
            say(f"{verdict.status:12} {exercise.id}: {exercise.title}", COLOURS.get(verdict.status))
            if verdict.status != "not_started" or verdict.noticed:
                say(paragraph(verdict.message, 13))
    unfinished = [v for v in verdicts if v.status == "failed"] + [
        v for v in verdicts if v.needs_work
    ]
    unfinished += [verdict for verdict in verdicts if verdict.status == "not_started"]
    if not unfinished:
        say(
            "\nNothing that was checked is failed or unstarted. Written answers are yours to judge."
        )
        say(f"Next: compare with {SOLUTIONS}, or check the rest of your workbook.")
        return
    exercise = unfinished[0].exercise
    label = "Next (optional)" if unfinished[0].optional else "Next"
    say(f"\n{label}: {exercise.id}, in {folder / exercise.path}")
    say(paragraph(exercise.task, 2))
    if unfinished[0].status == "not_started":
        say(paragraph(unfinished[0].message, 2))
    elif exercise.kind == "build":
        judge = f"trial --stage {exercise.stage}" if exercise.stage else "explore --engine"
        say(f"The whole story: {QUAY} {judge} {options.quoted(str(folder / exercise.path))}")
    say(f"Stuck? {QUAY} hint {exercise.id}")
