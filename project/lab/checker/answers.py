"""A course's answers, and the proof that it can be done.

The lab's are in solutions/. An instructor's are a workbook beside the course file.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from project.lab.checker.checking.check import SECONDS, check_all
from project.lab.checker.checking.written import written_answer
from project.lab.checker.course_file import load_course
from project.lab.checker.exercises import Course, Exercise, Status, Unreadable, Verdict
from project.lab.checker.intake.workbook import Submission, read_workbook
from project.lab.checker.packing import COURSE_FILE, pack
from project.lab.checker.starters import starters
from project.lab.places import SOLUTIONS
from project.support.writing import put_all


def answer_file(exercise: Exercise, course: Course) -> Path:
    """It may not exist."""
    return (course.answers if exercise.added and course.answers else SOLUTIONS) / exercise.path


def reference(course: Course) -> dict[str, str]:
    """The lab's answers and the instructor's, by exercise ID, to show beside a learner's."""
    labs, own = _workbook(SOLUTIONS, course), _workbook(course.answers, course)
    for exercise in [e for e in course.added if e.kind == "written"]:
        own.text(exercise.path)  # It says so if the file is no text.
    return {e.id: work_on(e, own if e.added else labs) for e in course.exercises}


def work_on(exercise: Exercise, workbook: Submission) -> str:
    """Its written answer, or else its file. If that cannot be read, its verdict says why."""
    try:
        if exercise.kind == "written":
            return written_answer(exercise, workbook)
        return workbook.text(exercise.path)
    except Unreadable:
        return ""


def obstacles(
    course: Course,
    exercises: Sequence[Exercise],
    seconds: float = SECONDS,
    with_hidden: bool = False,
) -> list[str]:
    """Why these cannot be done, or are done already. Without solutions/, the lab's go untried."""
    judged = [e for e in exercises if e.kind != "written"]
    own = [exercise for exercise in judged if exercise.added]
    labs = [exercise for exercise in judged if not exercise.added and SOLUTIONS.is_dir()]
    found = [
        *_failing(own, _workbook(course.answers, course), f"in {course.answers}", seconds),
        *_failing(labs, _workbook(SOLUTIONS, course), f"in {SOLUTIONS}", seconds),
        *_passing_starters(judged, course, seconds),
    ]
    ids = {exercise.id for exercise in own}
    return found or _once_packed(course, ids, seconds, with_hidden)


def _workbook(folder: Path | None, course: Course) -> Submission:
    if folder and folder.is_dir():
        return read_workbook(folder, course)
    return Submission("reference", course=course)


def _failing(
    exercises: list[Exercise], answers: Submission, where: str, seconds: float
) -> Iterator[str]:
    for verdict in _verdicts(exercises, answers, seconds):
        exercise = verdict.exercise
        if verdict.status == Status.NOT_STARTED:
            yield f"{exercise.id}: there is no answer {where}. {verdict.message}"
        elif verdict.status not in (Status.PASSED, Status.SELF_REVIEW):
            why = f"{verdict.message}\n{verdict.withheld}".strip()
            yield f"{exercise.id}: the answer {where} does not pass. {why}"


def _passing_starters(exercises: list[Exercise], course: Course, seconds: float) -> Iterator[str]:
    files = {path: _begun(path, text).encode() for path, text in starters(course).items()}
    begun = Submission("starters", files, course=course)
    for verdict in _verdicts([e for e in exercises if e.starter], begun, seconds):
        if verdict.status == Status.PASSED:
            yield f"{verdict.exercise.id}: its starter already passes."


def _begun(path: str, starter: str) -> str:
    """With a change that does nothing, since a starter that is untouched is never judged."""
    return f"{starter}\nBEGUN = True\n" if path.endswith(".py") else f" {starter}"


def _once_packed(course: Course, ids: set[str], seconds: float, with_hidden: bool) -> list[str]:
    """The answers must also pass with only the files that a learner or an autograder will have."""
    if not ids:
        return []
    files, answers = pack(course, with_hidden), _workbook(course.answers, course)
    solved = {answers.files.get(e.path): e for e in course.added if e.starter and e.id in ids}
    if leaks := [name for name in files if files[name] in solved]:
        return [f"{solved[files[n]].id}: its answer would be handed out, as {n}." for n in leaks]
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
        put_all({Path(name, path): content for path, content in files.items()})
        packed = load_course(Path(name, COURSE_FILE), despite_errors=True)
        own = [exercise for exercise in packed.added if exercise.id in ids]
        where = "with only the files that are packed (list any other in `needs`)"
        return list(_failing(own, replace(answers, course=packed), where, seconds))


def _verdicts(exercises: list[Exercise], work: Submission, seconds: float) -> list[Verdict]:
    (verdicts,) = check_all(exercises, [work], seconds)
    return verdicts
