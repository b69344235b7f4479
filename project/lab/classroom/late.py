"""report/late/ holds the attempts that came apart from the download, in a folder for each learner.

late/Ada Okafor (101)/attempt-1/fixed.zip
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from project.lab.checker.intake import trees
from project.lab.checker.intake.naming import without_archive_ending
from project.lab.checker.intake.trees import Parts, Tree
from project.lab.classroom.download import Download, as_named
from project.lab.classroom.layouts import Upload, recognise
from project.lab.classroom.people import People, Person, id_key, named_by, words_in
from project.lab.classroom.record import Learner, Record
from project.support.tables import suggestion

LATE = "late"
ATTEMPT = re.compile(r"attempt-(\d{1,6})")


def folder_of(person: Person) -> str:
    """A name that is safe on any system, in UTF-8 whatever the locale."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.|\.$', "_", str(Person(person.name[:60], person.id)))
    return os.fsdecode(f"{LATE}/{safe}".encode())


def late_files(report: Path, copies: dict[str, bytes]) -> Tree:
    """As they will be once `copies`, by their path in the report, are written."""
    tree = trees.list_tree(report / LATE) if (report / LATE).is_dir() else {}
    files = [file._replace(origin=f"{LATE}/{file.origin}") for file in tree.values()]
    files += [trees.memory_file(trees.plain_name(name), data) for name, data in copies.items()]
    return {tuple(file.origin.split("/")[1:]): file for file in files if not file.is_empty}


def sizes(tree: Tree) -> dict[str, int]:
    return {file.origin: file.size for file in tree.values()}


def uploads_by_folder(tree: Tree) -> dict[str, list[Upload]]:
    folders = defaultdict(list)
    for parts, file in tree.items():
        attempt = parts[1] if parts[2:] and ATTEMPT.fullmatch(parts[1]) else ""
        upload = Upload(Person(""), parts, file, attempt, late="yes", is_added=True)
        folders[without_archive_ending(parts[0])].append(upload)
    return folders


def find(who: str, learners: list[Learner], layout: str) -> list[int]:
    """Someone on the roster comes before unmatched work that bears the same name."""
    person = named_by(who)
    for among in ([Person("") if x.unmatched else x for x in learners], learners):
        people = People(among, layout)
        # The brackets may be part of the name.
        if found := people.find(who) or people.find(person.name, person.id, bool(person.id)):
            return found
    return []


def new_attempt(
    paths: Sequence[Path], who: str, report: Path, record: Record, download: Download
) -> dict[str, bytes]:
    """The copies that put these paths in this learner's folder, by their path in the report."""
    places = find(who, record.learners, record.layout)
    if not places:
        names = [str(learner) for learner in record.learners if not learner.unmatched]
        alike = [name for name in names if {*words_in(who)} <= {*words_in(name)}]
        advice = suggestion(who, alike or names)
        raise ValueError(f"no one learner has the whole name or the ID {who!r}; {advice}")
    theirs = [record.learners[place] for place in places]

    files: dict[Parts, bytes] = {}
    for number, path in enumerate(paths):
        name = Path(os.path.abspath(path)).name
        _require_no_classmates_id(name, theirs, record.learners)
        top = (name,) if path.is_dir() else as_named(name, download).parts
        top = (str(number), *top) if any(parts[: len(top)] == top for parts in files) else top
        tree: Tree = trees.list_tree(path) if path.is_dir() else {(): trees.disk_file(path, name)}
        if not 0 < sum(file.size for file in tree.values()) <= trees.MAX_ARCHIVE_BYTES:
            raise ValueError(f"{path} is empty, or is over {trees.MAX_ARCHIVE_BYTES:,} bytes")
        files |= {(*top, *parts): f.content() for parts, f in tree.items() if not f.is_empty}

    earlier = [0]
    for folder, uploads in uploads_by_folder(late_files(report, {})).items():
        if {*places} & {*find(folder, record.learners, record.layout)}:
            earlier += [int(found[1]) for u in uploads if (found := ATTEMPT.fullmatch(u.attempt))]
    owner = Person(theirs[0].team) if theirs[1:] else theirs[0]
    folder = f"{folder_of(owner)}/attempt-{max(earlier) + 1}"
    return {"/".join([folder, *parts]): data for parts, data in files.items()}


def _require_no_classmates_id(name: str, theirs: list[Learner], everyone: list[Learner]) -> None:
    """A short number, as in "answers (1).md", counts only where a platform put it."""
    file = trees.File(name)
    uploads = recognise({(name,): file})[1] or recognise({(name, "*"): file})[1]
    stated = id_key(uploads[0].owner.id) if uploads else None
    if stated in {id_key(learner.id) for learner in theirs}:
        return
    for other in [other for other in everyone if not other.unmatched and other not in theirs]:
        for id_ in filter(None, [other.id, *other.other_ids]):
            is_a_word = re.search(rf"(?i)(?<![^\W_]){re.escape(id_)}(?![^\W_])", name)
            if id_key(id_) == stated or (is_a_word and len(id_) > 2):
                whose = f"{other.name}, and not of {theirs[0].name}"
                raise ValueError(f"{name} holds {id_}, the ID of {whose}; check it, or rename it")
