"""Read a course: the lab's own modules, and an instructor's file of changes to them.

An error inside one exercise is that exercise's `fault`, so that the others can still be checked.
Any other error is raised. keys.py says what each key may hold, and vetting.py checks the rest.
"""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from project.lab.checker import keys
from project.lab.checker.bugs import Bug
from project.lab.checker.exercises import DATA, Case, Course, Exercise, Group
from project.lab.checker.inifile import word
from project.lab.places import PACKAGE
from project.support.tables import mistakes, require_valid, suggestion
from project.support.textfiles import parse_data, read_text

Table = dict[str, Any]
USUAL_FILES = {  # the learner's, where {} is the exercise's ID, and the lab's starter for it
    "written": ("answers.md", ""),
    "prediction": ("predictions.ini", ""),
    "tests": ("test_{}.py", "tests.txt"),
    "schema": ("schema_{}.json", "schema.txt"),
    "code": ("code_{}.py", "code.txt"),
    "build": ("my_engine.py", "my_engine.txt"),
    "stage": ("controller.py", "controller.txt"),  # a build that the trial judges
}
USUAL_IDEA = "Follow the run again, a step at a time."
USUAL_FIELD = {"idea": USUAL_IDEA, "form": "", "choices": [], "pattern": "", "key": ""}


@cache
def lab_course() -> Course:
    """The default course: the lab's own modules."""
    exercises = []
    for path in sorted(DATA.glob("module[1-9].toml")):
        module = int(path.stem.removeprefix("module"))
        for number, table in enumerate(read_toml(path)["exercise"], start=1):
            exercises.append(_exercise({"module": module, **table}, number, DATA))
    return Course(tuple(exercises))


def load_course(path: Path, despite_errors: bool = False) -> Course:
    """With `despite_errors`, an exercise that has a fault is kept, but will not be checked."""
    path = path / "course.toml" if path.is_dir() else path
    top = read_toml(path)
    if not top:
        raise ValueError(f"{path} is empty; a course file has at least the line: format = 1")
    try:
        course = _course(top, path.parent.resolve() / path.name)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if course.errors and not despite_errors:
        raise ValueError("\n".join(course.errors))
    return course


def read_toml(path: Path) -> Table:
    text = read_text(path)
    try:
        data: Table = parse_data(tomllib.loads, text)
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as TOML: {error}") from None
    return data


def _course(top: Table, file: Path) -> Course:
    from project.lab.checker.vetting import vetted  # The checkers that it asks import this file.

    require_valid(keys.TOP, top)
    answers = (file.parent / top.get("answers", "answers")).resolve()
    if file.parent.is_relative_to(answers):
        raise ValueError("answers must be a folder of their own, which the course file is not in")
    labs, dropped = lab_course().exercises, _dropped(top.get("drop", []))
    kept = [exercise for exercise in labs if exercise.id not in dropped]
    tables = enumerate(top.get("exercise", []), start=1)
    own = vetted([_exercise(table, number, file.parent) for number, table in tables], kept)
    if not kept and not own:
        raise ValueError("drop leaves no exercise")
    in_use = {word(exercise.id) for exercise in kept + own}
    return Course(
        exercises=tuple(sorted(kept + own, key=lambda exercise: exercise.module)),
        named_points=_points(top.get("points", {}), [exercise.id for exercise in (*labs, *own)]),
        dropped=tuple(exercise for exercise in labs if word(exercise.id) not in in_use),
        file=file,
        answers=answers,
    )


def _dropped(patterns: list[str]) -> set[str]:
    """Each is an ID, or a pattern such as "m5-*"."""
    ids, dropped = [exercise.id for exercise in lab_course().exercises], set()
    for pattern in patterns:
        found = {name for name in ids if fnmatchcase(name, pattern.strip().lower())}
        if not found:
            advice = suggestion(pattern, ids)
            raise ValueError(f"drop names {pattern!r}, which is no exercise of the lab; {advice}")
        dropped |= found
    return dropped


def _points(table: Table, ids: list[str]) -> dict[str, float]:
    by_word = {word(name): name for name in ids}
    points: dict[str, float] = {}
    for name, value in _undotted(table):
        if word(name) not in by_word:
            advice = suggestion(name, reversed(ids))  # The instructor's own come first.
            raise ValueError(f"points: {name} is no exercise of this course; {advice}")
        if by_word[word(name)] in points:
            raise ValueError(f"points: {name} is named twice")
        require_valid(keys.POINTS, value, f"points: {name}")
        points[by_word[word(name)]] = value
    return points


def _undotted(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `q1.2 = 3` as a table within a table."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _undotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _exercise(table: Table, number: int, folder: Path) -> Exercise:
    """One that cannot be read whole still keeps its place in the workbook."""
    for mistake in mistakes(keys.PLACE, table):
        raise ValueError(f"exercise {table.get('id', number)!r}: {mistake}")
    name, kind = table["id"], table["kind"]
    file, starter = USUAL_FILES["stage" if kind == "build" and "stage" in table else kind]
    file, starter = file.format(_stem(name)), starter and str(DATA / starter)
    if kind == "code" and str(table.get("starter")).endswith(".py"):
        table = {"file": PureWindowsPath(table["starter"]).name, **table}

    by_an_oracle = kind == "prediction" and "oracle" in table
    errors = mistakes(keys.BY_AN_ORACLE if by_an_oracle else keys.EXERCISE[kind], table)
    if not any(error.startswith("file ") for error in errors):
        file = table.get("file", file)
    module = int(table["module"])
    placed = Exercise(name, module, kind, name, "", [], file, starter=starter, folder=folder)
    if errors:
        return replace(placed, fault="\n".join(errors))
    try:
        return replace(placed, **_details(table, folder))
    except (ValueError, OSError) as error:
        return replace(placed, fault=str(error))


def _details(table: Table, folder: Path) -> Table:
    """Each key is the field of that name in an Exercise. Some need a default or a conversion."""
    details = {key: table[key] for key in table if key not in ("module", "since")}
    details["task"] = _flowing(table["task"])
    details.setdefault("title", _opening_words(details["task"]))
    for key in sorted(table.keys() & {"starter", "tests"}):
        details[key] = _text_file(folder, table[key], key)
    if table["kind"] == "prediction":
        fields = table.get("fields") or ([] if "oracle" in table else ["output"])
        fields = fields if isinstance(fields, dict) else {name: {} for name in fields}
        details["fields"] = {name: USUAL_FIELD | fields[name] for name in fields}
    return details | {
        "needs": [_file(folder, name, "needs") for name in table.get("needs", [])],
        "cases": [_case(case) for case in table.get("cases", [])],
        "bugs": [_bug(bug, folder) for bug in table.get("bugs", [])],
        "groups": [_group(group, table.get("tests"), folder) for group in table.get("groups", [])],
    }


def _case(table: Table) -> Case:
    given, command = table.get("given", {}), table.get("command", "")
    shown = command if isinstance(command, str) else " ".join(command)
    prompt = shown or ", ".join(f"{key} = {given[key]}" for key in given)
    return Case(**{"prompt": prompt, **table})


def _bug(table: Table, folder: Path) -> Bug:
    file = table["file"].replace("\\", "/").removeprefix("project/")
    if not _is_in(PACKAGE, file):  # the author's own code, and not the lab's
        file = str(folder / _file(folder, table["file"], "file"))
    return Bug(**{"hint": "", **table, "file": file})


def _group(table: Table, usual_tests: str | None, folder: Path) -> Group:
    if not (tests := table.get("tests", usual_tests)):
        raise ValueError(f"tests is missing; name the file that holds the class {table['name']}")
    needs = tuple(_file(folder, name, "needs") for name in table.get("needs", []))
    return Group(**{**table, "tests": _text_file(folder, tests, "tests"), "needs": needs})


def _text_file(folder: Path, name: str, key: str) -> str:
    """One of the course's, or else the whole path of one of the lab's."""
    is_the_labs = _is_in(DATA, name) and not _is_in(folder, name)
    name = str(DATA / name) if is_the_labs else _file(folder, name, key)
    read_text(folder / name)  # It says so if the file is no text.
    return name


def _file(folder: Path, name: str, key: str) -> str:
    """Its one spelling within the course's folder."""
    name = name.replace("\\", "/")
    if not _is_in(folder, name):
        raise ValueError(f"{key} names {name}, which is not a file in {folder}")
    return (folder / name).resolve().relative_to(folder).as_posix()


def _is_in(folder: Path, name: str) -> bool:
    """Whether this names a file in the folder, and still would if the folder were moved."""
    is_a_file = not os.path.isabs(name) and os.path.isfile(folder / name)
    return is_a_file and (folder / name).resolve().is_relative_to(folder.resolve())


def _stem(name: str) -> str:
    """An ID as part of a file's name, on any system."""
    return re.sub(r"[^a-z0-9_]", lambda letter: f"{ord(letter[0]):x}", word(name))[:80]


def _opening_words(task: str) -> str:
    line = task.partition("\n")[0]
    return line if len(line) <= 50 else f"{line[:50].rsplit(' ', 1)[0]}..."


def _flowing(task: str) -> str:
    """Each paragraph as one line. One that is indented, or a list, keeps its lines."""
    paragraphs = re.split(r"\n\s*\n", task.strip())
    is_laid_out = re.compile(r"\s|[-*] |1\. ").match
    return "\n\n".join(text if is_laid_out(text) else " ".join(text.split()) for text in paragraphs)
