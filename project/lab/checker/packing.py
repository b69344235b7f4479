"""An instructor's course as the files that another copy of the lab needs, and no others.

Its folder also holds the answers, and perhaps the marks. So a file is taken only if the course
file lists it, and then it is taken whole. For learners, the hidden checks and their files are
left out.
"""

import json
from dataclasses import replace
from pathlib import Path

from project.lab.checker.course_file import Table, read_toml
from project.lab.checker.exercises import DATA, Course, Exercise, Group
from project.lab.checker.keys import COURSE_FORMAT

COURSE_FILE = "course.toml"
MOST_BYTES = 20_000_000


def pack(course: Course, with_hidden: bool = False) -> dict[str, bytes]:
    """By name, with the course file as course.toml. The lab's own course needs none."""
    if course.file is None:
        return {}
    folder = course.file.parent
    data: Table = {"format": COURSE_FORMAT, **read_toml(course.file)}
    data.pop("answers", None)
    exercises = course.added
    if not with_hidden:
        data["exercise"] = [_shown_table(table) for table in data.get("exercise", [])]
        exercises = [shown(exercise) for exercise in exercises]

    # The subject of a hidden bug is no secret: it is the code that learners test.
    listed = {path for exercise in course.added for path in exercise.subjects}
    listed |= {path for exercise in exercises for path in _files_of(exercise)}
    paths = sorted(path for path in listed if path.is_relative_to(folder) and path.parent != DATA)
    if not with_hidden:
        _require_nothing_hidden(paths, course)
    if sum(path.stat().st_size for path in paths) > MOST_BYTES:
        raise ValueError(f"the files that {course.file} lists are over {MOST_BYTES:,} bytes in all")
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return files | {COURSE_FILE: as_toml(data).encode()}


def shown(exercise: Exercise) -> Exercise:
    """The exercise as a learner has it."""
    bugs = [bug for bug in exercise.bugs if not bug.hidden]
    groups = [group for group in exercise.groups if not group.hidden]
    hidden = len(exercise.bugs) - len(bugs) + len(exercise.groups) - len(groups)
    return replace(exercise, bugs=bugs, groups=groups, hidden_checks=hidden) if hidden else exercise


def _shown_table(table: Table) -> Table:
    for key in {"bugs", "groups"} & table.keys():
        kept = [part for part in table[key] if not part.get("hidden")]
        if hidden := len(table[key]) - len(kept):
            table = {**table, key: kept, "hidden_checks": hidden}
    if all("tests" in group for group in table.get("groups", [])):  # Its file is not packed.
        return {key: value for key, value in table.items() if key != "tests"}
    return table


def _files_of(exercise: Exercise) -> set[Path]:
    paths = {
        (exercise.folder / name).resolve() for name in [exercise.starter, *exercise.needs] if name
    }
    return paths.union(*(_files_of_group(group, exercise) for group in exercise.groups))


def _files_of_group(group: Group, exercise: Exercise) -> set[Path]:
    return {(exercise.folder / name).resolve() for name in [group.tests, *group.needs]}


def _require_nothing_hidden(paths: list[Path], course: Course) -> None:
    assert course.file and course.answers
    errors = [
        f"{path} is for you alone, so the course cannot list it for learners."
        for path in paths
        if path == course.file or path.is_relative_to(course.answers)
    ]
    for exercise in course.added:
        for group in [group for group in exercise.groups if group.hidden]:
            about = f"{exercise.id}: the hidden class {group.name}"
            for path in sorted(_files_of_group(group, exercise).intersection(paths)):
                if path == exercise.folder / group.tests:
                    errors.append(
                        f"{about} is in {group.tests}, which learners would get. Move it, with"
                        " whatever only it uses, to a file of its own. Name that file in its"
                        f' group, as in: tests = "hidden_{path.name}". Do not list it in'
                        " the exercise's needs."
                    )
                else:
                    errors.append(
                        f"{about} needs {path.name}, which learners would get. If they may see it,"
                        " take it out of the hidden group's needs. If not, list it only there."
                    )
    if errors:
        raise ValueError("\n".join(errors))


def as_toml(data: Table) -> str:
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
