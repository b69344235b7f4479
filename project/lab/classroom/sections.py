"""A class may come in parts, as in "Section A/ada" or a folder of two downloads from Canvas."""

from collections import defaultdict
from contextlib import suppress

from project.lab.checker.exercises import Course
from project.lab.checker.intake import trees
from project.lab.checker.intake.trees import Tree
from project.lab.checker.intake.workbook import is_clone
from project.lab.classroom import loose
from project.lab.classroom.layouts import NAMES, VERSION, Item, recognise, work_of
from project.lab.classroom.plain import by_owner, children_of, download_in, is_work

MOST_SECTIONS = 12  # With more entries than this, they are learners, and no archive is opened.


def sections_in(tree: Tree, folder: str, course: Course) -> tuple[dict[str, Tree], Tree]:
    """Each part by its name, and whatever else is in the tree."""
    if is_clone(tree) or recognise(tree, folder, course):
        return {}, tree
    children = children_of(tree)
    entries = {item.who.key for item in by_owner(tree, course) if is_work(item, course)}
    if len(entries) == 1 and (name := min(entries)) in children:  # a wrapping folder
        sections, rest = sections_in(children[name], name, course)
        outside = {(f"../{top}", *more): file for (top, *more), file in tree.items() if top != name}
        return (sections, rest | outside) if sections else ({}, tree)
    if len(entries) > MOST_SECTIONS:
        return {}, tree

    inside = {name: children.get(name) or _unzipped(tree, name) for name in sorted(entries)}
    names = _downloads(inside, course) or _crowded(inside, course)
    if 2 * len(names) < len(inside):  # Among many learners, such an entry is one learner's.
        return {}, tree
    rest = {parts: file for parts, file in tree.items() if parts[0] not in names}
    return {name: inside[name] for name in names}, rest


def _unzipped(tree: Tree, name: str) -> Tree:
    file = tree.get((name,))
    if file and name.lower().endswith(".zip") and file.size <= trees.MAX_ARCHIVE_BYTES:
        with suppress(ValueError):  # Then it is taken for a learner's, whose row gives the cause.
            return trees.zip_tree(file(file.size), file.origin, file.zip_encoding)
    return {}


def _downloads(inside: dict[str, Tree], course: Course) -> list[str]:
    """The entries that a platform laid out, if one of them has more than one learner."""
    people = {}
    for name, tree in inside.items():
        platform, items = download_in(tree, name, course) or ("", [])
        if platform in NAMES:
            people[name] = {item.who.key for item in items if item.who.key}
    return list(people) if any(len(keys) > 1 for keys in people.values()) else []


def _crowded(inside: dict[str, Tree], course: Course) -> list[str]:
    """The entries that hold rival work under several names. Just two may be one's two copies."""
    sizes = {}
    for name, tree in inside.items():
        members: dict[str, list[Item]] = defaultdict(list)
        if is_clone(tree):
            continue
        for item in [item for item in by_owner(tree, course) if is_work(item, course)]:
            names_someone = loose.owner(f"{item.who.name}.zip", course)
            if names_someone and not VERSION.fullmatch(item.who.name):
                members[item.who.key].append(item)
        if len(members) > 1 and loose.are_rivals(work_of(own, course) for own in members.values()):
            sizes[name] = len(members)
    return list(sizes) if sum(sizes.values()) > 2 else []
