"""Which file of a workbook is this? Its name says, whatever a browser or a platform did to it.

hw.zip/Module 1/Copy of Answers (2).md.txt   is   module1/answers.md

A learner may hand in their whole clone. The lab's own files in it are no one's work.
"""

import re
from collections.abc import Sequence

from project.lab.checker.exercises import Course
from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree
from project.lab.places import PACKAGE, SOLUTIONS
from project.support.textfiles import MAX_BYTES

MODULE = re.compile(r"module[ _-]?0?(\d)", re.IGNORECASE)
# Windows hides known endings, so people save "answers.md.txt" without knowing it.
HIDDEN_ENDING = re.compile(r"(?i)(\.(?:md|ini|py|json))(?:\.txt|\1)$")
COPY_MARKS = re.compile(r"(?i)^copy of |( ?\(\d+\)|[- ]\d+|( -)? copy)+(?=\.\w+$)")
# Every starter opens with its module: "# Module 2 answers", or """m2-stretch.
TITLE = re.compile(r"(?i)\W*m(?:odule )?(\d)\b")
LAB = ("project", "solutions", "docs", "README.md", "LICENSE", "pyproject.toml")
CHANGED = "Work is read from the workbook. Here, at least this file differs from the lab's own."


def spellings(name: str) -> list[str]:
    """The name as it is, and as it may have been before it was copied."""
    name = HIDDEN_ENDING.sub(r"\1", name.strip())
    return [name, HIDDEN_ENDING.sub(r"\1", COPY_MARKS.sub("", name))]


def paths_named(name: str, course: Course) -> list[str]:
    """Each file of a workbook that has this name. Every module has an answers.md."""
    for spelling in spellings(name):
        if paths := [p for p in course.by_path if p.lower().endswith(f"/{spelling.lower()}")]:
            return paths
    return []


def module_of(parts: Parts) -> tuple[int | None, Parts]:
    """The number of the nearest moduleN folder or archive above a file, and the path below it."""
    for depth in range(len(parts) - 1, 0, -1):
        if module := MODULE.fullmatch(without_archive_ending(parts[depth - 1]).strip()):
            return int(module[1]), parts[depth:]
    return None, parts


def without_archive_ending(name: str) -> str:
    archive = ARCHIVE.fullmatch(name)
    return archive[1] if archive else name


def path_of(parts: Parts, text: str, course: Course, modules: Sequence[int]) -> str | None:
    """Of several files with one name, its folder says which, or its title, or what was set."""
    paths = {course.by_path[path].module: path for path in paths_named(parts[-1], course)}
    if module := module_of(parts)[0]:
        return paths.get(module)
    if len(paths) > 1 and (title := TITLE.match(text)):
        return paths.get(int(title[1]))
    possible = [paths[module] for module in paths if module in modules] or list(paths.values())
    return possible[0] if len(possible) == 1 else None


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
