"""After a save, which exercises need checking again?"""

from collections.abc import Sequence

from project.lab.checker.checking.whereabouts import in_other_modules
from project.lab.checker.checking.written import check_written
from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import is_as_given


def affected(exercises: Sequence[Exercise], before: Submission, now: Submission) -> list[Exercise]:
    if before.files == now.files:
        return []
    return [e for e in exercises if _rests_on(e, before) != _rests_on(e, now)]


def _rests_on(exercise: Exercise, workbook: Submission) -> object:
    own = workbook.files.get(exercise.path)
    if exercise.kind == "written":
        try:
            return check_written(exercise, workbook)  # as quick as comparing its text
        except ValueError:
            return own
    if not exercise.file.endswith(".py"):
        return own
    # Code rests on the helpers too, and on another exercise's file if it imports that.
    code = workbook.runnable(f"module{exercise.module}")
    text = code.get(exercise.path, "")
    if exercise.kind == "tests" and is_as_given(exercise, text):  # Then any test file may be tried.
        return own, code, in_other_modules(exercise, workbook)
    apart = {e.path for e in workbook.course.known if e.file.partition(".")[0] not in text}
    return own, {path: code[path] for path in code.keys() - apart}
