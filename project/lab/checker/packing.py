"""An instructor's course as the files that another copy of the lab needs, and no others.

Its folder also holds the answers, and perhaps the marks. So nothing is taken from there unless an
exercise names it, or a file that was taken imports it or spells out its name.
"""

import ast
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from project.lab.checker.checking.printed import words_of
from project.lab.checker.course_file import COURSE_FORMAT, read_toml
from project.lab.checker.exercises import Course, Exercise
from project.lab.checker.syntax import NOT_PYTHON, names_bound, parse, python_text

COURSE_FILE = "course.toml"
MOST_BYTES = 20_000_000


def pack(course: Course, with_hidden: bool = False) -> dict[str, bytes]:
    """By name, with the course file as course.toml. The lab's own course needs none."""
    if course.file is None:
        return {}
    folder = course.file.parent
    data: dict[str, Any] = {"format": COURSE_FORMAT, **read_toml(course.file)}
    data.pop("answers", None)
    hidden: dict[Path, set[str]] = {}  # the classes to leave out of each file
    shown = {group.name for e in course.added for group in e.groups if not group.hidden}
    if not with_hidden:
        data["exercise"] = [_without_hidden(table) for table in data.get("exercise", [])]
        for exercise in course.added:
            names = {group.name for group in exercise.groups if group.hidden}
            hidden.setdefault(folder / exercise.tests, set()).update(names)

    files = {COURSE_FILE: as_toml(data).encode()}
    waiting = [path for exercise in course.added for path in _named_by(exercise)]
    for path in waiting:  # The list grows as we go.
        name = path.relative_to(folder).as_posix()
        if name in files:
            continue
        if path.stat().st_size + sum(map(len, files.values())) > MOST_BYTES:
            raise ValueError(f"with {path}, the course is over the limit of {MOST_BYTES:,} bytes")
        files[name] = path.read_bytes()
        if hidden.get(path):
            source = python_text(files[name], name)
            files[name] = without_classes(source, hidden[path], shown).encode()
        waiting += [p for p in _mentioned(files[name], path, folder) if _may_be_taken(p, course)]
    return files


def _without_hidden(table: dict[str, Any]) -> dict[str, Any]:
    for key in {"bugs", "groups"} & table.keys():
        shown = [part for part in table[key] if not part.get("hidden")]
        if count := len(table[key]) - len(shown):
            table = {**table, key: shown, "hidden_checks": count}
    return table


def without_classes(source: str, hidden: set[str], shown: set[str]) -> str:
    """The code less its hidden classes, whatever only they used, and every comment."""
    tree = parse(source)
    statements = [single for statement in tree.body for single in _one_import_each(statement)]
    gone = set(hidden)
    while True:
        kept = [s for s in statements if not _subjects(s) or not _subjects(s) <= gone]
        still_used = shown | {name for s in kept for name in _names_read(s) - _subjects(s)}
        was_used = {name for s in statements if s not in kept for name in _names_read(s)}
        if was_used - still_used <= gone:
            return ast.unparse(ast.Module(kept, [])) + "\n"
        gone |= was_used - still_used


def _one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [n], statement.level) for n in statement.names]
    if isinstance(statement, ast.Import):
        return [ast.Import([name]) for name in statement.names]
    return [statement]


def _subjects(statement: ast.stmt) -> set[str]:
    """The names that it defines, or adds to as `CASES.append(...)` and `CASES[3] = ...` do."""
    target: ast.AST = statement
    if isinstance(statement, ast.Assign):
        target = statement.targets[0]
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        target = statement.value.func
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return {target.id} if isinstance(target, ast.Name) else names_bound(statement)


def _names_read(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _named_by(exercise: Exercise) -> list[Path]:
    """The files that its table names. Those of the lab's own are there already."""
    commands = [words_of(case.command) for case in exercise.cases]
    names = [exercise.starter, exercise.tests, *exercise.needs]
    names += [argument for command in commands for argument in command]
    paths = [exercise.folder / name for name in names if not os.path.isabs(name)]
    there = [path.resolve() for path in paths + exercise.subjects if os.path.isfile(path)]
    return [path for path in there if path.is_relative_to(exercise.folder)]


def _mentioned(content: bytes, file: Path, folder: Path) -> Iterator[Path]:
    """The files that this one imports, or names in a string, if it is Python."""
    try:
        nodes = list(ast.walk(parse(python_text(content, file.name))))
    except NOT_PYTHON:
        return
    names = sorted({name for node in nodes if file.suffix == ".py" for name in _file_names(node)})
    places = [file.parent, folder]
    for place in places:  # The list grows, since a path may be spelt in parts: "data" / "a.json".
        for path in (place / name for name in names):
            if os.path.isfile(path):
                yield path.resolve()
            elif os.path.isdir(path) and place in path.resolve().parents and path not in places:
                places.append(path.resolve())


def _file_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            parts = f"{getattr(node, 'module', '') or ''}.{alias.name}".strip(".").split(".")
            for depth in range(1, len(parts) + 1):
                yield "/".join(parts[:depth]) + ".py"
                yield "/".join(parts[:depth]) + "/__init__.py"


def _may_be_taken(path: Path, course: Course) -> bool:
    """A file with the name of a learner's may be the instructor's own answer to it."""
    assert course.file and course.answers
    is_an_answer = any(path.name == exercise.file for exercise in course.exercises)
    is_private = path == course.file or path.is_relative_to(course.answers)
    return path.is_relative_to(course.file.parent) and not is_an_answer and not is_private


def as_toml(data: dict[str, Any]) -> str:
    """The standard library reads TOML, but does not write it."""
    lines = [_pair(key, value) for key, value in data.items() if key != "exercise"]
    for table in data.get("exercise", []):
        lines += ["", "[[exercise]]", *(_pair(key, value) for key, value in table.items())]
    return "\n".join(lines) + "\n"


def _pair(key: str, value: object) -> str:
    return f"{key if key.isascii() and key.isidentifier() else _value(key)} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(key, inner) for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
