"""What each piece of work earns. The checker gives a line, and a person may put a mark on it.

Points are the instructor's. Work that nobody has judged has no mark, which is not the same as 0.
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
from project.lab.classroom.names import sheet_key
from project.lab.classroom.results import ClassResults


class Line(NamedTuple):
    """One learner's work on one exercise, as it was checked."""

    learner: str
    learner_id: str
    exercise: str
    out_of: float
    automatic: float | None  # None where a person must decide
    answer: str
    note: str
    work: str  # a digest, which changes with the work or its points


class Mark(NamedTuple):
    """What a person wrote on a line. `mark` is text, so that even a slip is not lost."""

    learner: str
    learner_id: str
    exercise: str
    mark: str
    comment: str
    work: str  # that they were looking at
    sheet: str = ""  # that it came from


class Earned(NamedTuple):
    line: Line
    points: float | None  # None until it is marked
    comment: str
    changed: bool  # since it was marked


class Total(NamedTuple):
    points: float  # so far
    out_of: float
    unmarked: list[str]  # exercise IDs


Place = tuple[str, str, str]


def place_of(row: Line | Mark) -> Place:
    return sheet_key(row.learner), sheet_key(row.learner_id), row.exercise.casefold()


def number_in(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".")
    is_a_number = re.fullmatch(r"(?ai)\+?(\d{1,9}(\.\d*)?|\.\d+)(e[+-]?0?\d)?", text)
    return float(text) if is_a_number else None


def as_text(number: float | None) -> str:
    return "" if number is None else f"{number:.6f}".rstrip("0").rstrip(".")


def lines_of(results: ClassResults, points: dict[str, float]) -> list[Line]:
    """By exercise and then by learner, so that one question is marked at a time."""
    lines = []
    for column, exercise in enumerate(results.exercises):
        out_of = points[exercise.id]
        for learner, (submission, verdicts) in zip(results.people, results.rows, strict=True):
            automatic, answer, note, work = None, "", submission.problem, ""
            if verdicts:
                verdict = verdicts[column]
                automatic, answer = verdict.mark(out_of), verdict.answer
                note, work = _note(verdict), _work(verdict, submission)
            seen = json.dumps([exercise.id, as_text(out_of), as_text(automatic), work]).encode()
            digest = f"w{hashlib.sha256(seen).hexdigest()[:8]}"  # The letter keeps it text.
            who = learner.label, learner.id
            lines.append(Line(*who, exercise.id, out_of, automatic, answer, note, digest))
    return lines


def _note(verdict: Verdict) -> str:
    if verdict.doubt:
        return verdict.doubt
    if verdict.status == Status.NOT_STARTED:
        return "very short" if verdict.answer else "not started"
    if verdict.status in (Status.PASSED, Status.SELF_REVIEW):
        return ""
    return verdict.message.partition("\n")[0]


def _work(verdict: Verdict, submission: Submission) -> str:
    """Only this exercise's, where several share a file."""
    exercise = verdict.exercise
    if exercise.kind == "written":
        return " ".join((verdict.answer or other_text(submission, exercise.path)).split())
    if exercise.kind == "prediction":
        return f"{verdict.status} {sorted(verdict.wrong.items())}"
    return repr(submission.files.get(exercise.path, b"").split())


def slip_in(mark: str, out_of: float) -> str:
    """What is wrong with a mark. An exercise that is worth nothing may be given a bonus."""
    number = number_in(mark)
    if mark and number is None:
        return f"the mark {mark[:40]!r} is not a number from 0 to {as_text(out_of)}"
    if number and 0 < out_of < number:
        return f"the mark {mark} is more than the {as_text(out_of)} that it is out of"
    return ""


def earned_by(
    lines: Sequence[Line], marks: dict[Place, Mark], unmarked: float | None = None
) -> dict[str, list[Earned]]:
    """By learner. A mark overrides the automatic one, and `unmarked` stands in for neither."""
    by_learner: dict[str, list[Earned]] = defaultdict(list)
    for line in lines:
        points = unmarked if line.automatic is None else line.automatic
        comment, changed = "", False
        if mark := marks.get(place_of(line)):
            comment, changed = mark.comment, mark.work != line.work
            if mark.mark:
                points = None if slip_in(mark.mark, line.out_of) else number_in(mark.mark)
        by_learner[line.learner].append(Earned(line, points, comment, changed))
    return by_learner


def total_of(own: Sequence[Earned]) -> Total:
    unmarked = [each.line.exercise for each in own if each.points is None and each.line.out_of]
    points = sum(each.points or 0 for each in own)
    return Total(points, sum(each.line.out_of for each in own), unmarked)


def listed(heading: str, items: Sequence[str], most: int = 20) -> str:
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return "\n  ".join([f"{heading}:", *items[:most], *more])
