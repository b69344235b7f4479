"""Find work that holds nearly all of the reference's, of a classmate's, or of a test of the lab's.

This is a fact about two files, and says nothing of how it came about. Predictions, schemas
and very short answers are left out, because right ones are naturally the same.

The one measure is how many of a work's pieces another holds. A piece is a pair of neighbours.
In prose they are words, and in code an expression and one of its parts:

    run(self.request(year=1000))   ->   run( _(,   _( year=,   year= 1000

Chosen names, comments, order and statements that check nothing leave the pieces as they were.
Whatever else is added to a copy, it still holds them.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from project.lab.checker.answers import work_on
from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import starter
from project.lab.checker.syntax import Function, functions
from project.lab.places import PACKAGE

Pieces = frozenset[str]

LEAST = 12  # pieces that are not the starter's: a short sentence, or a test of four lines
LONG = 20  # pieces. Two people may well write anything shorter almost alike.
NEARLY_ALL, MOST = 0.9, 0.7
LAB_TESTS = "a test of the lab's own"


def likenesses(
    exercises: Sequence[Exercise], submissions: Sequence[Submission], reference: dict[str, str]
) -> list[dict[str, str]]:
    """For each submission, whose work it is like, by exercise ID."""
    alike: list[dict[str, str]] = [{} for _ in submissions]
    learners = [submission.name for submission in submissions]
    comparable = [e for e in exercises if not e.file.endswith((".ini", ".json"))]
    # The stages of a build are one piece of work, which goes by its first stage.
    works = {e.path if e.stage else e.id: e for e in reversed(comparable)}
    for exercise in [e for e in comparable if e in works.values()]:
        texts = [work_on(exercise, submission) for submission in submissions]
        matches = dict(_matches(exercise, texts, learners, reference[exercise.id]))
        for index, text in enumerate(texts):
            is_the_labs = exercise.kind == "tests" and _holds_a_lab_test(exercise, text)
            whose = [LAB_TESTS if is_the_labs else "", matches.get(index, "")]
            if any(whose):
                alike[index][exercise.id] = " and ".join(filter(None, whose))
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
    exercise: Exercise, texts: list[str], learners: list[str], reference: str
) -> Iterator[tuple[int, str]]:
    """The place of each submission that is like another, and whose that is."""
    enough = MOST if exercise.kind == "written" else NEARLY_ALL  # Code leaves less to choose.
    ours = _own_pieces(exercise, reference)
    authors: dict[Pieces, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        if work := _own_pieces(exercise, text):
            authors[work].append(index)

    for work, alike in _alike({*authors, ours} - {frozenset()}, enough).items():
        everyone = sorted(index for other in alike for index in authors[other])
        for index in authors[work]:
            names = [learners[other] for other in everyone[:4] if other != index][:3]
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


def _own_pieces(exercise: Exercise, text: str) -> Pieces:
    if exercise.kind == "written":
        given = " ".join([starter(exercise), *exercise.rubric, *exercise.hints])
        found = prose_pieces(text) - prose_pieces(given)
    else:
        found = code_pieces(text) - code_pieces(starter(exercise))
    return found if len(found) >= LEAST else frozenset()


def _holds_a_lab_test(exercise: Exercise, text: str) -> bool:
    """One function at a time, since a long file of honest tests may hold a short one in bits."""
    own = pieces_by_function(text) - pieces_by_function(starter(exercise))
    return any(holds(function, test) for function in own for test in _lab_tests())


@cache
def _lab_tests() -> set[Pieces]:
    """Those of the lessons' code. A copy may come with its helpers, or import them."""
    texts = [path.read_text("utf-8") for path in (PACKAGE / "tests").rglob("test_*.py")]
    tests = {test for text in texts for test in pieces_by_function(text, named="test")}
    tests |= {pieces(f) for text in texts for f in functions(text) if f.name.startswith("test")}
    return {test for test in tests if len(test) >= LEAST}


def holds(work: Pieces, original: Pieces, enough: float = NEARLY_ALL) -> bool:
    if len(original) < LONG:
        return work == original
    return len(work & original) / len(original) >= enough


def prose_pieces(text: str) -> Pieces:
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())
    return frozenset(map(" ".join, pairwise(words)))


def code_pieces(text: str) -> Pieces:
    return frozenset().union(*pieces_by_function(text))


@lru_cache(maxsize=256)
def pieces_by_function(text: str, named: str = "") -> frozenset[Pieces]:
    """Of each function whose name begins with `named`."""
    found = functions(text)
    names = frozenset(function.name for function in found)
    return frozenset(pieces(f, names) for f in found if f.name.startswith(named))


def pieces(function: Function, helpers: frozenset[str] = frozenset()) -> Pieces:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    chosen = {*helpers, *(node.arg for node in nodes if isinstance(node, ast.arg))}
    chosen |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    return frozenset(
        f"{_word(node, chosen)} {_word(part, chosen)}"
        for statement in function.body
        for node in _working_nodes(statement, read)
        if not isinstance(node, ast.stmt)
        for part in _parts(node)
    )


def _working_nodes(node: ast.AST, read: set[str]) -> Iterator[ast.AST]:
    if not _is_padding(node, read):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _working_nodes(child, read)


def _is_padding(node: ast.AST, read: set[str]) -> bool:
    """Such as printing a result, `unused = [1]` or `self.assertTrue(True)`."""
    if not isinstance(node, ast.Expr | ast.Assert | ast.Assign):
        return False
    inside = list(ast.walk(node))
    calls = [_word(part.func, set()) for part in inside if isinstance(part, ast.Call)]
    if isinstance(node, ast.Expr) and calls == ["print"]:
        return True
    names = {part.id for part in inside if isinstance(part, ast.Name)} & read
    attributes = [part.attr for part in inside if isinstance(part, ast.Attribute)]
    uses_a_value = any(name != "self" and not hasattr(builtins, name) for name in names)
    return not uses_a_value and all(name.startswith("assert") for name in attributes)


def _parts(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):  # What it calls is in its own word already.
        return [*node.args, *node.keywords]
    return [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr_context)]


def _word(node: ast.AST, chosen: set[str]) -> str:
    match node:
        case ast.Name(id=name):
            return "_" if name in chosen else name
        case ast.Attribute(value=ast.Name(id="self"), attr=name) if not name.startswith("assert"):
            return "_"
        case ast.Attribute(attr=name):
            return name
        case ast.Call(func=called):
            return f"{_word(called, chosen)}("
        case ast.keyword(arg=name):
            return f"{name}="
        case ast.Constant(value=value):
            return ascii(value)
    return type(node).__name__
