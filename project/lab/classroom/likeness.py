"""Find work that holds nearly all of the reference's, of a classmate's, or of a test of the lab's.

This is a fact about two files, and says nothing of how it came about. Predictions, schemas
and very short answers are left out, because right ones are naturally the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from project.lab.checker.checking.written import written_answer
from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import starter
from project.lab.checker.syntax import functions
from project.lab.classroom.resemblance import (
    MOST,
    NEARLY_ALL,
    Pieces,
    code_pieces,
    holds,
    pieces,
    pieces_by_function,
    prose_pieces,
)
from project.lab.places import PACKAGE

LEAST = 12  # pieces that are not the starter's: a short sentence, or a test of four lines
LAB_TESTS = "a test of the lab's own"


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
    for exercise in [e for e in exercises if e.kind == "tests"]:
        for found, submission in zip(alike, submissions, strict=True):
            if _holds_a_lab_test(exercise, submission):
                found[exercise.id] = " and ".join(filter(None, [LAB_TESTS, found.get(exercise.id)]))
    return alike


def likeness_notes(alike: dict[str, str]) -> list[str]:
    same_as = defaultdict(list)
    for exercise, whose in alike.items():
        same_as[whose].append(exercise)
    return [
        f"Much the same as {whose}, apart from names, comments and additions: {', '.join(ids)}."
        for whose, ids in same_as.items()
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


def _holds_a_lab_test(exercise: Exercise, submission: Submission) -> bool:
    """One function at a time, since a long file of honest tests may hold a short one in bits."""
    try:
        own = pieces_by_function(submission.text(exercise.path))
    except ValueError:
        return False
    own -= pieces_by_function(starter(exercise))
    return any(holds(function, test) for function in own for test in _lab_tests())


@cache
def _lab_tests() -> set[Pieces]:
    """Those of the lessons' code. A copy may come with its helpers, or import them."""
    texts = [path.read_text("utf-8") for path in (PACKAGE / "tests").rglob("test_*.py")]
    tests = {test for text in texts for test in pieces_by_function(text, named="test")}
    tests |= {pieces(f) for text in texts for f in functions(text) if f.name.startswith("test")}
    return {test for test in tests if len(test) >= LEAST}
