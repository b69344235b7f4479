"""Starter files, made from the exercises so that the two cannot drift apart."""

import ast
import json
import os
import re
import textwrap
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
from project.lab.checker.sections import sections, without_comments
from project.lab.checker.syntax import NOT_PYTHON
from project.lab.checker.syntax import parse as parse_python
from project.support.textfiles import as_appended, decode, read_text
from project.support.writing import put, put_all

TITLE_WORDS = 8  # With no more than this under no heading, it is a name and a date.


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


def write_starters(folder: Path, course: Course | None = None) -> dict[str, bool]:
    """Add what is missing, overwrite nothing, and say of each file whether it is new."""
    files = starters(course)
    new = {name: text for name, text in files.items() if not os.path.lexists(folder / name)}
    put_all({folder / name: text.replace("\n", os.linesep).encode() for name, text in new.items()})
    return {name: name in new for name in files}


def add_new_questions(folder: Path, course: Course) -> list[tuple[str, str]]:
    """Append what answers.md and predictions.ini lack, and give each addition's path and name."""
    added = []
    for exercise in course.exercises:
        if exercise.starter:
            continue
        path = folder / exercise.path
        data = path.read_bytes()
        try:
            text = decode(data, exercise.path)
            require_known_format(text, exercise.path)
        except ValueError:
            continue  # `check` says what is wrong with it.
        neighbours = [other for other in course.known if other.path == exercise.path]
        ours = "workbook format" in text or any(is_in(other, text, course) for other in neighbours)
        if ours or not text.strip():
            for name, part in _missing(exercise, text, course).items():
                data += as_appended(data, "\n" + part)
                put(path, data)
                added.append((exercise.path, name))
    return added


def _missing(exercise: Exercise, text: str, course: Course) -> dict[str, str]:
    """The parts of its starter that this text lacks, by name: all of it, or single cases."""
    if not is_in(exercise, text, course):
        return {exercise.id: starter(exercise)}
    there = parse(text)
    lost = [case for case in exercise.cases if word(case.name) not in there]
    return {f"[{case.name}]": _blank_case(exercise, case) for case in lost}


def is_in(exercise: Exercise, text: str, course: Course) -> bool:
    """Whether this text, which is the exercise's file, has a place for it."""
    if exercise.kind == "written":
        return word(exercise.id) in sections(text, course, exercise.module)
    if exercise.kind == "prediction":
        return bool({word(case.name) for case in exercise.cases} & parse(text).keys())
    return True


def is_untouched(path: str, text: str, course: Course) -> bool:
    exercise = course.by_path[path]
    if path.endswith(".md"):
        lines = without_comments(text).split("\n")
        prose = [line for line in lines if not line.startswith("#")]
        has_answers = any(map(without_comments, sections(text, course, exercise.module).values()))
        return not has_answers and len(" ".join(prose).split()) <= TITLE_WORDS
    if path.endswith(".ini"):
        return not any(section.entries for section in parse(text).values())
    return is_as_given(exercise, text)


def is_as_given(exercise: Exercise, text: str) -> bool:
    """Whether a file of code is empty, or still its starter."""
    given, lines = starter(exercise), _significant_lines(text)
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
