"""Read one [[exercise]] table of any kind. keys.py says which keys each kind may have.

A key with an error is noted and left out. So one reading finds every error, and the exercise
keeps its place in the workbook while it waits to be mended.
"""

import os
import re
from dataclasses import dataclass, field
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
AS_WRITTEN = ("stretch", "needs", "hidden_checks", "rubric", "oracle", "stage")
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
    if kind not in keys.EXERCISE:  # Then nothing says which other keys it may have.
        entries = {key: entries[key] for key in entries if key in keys.OF_ANY_EXERCISE}
        kind = "written"
    table = reader.valid(keys.EXERCISE[kind], entries)
    task = _flowing(table.get("task", ""))
    file, starter = _file_and_starter(reader, table, kind)
    tests = reader.file(table, "tests")
    case_keys = keys.ORACLE_CASE if "oracle" in table else keys.COMMAND_CASE
    least, most = table.get("words", [1, 300])
    exercise = Exercise(
        id=table.get("id", ""),
        module=int(table.get("module", NO_MODULE)),
        kind=kind,
        title=table.get("title", _opening_words(task)),
        task=task,
        hints=table.get("hints", []),
        file=file,
        starter=starter,
        folder=folder,
        words=(least, most),
        fields=_fields(reader, table) if kind == "prediction" else {},
        cases=[_case(part) for part in reader.parts(case_keys, table, "cases")],
        bugs=[_bug(reader, part) for part in reader.parts(keys.BUG, table, "bugs")],
        tests=tests,
        groups=[_group(reader, part, tests) for part in reader.parts(keys.GROUP, table, "groups")],
        examples=[
            {"valid": key == "good", "arguments": arguments}
            for key in ("good", "bad")
            for arguments in table.get(key, [])
        ],
        **{key: table[key] for key in AS_WRITTEN if key in table},
    )
    return exercise, reader.errors


def _file_and_starter(reader: Reader, table: Table, kind: str) -> tuple[str, str]:
    usual_file, usual_starter = USUAL_FILES["stage" if "stage" in table else kind]
    usual_file = usual_file.format(_stem(table.get("id", "")))
    starter = reader.file(table, "starter", usual_starter and str(DATA / usual_starter))
    if kind == "code" and "file" not in table:  # Its tests import it by name.
        if not mistakes(keys.PYTHON_FILE, Path(starter).name):
            return Path(starter).name, starter
        reader.errors.append(f"file is missing; it must be {keys.PYTHON_FILE['description']}")
    return table.get("file", usual_file), starter


def _fields(reader: Reader, table: Table) -> dict[str, Table]:
    schema = keys.ORACLE_FIELD if "oracle" in table else keys.COMMAND_FIELD
    fields = table.get("fields") or ([] if "oracle" in table else ["output"])
    if isinstance(fields, list):
        fields = {name: {} for name in fields}
    return {
        name: USUAL_FIELD | reader.valid(schema, fields[name], f"fields.{name}.") for name in fields
    }


def _case(part: Table) -> Case:
    given, command = part.get("given", {}), part.get("command", "")
    shown = command if isinstance(command, str) else " ".join(command)
    prompt = part.get("prompt", shown or ", ".join(f"{key} = {given[key]}" for key in given))
    return Case(part["name"], prompt, given, part.get("ideas", {}), command)


def _bug(reader: Reader, part: Table) -> Bug:
    file = part.get("file", "").replace("\\", "/").removeprefix("project/")
    if file and not is_in(PACKAGE, file):  # the author's own code, and not the lab's
        name = reader.file(part, "file")
        file = name and str(reader.folder / name)
    return Bug(**{"find": "", "replace": "", "hint": "", **part, "file": file})


def _group(reader: Reader, part: Table, usual_tests: str) -> Group:
    tests = reader.file(part, "tests", usual_tests)
    return Group(**{**part, "tests": tests, "needs": tuple(part.get("needs", []))})


def is_in(folder: Path, name: str) -> bool:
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
