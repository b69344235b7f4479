"""Find the workbooks in folders and zips. They are read into memory and never modified."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from project.course.trees import Parts, Tree, list_tree, zip_tree
from project.course.workbook import (
    ARCHIVE,
    Submission,
    is_clone,
    name_of,
    read_workbook,
    roots,
    tidy,
    workbook_files,
)

__all__ = ["Submission", "read_class", "read_workbook"]


def read_class(paths: Sequence[Path], ignore: Path | None = None) -> list[Submission]:
    """Several paths are a submission each. A single path may hold many."""
    for path in paths:
        path.stat()  # A mistyped path is the caller's error, not a learner's.
    found = _members(paths[0], ignore) if len(paths) == 1 else []
    names = [name_of(path) for path in paths]
    if len(set(names)) < len(names):  # such as ada/workbook and bo/workbook
        names = [f"{name_of(path.parent)}/{name_of(path)}" for path in paths]
    found = found or [
        _submission(n, partial(list_tree, p)) for n, p in zip(names, paths, strict=True)
    ]
    taken: dict[str, Submission] = {}
    for submission in found:
        spellings = chain([submission.name], (f"{submission.name} ({n})" for n in count(2)))
        name = next(spelling for spelling in spellings if spelling not in taken)
        taken[name] = replace(submission, name=name)
    return list(taken.values())


def _members(path: Path, ignore: Path | None) -> list[Submission]:
    """The submissions inside a class's folder or zip. None, if it is one learner's."""
    try:
        tree = list_tree(path, ignore)
    except (ValueError, OSError):
        return []  # Read as one submission, it will get a row with the cause.
    while () not in roots(tree) and not is_clone(tree, ()):
        children = _children(tree)
        archives = [name for name in children if tree.get((name,))]
        if len(children) == 1 and not archives:  # a wrapping folder
            (tree,) = children.values()
            continue
        with_work = [name for name in children if name in archives or _has_work(children[name])]
        zipped_alone = path.is_file() and len(with_work) == 1 and not archives
        if zipped_alone or all(name.lower().startswith("workbook") for name in with_work):
            break
        return [
            _submission(name_of(Path(name)), partial(_inner_zip, tree, (name,)))
            if name in archives
            else _submission(tidy(name), children[name].copy)
            for name in sorted(children, key=str.casefold)
        ]
    return []


def _has_work(tree: Tree) -> bool:
    """Even misplaced work, so that a learner who handed in loose files still gets a row."""
    signs = re.compile(rf"answers\.|predictions\.|test_|{ARCHIVE.pattern}$", re.IGNORECASE)
    return bool(roots(tree)) or any(signs.match(parts[-1]) for parts in tree)


def _inner_zip(tree: Tree, parts: Parts) -> Tree:
    read = tree[parts]
    return zip_tree(read() if read else b"", parts[-1])


def _children(tree: Tree) -> dict[str, Tree]:
    """What is in each top-level folder. An archive counts as a folder not yet opened."""
    children: dict[str, Tree] = {}
    for (name, *rest), read in tree.items():
        if rest:
            children.setdefault(name, {})[tuple(rest)] = read
        elif read is None or ARCHIVE.fullmatch(name):
            children.setdefault(name, {})
    return children


def _submission(name: str, open_tree: Callable[[], Tree]) -> Submission:
    try:
        tree = open_tree()
        zips = [parts for parts, read in tree.items() if read and ARCHIVE.fullmatch(parts[-1])]
        # Course platforms give each learner a folder with a zip in it.
        if zips and not roots(tree):
            if len(zips) > 1:
                raise ValueError(f"ambiguous: it holds {len(zips)} archives; keep one")
            tree = _inner_zip(tree, zips[0])
        files = workbook_files(tree)
    except (ValueError, OSError) as error:
        return Submission(name, problem=str(error))
    return Submission(name, files, "" if files else "empty: no moduleN folder with work in it")
