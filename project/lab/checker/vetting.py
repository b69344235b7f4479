"""The errors in an instructor's exercise that no schema can see. Each begins with its key."""

import ast
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from project.lab.checker.checking.oracles import ORACLES
from project.lab.checker.checking.predictions import real_answer
from project.lab.checker.exercises import CannotCheck, Exercise
from project.lab.checker.inifile import word
from project.lab.checker.keys import PYTHON_FILE
from project.lab.checker.kinds import is_in
from project.lab.checker.syntax import NOT_PYTHON, Function, names_bound, parse, python_text
from project.support.tables import mistakes, suggestion

MODULES = {*sys.stdlib_module_names, "project", "workbook", "workflow", "engine", "checkpoints"}


def errors_in(
    exercise: Exercise, earlier: Sequence[Exercise], own: Sequence[Exercise]
) -> list[str]:
    """`earlier` may share its file in a workbook, and any of `own` may share its tests."""
    errors = list(_beside(exercise, [other for other in earlier if other.path == exercise.path]))
    for name in [*exercise.needs, *(name for group in exercise.groups for name in group.needs)]:
        if not is_in(exercise.folder, name):
            errors.append(f"needs names {name}, which is not a file in {exercise.folder}")
    match exercise.kind:
        case "written" if exercise.words[0] > exercise.words[1]:
            errors.append("words must be the least and then the most, such as [40, 120]")
        case "prediction":
            errors += list(_in_prediction(exercise)) or _in_oracle(exercise)
        case "tests":
            errors += _in_bugs(exercise)
        case "schema":
            errors += _in_examples(exercise)
        case "code":
            errors += list(_in_groups(exercise)) or _in_tests_files(exercise, own)
        case "build" if exercise.stage:
            errors += _in_stage(exercise)
    return errors


def _beside(exercise: Exercise, sharing: list[Exercise]) -> Iterator[str]:
    for other in sharing if exercise.starter else []:
        same_starter = other.folder / other.starter == exercise.folder / exercise.starter
        if not same_starter or other.kind != exercise.kind:
            yield f"file is {other.id}'s too, but with another kind or starter; name another file"
            break
    taken = {word(case.name): other.id for other in sharing for case in other.cases}
    for case in exercise.cases:
        if word(case.name) in taken:
            yield f"cases {case.name!r}: name is already used by {taken[word(case.name)]}"
        taken[word(case.name)] = exercise.id


def _in_list(key: str, names: list[str], left_out: int = 0) -> Iterator[str]:
    if not names and not left_out:
        yield f"{key} is missing; add at least one [[exercise.{key}]]"
    yield from {f"{key} has {name!r} twice" for name in names if names.count(name) > 1}


def _in_prediction(exercise: Exercise) -> Iterator[str]:
    yield from _in_list("cases", [case.name for case in exercise.cases])
    for case in exercise.cases:
        if not re.fullmatch(r"[\w .-]+", case.name) or not word(case.name):
            yield f"cases {case.name!r}: name must be letters, digits, spaces, dots, - and _"
        try:
            shlex.split(case.command if isinstance(case.command, str) else "")
        except ValueError:
            yield f"cases {case.name!r}: command must close each quote that it opens"
    if not exercise.fields:
        yield 'fields is missing; name what is to be predicted, such as ["reason"]'
    for name, field in exercise.fields.items():
        if not name or word(name) != name:
            yield f"fields has {name!r}; a field's name is small letters, digits and _"
        try:
            re.compile(field["pattern"])
        except re.error as error:
            yield f"fields.{name}.pattern must be a regular expression: {error}"


def _in_oracle(exercise: Exercise) -> Iterator[str]:
    """A command is slower than an oracle, so it waits for `handout` or a check."""
    if exercise.oracle in ORACLES:
        for case in exercise.cases:
            try:
                real_answer(exercise, case)
            except CannotCheck as error:
                yield str(error)
    elif exercise.oracle:
        yield f"oracle cannot be {exercise.oracle!r}; {suggestion(exercise.oracle, ORACLES)}"


def _in_bugs(exercise: Exercise) -> Iterator[str]:
    yield from _in_list("bugs", [bug.name for bug in exercise.bugs], exercise.hidden_checks)
    for bug in exercise.bugs:
        try:
            bug.source()
        except ValueError as error:
            yield f"bugs {bug.name!r}: find or within is wrong, since {error}"
    for path in exercise.subjects:
        if mistakes(PYTHON_FILE, path.name) or path.stem in MODULES or path.name == exercise.file:
            yield f"bugs: file cannot be called {path.name}; give it a plain name of its own"


def _in_examples(exercise: Exercise) -> Iterator[str]:
    for key, is_valid in (("good", True), ("bad", False)):
        if not any(example["valid"] == is_valid for example in exercise.examples):
            yield f"{key} is missing; it must be a list of one or more sets of arguments"


def _in_groups(exercise: Exercise) -> Iterator[str]:
    if exercise.file.removesuffix(".py") in MODULES:
        yield f"file cannot be {exercise.file}, since Python or the lab has a module of that name"
    yield from _in_list("groups", [group.name for group in exercise.groups], exercise.hidden_checks)
    for group in exercise.groups:
        if not group.tests:
            yield f"tests is missing; name the file that holds the class {group.name}"
        elif group.hidden and Path(group.tests).is_absolute():
            yield f"groups {group.name!r}: hidden cannot hide the lab's own tests"


def _in_tests_files(exercise: Exercise, own: Sequence[Exercise]) -> Iterator[str]:
    for file in sorted({exercise.tests, *(group.tests for group in exercise.groups)} - {""}):
        try:
            tree = parse(python_text((exercise.folder / file).read_bytes(), file))
        except NOT_PYTHON as error:
            yield f"tests names {file}, which is not Python: {error}"
            continue
        bound = {name for statement in tree.body for name in names_bound(statement)}
        classes = _test_classes(tree)
        for name in [group.name for group in exercise.groups if group.tests == file]:
            if name not in bound and "*" not in bound:
                yield f"groups {name!r}: name is no class in {file}; {suggestion(name, classes)}"
        listed = {group.name for other in own for group in other.groups if group.tests == file}
        for name in [] if Path(file).is_absolute() else classes:  # The lab's may be used in part.
            if name not in listed:
                yield f"groups does not list the test class {name} of {file}; list it, or remove it"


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


def _in_stage(exercise: Exercise) -> Iterator[str]:
    from project.lab.trial.trial import STAGES  # slow to import, and seldom needed

    if exercise.stage not in STAGES:
        yield f"stage cannot be {exercise.stage!r}; {suggestion(exercise.stage, STAGES)}"
