"""A learner may hand in their whole clone. The lab's own files in it are no one's work."""

from collections.abc import Iterator

from project.lab.checker.exercises import Course
from project.lab.checker.intake.naming import paths_named
from project.lab.checker.intake.trees import File, Parts, Tree
from project.lab.places import PACKAGE, SOLUTIONS
from project.support.textfiles import MAX_BYTES

LAB = ("project", "solutions", "docs", "README.md", "LICENSE", "pyproject.toml")


def clones_in(tree: Tree) -> set[Parts]:
    """Each folder that holds the lab's code, or solutions/ beside a workbook."""

    def holding(name: str) -> set[Parts]:
        return {parts[: parts.index(name)] for parts in tree if name in parts[:-1]}

    with_code = {parts[:-2] for parts in tree if parts[-2:] == ("project", "workflow.py")}
    return with_code | (holding("solutions") & holding("workbook"))


def labs_files(tree: Tree, course: Course) -> Iterator[tuple[Parts, bool]]:
    """Each file of the lab's, and whether the learner may have put their work in it."""
    clones = clones_in(tree)
    for parts, file in tree.items():
        depth = next((n for n, name in enumerate(parts) if name in LAB and parts[:n] in clones), -1)
        inner = parts[depth:]
        is_in_a_tempting_place = inner[:-1] in [("project",), ("project", "tests")]
        is_misplaced_work = is_in_a_tempting_place and paths_named(inner[-1], course)
        if depth >= 0 and "workbook" not in inner[:2] and not is_misplaced_work:
            may_hold_work = is_in_a_tempting_place or inner[0] == "solutions"
            yield parts, may_hold_work and _is_changed(inner, file)


def _is_changed(parts: Parts, file: File) -> bool:
    ours = (SOLUTIONS if parts[0] == "solutions" else PACKAGE).joinpath(*parts[1:])
    try:
        return file.size > 0 and file.content(MAX_BYTES).split() != ours.read_bytes().split()
    except (ValueError, OSError):
        return True
