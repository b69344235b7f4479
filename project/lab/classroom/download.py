"""Split a class's download by whose each file is. Every file is someone's, or is listed.

Without a platform, a learner is a folder, an archive, or files that begin with their name.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from project.lab.checker.exercises import Course
from project.lab.checker.intake import trees
from project.lab.checker.intake.clones import clones_in
from project.lab.checker.intake.naming import MODULE, module_of, paths_named, without_archive_ending
from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree, files_in
from project.lab.checker.intake.workbook import Unused
from project.lab.classroom.layouts import Owner, Upload, recognise
from project.lab.classroom.people import People, words_in

PLAIN = "a folder or an archive for each learner"
PIECE = re.compile(rf"(?i)(?:^|[-_ .]+)(workbook|{MODULE.pattern})$")  # as in ada_module1.zip


@dataclass
class Download:
    """A class's files, and what the instructor said about reading them."""

    course: Course
    modules: Sequence[int]  # those that were set
    roster: People
    zip_encoding: str
    layout: str = PLAIN
    uploads: list[Upload] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)  # files that are no learner's


def add_paths(download: Download, paths: Sequence[Path], not_work: Sequence[Path]) -> None:
    """Each path holds several learners, or is one learner's. `not_work` may lie among them."""
    names = [trees.plain_name(Path(os.path.abspath(path)).name) for path in paths]
    singles: Tree = {}
    for name, path in zip(names, paths, strict=True):
        if names.count(name) > 1:  # such as ada/workbook and bo/workbook
            name = f"{Path(os.path.abspath(path)).parent.name} {name}"
        if path.is_dir():
            tree = _without(not_work, path, trees.list_tree(path))
            if not _add_class(download, name, tree, is_the_class=len(paths) == 1):
                inside = tree or {("*",): File(name, clutter=True)}
                singles |= {(name, *parts): file for parts, file in inside.items()}
            continue
        try:
            tree = trees.list_tree(path, download.zip_encoding) if ARCHIVE.fullmatch(name) else {}
        except ValueError:
            if len(paths) == 1:
                raise
            tree = {}  # It gets a row, with the cause.
        if not _add_class(download, name, tree, is_the_class=False):
            singles[name,] = trees.disk_file(path, name)
    _add(download, singles, "", {})


def _without(others: Sequence[Path], folder: Path, tree: Tree) -> Tree:
    for other in map(Path.resolve, others):
        if other.is_relative_to(folder.resolve()):
            inner = other.relative_to(folder.resolve()).parts
            tree = {parts: tree[parts] for parts in tree if parts[: len(inner)] != inner}
    return tree


def _add_class(download: Download, name: str, tree: Tree, is_the_class: bool) -> bool:
    """Look inside any wrapping folders. Add nothing if this is all one learner's work."""
    course, folder = download.course, without_archive_ending(name)
    beside: Tree = {}
    while () not in clones_in(tree):
        if folder.endswith(("-submissions", "Submitted files")):  # Their patterns begin with it.
            wrapped = {(folder, *parts): file for parts, file in tree.items()}
            tree = wrapped if recognise(wrapped) else tree
        others = {parts: tree[parts] for parts in tree if not _is_in_a_workbook(parts, course)}
        layout, uploads, _ = _split(others, download, name)
        work = [upload for upload in uploads if _is_work(upload, course)]
        owners, working = {u.owner for u in uploads}, {u.owner for u in work}
        folders = {parts[0] for parts in files_in(tree) if parts[1:]}
        if others != tree and len(working) < 2:
            break
        are_several = len(owners if is_the_class else working) > 1
        is_listed = any(download.roster.find(owner.name) for owner in working)
        are_named_files = not folders and any(paths_named(u.parts[-1], course) for u in work)
        if layout or are_several or is_listed or are_named_files:
            _add(download, tree, name, beside)
            return True
        if len(folders) != 1 or any(owner.name not in folders for owner in working):
            break
        (folder,) = folders
        beside |= {parts: file for parts, file in tree.items() if parts[0] != folder}
        tree = {parts[1:]: file for parts, file in tree.items() if parts[0] == folder and parts[1:]}
    return False


def _is_in_a_workbook(parts: Parts, course: Course) -> bool:
    """Whether its path begins as one does in a single learner's work."""
    is_a_module = MODULE.fullmatch(without_archive_ending(parts[0]).strip())
    return bool(is_a_module or parts[0].lower() == "workbook" or paths_named(parts[0], course))


def _is_work(upload: Upload, course: Course) -> bool:
    name = "".join(upload.parts[-1:])
    may_hide_work = ARCHIVE.fullmatch(name) or upload.file.trouble or module_of(upload.parts)[0]
    return not upload.file.clutter and bool(may_hide_work or paths_named(name, course))


def _add(download: Download, tree: Tree, source: str, beside: Tree) -> None:
    layout, uploads, rest = _split(tree, download, source)
    download.layout = layout or download.layout
    download.uploads += uploads
    for file in [*files_in(rest).values(), *files_in(beside).values()]:
        download.unused.append(Unused(file.origin, "Its name does not say whose it is."))


def _split(tree: Tree, download: Download, source: str) -> tuple[str, list[Upload], Tree]:
    """The platform if there is one, the learners' files, and no one's."""
    layout, uploads, rest = recognise(tree) or ("", [], tree)
    theirs = {parts[0] for parts in tree if parts not in rest}
    added = {parts: rest[parts] for parts in rest if parts[0] not in theirs}  # as a zip by email
    named, unnamed = _by_name(added, download, source)
    return layout, uploads + named, {p: rest[p] for p in rest if p in unnamed or p not in added}


def _by_name(tree: Tree, download: Download, source: str) -> tuple[list[Upload], Tree]:
    """The files whose folder, archive or name says whose they are, and the other files."""
    owners: dict[Parts, Owner] = {}  # Each is spelled as in their first file.

    def upload(name: str, parts: Parts, file: File) -> Upload:
        while (piece := PIECE.search(name)) and piece.start():
            name, parts = name[: piece.start()], (piece[1], *parts)
        owner = owners.setdefault(words_in(name) or (name,), Owner(name, "", source))
        return Upload(owner, parts, file)

    uploads, rest = [], {}
    for parts, file in tree.items():
        if parts[1:] or ARCHIVE.fullmatch(parts[0]):
            if not trees.CLUTTER.fullmatch(parts[0]):
                uploads.append(upload(without_archive_ending(parts[0]), parts, file))
        elif work := [cut for cut in _cuts(parts[0]) if paths_named(cut[1], download.course)]:
            uploads.append(upload(work[0][0] or parts[0], (work[0][1],), file))
        elif not file.clutter:
            rest[parts] = file
    for parts in list(rest):  # such as ada_essay.docx
        for start, end in reversed(_cuts(parts[0])):
            if start and (words_in(start) in owners or download.roster.find(start)):
                uploads.append(upload(start, (end if "." in end else parts[0],), rest.pop(parts)))
                break
    return uploads, rest


def without_its_owner(name: str, course: Course) -> Parts:
    """A loose file as its learner had it: ada_module2_answers.md is module2/answers.md."""
    if platform := recognise({(name,): File(name)}):
        return platform[1][0].parts
    for start, end in _cuts(name):
        if paths_named(end, course):
            piece = PIECE.search(start)
            return (piece[1], end) if piece else (end,)
    return (name,)


def _cuts(name: str) -> list[tuple[str, str]]:
    """Each way to part a name between words: "ada_answers.md" gives ("ada", "answers.md")."""
    return [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"^|[-_ .]+", name)]
