"""Find work that holds nearly all of the reference's, or of a classmate's.

This is a fact about two files, and says nothing of how it came about. Predictions, schemas
and very short answers are left out, because right ones are naturally the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from project.lab.checker.checking.written import written_answer
from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.resemblance import (
    MOST,
    NEARLY_ALL,
    Pieces,
    code_pieces,
    holds,
    prose_pieces,
)
from project.lab.checker.starters import starter

LEAST = 12  # pieces that are not the starter's: a short sentence, or a test of four lines
APART = "apart from names, comments and additions"


def likenesses(
    exercises: Sequence[Exercise], submissions: Sequence[Submission], reference: Submission
) -> list[dict[str, str]]:
    """For each submission, whose work it is like, by exercise ID."""
    alike: list[dict[str, str]] = [{} for _ in submissions]
    comparable = [e for e in exercises if not e.file.endswith((".ini", ".json"))]
    # The stages of a build are one piece of work, which goes by its first stage.
    works = {e.path if e.stage else e.id: e for e in reversed(comparable)}
    for exercise in [e for e in comparable if e in works.values()]:
        for index, whose in _matches(exercise, submissions, reference):
            alike[index][exercise.id] = whose
    return alike


def likeness_notes(alike: dict[str, str]) -> list[str]:
    same_as = defaultdict(list)
    for exercise, whose in alike.items():
        same_as[whose].append(exercise)
    return [
        f"Much the same as {whose}, {APART}: {', '.join(ids)}." for whose, ids in same_as.items()
    ]


def _matches(
    exercise: Exercise, submissions: Sequence[Submission], reference: Submission
) -> Iterator[tuple[int, str]]:
    """The place of each submission that is like another, and whose that is."""
    enough = MOST if exercise.kind == "written" else NEARLY_ALL  # Code leaves less to choose.
    ours = _own_pieces(exercise, reference)
    authors: dict[Pieces, list[int]] = defaultdict(list)
    for index, submission in enumerate(submissions):
        if work := _own_pieces(exercise, submission):
            authors[work].append(index)

    for work, alike in _alike({*authors, ours} - {frozenset()}, enough).items():
        everyone = sorted(index for other in alike for index in authors[other])
        for index in authors[work]:
            names = [submissions[other].name for other in everyone[:4] if other != index][:3]
            more = len(everyone) - 1 - len(names)
            if ours in alike:
                yield index, "the reference"
            elif names:
                yield index, ", ".join(names) + (f" and {more} more" if more else "")


def _alike(works: set[Pieces], enough: float) -> dict[Pieces, set[Pieces]]:
    """What each holds or is held by. Whatever holds a work has one of its rarest pieces."""
    having: dict[str, list[Pieces]] = defaultdict(list)
    for work in works:
        for piece in work:
            having[piece].append(work)
    alike = {work: {work} for work in works}
    for work in works:
        may_lack = int((1 - enough) * len(work)) + 1
        rarest = sorted(work, key=lambda piece: len(having[piece]))[: may_lack + 1]
        for other in {other for piece in rarest for other in having[piece]}:
            if holds(other, work, enough):
                alike[work].add(other)
                alike[other].add(work)
    return alike


def _own_pieces(exercise: Exercise, submission: Submission) -> Pieces:
    try:
        if exercise.kind == "written":
            found = prose_pieces(written_answer(exercise, submission))
            found -= prose_pieces(" ".join([starter(exercise), *exercise.rubric, *exercise.hints]))
        else:
            found = code_pieces(submission.text(exercise.path)) - code_pieces(starter(exercise))
    except ValueError:  # Its verdict says why it cannot be read.
        return frozenset()
    return found if len(found) >= LEAST else frozenset()
