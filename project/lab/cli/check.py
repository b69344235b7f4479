"""Check a workbook: progress by module, feedback, and the next thing to do.

Work that has not changed since the last check is not run again.
Exits 1 if an exercise has failed, or a required one is not started. Otherwise it exits 0.
It exits 2 if the lab or the machine is at fault. Your tests are run with your own permissions.

Example: quay check workbook --exercise m1-traces
"""

import time
from itertools import groupby
from pathlib import Path

from project.lab.checker.checking.cache import IN_A_WORKBOOK, Cache
from project.lab.checker.checking.check import SECONDS, check_all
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
    parser.add_argument("--fresh", action="store_true", help="run even work that has not changed")
    options.add_timeout(parser, SECONDS, "the time limit for one test")
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    course = options.course(arguments)
    exercises = course.select(arguments.module, arguments.exercise)
    folder, workbook = Path(arguments.workbook), _read(arguments, course)
    cache = Cache(folder / IN_A_WORKBOOK if folder.is_dir() else None, arguments.fresh)
    (verdicts,) = check_all(exercises, [workbook], arguments.timeout, cache, _show_progress)
    _report(verdicts, verdicts, workbook, arguments)
    if arguments.watch:
        _watch(verdicts, workbook, cache, arguments)
    if any(verdict.status == Status.NOT_CHECKED for verdict in verdicts):
        return 2
    return int(any(verdict.needs_work for verdict in verdicts))


def _read(arguments: options.Arguments, course: Course) -> Submission:
    if not Path(arguments.workbook).exists():
        same = options.workbook_argument(arguments) + options.course_argument(arguments)
        raise ValueError(
            f"there is no workbook at {arguments.workbook}. Name your workbook's folder, and choose"
            f" a part of it with --module or --exercise. Or make one with: {QUAY} init{same}"
        )
    return read_workbook(Path(arguments.workbook), course)


def _show_progress(exercise: Exercise) -> None:
    warn(f"Checking {exercise.id} ...")


def _watch(
    verdicts: list[Verdict], before: Submission, cache: Cache, arguments: options.Arguments
) -> None:
    """Only Ctrl-C ends this."""
    exercises, complaint = [verdict.exercise for verdict in verdicts], ""
    warn("\nWatching for saves. Ctrl-C stops.")
    while True:
        time.sleep(POLL_SECONDS)
        try:
            now = _read(arguments, before.course)
        except (ValueError, OSError) as error:  # perhaps only in the middle of a save
            if str(error) != complaint:
                warn(complaint := str(error))
            continue
        if (now.files, now.overlooked) != (before.files, before.overlooked):
            (latest,) = check_all(exercises, [now], arguments.timeout, cache, _show_progress)
            saved = {path for path in now.files if now.files[path] != before.files.get(path)}
            news = [
                new
                for old, new in zip(verdicts, latest, strict=True)
                if new != old or (new.exercise.path in saved and new.exercise.kind != "written")
            ]
            _report(verdicts := latest, news, now, arguments)
        before, complaint = now, ""


def _report(
    verdicts: list[Verdict], news: list[Verdict], workbook: Submission, arguments: options.Arguments
) -> None:
    notes = workbook.remarks
    if arguments.json:
        say_json({"exercises": list(map(_as_json, verdicts)), "notes": notes})
        return
    shown = {verdict.exercise.id for verdict in news}
    for module, group in groupby(verdicts, lambda verdict: verdict.exercise.module):
        _show_module(module, list(group), shown)
    if notes:
        say(heading("Files"))
        say(paragraph("\n".join(notes)))
    _show_next(verdicts, workbook, arguments)


def _as_json(verdict: Verdict) -> dict[str, str]:
    about = {"id": verdict.exercise.id, "kind": verdict.exercise.kind}
    return about | {"status": verdict.status, "message": verdict.message, "doubt": verdict.doubt}


def _show_module(module: int, verdicts: list[Verdict], shown: set[str]) -> None:
    if shown.isdisjoint(verdict.exercise.id for verdict in verdicts):
        return
    say(heading(f"Module {module}: {_tally(verdicts)}"))
    failed_files: set[str] = set()  # The stages of a build share a file.
    told: set[str] = set()
    for verdict in verdicts:
        exercise, detail = verdict.exercise, f"{verdict.message}\n{verdict.withheld}"
        if verdict.status == Status.NOT_STARTED and not verdict.answer:
            detail = "" if verdict.doubt in told else verdict.doubt
            told.add(verdict.doubt)
        elif verdict.status == Status.FAILED and exercise.starter:
            detail = "" if exercise.path in failed_files else detail
            failed_files.add(exercise.path)
        if exercise.id in shown:
            say(f"{verdict.status:12} {exercise.id}: {exercise.title}", COLOURS.get(verdict.status))
            if detail:
                hanging = 4 if exercise.kind == "code" else 0  # Its story has a line for each call.
                say(paragraph(detail, 13, hanging))


def _tally(verdicts: list[Verdict]) -> str:
    counted = [verdict for verdict in verdicts if not verdict.exercise.stretch] or verdicts
    statuses = [verdict.status for verdict in counted]
    passed, to_review = statuses.count(Status.PASSED), statuses.count(Status.SELF_REVIEW)
    tally = f"{passed} passed, {to_review} to review, {len(counted) - passed - to_review} to do"
    begun = [v for v in verdicts if v.exercise.stretch and v.status != Status.NOT_STARTED]
    return tally + (", not counting a stretch" if begun and counted != verdicts else "")


def _show_next(verdicts: list[Verdict], workbook: Submission, arguments: options.Arguments) -> None:
    unfinished = [v for v in verdicts if v.status in (Status.FAILED, Status.NOT_STARTED)]
    if skipped := [v.exercise.id for v in verdicts if v.status == Status.NOT_CHECKED]:
        say(paragraph(f"\nThe lab could not check {', '.join(skipped)}. See above for why."))
    if not unfinished:
        say(
            "\nNothing that was checked is failed or unstarted. Written answers are yours to judge."
        )
        if SOLUTIONS.is_dir() and not skipped:
            say(f"Next: compare with {SOLUTIONS}, or check the rest of your workbook.")
        return
    first = min(unfinished, key=lambda v: (v.exercise.stretch, v.status != Status.FAILED))
    exercise = first.exercise
    path = Path(arguments.workbook, workbook.origins.get(exercise.path, exercise.path))
    say(f"\n{'Next (optional)' if exercise.stretch else 'Next'}: {exercise.id}, in {path}")
    say(paragraph(exercise.task, 2))
    if first.status == Status.NOT_STARTED:
        say(paragraph(first.message, 2))
    elif exercise.kind == "build":
        judge = f"trial --stage {exercise.stage}" if exercise.stage else "explore --engine"
        say(f"The whole story: {QUAY} {judge} {options.quoted(str(path))}")
    say(f"Stuck? {options.hint_command(exercise.id, arguments)}")
