"""Read a course: the lab's own modules, and an instructor's file of changes to them."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from project.lab.checker import keys
from project.lab.checker.exercises import DATA, Course, Exercise
from project.lab.checker.inifile import word
from project.lab.checker.kinds import Reader, Table, read_exercise
from project.support.tables import mistakes, suggestion
from project.support.textfiles import parse_data, read_text

COURSE_FORMAT = 1
MOST_EXERCISES = 500


@cache
def lab_course() -> Course:
    """The default course: the lab's own modules."""
    exercises = []
    for path in sorted(DATA.glob("module[1-9].toml")):
        module = int(path.stem.removeprefix("module"))
        for entries in read_toml(path)["exercise"]:
            exercise, errors = read_exercise({"module": module, **entries}, DATA)
            if not exercise.id:
                raise ValueError(f"{path}: {errors[0]}")
            exercises.append(replace(exercise, fault="; ".join(errors)))
    return Course(tuple(exercises))


def load_course(path: Path, despite_errors: bool = False) -> Course:
    """With `despite_errors`, an exercise that has one is kept, but will not be checked."""
    path = path / "course.toml" if path.is_dir() else path
    entries = read_toml(path)
    if not entries:
        raise ValueError(f"{path} is empty; a course file has at least the line: format = 1")
    reader = Reader(path.parent.resolve())
    top = reader.valid(keys.TOP, entries)
    if top.get("format", COURSE_FORMAT) > COURSE_FORMAT:
        raise ValueError(f"{path} is in a newer course format; use a newer North Quay Lab")
    tables = top.get("exercise", [])
    if len(tables) > MOST_EXERCISES:
        raise ValueError(f"{path} adds {len(tables):,} exercises; the limit is {MOST_EXERCISES}")

    errors = reader.errors
    answers = (reader.folder / top.get("answers", "answers")).resolve()
    if reader.folder.is_relative_to(answers):
        errors.append("answers must be a folder of their own, which the course file is not in")
    dropped = _dropped(top.get("drop", []), errors)
    kept = [exercise for exercise in lab_course().exercises if exercise not in dropped]
    if not kept and not tables:
        errors.append("drop leaves no exercise")
    ids = [e.id for e in lab_course().exercises] + [str(table.get("id")) for table in tables]
    points = _points(top.get("points", {}), ids, errors)
    own, exercise_errors = _own_exercises(tables, reader.folder, kept)
    if errors or (exercise_errors and not despite_errors):
        raise ValueError("\n".join(f"{path}: {error}" for error in errors + exercise_errors))

    replaced = {word(exercise.id) for exercise in own}
    return Course(
        exercises=tuple(sorted(kept + own, key=lambda exercise: exercise.module)),
        named_points=points,
        dropped=tuple(exercise for exercise in dropped if word(exercise.id) not in replaced),
        file=reader.folder / path.name,
        answers=answers,
        errors=tuple(f"{path}: {error}" for error in exercise_errors),
    )


def read_toml(path: Path) -> Table:
    text = read_text(path)
    try:
        data: Table = parse_data(tomllib.loads, text)
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as TOML: {error}") from None
    return data


def _dropped(patterns: list[str], errors: list[str]) -> list[Exercise]:
    """Each is an ID, or a pattern such as "m5-*"."""
    dropped: list[Exercise] = []
    for pattern in patterns:
        found = [e for e in lab_course().exercises if fnmatchcase(e.id, pattern.strip().lower())]
        if not found:
            advice = suggestion(pattern, [exercise.id for exercise in lab_course().exercises])
            errors.append(f"drop names {pattern!r}, which is none of the lab's exercises; {advice}")
        dropped += [exercise for exercise in found if exercise not in dropped]
    return dropped


def _points(table: Table, ids: list[str], errors: list[str]) -> dict[str, float]:
    by_word = {word(name): name for name in ids}
    points: dict[str, float] = {}
    for name, value in _undotted(table):
        if word(name) not in by_word:
            advice = suggestion(name, reversed(ids))  # The instructor's own come first.
            errors.append(f"points: {name} is no exercise of this course; {advice}")
        elif by_word[word(name)] in points:
            errors.append(f"points: {name} is named twice")
        else:
            errors += mistakes(keys.POINTS, value, f"points: {name}")
            points[by_word[word(name)]] = value
    return points


def _undotted(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `q1.2 = 3` as a table within a table."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _undotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _own_exercises(
    tables: list[Table], folder: Path, kept: list[Exercise]
) -> tuple[list[Exercise], list[str]]:
    """The exercises, and their errors. One with no ID of its own is called by its number."""
    from project.lab.checker.vetting import errors_in  # Its checkers import this file.

    read = [read_exercise(entries, folder) for entries in tables]
    as_read = [exercise for exercise, _ in read]
    own: list[Exercise] = []
    every_error: list[str] = []
    taken = {word(exercise.id): exercise.id for exercise in kept}
    for number, (exercise, errors) in enumerate(read, start=1):
        name, key = repr(exercise.id) if exercise.id else f"number {number}", word(exercise.id)
        if key in taken:
            errors.append(f"id is too like {taken[key]}; rename one, or drop the lab's")
        elif exercise.id and not key:
            errors.append("id must have a letter or a digit")
        if not key or key in taken:
            exercise = replace(exercise, id=f"exercise-number-{number}")
        errors = errors or errors_in(exercise, kept + own, as_read)
        taken[word(exercise.id)] = exercise.id
        own.append(replace(exercise, fault="; ".join(errors), added=True))
        every_error += [f"exercise {name}: {error}" for error in errors]
    return own, every_error
