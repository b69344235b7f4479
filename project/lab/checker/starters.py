"""Starter files, made from the exercises so that the two cannot drift apart."""

import ast
import hashlib
import json
import os
import re
import textwrap
from contextlib import suppress
from pathlib import Path
from string import Template

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import (
    WORKBOOK_FORMAT,
    Case,
    Course,
    Exercise,
    require_known_format,
)
from project.lab.checker.inifile import parse, word
from project.lab.checker.sections import read_page, without_comments
from project.lab.checker.syntax import NOT_PYTHON
from project.lab.checker.syntax import parse as parse_python
from project.support.textfiles import as_appended, decode, parse_data, read_text
from project.support.writing import put, put_all

TITLE_WORDS = 8  # With no more than this under no heading, it is a name and a date.
# A workbook may hold a starter that has since been replaced. Each is known by its code's digest.
EARLIER_STARTERS = {"f29a71b96cddc552a04bf826411b974b7e2b971406a3c535c255283b070538f4": "agent.py"}


def starters(course: Course | None = None) -> dict[str, str]:
    """Each starter's text, by its path in a workbook."""
    files: dict[str, str] = {}
    for exercise in (course or lab_course()).exercises:
        files.setdefault(f"module{exercise.module}/__init__.py", "")  # for unittest discover
        for subject in exercise.subjects:
            files[f"module{exercise.module}/{subject.name}"] = read_text(subject)
        if exercise.starter:  # The stages of a build share one file.
            files.setdefault(exercise.path, starter(exercise))
        else:
            files[exercise.path] = files.get(exercise.path, _opening(exercise)) + starter(exercise)
    return files


def write_starters(folder: Path, course: Course) -> dict[str, bool]:
    """Add what is missing, overwrite nothing, and say of each file whether it is new."""
    files = starters(course)
    new = {name: text for name, text in files.items() if not os.path.lexists(folder / name)}
    put_all({folder / name: text.replace("\n", os.linesep).encode() for name, text in new.items()})
    return {name: name in new for name in files}


def add_new_questions(folder: Path, course: Course) -> list[tuple[str, str]]:
    """Append what answers.md and predictions.ini lack, and give each addition's path and name."""
    added = []
    for path in dict.fromkeys(e.path for e in course.exercises if not e.starter):
        data = (folder / path).read_bytes()
        try:
            text = decode(data, path)
            require_known_format(text, path)
        except ValueError:
            continue  # `check` says what is wrong with it.
        exercises = [exercise for exercise in course.exercises if exercise.path == path]
        parts = {name: part for e in exercises for name, part in _missing(e, text, course).items()}
        if parts and _has_the_labs_layout(path, text, course):
            put(folder / path, data + as_appended(data, "".join(f"\n{p}" for p in parts.values())))
            added += [(path, name) for name in parts]
    return added


def _has_the_labs_layout(path: str, text: str, course: Course) -> bool:
    """A file that someone laid out in their own way is left as it is."""
    if path.endswith(".md"):
        has_a_place = bool(read_page(text, course, course.by_path[path].module).sections)
    else:
        has_a_place = any(parse(text))
    return has_a_place or "workbook format" in text or not text.strip()


def _missing(exercise: Exercise, text: str, course: Course) -> dict[str, str]:
    """The parts of its starter that this text lacks, by name: all of it, or single cases."""
    if exercise.kind == "written":
        is_there = word(exercise.id) in read_page(text, course, exercise.module).sections
        return {} if is_there else {exercise.id: starter(exercise)}
    lost = [case for case in exercise.cases if word(case.name) not in parse(text)]
    if lost == exercise.cases:
        return {exercise.id: starter(exercise)}
    return {f"[{case.name}]": _blank_case(exercise, case) for case in lost}


def is_untouched(path: str, text: str, course: Course) -> bool:
    exercise = course.by_path[path]
    if path.endswith(".md"):
        lines = without_comments(text).split("\n")
        prose = [line for line in lines if not line.startswith("#")]
        has_answers = any(
            map(without_comments, read_page(text, course, exercise.module).sections.values())
        )
        return not has_answers and len(" ".join(prose).split()) <= TITLE_WORDS
    if path.endswith(".ini"):
        return not any(section.entries for name, section in parse(text).items() if name)
    return is_as_given(exercise, text)


def is_as_given(exercise: Exercise, text: str) -> bool:
    """Whether a file of work is empty or still its starter, apart from layout and comments."""
    given = starter(exercise)
    if exercise.kind == "schema":
        with suppress(ValueError):  # Either may have gaps to fill.
            return bool(parse_data(json.loads, text) == json.loads(given))
    lines = _significant_lines(text)
    if EARLIER_STARTERS.get(hashlib.sha256("\n".join(lines).encode()).hexdigest()) == exercise.file:
        return True
    if lines and lines == _significant_lines(given) and exercise.kind == "code":
        return _statements(text) == _statements(given)  # The cure may be a change of indentation.
    return lines in ([], _significant_lines(given))


def _statements(text: str) -> list[str]:
    try:
        tree = parse_python(text)
    except NOT_PYTHON:
        return []
    return [ast.dump(node) for node in tree.body[ast.get_docstring(tree) is not None :]]


def _significant_lines(text: str) -> list[str]:
    """No opening docstring, comments, blank lines or spacing."""
    lines = map(str.strip, re.sub(r'(?s)\A\s*""".*?"""', "", text).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def starter(exercise: Exercise) -> str:
    """One exercise's part of its file."""
    task = "\n".join(textwrap.fill(line, 88) for line in exercise.task.split("\n"))
    if exercise.starter:
        text = read_text(exercise.folder / exercise.starter)
        if not exercise.starter.endswith(".txt"):  # Only those are templates.
            return text
        fillings = {"id": _in_a_docstring(exercise.id), "task": _in_a_docstring(task)}
        fillings |= {"path": exercise.path, "quoted_task": json.dumps(exercise.task)}
        return Template(text).safe_substitute(fillings)
    if exercise.kind == "written":
        length = "Write {} to {} words below this comment.".format(*exercise.words)
        comment = f"{task}\n{length}".replace("-->", "->").replace("<!--", "<!-")
        return f"\n## {exercise.id}: {exercise.title}\n\n<!--\n{comment}\n-->\n\n"
    lines = ["", _comment(f"{exercise.id}: {exercise.task}")]
    for name, field in exercise.fields.items():
        if form := field.get("form") or ", ".join(field.get("choices", [])):
            lines.append(_comment(f"{name}: {form}"))
    return "\n".join(lines) + "\n" + "".join(_blank_case(exercise, c) for c in exercise.cases)


def _in_a_docstring(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"""', r"\"\"\"")


def _blank_case(exercise: Exercise, case: Case) -> str:
    blanks = [f"{name} =" for name in exercise.fields]
    return "\n".join(["", f"[{case.name}]", _comment(case.prompt), *blanks, ""])


def _opening(exercise: Exercise) -> str:
    marker = f"workbook format {WORKBOOK_FORMAT}"
    return {
        "written": f"# Module {exercise.module} answers\n<!-- {marker} -->\n",
        "prediction": f"# Module {exercise.module} predictions ({marker})\n",
    }[exercise.kind]


def _comment(text: str) -> str:
    wrapper = textwrap.TextWrapper(88, "# ", "#   ", break_on_hyphens=False)
    return "\n".join(wrapper.fill(line) or "#" for line in text.splitlines())
