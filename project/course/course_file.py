"""Read a course from its data."""

import tomllib
from functools import cache
from typing import Any

from project.course.bugs import Bug
from project.course.exercises import DATA, Case, Course, Exercise, Group


@cache
def lab_course() -> Course:
    """The default course: the lab's own modules."""
    return Course(
        tuple(
            _exercise(int(path.stem.removeprefix("module")), entry)
            for path in sorted(DATA.glob("module*.toml"))
            for entry in tomllib.loads(path.read_text(encoding="utf-8"))["exercise"]
        )
    )


def _exercise(module: int, entry: dict[str, Any]) -> Exercise:
    entry.setdefault("file", "answers.md" if entry["kind"] == "written" else "predictions.ini")
    entry["task"] = " ".join(entry["task"].split())
    entry["cases"] = [Case(**case) for case in entry.get("cases", [])]
    entry["bugs"] = [Bug(**bug) for bug in entry.get("bugs", [])]
    entry["groups"] = [Group(**group) for group in entry.get("groups", [])]
    return Exercise(module=module, **entry)
