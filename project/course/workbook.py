"""One learner's workbook, from a folder or a zip. It is read into memory and never modified."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from project.course.trees import Parts, Tree, list_tree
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
    if MODULE.fullmatch(path.name) and not roots(list_tree(path)):
        raise ValueError(f"{path} is one module; name the workbook that holds it: {path.parent}")
    return Submission(name_of(path), workbook_files(list_tree(path)))


def workbook_files(tree: Tree) -> dict[str, bytes]:
    found = roots(tree)
    if len(found) > 1:
        places = ", ".join("/".join(root) or "." for root in found)
        raise ValueError(f"ambiguous: it holds {len(found)} workbooks ({places}); keep one")
    files: dict[str, bytes] = {}
    for parts, read in tree.items():
        if read and parts[:-2] in found and (name := _work_name(parts)):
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


def roots(tree: Tree) -> list[Parts]:
    """The folders that hold moduleN folders, less the solutions of a zipped-up clone."""
    found = {parts[:-2] for parts, read in tree.items() if read and _work_name(parts)}
    return sorted(r for r in found if not (r[-1:] == ("solutions",) and is_clone(tree, r[:-1])))


def is_clone(tree: Tree, folder: Parts) -> bool:
    return (*folder, "project", "workflow.py") in tree


def name_of(path: Path) -> str:
    name = Path(os.path.abspath(path)).name
    archive = None if path.is_dir() else ARCHIVE.fullmatch(name)
    return tidy(archive[1] if archive else name)


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())
