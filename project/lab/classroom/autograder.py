"""What a Gradescope bundle runs: check submission/, and write results/results.json.

The results are written before anything is checked and again after each step, so whatever stops
this program, the learner keeps what was earned and is told what was not reached.
"""

import json
import os
import random
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course, load_course
from project.lab.checker.exercises import Course, Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.results import public_notes
from project.lab.classroom.submissions import Learner, read_attempt
from project.lab.places import PACKAGE
from project.support.writing import put

SETTINGS, COURSE = "autograder.json", "course"  # at the top of the bundle
RESULTS = Path("results/results.json")
NOT_REACHED = (
    "The autograder ran out of time or memory before it had checked this. Look for an endless"
    " or very slow program of yours, and tell your instructor if there is none."
)
FOR_A_PERSON = "This 0 is not a verdict. Ask your instructor to mark it."


def main() -> None:
    settings = json.loads((PACKAGE.parent / SETTINGS).read_bytes())
    folder = PACKAGE.parent / COURSE
    course = load_course(folder, despite_errors=True) if folder.is_dir() else lab_course()
    exercises = course.select(settings["modules"])
    nobody = Learner(Submission("submission", course=course), "submission")
    _write(course, exercises, nobody.submission, {})

    _keep_to_one_core()
    with _at_most(settings["seconds_in_all"]):
        submission = read_attempt([Path("submission")], nobody, course).submission
        verdicts: dict[str, Verdict] = {}
        for step in _steps(exercises):
            for checked in _bit_by_bit(step, submission, settings["timeout"]):
                verdicts |= {verdict.exercise.id: verdict for verdict in checked}
                _write(course, exercises, submission, verdicts)


def _keep_to_one_core() -> None:
    """A container sees all of its host's cores, and the trial would start programs for each."""
    with suppress(AttributeError, OSError):  # Only Linux has this.
        os.sched_setaffinity(0, [random.choice(sorted(os.sched_getaffinity(0)))])


@contextmanager
def _at_most(seconds: int) -> Iterator[None]:
    """The checker ends its programs at Ctrl-C, so the alarm is made to look like one."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(seconds)
    with suppress(KeyboardInterrupt):
        yield
    signal.alarm(0)


def _steps(exercises: list[Exercise]) -> list[list[Exercise]]:
    """What is quick comes first. The exercises of one file are judged together."""
    by_file: dict[str, list[Exercise]] = {}
    for e in sorted(exercises, key=lambda e: (e.kind == "build", bool(e.starter), e.stretch)):
        by_file.setdefault(e.path, []).append(e)
    return list(by_file.values())


def _bit_by_bit(
    step: list[Exercise], submission: Submission, seconds: float
) -> Iterator[list[Verdict]]:
    """A trial is long, so each stage that passes is kept. One that fails may decide the rest."""
    while step[0].stage and step[1:]:
        (verdicts,) = check_all(step[:1], [submission], seconds)
        yield verdicts
        if any(verdict.status != Status.PASSED for verdict in verdicts):
            break
        step = step[1:]
    yield from check_all(step, [submission], seconds)


def _write(
    course: Course, exercises: list[Exercise], submission: Submission, verdicts: dict[str, Verdict]
) -> None:
    notes = public_notes(submission)
    tests = []
    for exercise in exercises:
        verdict = verdicts.get(exercise.id)
        if exercise.kind != "written":
            tests.append(_test(exercise, verdict, submission, course.points(exercise)))
        elif verdict:
            notes.append(f"{exercise.id} is written, and is not scored here. {verdict.message}")
    results: dict[str, object] = {
        "output": "\n\n".join(notes),
        "output_format": "text",
        "tests": tests,
    }
    results["score"] = round(sum(test["score"] for test in tests), 6)
    put(RESULTS, json.dumps(results, indent=1).encode())


def _test(
    exercise: Exercise, verdict: Verdict | None, submission: Submission, out_of: float
) -> dict[str, Any]:
    if verdict:
        score, output = verdict.mark(out_of), verdict.message
        output += f"\n{FOR_A_PERSON}" if score is None else ""
    elif submission.problem:
        score, output = None, public_notes(submission)[0]
    else:
        score, output = None, NOT_REACHED
    return {
        "name": f"{exercise.id}: {exercise.title}",
        "score": score or 0,
        "max_score": out_of,
        "status": "passed" if verdict and verdict.status == Status.PASSED else "failed",
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    }


if __name__ == "__main__":
    main()
