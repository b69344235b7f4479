"""A report may lie inside the class's folder. It is never a submission, and never hides one."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from project.lab.checker.exercises import Course
from project.lab.checker.intake.trees import File, Parts, Tree, disk_file, files_in, list_tree
from project.lab.classroom.layouts import Item, Who
from project.lab.classroom.plain import is_work

RECORD = ".quay-report.json"  # what `compare` wrote in a folder
WRITTEN = re.compile(
    r"(kept-\d+/)?(report\.html|(results|marks|totals|gradebook)\.csv|return\.zip"
    r"|(feedback|beside-the-reference)/[^/]+\.html)"
)


def without_reports(tree: Tree, course: Course) -> tuple[Tree, list[File]]:
    """The rest of the tree, and what someone added to a folder that holds only a report."""
    rest = dict(tree)
    added: list[File] = []
    for root in sorted(_roots(tree), reverse=True):
        inside = {p[len(root) :]: f for p, f in files_in(rest).items() if p[: len(root)] == root}
        others = {p: f for p, f in inside.items() if not WRITTEN.fullmatch("/".join(p))}
        gone = {(*root, *parts) for parts in inside.keys() - others.keys()} | {(*root, RECORD)}
        if root and not any(is_work(Item(Who("", ""), p, f), course) for p, f in others.items()):
            gone = {parts for parts in rest if parts[: len(root)] == root}
            added += others.values()
        rest = {parts: file for parts, file in rest.items() if parts not in gone}
        # A folder that was there only for the report would be a learner with no work.
        for folder in _folders(gone) - _folders(set(files_in(rest))):
            rest = {parts: file for parts, file in rest.items() if parts[: len(folder)] != folder}
    return rest, added


def is_a_report(path: Path, course: Course) -> bool:
    """Or a part of one, since `class/*` names those too."""
    inner: Tree = {(): disk_file(path, path.name)}
    with suppress(OSError):  # It gets a row, with the cause.
        inner = list_tree(path) if path.is_dir() else inner
    tree: Tree = {(path.name, *parts): file for parts, file in inner.items()}
    if os.path.exists(path.parent / RECORD):
        tree[(RECORD,)] = File(RECORD, clutter=True)
    return bool(inner) and not without_reports(tree, course)[0]


def require_no_learners_folder(out: Path, paths: Sequence[Path], course: Course) -> None:
    """A report names the whole class, so it must not go into what one of them handed in."""
    real, given = Path(os.path.realpath(out)), [Path(os.path.realpath(path)) for path in paths]
    is_the_class = given == [real]
    is_inside = any(real.is_relative_to(path) for path in given) and not is_the_class
    if is_inside and out.is_dir() and files_in(list_tree(out)) and not is_a_report(out, course):
        raise ValueError(f"{out} holds what may be a learner's work; choose a new --out")


def _roots(tree: Tree) -> set[Parts]:
    roots = {parts[:-1] for parts in tree if parts[-1] == RECORD}
    for parts, file in files_in(tree).items():  # Earlier releases left no record.
        if parts[-1] == "report.html" and (*parts[:-1], "results.csv") in tree:
            with suppress(ValueError):
                if b"<title>North Quay Lab: class report<" in file(1500):
                    roots.add(parts[:-1])
    return roots


def _folders(files: set[Parts]) -> set[Parts]:
    return {parts[:depth] for parts in files for depth in range(1, len(parts))}
