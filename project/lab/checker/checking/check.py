"""The one checker. The learner and the instructor both call it, so their verdicts agree."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial

from project.lab.checker.checking.builds import Builds
from project.lab.checker.checking.code import check_code
from project.lab.checker.checking.learner_tests import check_tests
from project.lab.checker.checking.predictions import CannotKnow, check_prediction
from project.lab.checker.checking.schema_exercise import check_schema
from project.lab.checker.checking.supervisor import NO_ROOM, Limit
from project.lab.checker.checking.written import check_written
from project.lab.checker.exercises import Exercise, Status, Verdict, not_your_fault
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import is_as_given, is_in

SECONDS = 10.0
NOT_ADDED = "It is not in this workbook yet, so it does not count. The init command adds it."
HIDDEN = "It also has hidden checks, which only your instructor can run."
Checker = Callable[[Sequence[Exercise], Submission], list[Verdict]]


def check_all(
    exercises: Sequence[Exercise], submissions: Sequence[Submission], seconds: float = SECONDS
) -> Iterator[list[Verdict]]:
    """Each submission's verdicts, in order. One that could not be read has none."""
    jobs: dict[object, list[Exercise]] = {}  # Each kind in each module runs apart.
    for e in sorted(exercises, key=lambda e: not e.file.endswith(".py")):  # the slow ones first
        spare_core = e.stretch and len(submissions) == 1
        jobs.setdefault((e.module, e.checker, spare_core), []).append(e)
    order = {exercise.id: place for place, exercise in enumerate(exercises)}
    limit = Limit(seconds)
    builds = Builds(limit)
    pool = ThreadPoolExecutor(os.cpu_count())  # Threads will do: the work is in the children.
    try:
        rows = [
            []
            if s.problem
            else [pool.submit(check_module, m, s, limit, builds) for m in jobs.values()]
            for s in submissions
        ]
        for row in rows:
            verdicts = [verdict for future in row for verdict in _result(future)]
            yield sorted(verdicts, key=lambda verdict: order[verdict.exercise.id])
    finally:
        limit.cancelled.set()
        pool.shutdown(cancel_futures=True)


def check_module(
    exercises: Sequence[Exercise],
    submission: Submission,
    limit: Limit | None = None,
    builds: Builds | None = None,
) -> list[Verdict]:
    limit = limit or Limit(SECONDS)
    checkers: dict[str, Checker] = {
        "written": partial(_each, check_written),
        "prediction": partial(_each, check_prediction),
        "schema": partial(_each, check_schema),
        "tests": partial(check_tests, limit=limit),
        "code": partial(_each_program, partial(check_code, limit=limit)),
        "build": partial(_each_program, (builds or Builds(limit)).check),
    }
    verdicts: list[Verdict] = []
    by_kind: dict[str, list[Exercise]] = {}
    for exercise in exercises:
        if exercise.fault:
            verdicts.append(Verdict(exercise, Status.NOT_CHECKED, not_your_fault(exercise.fault)))
        elif exercise.since > 1 and _is_newer_than(exercise, submission):
            verdicts.append(Verdict(exercise, Status.NOT_STARTED, NOT_ADDED, absent=True))
        else:
            by_kind.setdefault(exercise.checker, []).append(exercise)
    for kind, group in by_kind.items():
        verdicts += _contained(checkers[kind], group, submission)
    verdicts = [_with_what_was_overlooked(_scored(verdict), submission) for verdict in verdicts]
    verdicts = [_with_what_the_course_adds(verdict, submission) for verdict in verdicts]
    return sorted(verdicts, key=lambda v: exercises.index(v.exercise))


def _each(
    check: Callable[[Exercise, Submission], Verdict],
    exercises: Sequence[Exercise],
    submission: Submission,
) -> list[Verdict]:
    verdicts = []
    for exercise in exercises:
        try:
            verdicts.append(check(exercise, submission))
        except ValueError as error:  # The file could not be read, or was ambiguous.
            verdicts.append(Verdict(exercise, Status.FAILED, str(error)))
    return verdicts


def _each_program(check: Checker, exercises: Sequence[Exercise], work: Submission) -> list[Verdict]:
    """Exercises with the same file and the same judge are run together, once the file is begun."""
    programs: dict[object, list[Exercise]] = {}
    for exercise in exercises:
        judge = exercise.folder / exercise.tests if exercise.tests else bool(exercise.stage)
        programs.setdefault((exercise.path, judge), []).append(exercise)
    verdicts = []
    for group in programs.values():
        path = group[0].path
        try:
            untouched = is_as_given(group[0], work.text(path))
        except ValueError as error:
            verdicts += [Verdict(e, Status.FAILED, str(error)) for e in group]
            continue
        if untouched:
            verdicts += [Verdict(e, Status.NOT_STARTED, f"Write it in {path}.") for e in group]
        else:
            verdicts += check(group, work)
    return verdicts


def _contained(checker: Checker, exercises: list[Exercise], work: Submission) -> list[Verdict]:
    """An exercise that breaks its checker costs only its own verdict."""
    try:
        return checker(exercises, work)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        if len(exercises) > 1:
            return [verdict for e in exercises for verdict in _contained(checker, [e], work)]
        cause = str(error) if isinstance(error, CannotKnow) else f"its checker raised {error!r}"
        return [Verdict(exercises[0], Status.NOT_CHECKED, not_your_fault(cause))]


def _with_what_the_course_adds(verdict: Verdict, submission: Submission) -> Verdict:
    exercise, lines = verdict.exercise, [verdict.message]
    is_unstarted = verdict.status == Status.NOT_STARTED and not verdict.absent
    if exercise.added and is_unstarted and not _has(submission, exercise):
        lines.append("This workbook has no place for it yet. The init command adds one.")
    if exercise.hidden_checks:
        lines.append(HIDDEN)
    return replace(verdict, message="\n".join(lines))


def _scored(verdict: Verdict) -> Verdict:
    """Where the checker counted no parts, the work earns everything or nothing."""
    exercise = verdict.exercise
    if verdict.score or exercise.kind == "written" or verdict.status == Status.NOT_CHECKED:
        return verdict
    parts = len(exercise.cases or exercise.bugs) or 1
    return replace(verdict, score=(parts if verdict.status == Status.PASSED else 0, parts))


def _result(future: Future[list[Verdict]]) -> list[Verdict]:
    while not future.done():
        wait([future], timeout=0.1)  # On Windows, Ctrl-C is not noticed until a wait ends.
    error = future.exception()
    if isinstance(error, OSError) and error.errno in NO_ROOM and not error.filename:
        error.filename = tempfile.gettempdir()  # A check writes nowhere else.
    return future.result()


def _is_newer_than(exercise: Exercise, submission: Submission) -> bool:
    """Only if the workbook has nothing as new, and no file was simply left out of it."""
    if _has(submission, exercise):
        return False
    older = [e for e in submission.course.exercises if e.since < exercise.since]
    sharing = [e for e in older if e.path == exercise.path]
    if sharing and exercise.path not in submission.files:  # left out, unless it too is newer
        return all(e.since > 1 and _is_newer_than(e, submission) for e in sharing)
    folders = {path.partition("/")[0] for path in submission.files}
    new_folders = folders - {f"module{e.module}" for e in older}
    old_files = {e.path for e in older if e.starter}  # A new stage does not show in one of these.
    as_new = [
        e
        for e in submission.course.exercises
        if e.since >= exercise.since and e.path not in old_files
    ]
    as_new += submission.course.added  # Only today's init writes those.
    return not any(_has(submission, e) or f"module{e.module}" in new_folders for e in as_new)


def _has(submission: Submission, exercise: Exercise) -> bool:
    try:
        return exercise.path in submission.files and is_in(
            exercise, submission.text(exercise.path), submission.course
        )
    except ValueError:
        return True  # Checking it will say what is wrong.


def _with_what_was_overlooked(verdict: Verdict, submission: Submission) -> Verdict:
    """Work that seems not to be started may be in a file that was not read."""
    if verdict.status != Status.NOT_STARTED:
        return verdict
    elsewhere = re.compile(rf"\bmodule[ _-]?0?(?!{verdict.exercise.module})\d/", re.IGNORECASE)
    names = [
        u.origin for u in submission.unused if not u.routine and not elsewhere.search(u.origin)
    ]
    if not names:
        return verdict
    return replace(
        verdict,
        message=f"{verdict.message}\nIs it in {' or '.join(names[:3])}, which was not used?",
    )
