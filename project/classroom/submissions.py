"""Turn a class's download into one submission a learner, and account for every other file."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from project.classroom import loose
from project.classroom.attempts import submission_of
from project.classroom.layouts import PLATFORM, Item, Who, recognise
from project.course import trees
from project.course.trees import ARCHIVE, File, Tree, files_in, list_tree
from project.course.workbook import (
    MODULE,
    Submission,
    Unused,
    is_clone,
    module_folders,
    name_of,
    read_workbook,
)

__all__ = ["Download", "Learner", "Submission", "read_class", "read_download", "read_workbook"]

PLAIN = "a folder or an archive for each learner"
ONE_WORKBOOK = re.compile(r"(?i)workbook([-_ ]*(copy|old|new|backup|final|\(?\d\)?))*(\.\w+)*")
WORK_NAME = r"(?:answers|predictions|test_\w+|controller|my_engine|suspend_access)\b.*"


@dataclass(frozen=True)
class Learner:
    submission: Submission
    name: str = ""  # the best that is known
    id: str = ""
    late: bool | None = None  # None where the platform does not say
    notes: list[str] = field(default_factory=list)  # For the instructor: they may name others.


@dataclass
class Download:
    layout: str
    learners: list[Learner]
    unused: list[Unused]  # files that are no learner's


def read_class(paths: Sequence[Path], ignore: Path | None = None) -> list[Submission]:
    return [learner.submission for learner in read_download(paths, ignore).learners]


def read_download(paths: Sequence[Path], ignore: Path | None = None) -> Download:
    """A single path may hold many learners. Several are one each, unless a platform named them."""
    for path in paths:
        path.stat()  # A mistyped path is the caller's error, not a learner's.
    names = [name_of(path) for path in paths]
    if len(set(names)) < len(names):  # such as ada/workbook and bo/workbook
        names = [f"{name_of(path.parent)}/{name_of(path)}" for path in paths]

    given: Tree = {(p.name,): trees.disk_file(p, p.name) for p in paths if not os.path.isdir(p)}
    layout, items = recognise(given, "") or (PLAIN, [])
    every, claimed = [item.file for item in items], {item.file.origin for item in items}
    empty: list[Who] = []
    for number, (name, path) in enumerate(zip(names, paths, strict=True)):
        if path.name not in claimed:
            tree = _tree_of(path, ignore)
            every += filter(None, tree.values())
            whole = Who(f"path {number}", name)
            platform, found, people = _split(tree, whole, len(paths) == 1, path.is_file())
            layout = layout if platform == PLAIN else platform
            items, empty = items + found, empty + people

    by_key: dict[str, list[Item]] = {who.key: [] for who in empty}
    for item in items:
        if item.who != PLATFORM:
            by_key.setdefault(item.who.key, []).append(item)
    people_by_key = {who.key: who for who in [*empty, *(item.who for item in items)]}
    learners = [_learner(people_by_key[key], own) for key, own in by_key.items()]
    if len(paths) == 1:
        learners.sort(key=lambda learner: learner.name.casefold())
    claimed = {item.file.origin for item in items}
    unused = [
        Unused(file.origin, file.trouble or "It is in no learner's submission.", file.clutter)
        for file in every
        if file.origin not in claimed
    ]
    return Download(layout, with_unique_names(learners), unused)


def with_unique_names(learners: list[Learner]) -> list[Learner]:
    taken: dict[str, Learner] = {}
    for learner in learners:
        first = learner.submission.name
        spellings = chain([first], (f"{first} ({number})" for number in count(2)))
        name = next(spelling for spelling in spellings if spelling not in taken)
        taken[name] = replace(learner, submission=replace(learner.submission, name=name))
    return list(taken.values())


def _tree_of(path: Path, ignore: Path | None) -> Tree:
    if not os.path.isdir(path) and not ARCHIVE.fullmatch(path.name):
        return {(path.name,): trees.disk_file(path, path.name)}
    try:
        return list_tree(path, ignore)
    except (ValueError, OSError) as error:  # It gets a row, with the cause.
        return {("*",): File(path.name, trouble=str(error))}


def _split(
    tree: Tree, whole: Who, may_hold_many: bool, zipped: bool
) -> tuple[str, list[Item], list[Who]]:
    """The layout, each learner's files, and the learners who may have none."""
    inner, folder = tree, whole.name
    while not is_clone(inner):
        if found := recognise(inner, folder) or _wrapped_class(inner):
            platform, items = found
            return platform, items + _added_by_hand(inner, {i.file.origin for i in items}), []
        children = _children(inner)
        if may_hold_many and (items := _plain_class(inner, children, zipped)):
            return PLAIN, items, [Who(name, name) for name in children if not children[name]]
        if len(children) != 1 or module_folders({p: f for p, f in inner.items() if len(p) == 2}):
            break
        ((folder, inner),) = children.items()  # a wrapping folder
    return PLAIN, [Item(whole, parts, file) for parts, file in tree.items() if file], [whole]


def _wrapped_class(tree: Tree) -> tuple[str, list[Item]] | None:
    """A platform's download in the only folder here, whatever files lie beside that."""
    children = _children(tree)
    if len(children) != 1 or is_clone(tree):
        return None
    ((folder, inner),) = children.items()
    found = recognise(inner, folder) or _wrapped_class(inner)
    return found if found and len({item.who.key for item in found[1]}) > 1 else None


def _added_by_hand(tree: Tree, claimed: set[str]) -> list[Item]:
    """Work that the platform did not name, such as a zip that came by email."""
    if all(file.origin in claimed for file in files_in(tree).values()):
        return []
    theirs = {parts[0] for parts, file in tree.items() if file and file.origin in claimed}
    items = _by_owner({parts: file for parts, file in tree.items() if parts[0] not in theirs}, True)
    working = {item.who.key for item in items if _is_work(item)}
    added = [
        item._replace(who=item.who._replace(key=f"added/{item.who.key}"))
        for item in items
        if item.who.key in working
    ]
    for name, inner in _children(tree).items():
        if name in theirs:
            added += _added_by_hand(inner, claimed)
    return added


def _children(tree: Tree) -> dict[str, Tree]:
    """What is in each top-level folder."""
    children: dict[str, Tree] = {}
    for (name, *rest), file in tree.items():
        if rest:
            children.setdefault(name, {})[tuple(rest)] = file
        elif file is None:
            children.setdefault(name, {})
    return children


def _by_owner(tree: Tree, among_others: bool = False) -> list[Item]:
    """Each file whose top-level folder, archive or name says whose it is."""
    items, files = [], {}
    for (top, *rest), file in tree.items():
        archive = ARCHIVE.fullmatch(top)
        if file is None or MODULE.fullmatch(archive[1] if archive else top):
            continue
        if rest:
            items.append(Item(Who(top, top), tuple(rest), file))
        elif archive and not file.clutter:
            items.append(Item(Who(top, archive[1]), (top,), file))
        elif not file.clutter:
            files[top] = file

    others = {item.who.key for item in items if _is_work(item)}
    has_modules = any(MODULE.fullmatch(parts[0]) for parts in files_in(tree))
    if has_modules and not others and not among_others:
        return items  # The files lie in one learner's workbook.
    for name, owner in loose.owners(files, among_others or bool(others)).items():
        work = loose.work_word(name)
        parts = (name, name[work.start() :]) if work else (name,)
        items.append(Item(Who(owner, owner), parts, files[name], loose=True))
    return items


def _plain_class(tree: Tree, children: dict[str, Tree], zipped: bool) -> list[Item]:
    """A folder, an archive or loose files for each learner. Nothing, if it is all one learner's."""
    items = _by_owner(tree)
    working = {item.who.key for item in items if _is_work(item)}
    folders = working & children.keys()
    if len(working) == 2 and any(map(ONE_WORKBOOK.fullmatch, folders)):
        working -= {item.who.key for item in items if item.loose}  # a file beside one's workbook
    if all(map(ONE_WORKBOOK.fullmatch, working)) and (folders or len(working) < 2):
        return []  # such as "workbook" beside "workbook - Copy"
    if len(working) == 1:
        own_modules = any(MODULE.match(parts[0]) for parts in files_in(tree))
        has_own_work = own_modules or any(re.fullmatch(WORK_NAME, p[0]) for p in files_in(tree))
        # One folder of work is only a wrapping, unless it stands in a folder of other learners.
        if has_own_work or (folders and (zipped or len(children) == 1)):
            return []
    return items


def _is_work(item: Item) -> bool:
    """Even misplaced or unreadable work, so that whoever handed it in gets a row."""
    name = item.parts[-1]
    in_a_module = any(MODULE.fullmatch(part.strip()) for part in item.parts[:-1])
    by_name = ARCHIVE.fullmatch(name) or re.search(rf"(?i)(?<![a-z]){WORK_NAME}", name)
    return not item.file.clutter and bool(item.loose or in_a_module or by_name or item.file.trouble)


def _learner(who: Who, items: list[Item]) -> Learner:
    submission, used = submission_of(who.name, items)
    marks = [item.late for item in used if item.late is not None]
    notes = []
    if any(item.loose and item.parts[0] == who.name for item in items):
        notes.append("Its name does not say whose it is, so it has a row of its own.")
    return Learner(submission, who.name, who.id, any(marks) if marks else None, notes)
