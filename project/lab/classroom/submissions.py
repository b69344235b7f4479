"""Turn a class's download into one submission a learner, and account for every other file."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course
from project.lab.checker.intake import trees
from project.lab.checker.intake.trees import ARCHIVE, File, Tree, files_in, list_tree
from project.lab.checker.intake.workbook import (
    Submission,
    Unused,
    is_clone,
    module_folders,
    name_of,
)
from project.lab.classroom.attempts import submission_of
from project.lab.classroom.layouts import NAMES, PLATFORM, Item, Who, recognise
from project.lab.classroom.names import numbered, sheet_key, stem
from project.lab.classroom.old_reports import is_a_report, without_reports
from project.lab.classroom.plain import by_owner, children_of, download_in, is_work, plain_class
from project.lab.classroom.sections import sections_in

PLAIN = "a folder or an archive for each learner"
GARBLED = (
    "Doubtful name: its zip does not say how names are encoded. If it is garbled, give"
    " --zip-encoding the code page, such as cp850, cp866 or cp932."
)


@dataclass(frozen=True)
class Learner:
    submission: Submission
    name: str = ""  # the best that is known
    id: str = ""
    late: bool | None = None  # None where the platform does not say
    notes: list[str] = field(default_factory=list)  # For the instructor: they may name others.
    in_a_code_page: bool = False  # so the name may be garbled
    label: str = ""  # what every page and sheet calls them, and no one else
    alike: dict[str, str] = field(default_factory=dict)  # whose work theirs is like, by exercise
    reply_as: str = ""  # see Item


@dataclass
class Download:
    layout: str
    learners: list[Learner]
    unused: list[Unused]  # files that are no learner's


def read_download(
    paths: Sequence[Path],
    ignore: Path | None = None,
    zip_encoding: str = "",
    course: Course | None = None,
) -> Download:
    """A single path may hold many learners. Several are one each, unless a platform named them."""
    course = course or lab_course()
    for path in paths:
        path.stat()  # A mistyped path is the caller's error, not a learner's.
    if len(paths) > 1:
        paths = [path for path in paths if not is_a_report(path, course)]
    names = [name_of(path) for path in paths]
    if len(set(names)) < len(names):  # such as ada/workbook and bo/workbook
        names = [f"{name_of(path.parent)}/{name_of(path)}" for path in paths]

    files = [path for path in paths if not os.path.isdir(path)]
    given: Tree = {(p.name,): trees.disk_file(p, p.name, zip_encoding) for p in files}
    layout, items = recognise(given, "", course) or (PLAIN, [])
    every, claimed = [item.file for item in items], {item.file.origin for item in items}
    empty: list[Who] = []
    for number, (name, path) in enumerate(zip(names, paths, strict=True)):
        if path.name not in claimed:
            listed = _tree_of(path, ignore, zip_encoding)
            if re.fullmatch(NAMES["Moodle"], path.name):  # One learner's folder says whose it is.
                listed = {(path.name, *parts): file for parts, file in listed.items()}
            tree, beside_reports = without_reports(listed, course)
            if files_in(listed) and not files_in(tree):
                raise ValueError(f"{path} holds a report, and no submissions")
            every += beside_reports
            whole = Who(f"path {number}", name)
            sections, rest = sections_in(tree, name, course) if len(paths) == 1 else ({}, tree)
            if sections:
                parts = [_split_section(section, sections[section], course) for section in sections]
                parts.append((PLAIN, _added_by_hand(rest, set(), course), []))
            else:
                parts = [_split(tree, whole, len(paths) == 1, path.is_file(), course)]
            every += [file for part in (*sections.values(), rest) for file in part.values() if file]
            for platform, found, people in parts:
                layout = layout if platform == PLAIN else platform
                items, empty = items + found, empty + people

    by_key: dict[str, list[Item]] = {who.key: [] for who in empty}
    for item in items:
        if item.who != PLATFORM:
            by_key.setdefault(item.who.key, []).append(item)
    people_by_key = {who.key: who for who in [*empty, *(item.who for item in items)]}
    learners = [_learner(people_by_key[key], own, course) for key, own in by_key.items()]
    if len(paths) == 1:
        learners.sort(key=lambda learner: learner.name.casefold())
    claimed = {item.file.origin for item in items}
    unused = [
        Unused(file.origin, file.trouble or "It is in no learner's submission.", file.clutter)
        for file in every
        if file.origin not in claimed
    ]
    return Download(layout, with_unique_names(learners), unused)


def read_attempt(
    paths: Sequence[Path], who: Learner, course: Course, zip_encoding: str = ""
) -> Learner:
    """Files that are known to be one learner's, whatever they are called."""
    items = []
    for path in paths:
        for parts, file in _tree_of(path, None, zip_encoding).items():
            if file:
                items.append(Item(Who("", who.name, who.id), (name_of(path), *parts), file))
    return _learner(Who("", who.name, who.id), items, course)


def with_unique_names(learners: list[Learner]) -> list[Learner]:
    """Namesakes are told apart by their ID, or else by what they handed in: "Jo Li (1002)"."""
    keys = [sheet_key(stem(learner.name)) for learner in learners]
    counts = Counter(keys)
    labels = []
    for learner, key in zip(learners, keys, strict=True):
        origin = next(iter(learner.submission.origins.values()), "").partition("/")[0]
        mark = learner.id or (origin if origin != learner.name else "")
        labels.append(f"{learner.name[:30]} ({mark})" if counts[key] > 1 and mark else learner.name)
    labels = numbered(labels, "{} ({})", sheet_key)
    names = numbered((learner.submission.name for learner in learners), "{} ({})")
    return [
        replace(learner, label=label, submission=replace(learner.submission, name=name))
        for learner, label, name in zip(learners, labels, names, strict=True)
    ]


def _tree_of(path: Path, ignore: Path | None, zip_encoding: str) -> Tree:
    if not os.path.isdir(path) and not ARCHIVE.fullmatch(path.name):
        return {(path.name,): trees.disk_file(path, path.name)}
    try:
        return list_tree(path, ignore, zip_encoding)
    except UnicodeError:  # The flag is wrong, which is no learner's doing.
        raise
    except (ValueError, OSError) as error:  # It gets a row, with the cause.
        return {("*",): File(path.name, trouble=str(error))}


def _split(
    tree: Tree, whole: Who, may_hold_many: bool, zipped: bool, course: Course
) -> tuple[str, list[Item], list[Who]]:
    """The layout, each learner's files, and the learners who may have none."""
    inner, folder = tree, whole.name
    while not is_clone(inner):
        platform, items = download_in(inner, folder, course) or ("", [])
        # Inside a wrapping folder, a download of one learner's may be that learner's own upload.
        if len({item.who.key for item in items}) > 1 or recognise(inner, folder, course):
            return (
                platform,
                items + _added_by_hand(inner, {i.file.origin for i in items}, course),
                [],
            )
        children = children_of(inner)
        if may_hold_many and (items := plain_class(inner, children, zipped, course)):
            return PLAIN, items, [Who(name, name) for name in children if not children[name]]
        if len(children) != 1 or module_folders({p: f for p, f in inner.items() if len(p) == 2}):
            break
        ((folder, inner),) = children.items()  # a wrapping folder
    return PLAIN, [Item(whole, parts, file) for parts, file in tree.items() if file], [whole]


def _split_section(name: str, tree: Tree, course: Course) -> tuple[str, list[Item], list[Who]]:
    platform, items, people = _split(
        tree, Who(name, name), may_hold_many=True, zipped=False, course=course
    )
    if platform in NAMES:  # Its IDs mean the same in every section.
        return platform, items, people

    def within(who: Who) -> Who:
        return who._replace(key=f"{name}/{who.key}", section=name)

    return platform, [i._replace(who=within(i.who)) for i in items], list(map(within, people))


def _added_by_hand(tree: Tree, claimed: set[str], course: Course) -> list[Item]:
    """Work that the platform did not name, such as a zip that came by email."""
    if all(file.origin in claimed for file in files_in(tree).values()):
        return []
    theirs = {parts[0] for parts, file in tree.items() if file and file.origin in claimed}
    items = by_owner(
        {parts: file for parts, file in tree.items() if parts[0] not in theirs}, course, True
    )
    working = {item.who.key for item in items if is_work(item, course)}
    added = [
        item._replace(who=item.who._replace(key=f"added/{item.who.key}"))
        for item in items
        if item.who.key in working
    ]
    for name, inner in children_of(tree).items():
        if name in theirs:
            added += _added_by_hand(inner, claimed, course)
    return added


def _learner(who: Who, items: list[Item], course: Course) -> Learner:
    submission, used = submission_of(who.name, items, course)
    marks = [item.late for item in used if item.late is not None]
    notes = [f"It was in {who.section}."] if who.section else []
    if any(item.loose and item.parts[0] == who.name for item in items):
        notes.append("Its name does not say whose it is, so it has a row of its own.")
    in_a_code_page = not who.name.isascii() and any(item.file.in_a_code_page for item in items)
    if in_a_code_page and not items[0].file.zip_encoding:
        notes.append(GARBLED)
    late = any(marks) if marks else None
    uploads = sorted((item.file.rank, item.reply_as) for item in used or items if item.reply_as)
    reply_as = uploads[-1][1] if uploads else ""
    return Learner(submission, who.name, who.id, late, notes, in_a_code_page, reply_as=reply_as)
