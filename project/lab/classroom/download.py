"""Split a class's download by whose each file is. Every file is someone's, or is listed.

Without a platform, a learner is a folder, an archive, or files that begin with their name.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from project.lab.checker.exercises import Course
from project.lab.checker.intake import naming, trees
from project.lab.checker.intake.naming import MODULE, module_of, paths_named, without_archive_ending
from project.lab.checker.intake.trees import ARCHIVE, File, Parts, Tree
from project.lab.classroom.layouts import METADATA, Upload, recognise
from project.lab.classroom.people import People, Person, words_in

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
    unused: list[str] = field(default_factory=list)  # files whose names do not say whose they are


def add_paths(download: Download, paths: Sequence[Path], not_work: Sequence[Path]) -> None:
    """Each path holds several learners, or is one learner's. `not_work` may lie among them."""
    names = [trees.plain_name(Path(os.path.abspath(path)).name) for path in paths]
    singles: Tree = {}
    for name, path in zip(names, paths, strict=True):
        if names.count(name) > 1:  # such as ada/workbook and bo/workbook
            name = f"{Path(os.path.abspath(path)).parent.name} {name}"
        tree: Tree = {}
        try:
            if path.is_dir() or ARCHIVE.fullmatch(name):
                tree = trees.list_tree(path, download.zip_encoding, not_work)
        except ValueError:
            if len(paths) == 1:  # Among several, it gets a row with the cause.
                raise
        if inside := _class_in(tree, name, download, path.is_dir() and len(paths) == 1):
            _add(download, inside, name, tree)
        elif path.is_dir():
            inside = tree or {("*",): File(name)}
            singles |= {(name, *parts): file for parts, file in inside.items()}
        else:
            singles[name,] = trees.disk_file(path, name)
    _add(download, singles, "", singles)


def _class_in(tree: Tree, name: str, download: Download, is_the_class: bool) -> Tree:
    """The class, inside any wrapping folders. Nothing, if this is all one learner's work."""
    course, folder = download.course, without_archive_ending(name)
    if () in naming.clones_in(tree):
        return {}
    if folder.endswith(("-submissions", "Submitted files")):  # Their patterns begin with it.
        wrapped = {(folder, *parts): file for parts, file in tree.items()}
        tree = wrapped if recognise(wrapped)[0] else tree
    others = {parts: tree[parts] for parts in tree if not _is_in_a_workbook(parts, course)}
    layout, uploads = _split(others, download, name)
    working = {upload.owner for upload in uploads if _is_work(upload, course)}
    if others != tree:
        return tree if len(working) > 1 else {}

    folders = {parts[0] for parts in tree if parts[1:] and not tree[parts].is_empty}
    are_several = len({u.owner for u in uploads} if is_the_class else working) > 1
    is_listed = any(download.roster.find(owner.name) for owner in working)
    are_named_files = not folders and any(paths_named(u.parts[-1], course) for u in uploads)
    if layout or are_several or is_listed or are_named_files:
        return tree
    if len(folders) != 1 or any(owner.name not in folders for owner in working):
        return {}
    inside = {parts[1:]: file for parts, file in tree.items() if parts[1:]}
    return _class_in(inside, folders.pop(), download, is_the_class)


def _is_in_a_workbook(parts: Parts, course: Course) -> bool:
    """Whether its path begins as one does in a single learner's work."""
    is_a_module = MODULE.fullmatch(without_archive_ending(parts[0]).strip())
    return bool(is_a_module or parts[0].lower() == "workbook" or paths_named(parts[0], course))


def _is_work(upload: Upload, course: Course) -> bool:
    name = upload.parts[-1]
    may_hide_work = ARCHIVE.fullmatch(name) or upload.file.trouble or module_of(upload.parts)[0]
    return bool(paths_named(name, course) or (may_hide_work and not upload.file.is_empty))


def _add(download: Download, tree: Tree, source: str, whole: Tree) -> None:
    layout, uploads = _split(tree, download, source)
    download.layout = layout or download.layout
    download.uploads += uploads
    taken = {upload.file for upload in uploads}
    for parts, file in whole.items():
        if not (file in taken or file.is_empty or parts[-1] == METADATA):
            download.unused.append(file.origin)


def _split(tree: Tree, download: Download, source: str) -> tuple[str, list[Upload]]:
    """The platform's files, and any that were put beside them, such as a zip that came by email."""
    layout, uploads = recognise(tree)
    taken = {upload.file for upload in uploads}
    tops = {parts[0] for parts, file in tree.items() if file in taken}
    beside = {parts: file for parts, file in tree.items() if parts[0] not in tops}
    return layout, uploads + _by_name(beside, download, source)


def _by_name(tree: Tree, download: Download, source: str) -> list[Upload]:
    """The files whose folder, archive or name says whose they are."""
    owners: dict[Parts, Person] = {}  # Each is spelled as in their first file.

    def upload(name: str, parts: Parts, file: File) -> Upload:
        while (piece := PIECE.search(name)) and piece.start():
            name, parts = name[: piece.start()], (piece[1], *parts)
        owner = owners.setdefault(words_in(name) or (name,), Person(name, source=source))
        return Upload(owner, parts, file)

    uploads, rest = [], {}
    for parts, file in tree.items():
        if parts[1:] or ARCHIVE.fullmatch(parts[0]):
            uploads.append(upload(without_archive_ending(parts[0]), parts, file))
        elif work := [cut for cut in _cuts(parts[0]) if paths_named(cut[1], download.course)]:
            uploads.append(upload(work[0][0] or parts[0], (work[0][1],), file))
        else:
            rest[parts[0]] = file
    for name, file in rest.items():  # such as ada_essay.docx
        for start, end in reversed(_cuts(name)):
            if start and (words_in(start) in owners or download.roster.find(start)):
                uploads.append(upload(start, (end if "." in end else name,), file))
                break
    return uploads


def as_named(name: str, download: Download) -> Upload:
    """A loose file as a download would give it: ada_module2_answers.md is module2/answers.md."""
    _, uploads = _split({(name,): File(name)}, download, "")
    return uploads[0] if uploads else Upload(Person(""), (name,), File(name))


def _cuts(name: str) -> list[tuple[str, str]]:
    """Each way to part a name between words: "ada_answers.md" gives ("ada", "answers.md")."""
    return [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"^|[-_ .]+", name)]
