"""Find the workbooks in folders and zips. They are read into memory and never modified."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from project.course.trees import Parts, Tree, list_tree, zip_tree
from project.textfiles import decode

MAX_WORKBOOK_BYTES = 5_000_000
MODULE = re.compile(r"module[ _-]?0?(\d)", re.IGNORECASE)
# Windows hides known endings, so people save "answers.md.txt" without knowing it.
WORK = re.compile(r"(answers\.md|predictions\.ini|[\w ().-]+\.(?:py|json))(?:\.txt)?")
ARCHIVE = re.compile(r"(.+?)\.(zip|rar|7z|tgz|tar(\.\w+)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # by "module1/answers.md"
    problem: str = ""  # why it could not be read

    def text(self, path: str) -> str:
        return decode(self.files.get(path, b""), path)


def read_workbook(path: Path) -> Submission:
    """One learner's own workbook. An empty folder is one that was not started."""
    if MODULE.fullmatch(path.name) and not _roots(list_tree(path)):
        raise ValueError(f"{path} is one module; name the workbook that holds it: {path.parent}")
    return Submission(_name(path), _workbook_files(list_tree(path)))


def read_class(paths: Sequence[Path], ignore: Path | None = None) -> list[Submission]:
    """Several paths are a submission each. A single path may hold many."""
    for path in paths:
        path.stat()  # A mistyped path is the caller's error, not a learner's.
    found = _members(paths[0], ignore) if len(paths) == 1 else []
    names = [_name(path) for path in paths]
    if len(set(names)) < len(names):  # such as ada/workbook and bo/workbook
        names = [f"{_name(path.parent)}/{_name(path)}" for path in paths]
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
    while () not in _roots(tree) and not _is_clone(tree, ()):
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
            _submission(_name(Path(name)), partial(_inner_zip, tree, (name,)))
            if name in archives
            else _submission(_tidy(name), children[name].copy)
            for name in sorted(children, key=str.casefold)
        ]
    return []


def _has_work(tree: Tree) -> bool:
    """Even misplaced work, so that a learner who handed in loose files still gets a row."""
    signs = re.compile(rf"answers\.|predictions\.|test_|{ARCHIVE.pattern}$", re.IGNORECASE)
    return bool(_roots(tree)) or any(signs.match(parts[-1]) for parts in tree)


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
        if zips and not _roots(tree):
            if len(zips) > 1:
                raise ValueError(f"ambiguous: it holds {len(zips)} archives; keep one")
            tree = _inner_zip(tree, zips[0])
        files = _workbook_files(tree)
    except (ValueError, OSError) as error:
        return Submission(name, problem=str(error))
    return Submission(name, files, "" if files else "empty: no moduleN folder with work in it")


def _workbook_files(tree: Tree) -> dict[str, bytes]:
    roots = _roots(tree)
    if len(roots) > 1:
        places = ", ".join("/".join(root) or "." for root in roots)
        raise ValueError(f"ambiguous: it holds {len(roots)} workbooks ({places}); keep one")
    files: dict[str, bytes] = {}
    for parts, read in tree.items():
        if read and parts[:-2] in roots and (name := _work_name(parts)):
            if name in files:
                raise ValueError(f"ambiguous: two files could be {name}; keep one")
            files[name] = read()
            if sum(map(len, files.values())) > MAX_WORKBOOK_BYTES:
                raise ValueError(f"too large: over {MAX_WORKBOOK_BYTES:,} bytes of work")
    return files


def _work_name(parts: Parts) -> str | None:
    module = MODULE.fullmatch(parts[-2].strip()) if len(parts) > 1 else None
    work = WORK.fullmatch(parts[-1].strip().lower())
    if not (module and work):
        return None
    helper = work[1].endswith(".py") and not work[1].startswith("test")  # Imports mind the case.
    name = parts[-1].strip()[: len(work[1])] if helper else work[1]
    return f"module{module[1]}/{name}"


def _roots(tree: Tree) -> list[Parts]:
    """The folders that hold moduleN folders, less the solutions of a zipped-up clone."""
    roots = {parts[:-2] for parts, read in tree.items() if read and _work_name(parts)}
    return sorted(r for r in roots if not (r[-1:] == ("solutions",) and _is_clone(tree, r[:-1])))


def _is_clone(tree: Tree, folder: Parts) -> bool:
    return (*folder, "project", "workflow.py") in tree


def _name(path: Path) -> str:
    name = Path(os.path.abspath(path)).name
    archive = None if path.is_dir() else ARCHIVE.fullmatch(name)
    return _tidy(archive[1] if archive else name)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())
