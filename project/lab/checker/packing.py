"""An instructor's course as the files that another copy of the lab needs, and no others.

Its folder also holds the answers, and perhaps the marks. So a file is taken only if the course
file lists it, and then it is taken whole. For learners, the hidden checks and their files are
left out.
"""

import json
import os

from project.lab.checker.course_file import Table, read_toml
from project.lab.checker.exercises import Course
from project.lab.checker.keys import COURSE_FORMAT

COURSE_FILE = "course.toml"
MOST_BYTES = 20_000_000


def pack(course: Course, with_hidden: bool = False) -> dict[str, bytes]:
    """By name, with the course file as course.toml. The lab's own course needs none."""
    if course.file is None:
        return {}
    folder, listed = course.file.parent, set()
    for exercise in course.added:
        listed |= {exercise.starter, *exercise.needs}
        # The subject of a hidden bug is no secret: it is the code that learners test.
        listed |= {path.relative_to(folder).as_posix() for path in exercise.subjects}
        for group in exercise.groups:
            if with_hidden or not group.hidden:
                listed |= {group.tests, *group.needs}
    names = sorted(name for name in listed if name and not os.path.isabs(name))  # not the lab's
    if sum((folder / name).stat().st_size for name in names) > MOST_BYTES:
        raise ValueError(f"the files that {course.file} lists are over {MOST_BYTES:,} bytes in all")

    top: Table = {"format": COURSE_FORMAT, **read_toml(course.file)}
    top.pop("answers", None)
    if not with_hidden:
        _require_nothing_hidden(names, course)
        top["exercise"] = [_without_hidden_checks(table) for table in top.get("exercise", [])]
    files = {name: (folder / name).read_bytes() for name in names}
    return files | {COURSE_FILE: as_toml(top).encode()}


def _without_hidden_checks(table: Table) -> Table:
    for key in {"bugs", "groups"} & table.keys():
        kept = [part for part in table[key] if not part.get("hidden")]
        if hidden := len(table[key]) - len(kept):
            table = {**table, key: kept, "hidden_checks": hidden}
    if all("tests" in group for group in table.get("groups", [])):  # Its file is not packed.
        return {key: value for key, value in table.items() if key != "tests"}
    return table


def _require_nothing_hidden(names: list[str], course: Course) -> None:
    assert course.file and course.answers
    errors = [
        f"{path} is for you alone, so the course cannot list it for learners."
        for path in map(course.file.parent.joinpath, names)
        if path == course.file or path.is_relative_to(course.answers)
    ]
    for exercise in course.added:
        for group in [group for group in exercise.groups if group.hidden]:
            about = f"{exercise.id}: the hidden class {group.name}"
            if group.tests in names:
                errors.append(
                    f"{about} is in {group.tests}, which learners would get. Move it, with whatever"
                    " only it uses, to a file of its own. Name that file only in its group, as in:"
                    ' tests = "hidden.py".'
                )
            errors += [
                f"{about} needs {name}, which learners would get. If they may see it, take it out"
                " of the hidden group's needs. If not, list it only there."
                for name in group.needs
                if name in names
            ]
    if errors:
        raise ValueError("\n".join(errors))


def as_toml(table: Table) -> str:
    """The standard library reads TOML, but does not write it."""
    return "".join(f"{_value(key)} = {_value(value)}\n" for key, value in table.items())


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_value(key)} = {_value(value[key])}" for key in value) + "}"
    if isinstance(value, list):
        return "[" + "".join(f"\n  {_value(item)}," for item in value) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
