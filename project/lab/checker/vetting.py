"""The slips in an instructor's exercise that show only beside its files, the lab or the others."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from project.lab.checker.checking.oracles import ORACLES
from project.lab.checker.checking.predictions import CannotKnow, real_answer
from project.lab.checker.exercises import Exercise
from project.lab.checker.inifile import word
from project.lab.checker.keys import PYTHON_FILE, suggestion
from project.lab.checker.kinds import TAKEN
from project.lab.checker.syntax import NOT_PYTHON, names_bound, parse, python_text


def slips_in(exercise: Exercise, others: Sequence[Exercise]) -> Iterator[str]:
    """Each begins with its key."""
    yield from _in_its_file(exercise, [other for other in others if other.path == exercise.path])
    for key, parts in (("bugs", exercise.bugs), ("groups", exercise.groups)):
        names = [part.name for part in parts]
        yield from {f"{key} has {name!r} twice" for name in names if names.count(name) > 1}
    yield from _in_its_bugs(exercise)
    if exercise.oracle:  # A command is slower, so it waits for `handout` or a check.
        yield from _in_its_oracle(exercise)
    if exercise.tests:
        yield from _in_its_tests(exercise)
    if exercise.stage:
        yield from _in_its_stage(exercise)


def _in_its_file(exercise: Exercise, sharing: list[Exercise]) -> Iterator[str]:
    for other in sharing:
        same_starter = other.folder / other.starter == exercise.folder / exercise.starter
        if exercise.starter and not (same_starter and other.checker == exercise.checker):
            yield f"file is {other.id}'s too, but with another kind or starter; name another file"
            break
    taken = {word(case.name): other.id for other in sharing for case in other.cases}
    for case in exercise.cases:
        if word(case.name) in taken:
            yield f"cases {case.name!r}: name is already used by {taken[word(case.name)]}"
        taken[word(case.name)] = exercise.id


def _in_its_oracle(exercise: Exercise) -> Iterator[str]:
    if exercise.oracle not in ORACLES:
        yield f"oracle cannot be {exercise.oracle!r}; {suggestion(exercise.oracle, ORACLES)}"
        return
    for case in exercise.cases:
        try:
            real_answer(exercise, case)
        except CannotKnow as error:
            yield str(error)


def _in_its_bugs(exercise: Exercise) -> Iterator[str]:
    for bug in exercise.bugs:
        try:
            bug.trees()
        except ValueError as error:
            yield f"bugs {bug.name!r}: find or within is wrong, since {error}"
    for path in exercise.subjects:
        if not PYTHON_FILE.fits(path.name) or path.stem in TAKEN or path.name == exercise.file:
            yield f"bugs: file cannot be called {path.name}; give it a plain name of its own"


def _in_its_tests(exercise: Exercise) -> Iterator[str]:
    path = exercise.folder / exercise.tests
    try:
        tree = parse(python_text(path.read_bytes(), exercise.tests))
    except NOT_PYTHON as error:
        yield f"tests names {exercise.tests}, which is not Python: {error}"
        return
    names = {name for statement in tree.body for name in names_bound(statement)}
    classes = [statement.name for statement in tree.body if isinstance(statement, ast.ClassDef)]
    for group in exercise.groups:
        if group.name not in names and "*" not in names:
            advice = suggestion(group.name, classes)
            yield f"groups {group.name!r}: name is no class in {exercise.tests}; {advice}"
        if group.hidden and Path(exercise.tests).is_absolute():
            yield f"groups {group.name!r}: hidden cannot hide the lab's own tests"


def _in_its_stage(exercise: Exercise) -> Iterator[str]:
    from project.lab.trial.trial import STAGES  # slow to import, and seldom needed

    if exercise.stage not in STAGES:
        yield f"stage cannot be {exercise.stage!r}; {suggestion(exercise.stage, STAGES)}"
