"""A class that no platform laid out: a folder, an archive or loose files for each learner.

`cy_module1.zip` and `cy_module2.zip` are one learner's if they hold different exercises. Nameless
files (`answers.md`, `answers(1).md`) are one workbook unless two hold the same exercise.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from project.lab.checker.exercises import Course
from project.lab.checker.intake.trees import ARCHIVE, Tree, files_in
from project.lab.checker.intake.workbook import MODULE, is_clone
from project.lab.classroom import loose
from project.lab.classroom.layouts import Item, Who, recognise, work_of

ONE_WORKBOOK = re.compile(r"(?i)workbook([-_ ]*(copy|old|new|backup|final|\(?\d\)?))*(\.\w+)*")


def children_of(tree: Tree) -> dict[str, Tree]:
    """What is in each top-level folder."""
    children: dict[str, Tree] = {}
    for (name, *rest), file in tree.items():
        if rest:
            children.setdefault(name, {})[tuple(rest)] = file
        elif file is None:
            children.setdefault(name, {})
    return children


def download_in(tree: Tree, folder: str, course: Course) -> tuple[str, list[Item]] | None:
    """A platform's download, here or in the only folder here, whatever files lie beside that."""
    found, children = recognise(tree, folder, course), children_of(tree)
    if found or len(children) != 1 or is_clone(tree):
        return found
    ((folder, inner),) = children.items()
    return download_in(inner, folder, course)


def by_owner(tree: Tree, course: Course, among_others: bool = False) -> list[Item]:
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

    others = {item.who.key for item in items if is_work(item, course)}
    in_a_class = among_others or len(others) > 1
    has_modules = any(MODULE.fullmatch(parts[0]) for parts in files_in(tree))
    if has_modules and not others and not among_others:
        return items  # The files lie in one learner's workbook.
    for name, owner in loose.owners(
        files, among_others or bool(others), in_a_class, course
    ).items():
        work = loose.work_word(name, course)
        parts = (name, name[work.start() :]) if work else (name,)
        items.append(Item(Who(owner, owner), parts, files[name], loose=True))
    return _joined(items, course)


def _joined(items: list[Item], course: Course) -> list[Item]:
    """ada_module1.zip and ada_answers.md are one learner's. Rival or blank archives may not be."""
    archives: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        archive = ARCHIVE.fullmatch(item.who.key)
        if archive and "(" not in archive[1]:  # "homework(1).zip" is anyone's.
            archives[loose.owner(f"{archive[1]}.zip", course)].append(item)
    with_loose_files = {item.who.key for item in items if item.loose}
    owners: dict[Who, Who] = {}
    for owner, own in archives.items():
        if owner and (len(own) > 1 or owner in with_loose_files):
            work = [work_of([item], course) for item in own]
            if all(work) and not loose.are_rivals(work):
                owners |= {item.who: Who(owner, owner) for item in own}
    return [item._replace(who=owners.get(item.who, item.who)) for item in items]


def plain_class(tree: Tree, children: dict[str, Tree], zipped: bool, course: Course) -> list[Item]:
    """A folder, an archive or loose files for each learner. Nothing, if it is all one learner's."""
    items = by_owner(tree, course)
    working = {item.who.key for item in items if is_work(item, course)}
    folders = working & children.keys()
    has_a_workbook_folder = any(map(ONE_WORKBOOK.fullmatch, folders))
    if len(working) == 2 and has_a_workbook_folder:
        working -= {item.who.key for item in items if item.loose}  # a file beside one's workbook
    all_are_called_workbook = all(map(ONE_WORKBOOK.fullmatch, working))
    are_several_uploads = len(working) > 1 and not folders  # workbook.zip, workbook(1).zip
    if all_are_called_workbook and not are_several_uploads:
        return []  # such as "workbook" beside "workbook - Copy"
    if len(working) == 1:
        tops = {parts[0] for parts in files_in(tree)}
        has_own_work = any(
            MODULE.match(top) or re.fullmatch(_work_name(course), top) for top in tops
        )
        # One folder of work is only a wrapping, unless it stands in a folder of other learners.
        stands_among_learners = not zipped and len(children) > 1
        if has_own_work or (folders and not stands_among_learners):
            return []
    return items


@cache
def _work_name(course: Course) -> str:
    stems = {PurePosixPath(path).stem for path in course.by_path}
    return rf"(?:test_\w+|{'|'.join(sorted(stems))})\b.*"


def is_work(item: Item, course: Course) -> bool:
    """Even misplaced or unreadable work, so that whoever handed it in gets a row."""
    if item.file.clutter:
        return False
    name = item.parts[-1]
    in_a_module = any(MODULE.fullmatch(part.strip()) for part in item.parts[:-1])
    is_named_as_work = re.search(rf"(?i)(?<![a-z]){_work_name(course)}", name)
    may_hide_work = ARCHIVE.fullmatch(name) or item.file.trouble
    return bool(item.loose or in_a_module or is_named_as_work or may_hide_work)
