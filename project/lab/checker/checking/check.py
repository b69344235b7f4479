"""The one checker. The learner and the instructor both call it, so their verdicts agree.

Each kind of exercise has a file beside this one. Answers and predictions are read at once. Work
that is a file of its own is run, in the background, unless the cache already has its verdict.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import replace
from functools import cache as once
from functools import partial
from threading import Lock

from project.lab.checker.anchors import LostAnchor
from project.lab.checker.checking.builds import check_build
from project.lab.checker.checking.cache import Cache, course_digest, digest, lab_digest
from project.lab.checker.checking.code import check_code
from project.lab.checker.checking.evidence import weighed
from project.lab.checker.checking.learner_tests import check_tests
from project.lab.checker.checking.predictions import check_prediction
from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.schema_exercise import check_schema
from project.lab.checker.checking.workfiles import files_for
from project.lab.checker.checking.written import check_written
from project.lab.checker.exercises import CannotCheck, Exercise, Status, Unreadable, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import is_as_given

SECONDS = 10.0
HIDDEN = "It also has hidden checks, which only your instructor can run."
READ = {"written": check_written, "prediction": check_prediction}
RUN = {"schema": check_schema, "tests": check_tests, "code": check_code, "build": check_build}
Progress = Callable[[Exercise], None]


def check_all(
    exercises: Sequence[Exercise],
    submissions: Sequence[Submission],
    seconds: float = SECONDS,
    cache: Cache | None = None,
    progress: Progress = lambda exercise: None,
) -> Iterator[list[Verdict]]:
    """Each submission's verdicts, in order. One that could not be read has none.

    `progress` is told, from any thread, of each piece of work that is about to be run.
    """
    checker = _Checker(Runner(seconds), cache or Cache(), progress)
    jobs: dict[str, list[Exercise]] = {}  # The stages of one controller are one job.
    for exercise in exercises:
        if exercise.kind in RUN:
            jobs.setdefault(exercise.path if exercise.stage else exercise.id, []).append(exercise)
    pool = ThreadPoolExecutor(os.cpu_count())  # Threads will do: the work is in the children.
    try:
        rows = [
            [pool.submit(checker.in_turn, job, one) for job in jobs.values() if not one.problem]
            for one in submissions
        ]
        for submission, futures in zip(submissions, rows, strict=True):
            if submission.problem:
                yield []
                continue
            verdicts = checker.in_turn([e for e in exercises if e.kind in READ], submission)
            verdicts += [verdict for future in futures for verdict in _result(future)]
            by_id = {verdict.exercise.id: verdict for verdict in verdicts}
            yield [by_id[exercise.id] for exercise in exercises]
    finally:
        checker.runner.cancelled.set()
        pool.shutdown(cancel_futures=True)
        checker.runner.close()


def _result(future: Future[list[Verdict]]) -> list[Verdict]:
    while not future.done():
        wait([future], timeout=0.1)  # On Windows, Ctrl-C is not noticed until a wait ends.
    return future.result()


class _Checker:
    def __init__(self, runner: Runner, cache: Cache, progress: Progress) -> None:
        self.runner, self.cache, self.progress = runner, cache, progress
        self._lab_digest = once(lab_digest)
        self._course_digest = once(partial(course_digest, cache=cache))
        self._trial = Lock()  # A trial fills every core, so trials take turns.

    def in_turn(self, exercises: Sequence[Exercise], submission: Submission) -> list[Verdict]:
        verdicts, runaway = [], ""
        for exercise in exercises:
            if runaway:  # Each later stage would take as long to fail.
                why = f"Not tried, because it had to be stopped in {runaway}. Mend that first."
                verdict = Verdict(exercise, Status.FAILED, why, doubt=why)
            else:
                verdict = self._contained(exercise, submission)
                runaway = "" if verdict.repeatable else exercise.stage
            if exercise.hidden_checks:
                verdict = replace(verdict, message=f"{verdict.message}\n{HIDDEN}")
            verdicts.append(weighed(verdict, submission))
        return verdicts

    def _contained(self, exercise: Exercise, submission: Submission) -> Verdict:
        """Whatever goes wrong costs only this verdict."""
        try:
            return self._check(exercise, submission)
        except Unreadable as error:
            why = f"{error}."
            return Verdict(exercise, Status.FAILED, why, troubles=[why], doubt=why)
        except LostAnchor as error:
            cause = f"{error}. If that file was edited, undo the edit"
        except (CannotCheck, OSError) as error:
            cause = str(error)[:500]
        except Exception as error:
            cause = f"its checker raised {error!r}"
        message = f"The lab could not check this: {cause.rstrip('.')}."
        return Verdict(exercise, Status.NOT_CHECKED, message)

    def _check(self, exercise: Exercise, submission: Submission) -> Verdict:
        if exercise.fault:
            raise CannotCheck(exercise.fault)
        if exercise.kind in READ:
            return READ[exercise.kind](exercise, submission)
        if exercise.path not in submission.files:
            message = f"There is no {exercise.path}. The init command adds it."
            return Verdict(exercise, Status.NOT_STARTED, message)
        if is_as_given(exercise, submission.text(exercise.path)):
            return Verdict(exercise, Status.NOT_STARTED, f"Write it in {exercise.path}.")

        files = files_for(exercise, submission)
        subjects = [path.read_bytes() for path in exercise.subjects]
        course = self._course_digest(exercise.folder) if exercise.added and exercise.groups else ""
        key = digest(files, exercise, subjects, course, self._lab_digest(), self.runner.seconds)
        return self.cache.verdict(key, exercise, partial(self._run, exercise, files))

    def _run(self, exercise: Exercise, files: dict[str, bytes]) -> Verdict:
        with self._trial if exercise.stage else nullcontext():
            self.progress(exercise)
            return RUN[exercise.kind](exercise, files, self.runner)
