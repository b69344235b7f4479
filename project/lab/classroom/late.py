"""report/late/ holds the attempts that came apart from the download, in a folder for each learner.

late/Ada Okafor (101)/attempt-1/fixed.zip
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from project.lab.checker.intake import trees
from project.lab.checker.intake.naming import without_archive_ending
from project.lab.checker.intake.trees import Parts, Tree, files_in
from project.lab.classroom.download import Download, without_its_owner
from project.lab.classroom.layouts import Owner, Upload, recognise
from project.lab.classroom.learners import Work
from project.lab.classroom.people import People, Person, id_key, words_in
from project.support.tables import suggestion

LATE = "late"
ATTEMPT = re.compile(r"attempt-(\d{1,6})")


def folder_of(name: str, id_: str) -> str:
    """A name that is safe on any system, in UTF-8 whatever the locale."""
    label = f"{name[:60]} ({id_})" if id_ else name[:60]
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.|\.$', "_", label)
    return os.fsdecode(f"{LATE}/{safe}".encode())


def late_files(report: Path) -> Tree:
    tree = trees.list_tree(report / LATE) if (report / LATE).is_dir() else {}
    return {p: replace(f, origin=f"{LATE}/{f.origin}") for p, f in files_in(tree).items()}


def as_tree(copies: dict[str, bytes]) -> Tree:
    """Files that are about to be written, as `late_files` will find them."""
    files = [trees.memory_file(trees.plain_name(name), data) for name, data in copies.items()]
    return {tuple(file.origin.split("/")[1:]): file for file in files}


def sizes(tree: Tree) -> dict[str, int]:
    return {file.origin: file.size for file in tree.values()}


def lay_over(everyone: list[Work], tree: Tree, download: Download) -> None:
    """A folder that is no one's gets a row of its own."""
    folders: dict[str, list[Upload]] = defaultdict(list)
    for parts, file in tree.items():
        attempt = parts[1] if parts[2:] and ATTEMPT.fullmatch(parts[1]) else ""
        folders[parts[0]].append(Upload(Owner(parts[0]), parts, file, attempt, late="yes"))
    known = list(everyone)
    for folder, uploads in folders.items():
        person = named_by(without_archive_ending(folder))
        found = _find(person, known, download.layout)
        for work in found:
            work.late_uploads += uploads
        if not found:
            everyone.append(Work(person, [], uploads, unmatched=bool(download.roster.everyone)))


def new_attempt(
    paths: Sequence[Path], who: str, everyone: list[Work], download: Download
) -> dict[str, bytes]:
    """The copies that put these paths in this learner's folder, by their path in the report."""
    found = _find(named_by(who), everyone, download.layout)
    if not found:
        names = [str(work.person) for work in everyone if not work.unmatched]
        alike = [name for name in names if {*words_in(who)} <= {*words_in(name)}]
        advice = suggestion(who, alike or names)
        raise ValueError(f"no one learner has the whole name or the ID {who!r}; {advice}")
    person = Person(found[0].person.team) if found[1:] else found[0].person

    files: dict[Parts, bytes] = {}
    for number, path in enumerate(paths):
        name = Path(os.path.abspath(path)).name
        _require_no_classmates_id(name, found, everyone)
        top = (name,) if path.is_dir() else without_its_owner(name, download.course)
        top = (str(number), *top) if any(parts[: len(top)] == top for parts in files) else top
        tree: Tree = trees.list_tree(path) if path.is_dir() else {(): trees.disk_file(path, name)}
        if not 0 < sum(file.size for file in files_in(tree).values()) <= trees.MAX_ARCHIVE_BYTES:
            raise ValueError(f"{path} is empty, or is over {trees.MAX_ARCHIVE_BYTES:,} bytes")
        files |= {(*top, *parts): file.content() for parts, file in files_in(tree).items()}

    earlier = [ATTEMPT.fullmatch(u.attempt) for work in found for u in work.late_uploads]
    number = max((int(attempt[1]) for attempt in earlier if attempt), default=0) + 1
    folder = f"{folder_of(person.name, person.id)}/attempt-{number}"
    return {"/".join([folder, *parts]): data for parts, data in files.items()}


def named_by(label: str) -> Person:
    """The label "Jo Li (1002)" is a name and an ID."""
    both = re.fullmatch(r"(.+) \(([^()]+)\)", label)
    return Person(both[1], [both[2]]) if both else Person(label)


def _find(person: Person, everyone: list[Work], layout: str) -> list[Work]:
    """Someone on the roster comes before unmatched work that bears the same name."""
    for among in ([work for work in everyone if not work.unmatched], everyone):
        people = People([work.person for work in among], layout)
        whole = people.find(f"{person.name} {person.id}")  # The brackets may be part of the name.
        if found := whole or people.find(person.name, person.id, by_id_alone=bool(person.id)):
            return [among[place] for place in found]
    return []


def _require_no_classmates_id(name: str, theirs: list[Work], everyone: list[Work]) -> None:
    """A short number, as in "answers (1).md", counts only where a platform put it."""
    platform = recognise({(name,): trees.File(name)}) or recognise({(name, "*"): trees.File(name)})
    stated = id_key(platform[1][0].owner.id) if platform else None
    if stated in {id_key(work.person.id) for work in theirs}:
        return
    for other in [work for work in everyone if not work.unmatched and work not in theirs]:
        for id_ in filter(None, other.person.ids):
            is_a_word = re.search(rf"(?i)(?<![^\W_]){re.escape(id_)}(?![^\W_])", name)
            if id_key(id_) == stated or (is_a_word and len(id_) > 2):
                whose = f"{other.person.name}, and not of {theirs[0].person.name}"
                raise ValueError(f"{name} holds {id_}, the ID of {whose}; check it, or rename it")
