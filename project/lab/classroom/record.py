"""What `compare` was given and what it found, so that `marks` runs no one's code.

It holds no mark and no work, and each run of `compare` writes it afresh.
"""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from project.lab.checker.checking.written import other_text
from project.lab.checker.exercises import Status, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.people import Person
from project.lab.classroom.tables import as_text

RECORD = ".quay-class.json"
FORMAT = 2
NOTHING = "nothing was handed in"
MAYBE_UNMATCHED = "no work was matched to this name, and some work was matched to no one"


@dataclass(frozen=True)
class Learner(Person):
    """One row of a report. They have a `team` only if their work is that Moodle team's."""

    unmatched: bool = False  # There is a roster, and this is no one on it for certain.
    label: str = ""  # what every page and sheet calls them, and no one else
    page: str = ""  # the file name of their pages
    late: str = ""  # "yes" or "no", where that is known
    reply_as: str = ""  # the name under which the platform's bulk upload finds them
    problem: str = ""  # why none of their work could be checked

    @property
    def is_absent(self) -> bool:
        return self.problem in (NOTHING, MAYBE_UNMATCHED)


class Line(NamedTuple):
    """One learner's work on one exercise, as it was checked."""

    learner: str  # their label
    exercise: str
    out_of: float
    automatic: float | None  # None where a person must decide
    answer: str
    note: str
    work: str  # a digest, which changes with the work or its points


@dataclass(frozen=True)
class Record:
    layout: str
    learners: list[Learner]
    lines: list[Line]  # by exercise and then by learner, so that one question is marked at a time
    given: dict[str, Any]  # the paths and flags, for --learner
    late_files: dict[str, int]  # each with its size

    def as_bytes(self) -> bytes:
        """Each path is made absolute, since the next command may run in another folder."""
        return json.dumps({"format": FORMAT} | asdict(self), default=os.path.abspath).encode()


def record_in(fields: dict[str, Any]) -> Record:
    learners = [Learner(**learner) for learner in fields["learners"]]
    lines = [Line(*line) for line in fields["lines"]]
    return Record(fields["layout"], learners, lines, fields["given"], fields["late_files"])


def line_of(exercise: str, out_of: float, submission: Submission, verdict: Verdict | None) -> Line:
    automatic, answer, note, work = None, "", submission.problem, ""
    if verdict:
        automatic, answer = verdict.mark(out_of), verdict.answer
        note, work = _note(verdict), _work(verdict, submission)
    seen = json.dumps([exercise, as_text(out_of), as_text(automatic), work]).encode()
    digest = f"w{hashlib.sha256(seen).hexdigest()[:8]}"  # The letter keeps it text.
    return Line(submission.name, exercise, out_of, automatic, answer, note, digest)


def _note(verdict: Verdict) -> str:
    if verdict.doubt or verdict.status in (Status.PASSED, Status.SELF_REVIEW):
        return verdict.doubt
    if verdict.status == Status.NOT_STARTED:
        return "very short" if verdict.answer else "not started"
    return verdict.message.partition("\n")[0]


def _work(verdict: Verdict, submission: Submission) -> str:
    """Only this exercise's, where several share a file."""
    exercise = verdict.exercise
    if exercise.kind == "written":
        return " ".join((verdict.answer or other_text(submission, exercise.path)).split())
    if exercise.kind == "prediction":
        return f"{verdict.status} {sorted(verdict.wrong.items())}"
    return repr(submission.files.get(exercise.path, b"").split())
