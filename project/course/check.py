"""The one checker. The learner and the instructor both call it, so their verdicts agree."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from project.course.exercises import Exercise, Verdict
from project.course.learner_tests import check_tests
from project.course.predictions import check_prediction
from project.course.schema_exercise import check_schema
from project.course.submissions import Submission
from project.course.written import check_written

SECONDS = 10.0


def check_one(exercise: Exercise, submission: Submission, seconds: float = SECONDS) -> Verdict:
    try:
        if exercise.kind == "written":
            return check_written(exercise, submission)
        if exercise.kind == "prediction":
            return check_prediction(exercise, submission)
        if exercise.examples:
            return check_schema(exercise, submission)
        return check_tests(exercise, submission, seconds)
    except ValueError as error:  # The file could not be read, or was ambiguous.
        return Verdict(exercise, "failed", str(error))


def check_all(
    exercises: Sequence[Exercise], submissions: Sequence[Submission], seconds: float = SECONDS
) -> Iterator[list[Verdict]]:
    """Each submission's verdicts, in order. One that could not be read has none."""
    pool = ThreadPoolExecutor(os.cpu_count())  # Threads will do: the work is in the children.
    try:
        rows = [
            [] if s.problem else [pool.submit(check_one, e, s, seconds) for e in exercises]
            for s in submissions
        ]
        for row in rows:
            yield [future.result() for future in row]
    finally:
        pool.shutdown(cancel_futures=True)
