"""Fit a lesson to a course: what was dropped is not set, and what was added is listed."""

import re

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course, Exercise

ADDED = "## Added for this course"
NOT_SET = "not set in this course"
ONLY_TO_READ = f"**This module is {NOT_SET}.** Skip whatever the lesson asks of your workbook."
PRACTICE = re.compile(r"(?ms)^## Practise\n.*?(?=^## |\Z)")
MENTION = re.compile(r"`(m\d-[\w-]+)`")
ITEM = re.compile(r"(?m)^\d+\. .*\n(?: .*\n)*")
NUMBERED_LIST = re.compile(rf"(?m)(?:{ITEM.pattern.removeprefix('(?m)')})+")


def fitted(text: str, course: Course, module: int | None = None) -> str:
    """`module` is the lesson's, if the text is one."""
    dropped = {e.id: e for e in lab_course().exercises if e not in course.exercises}
    if all(exercise.module != module for exercise in course.exercises):
        text = PRACTICE.sub(f"## Practise\n\nThis module's exercises are {NOT_SET}.\n\n", text)
        text = text.replace("\n\n", f"\n\n{ONLY_TO_READ}\n\n", 1) if module else text
    if dropped:
        text = NUMBERED_LIST.sub(lambda items: _without_items(items[0], set(dropped)), text)
        text = re.sub(r"(?<!\w)\((`m\d-[^)]*)\)", lambda ids: _in_brackets(ids[1], dropped), text)
        text = re.sub(rf"Answer these\s\({NOT_SET}\)", f"Think these over ({NOT_SET})", text)
    for path in {exercise.path for exercise in dropped.values()} - {
        e.path for e in course.exercises
    }:
        text = text.replace(f"`workbook/{path}`", f"`workbook/{path}` ({NOT_SET})")
    for exercise in dropped.values():
        text = re.sub(rf"(\sin)?\s`{exercise.id}`", f" ({NOT_SET})", text)
        text = _with_another_example(text, exercise, course)
    added = [exercise for exercise in course.added if exercise.module == module]
    if not added or ADDED in text:
        return text
    items = "".join(f"- {e.title} (`{e.id}`{', optional' if e.stretch else ''})\n" for e in added)
    section = f"{ADDED}\n\nThe `hint` command gives each one's task.\n\n{items}\n"
    before, heading, after = text.partition("## What this does not show")
    return before + section + heading + after if heading else f"{text}\n{section}"


def _without_items(items: str, dropped: set[str]) -> str:
    """Less each item that sets only what was dropped, and numbered afresh."""
    every = ITEM.findall(items)
    kept = [item for item in every if not set() < set(MENTION.findall(item)) <= dropped]
    if kept == every:
        return items
    return "".join(re.sub(r"\d+", str(n), item, count=1) for n, item in enumerate(kept, start=1))


def _in_brackets(inside: str, dropped: dict[str, Exercise]) -> str:
    ids = MENTION.findall(inside)
    kept = [f"`{name}`" for name in ids if name not in dropped]
    gone = [f'"{dropped[name].title}" is {NOT_SET}' for name in ids if name in dropped]
    if not gone:
        return f"({inside})"
    return f"({'; '.join(kept + gone)})" if kept else f"({NOT_SET})"


def _with_another_example(text: str, exercise: Exercise, course: Course) -> str:
    """Commands and their output name exercises too, as `hint m1-contract` does."""
    other = min(course.exercises, key=lambda e: (e.added, e.module != exercise.module))
    text = text.replace(
        f"{exercise.id}, in workbook/{exercise.path}", f"{other.id}, in workbook/{other.path}"
    )
    name = other.id if re.fullmatch(r"[\w.-]+", other.id) else "ID"
    return re.sub(rf"(?<![\w-]){exercise.id}(?![\w-])", name, text)
