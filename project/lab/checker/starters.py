"""Starter files, made from the exercises so that the two cannot drift apart."""

import hashlib
import json
import re
import textwrap
from collections.abc import Container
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
from project.lab.checker.sections import read_page
from project.support.textfiles import as_appended, decode, read_text
from project.support.writing import put

# A workbook may hold Module 3's starter from release 1.1.0. This is the digest of its code.
EARLIER_AGENT = "73c5f678b1843073fda5baab239607c2c85d1f36d01fee3c2ac057cc7a68c825"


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
        if path.endswith(".md"):
            present = set(read_page(text, course, course.by_path[path].module).answers)
        else:
            present = set(parse(text)) - {""}
        if not present and text.strip() and "workbook format" not in text:
            continue  # A file that someone laid out in their own way is left as it is.
        exercises = [exercise for exercise in course.exercises if exercise.path == path]
        if parts := {name: part for e in exercises for name, part in _missing(e, present).items()}:
            put(folder / path, data + as_appended(data, "".join(f"\n{p}" for p in parts.values())))
            added += [(path, name) for name in parts]
    return added


def _missing(exercise: Exercise, present: Container[str]) -> dict[str, str]:
    """The parts of its starter that a file lacks, by name: all of it, or single cases."""
    lost = [case for case in exercise.cases if word(case.name) not in present]
    is_wholly_lost = lost == exercise.cases if exercise.cases else word(exercise.id) not in present
    if is_wholly_lost:
        return {exercise.id: starter(exercise)}
    return {f"[{case.name}]": _blank_case(exercise, case) for case in lost}


def is_untouched(path: str, text: str, course: Course) -> bool:
    exercise = course.by_path[path]
    if path.endswith(".md"):
        page = read_page(text, course, exercise.module)
        return not any(page.answers.values()) and not page.unplaced
    if path.endswith(".ini"):
        top, *cases = parse(text).values()  # Text above a case is only a title.
        return not any(section.entries for section in cases or [top])
    return is_as_given(exercise, text)


def is_as_given(exercise: Exercise, text: str) -> bool:
    """Whether a file of work is empty, or has the same code as its starter."""
    code = _code(text)
    is_earlier = hashlib.sha256(code.encode()).hexdigest() == EARLIER_AGENT
    return code in ("", _code(starter(exercise))) or is_earlier


def _code(text: str) -> str:
    """No opening docstring, comments or blank lines. Indentation stays: it may be the cure."""
    lines = re.sub(r'(?s)\A\s*""".*?"""', "", text).expandtabs(4).splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip()[:1] not in ("", "#"))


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
