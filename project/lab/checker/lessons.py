"""A note at the top of a lesson says how a course differs. The lesson's own text never changes.

> **In this course:**
> - Not set, so skip what the lesson asks for `m1-questions`.
> - Added: `ethics`. The `hint` command gives each one's task.
"""

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course

OPENING = "> **In this course:**\n"


def with_note(page: str, lines: list[str]) -> str:
    """The note takes the place of any that the page has, as it does in a handout."""
    if page.startswith(OPENING):
        page = page.partition("\n\n")[2]
    note = OPENING + "".join(f"> - {line}\n" for line in lines)
    return f"{note}\n{page}" if lines else page


def differences(course: Course, module: int) -> list[str]:
    ours = [exercise for exercise in course.exercises if exercise.module == module]
    if not ours:
        return ["This module is not set, so skip whatever the lesson asks of your workbook."]
    lines = []
    labs = [exercise for exercise in lab_course().exercises if exercise.module == module]
    if dropped := [f"`{exercise.id}`" for exercise in labs if exercise not in ours]:
        lines.append(f"Not set, so skip what the lesson asks for {', '.join(dropped)}.")
    if added := [f"`{e.id}`{' (optional)' if e.stretch else ''}" for e in ours if e.added]:
        lines.append(f"Added: {', '.join(added)}. The `hint` command gives each one's task.")
    return lines
