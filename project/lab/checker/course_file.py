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
from project.lab.checker.keys import Table, suggestion
from project.lab.checker.kinds import read_exercise
from project.support.textfiles import parse_data, read_text

COURSE_FORMAT = 1
MOST_EXERCISES = 500


@cache
def lab_course() -> Course:
    """The default course: the lab's own modules."""
    exercises = []
    for path in sorted(DATA.glob("module*.toml")):
        module = int(path.stem.removeprefix("module"))
        for entries in read_toml(path)["exercise"]:
            slips: list[str] = []
            exercise = read_exercise(Table({"module": module, **entries}, slips), DATA)
            if not exercise.id:
                raise ValueError(f"{path}: {slips[0]}")
            exercises.append(replace(exercise, fault="; ".join(slips)))
    return Course(tuple(exercises))


def load_course(path: Path, despite_slips: bool = False) -> Course:
    """With `despite_slips`, an exercise that has one is kept, but will not be checked."""
    path = path / "course.toml" if path.is_dir() else path
    folder = path.parent.resolve()
    slips: list[str] = []
    top = Table(read_toml(path), slips)
    if not top.entries:
        raise ValueError(f"{path} is empty; a course file has at least the line: format = 1")
    if top.take("format", keys.whole_number(1, 999), COURSE_FORMAT) > COURSE_FORMAT:
        raise ValueError(f"{path} is in a newer course format; use a newer North Quay Lab")
    answers = folder / top.take("answers", keys.TEXT, "answers")
    if folder.is_relative_to(answers.resolve()):
        top.slip("answers", "must be a folder of their own, which the course file is not in")
    dropped = _dropped(top)
    kept = [exercise for exercise in lab_course().exercises if exercise not in dropped]
    tables = top.take("exercise", keys.TABLES, [])
    if len(tables) > MOST_EXERCISES:
        raise ValueError(f"{path} adds {len(tables):,} exercises; the limit is {MOST_EXERCISES}")
    names = [e.id for e in lab_course().exercises] + [str(table.get("id")) for table in tables]
    points = _points(top, names)
    top.finish()

    own, exercise_slips = _own_exercises(tables, folder, kept)
    if not kept and not tables:
        top.slip("drop", "leaves no exercise")
    if slips or (exercise_slips and not despite_slips):
        raise ValueError("\n".join(f"{path}: {slip}" for slip in slips + exercise_slips))
    replaced = {word(exercise.id) for exercise in own}
    return Course(
        exercises=tuple(sorted(kept + own, key=lambda exercise: exercise.module)),
        named_points=points,
        dropped=tuple(exercise for exercise in dropped if word(exercise.id) not in replaced),
        file=folder / path.name,
        answers=answers.resolve(),
        slips=tuple(f"{path}: {slip}" for slip in exercise_slips),
    )


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        data: dict[str, Any] = parse_data(tomllib.loads, text)
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as TOML: {error}") from None
    return data


def _dropped(top: Table) -> list[Exercise]:
    """Each entry is an ID, or a pattern such as "m5-*"."""
    dropped: list[Exercise] = []
    for pattern in top.take("drop", keys.TEXTS, []):
        found = [e for e in lab_course().exercises if fnmatchcase(e.id, pattern.strip().lower())]
        if not found:
            advice = suggestion(pattern, [exercise.id for exercise in lab_course().exercises])
            top.slip("drop", f"names {pattern!r}, which is none of the lab's exercises; {advice}")
        dropped += [exercise for exercise in found if exercise not in dropped]
    return dropped


def _points(top: Table, ids: list[str]) -> dict[str, float]:
    table = Table(dict(_undotted(top.take("points", keys.TABLE, {}))), top.slips, "points: ")
    by_word = {word(name): name for name in ids}
    points: dict[str, float] = {}
    for name in table.entries:
        if word(name) not in by_word:
            table.slip(name, f"is no exercise of this course; {suggestion(name, ids)}")
        elif by_word[word(name)] in points:
            table.slip(name, "is named twice")
        else:
            points[by_word[word(name)]] = table.take(name, keys.POINTS, 0)
    return points


def _undotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `q1.2 = 3` as a table within a table."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _undotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _own_exercises(
    tables: list[dict[str, Any]], folder: Path, kept: list[Exercise]
) -> tuple[list[Exercise], list[str]]:
    """The exercises, and their slips. One with no ID of its own is called by its number."""
    from project.lab.checker.vetting import slips_in  # It imports checkers, which import this file.

    own: list[Exercise] = []
    every_slip: list[str] = []
    taken = {word(exercise.id): exercise.id for exercise in kept}
    for number, entries in enumerate(tables, start=1):
        slips: list[str] = []
        exercise = read_exercise(Table(entries, slips), folder)
        if word(exercise.id) in taken:
            slips.append(
                f"id is too like {taken[word(exercise.id)]}; rename one, or drop the lab's"
            )
        if not exercise.id or word(exercise.id) in taken:
            exercise = replace(exercise, id=f"exercise-number-{number}")
        slips = slips or list(slips_in(exercise, kept + own))
        taken[word(exercise.id)] = exercise.id
        own.append(replace(exercise, fault="; ".join(slips), added=True))
        name = repr(entries["id"]) if "id" in entries else f"number {number}"
        every_slip += [f"exercise {name}: {slip}" for slip in slips]
    return own, every_slip
