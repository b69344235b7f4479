"""Read one [[exercise]] table: the keys that all have, and then those of its kind.

A key with an error is noted and left out. So one reading finds every error, and the exercise
keeps its place in the workbook while it waits to be mended.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from project.lab.checker import keys
from project.lab.checker.bugs import Bug
from project.lab.checker.exercises import DATA, NO_MODULE, Case, Exercise, Group
from project.lab.checker.inifile import word
from project.lab.places import PACKAGE
from project.models.schemas import Schema
from project.support.tables import mistakes
from project.support.textfiles import read_text

Table = dict[str, Any]
USUAL_IDEA = "Follow the run again, a step at a time."


@dataclass
class Reader:
    folder: Path
    errors: list[str] = field(default_factory=list)  # Each begins with its key.

    def valid(self, schema: Schema, table: Table, place: str = "") -> Table:
        """The keys that have no error."""
        found = mistakes(schema, table)
        if not found:
            return table
        self.errors += [place + error for error in found]
        known = schema["properties"]
        return {k: v for k, v in table.items() if k in known and not mistakes(known[k], v)}

    def parts(self, schema: Schema, table: Table, key: str) -> list[Table]:
        """An exercise's cases, bugs or groups. Each has a name, if only an empty one."""
        return [
            {"name": "", **self.valid(schema, part, f"{key} {part.get('name', number)!r}: ")}
            for number, part in enumerate(table.get(key, []), start=1)
        ]

    def file(self, table: Table, key: str, default: str = "") -> str:
        """A text file's name within the course's folder, or the whole path of one of the lab's."""
        if key not in table:
            return default
        name: str = table[key].replace("\\", "/")
        if not is_in(self.folder, name):
            if is_in(DATA, name):
                return str(DATA / name)
            self.errors.append(f"{key} names {name}, which is not a file in {self.folder}")
            return default
        try:
            read_text(self.folder / name)
        except (ValueError, OSError) as error:
            self.errors.append(f"{key} cannot be read: {error}")
            return default
        return (self.folder / name).resolve().relative_to(self.folder).as_posix()


def read_exercise(entries: Table, folder: Path) -> tuple[Exercise, list[str]]:
    """As much of it as can be read, and its errors. An ID that cannot be read is empty."""
    reader = Reader(folder)
    kind = str(entries.get("kind"))
    if kind not in KINDS:  # Then nothing says which other keys it may have.
        entries = {key: entries[key] for key in entries if key in keys.OF_ANY_EXERCISE}
        kind = "written"
    table = reader.valid(keys.EXERCISE[kind], entries)
    task = _flowing(table.get("task", ""))
    exercise = Exercise(
        id=table.get("id", ""),
        module=int(table.get("module", NO_MODULE)),
        kind=kind,
        title=table.get("title", _opening_words(task)),
        task=task,
        hints=table.get("hints", []),
        file="answers.md",
        stretch=table.get("stretch", False),
        needs=table.get("needs", []),
        hidden_checks=table.get("hidden_checks", 0),
        folder=folder,
    )
    return KINDS[kind](reader, table, exercise), reader.errors


def _written(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    least, most = table.get("words", [1, 300])
    return replace(exercise, words=(least, most), rubric=table.get("rubric", []))


def _prediction(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    oracle = table.get("oracle", "")
    case_keys = keys.ORACLE_CASE if oracle else keys.COMMAND_CASE
    field_keys = keys.ORACLE_FIELD if oracle else keys.COMMAND_FIELD
    cases = [_case(part) for part in reader.parts(case_keys, table, "cases")]
    named = table.get("fields") or ([] if oracle else ["output"])
    fields = {}
    for name in named:
        given = named[name] if isinstance(named, dict) else {}
        usual = {"idea": USUAL_IDEA, "form": "", "choices": [], "pattern": "", "key": ""}
        fields[name] = usual | reader.valid(field_keys, given, f"fields.{name}.")
    return replace(exercise, file="predictions.ini", oracle=oracle, fields=fields, cases=cases)


def _case(part: Table) -> Case:
    given, command = part.get("given", {}), part.get("command", "")
    shown = command if isinstance(command, str) else " ".join(command)
    prompt = part.get("prompt", shown or ", ".join(f"{key} = {given[key]}" for key in given))
    return Case(part["name"], prompt, given, part.get("ideas", {}), command)


def _tests(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    return replace(
        exercise,
        file=table.get("file", f"test_{_stem(exercise)}.py"),
        starter=reader.file(table, "starter", str(DATA / "tests.txt")),
        bugs=[_bug(reader, part) for part in reader.parts(keys.BUG, table, "bugs")],
    )


def _bug(reader: Reader, part: Table) -> Bug:
    file = part.get("file", "").replace("\\", "/").removeprefix("project/")
    if file and not is_in(PACKAGE, file):  # the author's own code, and not the lab's
        name = reader.file(part, "file")
        file = name and str(reader.folder / name)
    return Bug(**{"find": "", "replace": "", "hint": "", **part, "file": file})


def _schema(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    examples = [
        {"valid": key == "good", "arguments": arguments}
        for key in ("good", "bad")
        for arguments in table.get(key, [])
    ]
    return replace(
        exercise,
        file=table.get("file", f"schema_{_stem(exercise)}.json"),
        starter=reader.file(table, "starter", str(DATA / "schema.txt")),
        examples=examples,
    )


def _code(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    starter = reader.file(table, "starter", str(DATA / "code.txt"))
    file = table.get("file", Path(starter).name)
    if mistakes(keys.PYTHON_FILE, file):
        reader.errors.append(f"file is missing; it must be {keys.PYTHON_FILE['description']}")
        file = f"code_{_stem(exercise)}.py"
    tests = reader.file(table, "tests")
    groups = [
        Group(
            name=part["name"],
            hint=part.get("hint", ""),
            hidden=part.get("hidden", False),
            tests=reader.file(part, "tests", tests),
            needs=tuple(part.get("needs", [])),
        )
        for part in reader.parts(keys.GROUP, table, "groups")
    ]
    return replace(exercise, file=file, starter=starter, tests=tests, groups=groups)


def _build(reader: Reader, table: Table, exercise: Exercise) -> Exercise:
    usual = "controller" if "stage" in table else "my_engine"
    return replace(
        exercise,
        file=table.get("file", f"{usual}.py"),
        starter=reader.file(table, "starter", str(DATA / f"{usual}.txt")),
        stage=table.get("stage", ""),
    )


KINDS: dict[str, Callable[[Reader, Table, Exercise], Exercise]] = {
    "written": _written,
    "prediction": _prediction,
    "tests": _tests,
    "schema": _schema,
    "code": _code,
    "build": _build,
}


def is_in(folder: Path, name: str) -> bool:
    """Whether this names a file in the folder, and still would if the folder were moved."""
    is_a_file = not os.path.isabs(name) and os.path.isfile(folder / name)
    return is_a_file and (folder / name).resolve().is_relative_to(folder.resolve())


def _stem(exercise: Exercise) -> str:
    """Its ID as part of a file's name, on any system."""
    return re.sub(r"[^a-z0-9_]", lambda letter: f"{ord(letter[0]):x}", word(exercise.id))[:80]


def _opening_words(task: str) -> str:
    line = task.partition("\n")[0]
    return line if len(line) <= 50 else f"{line[:50].rsplit(' ', 1)[0]}..."


def _flowing(task: str) -> str:
    """Each paragraph as one line. One that is indented, or a list, keeps its lines."""
    paragraphs = re.split(r"\n\s*\n", task.strip())
    is_laid_out = re.compile(r"\s|[-*] |1\. ").match
    return "\n\n".join(text if is_laid_out(text) else " ".join(text.split()) for text in paragraphs)
