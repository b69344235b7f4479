"""A 0 needs evidence: the work ran and failed, or there is plainly none.

Otherwise the verdict has a `doubt`, which says why, and `Verdict.mark` gives no mark. A reader
that passes over some of a learner's text gives that as the doubt. The others are found here.
"""

from dataclasses import replace
from pathlib import PurePosixPath

from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission

MOST_NAMED = 3  # files


def weighed(verdict: Verdict, submission: Submission) -> Verdict:
    """The verdict, with any doubt at the end of its message."""
    if verdict.status == Status.NOT_CHECKED:
        return replace(verdict, doubt=verdict.message)
    if verdict.status in (Status.PASSED, Status.SELF_REVIEW):
        return verdict
    doubt = verdict.doubt or _unread_files(verdict, submission)
    is_told = doubt in verdict.message
    message = verdict.message if is_told else f"{verdict.message}\n{doubt}"
    return replace(verdict, doubt=doubt, message=message)


def _unread_files(verdict: Verdict, submission: Submission) -> str:
    """Work that was not found may be in any file. Work that failed may have another version."""
    origins = submission.unread(verdict.exercise.module)
    if verdict.status == Status.FAILED:
        origins = [origin for origin in origins if _is_like(origin, verdict.exercise)]
    names = " or ".join(origins[:MOST_NAMED])
    return f"Your work may be in {names}, which was not read." if origins else ""


def _is_like(origin: str, exercise: Exercise) -> bool:
    name, own = PurePosixPath(origin.lower()), PurePosixPath(exercise.file.lower())
    return own.stem in name.stem or name.suffix in (own.suffix, ".zip")
