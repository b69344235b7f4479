"""Read one [[exercise]] table: the keys that all have, and then those of its kind."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from project.lab.checker import keys
from project.lab.checker.bugs import Bug
from project.lab.checker.exercises import DATA, NO_MODULE, Case, Exercise, Group
from project.lab.checker.inifile import word
from project.lab.checker.keys import (
    ANY_TEXT,
    ESSENTIAL,
    FLAG,
    LINE,
    PYTHON_FILE,
    TEXT,
    TEXTS,
    Table,
)
from project.lab.places import PACKAGE
from project.support.textfiles import read_text

TAKEN = {*sys.stdlib_module_names, "project", "workbook", "workflow", "engine", "checkpoints"}


def read_exercise(table: Table, folder: Path) -> Exercise:
    """As much of it as can be read. An ID that cannot be is empty."""
    name = table.take("id", keys.ID)
    module = table.take("module", keys.whole_number(1, 9))
    kind = table.take("kind", keys.one_of(KINDS))
    task = _flowing(table.take("task", TEXT) or "")
    exercise = Exercise(
        id=name or "",
        module=module or NO_MODULE,
        kind=kind or "written",
        title=table.take("title", LINE, _opening_words(task)),
        task=task,
        hints=table.take("hints", TEXTS, []),
        file="answers.md",
        stretch=table.take("stretch", FLAG, False),
        since=table.take("since", keys.whole_number(1, 99), 1),
        needs=table.take("needs", TEXTS, []),
        hidden_checks=table.take("hidden_checks", keys.whole_number(0, 1000), 0),
        folder=folder,
    )
    for needed in exercise.needs:
        if not is_in(folder, needed):
            table.slip("needs", f"names {needed}, which is not a file in {folder}")
    if kind:
        exercise = KINDS[kind](table, exercise)
        table.finish()
    return exercise


def _written(table: Table, exercise: Exercise) -> Exercise:
    least, most = table.take("words", keys.RANGE, [1, 300])
    return replace(exercise, words=(least, most), rubric=table.take("rubric", TEXTS, []))


def _prediction(table: Table, exercise: Exercise) -> Exercise:
    oracle = table.take("oracle", TEXT, "")
    cases = [_case(inner, oracle) for inner in _some(table, "cases")]
    given = table.take("fields", keys.FIELDS, ESSENTIAL if oracle else None) or ["output"]
    fields = {}
    for name in given:
        inner = table.within(given[name] if isinstance(given, dict) else {}, f"fields.{name}.")
        if not keys.INI_NAME.fits(name) or word(name) != name:
            table.slip("fields", f"has {name!r}; a field's name is small letters, digits and _")
        fields[name] = {
            "idea": inner.take("idea", ANY_TEXT, "Follow the run again, a step at a time."),
            "form": inner.take("form", ANY_TEXT, ""),
            "choices": inner.take("choices", TEXTS, []),
        }
        if not oracle:
            fields[name]["pattern"] = inner.take("pattern", keys.PATTERN, "")
            fields[name]["key"] = inner.take("key", TEXT, "")
    return replace(exercise, file="predictions.ini", oracle=oracle, fields=fields, cases=cases)


def _case(table: Table, oracle: str) -> Case:
    name = table.take("name", keys.INI_NAME) or ""
    given = table.take("given", keys.DATA_TABLE, {}) if oracle else {}
    command = "" if oracle else table.take("command", keys.COMMAND) or ""
    shown = command if isinstance(command, str) else " ".join(command)
    prompt = table.take("prompt", ANY_TEXT, shown or ", ".join(f"{k} = {given[k]}" for k in given))
    return Case(name, prompt, given, table.take("ideas", keys.TEXT_TABLE, {}), command)


def _tests(table: Table, exercise: Exercise) -> Exercise:
    if str(table.entries.get("file")).endswith(".json"):  # as the first release spelled a schema
        return _schema(table, exercise)
    file = table.take("file", PYTHON_FILE, f"test_{_stem(exercise)}.py")
    bugs = [_bug(inner, exercise.folder) for inner in _some(table, "bugs", exercise.hidden_checks)]
    starter = _beside(table, "starter", exercise.folder, "tests.txt")
    return replace(exercise, file=file, starter=starter, bugs=bugs)


def _bug(table: Table, folder: Path) -> Bug:
    file = (table.take("file", TEXT) or "").replace("\\", "/").removeprefix("project/")
    if file and not is_in(PACKAGE, file):  # the author's own code, and not the lab's
        name = _beside(table, "file", folder)
        file = name and str(folder / name)
    return Bug(
        name=table.take("name", LINE) or "",
        file=file,
        find=table.take("find", TEXT) or "",
        replace=table.take("replace", ANY_TEXT) or "",
        hint=table.take("hint", ANY_TEXT, ""),
        explorable=table.take("explorable", FLAG, False),
        within=table.take("within", TEXT, ""),
        hidden=table.take("hidden", FLAG, False),
    )


def _schema(table: Table, exercise: Exercise) -> Exercise:
    file = table.take("file", keys.JSON_FILE, f"schema_{_stem(exercise)}.json")
    default = [] if exercise.folder == DATA else ESSENTIAL  # The lab's are made from its rule.
    examples = [
        {"valid": key == "good", "arguments": arguments}
        for key in ("good", "bad")
        for arguments in table.take(key, keys.EXAMPLES, default) or []
    ]
    starter = _beside(table, "starter", exercise.folder, "schema.txt")
    return replace(exercise, file=file, starter=starter, examples=examples)


def _code(table: Table, exercise: Exercise) -> Exercise:
    starter = _beside(table, "starter", exercise.folder, "code.txt")
    named = Path(starter).name if PYTHON_FILE.fits(Path(starter).name) else ESSENTIAL
    file = table.take("file", PYTHON_FILE, named) or f"code_{_stem(exercise)}.py"
    if file.removesuffix(".py") in TAKEN:
        table.slip("file", f"cannot be {file}, since Python or the lab has a module of that name")
    groups = [_group(inner) for inner in _some(table, "groups", exercise.hidden_checks)]
    tests = _beside(table, "tests", exercise.folder)
    groups = [replace(group, tests=tests) for group in groups]
    return replace(exercise, file=file, starter=starter, tests=tests, groups=groups)


def _group(table: Table) -> Group:
    name = table.take("name", LINE) or ""
    return Group(name, table.take("hint", ANY_TEXT, ""), table.take("hidden", FLAG, False))


def _build(table: Table, exercise: Exercise) -> Exercise:
    stage = table.take("stage", TEXT, "")
    usual = "controller" if stage else "my_engine"
    file = table.take("file", PYTHON_FILE, f"{usual}.py")
    starter = _beside(table, "starter", exercise.folder, f"{usual}.txt")
    return replace(exercise, file=file, starter=starter, stage=stage)


KINDS: dict[str, Callable[[Table, Exercise], Exercise]] = {
    "written": _written,
    "prediction": _prediction,
    "tests": _tests,
    "schema": _schema,
    "code": _code,
    "build": _build,
}


def _some(table: Table, key: str, hidden: int = 0) -> list[Table]:
    if not table.entries.get(key) and not hidden:
        table.slip(key, f"is missing; add at least one [[exercise.{key}]]")
    return table.take_tables(key)


def _beside(table: Table, key: str, folder: Path, usual: str = "") -> str:
    """A file's name within the course's folder, or the whole path of one of the lab's."""
    default = str(DATA / usual) if usual else ""
    name: str = (table.take(key, TEXT, "" if usual else ESSENTIAL) or "").replace("\\", "/")
    if not name:
        return default
    if not is_in(folder, name):
        if is_in(PACKAGE, f"lab/checker/data/{name}"):
            return str(DATA / name)
        table.slip(key, f"names {name}, which is not a file in {folder}")
        return default
    try:
        read_text(folder / name)
    except (ValueError, OSError) as error:
        table.slip(key, f"cannot be read: {error}")
        return default
    return (folder / name).resolve().relative_to(folder).as_posix()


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
