"""The errors in an instructor's exercises that no schema can see.

A command or a test is too slow to try here. It is first run by `check`, or by a handout's proof.
"""

import ast
import re
import sys
from dataclasses import replace
from pathlib import Path

from project.lab.checker.checking.predictions import real_answer
from project.lab.checker.exercises import CannotCheck, Exercise
from project.lab.checker.inifile import word
from project.lab.checker.keys import PYTHON_FILE
from project.lab.checker.syntax import NOT_PYTHON, Function, names_bound, parse, python_text
from project.support.tables import mistakes, suggestion

MODULES = {*sys.stdlib_module_names, "project", "workbook", "workflow", "engine", "checkpoints"}
NEVER_EMPTY = {
    "prediction": ["cases", "fields"],
    "tests": ["bugs"],
    "schema": ["good", "bad"],
    "code": ["groups"],
}


def vetted(own: list[Exercise], labs: list[Exercise]) -> list[Exercise]:
    """The instructor's exercises, each with its first error as its fault."""
    course = {word(exercise.id): exercise for exercise in labs}
    for exercise in own:
        key, fault = word(exercise.id), exercise.fault
        if not key:
            raise ValueError(f"exercise {exercise.id!r}: id must have a letter or a digit")
        if key in course:
            advice = "rename one, or drop the lab's"
            raise ValueError(f"exercise {exercise.id!r}: id is too like {course[key].id}; {advice}")
        try:
            if not fault:
                _vet_sharing(exercise, [e for e in course.values() if e.path == exercise.path])
                _vet(exercise, own)
        except (ValueError, CannotCheck) as error:
            fault = str(error)
        course[key] = replace(exercise, fault=fault, added=True)
    return [exercise for exercise in course.values() if exercise.added]


def _vet_sharing(exercise: Exercise, others: list[Exercise]) -> None:
    """These others are in the same file of a workbook."""
    for other in others if exercise.starter else []:
        same_starter = other.folder / other.starter == exercise.folder / exercise.starter
        if other.kind != exercise.kind or not (same_starter or other.fault):
            raise ValueError(f"file is {other.id}'s too, with another kind or starter; rename it")
    taken = {word(case.name): other.id for other in others for case in other.cases}
    for case in exercise.cases:
        if not re.fullmatch(r"[\w .-]+", case.name) or not word(case.name):
            raise ValueError(f"name {case.name!r} must be letters, digits, spaces, dots, - and _")
        if word(case.name) in taken:
            raise ValueError(f"name {case.name!r} is already a case of {taken[word(case.name)]}")
        taken[word(case.name)] = exercise.id


def _vet(exercise: Exercise, own: list[Exercise]) -> None:
    for key in NEVER_EMPTY.get(exercise.kind, []):
        if not getattr(exercise, key) and not exercise.hidden_checks:
            raise ValueError(f"{key} is missing; it must be a list of one or more")
    if exercise.words[0] > exercise.words[1]:
        raise ValueError("words must be the least and then the most, such as [40, 120]")
    for name in exercise.fields:
        if not name or word(name) != name:
            raise ValueError(f"fields has {name!r}; a field's name is small letters, digits and _")
    for case in exercise.cases if exercise.oracle else []:
        real_answer(exercise, case)
    for bug in exercise.bugs:
        bug.source()
    for path in exercise.subjects:
        if mistakes(PYTHON_FILE, path.name) or path.stem in MODULES or path.name == exercise.file:
            raise ValueError(f"file {path.name} has bugs, so it needs a plain name of its own")
    if exercise.kind == "code":
        _vet_code(exercise, own)
    if exercise.stage:
        from project.lab.trial.trial import STAGES  # slow to import, and seldom needed

        if (stage := exercise.stage) not in STAGES:
            raise ValueError(f"stage cannot be {stage!r}; {suggestion(stage, STAGES)}")


def _vet_code(exercise: Exercise, own: list[Exercise]) -> None:
    if exercise.file.removesuffix(".py") in MODULES:
        raise ValueError(f"file cannot be {exercise.file}, which is a module of Python or the lab")
    for group in exercise.groups:
        if group.hidden and Path(group.tests).is_absolute():
            raise ValueError(f"hidden cannot hide {group.name}, which is the lab's own")
    for file in sorted({exercise.tests, *(group.tests for group in exercise.groups)} - {""}):
        try:
            tree = parse(python_text((exercise.folder / file).read_bytes(), file))
        except NOT_PYTHON as error:
            raise ValueError(f"tests names {file}, which is not Python: {error}") from None
        bound = {name for statement in tree.body for name in names_bound(statement)}
        for group in exercise.groups:
            if group.tests == file and bound.isdisjoint([group.name, "*"]):
                raise ValueError(f"name {group.name!r} is no class in {file}")
        # The lab's tests may be used in part. An exercise with a fault may list any class.
        if Path(file).is_absolute() or any(e.kind == "code" and e.fault for e in own):
            continue
        listed = {group.name for other in own for group in other.groups if group.tests == file}
        for name in _test_classes(tree):
            if name not in listed:
                advice = "list it, or remove it"
                raise ValueError(f"groups does not list the test class {name} of {file}; {advice}")


def _test_classes(tree: ast.Module) -> list[str]:
    """Those with tests, own or inherited. A base class of another runs as part of that one."""
    with_tests: list[str] = []
    bases: set[str] = set()
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            parents = set(map(ast.unparse, node.bases))
            methods = [part.name for part in node.body if isinstance(part, Function)]
            if parents & set(with_tests) or any(name.startswith("test") for name in methods):
                with_tests.append(node.name)
            bases |= parents
    return [name for name in with_tests if name not in bases]
