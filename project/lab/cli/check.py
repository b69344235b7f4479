"""Check a workbook: progress by module, feedback, and the next thing to do.

Exits 0 when nothing is failed or not started (unstarted stretch exercises aside), else 1.
It exits 2 if the lab itself is at fault. Your tests are run with your own permissions.

Example: quay check workbook --exercise m1-traces
"""

import re
import time
from itertools import groupby
from pathlib import Path

from project.lab.checker.checking.check import SECONDS, check_all
from project.lab.checker.checking.watch import affected
from project.lab.checker.exercises import Course, Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission, read_workbook
from project.lab.cli import options
from project.lab.places import QUAY, SOLUTIONS
from project.lab.views.console import say, say_json, warn
from project.lab.views.text import heading, paragraph

COLOURS = {"passed": "green", "failed": "red", "self_review": "yellow", "not_checked": "yellow"}
POLL_SECONDS = 0.4


def configure(parser: options.Parser) -> None:
    options.add_workbook(parser)
    options.add_modules(parser)
    options.add_course(parser)
    parser.add_argument("--exercise", metavar="ID", help="check only this exercise")
    parser.add_argument("--watch", action="store_true", help="check again at each save")
    options.add_timeout(parser, SECONDS, "the time limit for one run of your tests")
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    course = options.course(arguments)
    exercises = course.select(arguments.module, arguments.exercise)
    folder = Path(arguments.workbook)
    if not folder.exists():
        raise ValueError(f"there is no workbook at {folder}. {_advice(arguments)}")
    workbook = read_workbook(folder, course)
    (verdicts,) = check_all(exercises, [workbook], arguments.timeout)
    _report(verdicts, exercises, workbook, arguments)
    if arguments.watch:
        _watch(verdicts, workbook, arguments)
    if any(verdict.status == Status.NOT_CHECKED for verdict in verdicts):
        return 2
    return int(any(verdict.needs_work for verdict in verdicts))


def _watch(verdicts: list[Verdict], before: Submission, arguments: options.Arguments) -> None:
    """Only Ctrl-C ends this."""
    latest = {verdict.exercise.id: verdict for verdict in verdicts}
    exercises, complaint = [verdict.exercise for verdict in verdicts], ""
    warn("\nWatching for saves. Ctrl-C stops.")
    while True:
        time.sleep(POLL_SECONDS)
        try:
            now = _read_again(Path(arguments.workbook), before.course)
        except (ValueError, OSError) as error:  # perhaps only in the middle of a save
            if str(error) != complaint:
                warn(complaint := str(error))
            continue
        changed = affected(exercises, before, now)
        if changed or now.overlooked != before.overlooked:
            (fresh,) = check_all(changed, [now], arguments.timeout)
            latest |= {verdict.exercise.id: verdict for verdict in fresh}
            _report(list(latest.values()), changed, now, arguments)
        before, complaint = now, ""


def _read_again(folder: Path, course: Course) -> Submission:
    if not folder.exists():
        raise ValueError(
            f"There is no workbook at {folder} any more. Put it back, or stop with Ctrl-C and"
            " check it in its new place."
        )
    return read_workbook(folder, course)


def _report(
    verdicts: list[Verdict],
    fresh: list[Exercise],
    workbook: Submission,
    arguments: options.Arguments,
) -> None:
    notes = [*workbook.notes, *workbook.overlooked]
    if arguments.json:
        rows = [
            {"id": v.exercise.id, "kind": v.exercise.kind, "status": v.status, "message": v.message}
            for v in verdicts
        ]
        say_json({"exercises": rows, "notes": notes})
        return
    for module, group in groupby(verdicts, lambda verdict: verdict.exercise.module):
        _show_module(module, list(group), fresh)
    if notes:
        say(heading("Files"))
        say(paragraph("\n".join(notes)))
    _show_next(verdicts, workbook, arguments)


def _advice(arguments: options.Arguments) -> str:
    if narrowing := re.fullmatch(r"(?:module)?(\d)|m\d-.+", arguments.workbook):
        flag = f"--module {narrowing[1]}" if narrowing[1] else f"--exercise {narrowing[0]}"
        return f"Did you mean: {QUAY} check {flag}"
    for place in (".", ".."):
        if any(Path(place).glob("module?/answers.md")):
            return f"You are inside one, so use: {QUAY} check {place}"
    same = options.workbook_argument(arguments) + options.course_argument(arguments)
    return f"Make one with: {QUAY} init{same}"


def _show_module(module: int, verdicts: list[Verdict], fresh: list[Exercise]) -> None:
    shown = [verdict for verdict in verdicts if verdict.exercise in fresh]
    core = [verdict for verdict in verdicts if not verdict.exercise.stretch] or verdicts
    done = sum(verdict.status in (Status.PASSED, Status.SELF_REVIEW) for verdict in core)
    uncounted = any(v.status == Status.FAILED and v not in core for v in verdicts)
    if shown:
        aside = ", not counting a stretch" if uncounted else ""
        say(heading(f"Module {module}: {done} of {len(core)} done{aside}"))
    for verdict in shown:
        exercise = verdict.exercise
        say(f"{verdict.status:12} {exercise.id}: {exercise.title}", COLOURS.get(verdict.status))
        if verdict.status != Status.NOT_STARTED or verdict.noticed:
            hanging = 4 if exercise.kind == "code" else 0  # Its story has a line for each call.
            say(paragraph(f"{verdict.message}\n{verdict.withheld}", 13, hanging))


def _show_next(verdicts: list[Verdict], workbook: Submission, arguments: options.Arguments) -> None:
    unfinished = [v for v in verdicts if v.status in (Status.FAILED, Status.NOT_STARTED)]
    if skipped := [v.exercise.id for v in verdicts if v.status == Status.NOT_CHECKED]:
        say(paragraph(f"\nThe lab could not check {', '.join(skipped)}. See above for why."))
    if not unfinished:
        say(
            "\nNothing that was checked is failed or unstarted. Written answers are yours to judge."
        )
        if SOLUTIONS.is_dir():
            say(f"Next: compare with {SOLUTIONS}, or check the rest of your workbook.")
        return
    first = min(unfinished, key=lambda v: (v.status != Status.FAILED, v.optional))
    exercise = first.exercise
    path = Path(arguments.workbook, workbook.origins.get(exercise.path, exercise.path))
    label = "Next (optional)" if first.optional else "Next"
    say(f"\n{label}: {exercise.id}, in {path}")
    say(paragraph(exercise.task, 2))
    if first.status == Status.NOT_STARTED:
        say(paragraph(first.message, 2))
    elif exercise.kind == "build":
        judge = f"trial --stage {exercise.stage}" if exercise.stage else "explore --engine"
        say(f"The whole story: {QUAY} {judge} {options.quoted(str(path))}")
    say(f"Stuck? {options.hint_command(exercise.id, arguments)}")
