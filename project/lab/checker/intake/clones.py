"""A learner may hand in their whole clone. The lab's own files in it are no one's work."""

from project.lab.checker.exercises import Course
from project.lab.checker.intake.naming import paths_named
from project.lab.checker.intake.trees import File, Parts, Tree
from project.lab.places import PACKAGE, SOLUTIONS
from project.support.textfiles import MAX_BYTES

LAB = ("project", "solutions", "docs", "README.md", "LICENSE", "pyproject.toml")
CHANGED = "Work is read from the workbook. Here, at least this file differs from the lab's own."


def clones_in(tree: Tree) -> set[Parts]:
    """Each folder that holds the lab's code, or solutions/ beside a workbook."""

    def holding(name: str) -> set[Parts]:
        return {parts[: parts.index(name)] for parts in tree if name in parts[:-1]}

    with_code = {parts[:-2] for parts in tree if parts[-2:] == ("project", "workflow.py")}
    return with_code | (holding("solutions") & holding("workbook"))


def without_the_lab(tree: Tree, course: Course) -> Tree:
    """Where a learner may have put their work in the lab's files, one in each folder is unread."""
    clones, own, changed = clones_in(tree), {}, {}
    for parts, file in tree.items():
        depth = next((n for n, name in enumerate(parts) if name in LAB and parts[:n] in clones), -1)
        inner = parts[depth:]
        is_tempting = inner[:-1] in [("project",), ("project", "tests")]
        if depth < 0 or "workbook" in inner[:2] or (is_tempting and paths_named(inner[-1], course)):
            own[parts] = file
        elif (is_tempting or inner[0] == "solutions") and _is_changed(inner, file):
            changed[*parts[:-1], "*"] = File(file.origin, trouble=CHANGED)
    return own | changed


def _is_changed(parts: Parts, file: File) -> bool:
    ours = (SOLUTIONS if parts[0] == "solutions" else PACKAGE).joinpath(*parts[1:])
    try:
        return file.size > 0 and file.content(MAX_BYTES).split() != ours.read_bytes().split()
    except (ValueError, OSError):
        return True
