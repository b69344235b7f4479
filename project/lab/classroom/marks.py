"""What each piece of work earns. The checker gives a line, and a person may put a mark on it.

Work that nobody has judged has no mark, which is not the same as 0.
"""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from project.lab.checker.checking.written import other_text
from project.lab.checker.exercises import Status, Verdict
from project.lab.checker.intake.workbook import Submission

Place = tuple[str, str]  # a learner's label, and an exercise's ID


class Line(NamedTuple):
    """One learner's work on one exercise, as it was checked."""

    learner: str
    exercise: str
    out_of: float
    automatic: float | None  # None where a person must decide
    answer: str
    note: str
    work: str  # a digest, which changes with the work or its points

    @property
    def place(self) -> Place:
        return self.learner, self.exercise


class Earned(NamedTuple):
    line: Line
    points: float | None  # None until it is marked
    comment: str = ""
    changed: bool = False  # since it was marked


class Total(NamedTuple):
    points: float  # so far
    out_of: float
    unmarked: list[str]  # exercise IDs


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


def by_learner(earned: Sequence[Earned]) -> dict[str, list[Earned]]:
    grouped = defaultdict(list)
    for each in earned:
        grouped[each.line.learner].append(each)
    return grouped


def total_of(own: Sequence[Earned]) -> Total:
    unmarked = [each.line.exercise for each in own if each.points is None and each.line.out_of]
    points = sum(each.points or 0 for each in own)
    return Total(points, sum(each.line.out_of for each in own), unmarked)


def number_in(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".")
    is_a_number = re.fullmatch(r"(?ai)\+?(\d{1,9}(\.\d*)?|\.\d+)(e[+-]?0?\d)?", text)
    return float(text) if is_a_number else None


def as_text(number: float | None) -> str:
    return "" if number is None else f"{number:.6f}".rstrip("0").rstrip(".")
