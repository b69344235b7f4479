"""Find the workbooks in folders and zips. They are read into memory and never modified."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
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
    found = found or [_submission(_name(path), partial(list_tree, path)) for path in paths]
    seen: Counter[str] = Counter()
    for index, submission in enumerate(found):
        seen[submission.name] += 1
        if (count := seen[submission.name]) > 1:
            found[index] = replace(submission, name=f"{submission.name} ({count})")
    return found


def _members(path: Path, ignore: Path | None) -> list[Submission]:
    """The submissions inside a class's folder or zip. None, if it is one learner's."""
    try:
        tree = list_tree(path, ignore)
    except (ValueError, OSError):
        return []  # Read as one submission, it will get a row with the cause.
    while () not in _roots(tree) and not _is_clone(tree, ()):
        children = _children(tree)
        archives = [name for name in children if tree.get((name,))]
        with_work = [name for name in children if _roots(children[name])]
        if len(children) == 1 and not archives:  # a wrapping folder
            (tree,) = children.values()
            continue
        one_learner = len(with_work) == 1 and (path.is_file() or with_work == ["workbook"])
        if not archives and (one_learner or not with_work):
            break
        return [
            _submission(_name(Path(name)), partial(_inner_zip, tree, name))
            if name in archives
            else _submission(_tidy(name), children[name].copy)
            for name in sorted(children, key=str.casefold)
        ]
    return []


def _inner_zip(tree: Tree, name: str) -> Tree:
    read = tree[(name,)]
    return zip_tree(read() if read else b"", name)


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
        files = _workbook_files(open_tree())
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
    return f"module{module[1]}/{work[1]}" if module and work else None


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
