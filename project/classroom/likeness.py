"""Find work that is the same as other work, apart from names, comments and spacing.

This is a fact about two files, and says nothing of how it came about. Predictions, schemas
and very short answers are left out, because right ones are naturally the same.
"""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from project.course.checking.written import written_answer
from project.course.exercises import Exercise
from project.course.intake.workbook import Submission
from project.course.starters import is_untouched, starter
from project.course.syntax import parse

LEAST_WORDS = 12
LEAST_SYNTAX = 40  # pieces of syntax that are not the starter's: more than four lines
APART = "apart from names, comments and spacing"


def likenesses(
    exercises: Sequence[Exercise], submissions: Sequence[Submission], reference: Submission
) -> list[list[str]]:
    """For each submission, its notes."""
    same_as: list[dict[str, list[str]]] = [defaultdict(list) for _ in submissions]
    # The stages of a build are one piece of work.
    pieces = {
        e.path if e.stage else e.id: e for e in exercises if not e.file.endswith((".ini", ".json"))
    }
    for label, exercise in pieces.items():
        groups = defaultdict(list)
        for index, submission in enumerate(submissions):
            if essence := _essence(exercise, submission):
                groups[essence].append(index)
        for essence, members in groups.items():
            for index in members:
                others = [submissions[other].name for other in members if other != index]
                if essence == _essence(exercise, reference):
                    same_as[index]["the reference"].append(label)
                elif others:
                    more = f" and {len(others) - 3} more" if others[3:] else ""
                    same_as[index][", ".join(others[:3]) + more].append(label)
    return [
        [f"The same as {whose}, {APART}: {', '.join(labels)}." for whose, labels in found.items()]
        for found in same_as
    ]


def _essence(exercise: Exercise, submission: Submission) -> tuple[str, ...]:
    try:
        if exercise.kind == "written":
            words = re.findall(r"\w+", written_answer(exercise, submission).casefold())
            return tuple(words) if len(words) >= LEAST_WORDS else ()
        text = submission.text(exercise.path)
    except ValueError:
        return ()
    if is_untouched(exercise.path, text):
        return ()
    own = sorted(set(_functions(text)) - set(_functions(starter(exercise))))
    return tuple(own) if sum(len(shape.split()) for shape in own) >= LEAST_SYNTAX else ()


@cache
def _functions(text: str) -> list[str]:
    """Each function's syntax, without any name that the file itself defines."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    chosen = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    chosen |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            chosen.add(node.id if isinstance(node, ast.Name) else node.attr)
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]

    def word(node: ast.AST) -> str:
        if isinstance(node, ast.Name):
            return "_" if node.id in chosen else node.id
        if isinstance(node, ast.Attribute):
            own = (
                isinstance(node.value, ast.Name) and node.value.id == "self" and node.attr in chosen
            )
            return "_" if own else node.attr
        return (
            ascii(node.value).replace(" ", "_")
            if isinstance(node, ast.Constant)
            else type(node).__name__
        )

    return [
        " ".join(word(part) for part in ast.walk(node) if not isinstance(part, ast.expr_context))
        for node in nodes
        if isinstance(node, ast.FunctionDef)
    ]
