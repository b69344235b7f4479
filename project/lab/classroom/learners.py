"""One row a learner: the download's work, matched to the roster, with late/ laid over it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, count, groupby
from typing import NamedTuple

from project.lab.checker.intake.trees import Tree
from project.lab.checker.intake.workbook import EMPTY, NONE_READ, Submission, gather
from project.lab.classroom.download import Download
from project.lab.classroom.late import find, uploads_by_folder
from project.lab.classroom.layouts import Upload
from project.lab.classroom.people import People, Person, name_key, named_by
from project.lab.classroom.record import MAYBE_UNMATCHED, NOTHING, Learner

DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")  # names that Windows keeps for itself


class Work(NamedTuple):
    """All that came under one name."""

    learner: Learner
    uploads: list[Upload]


def learners_of(download: Download, late: Tree) -> list[tuple[Learner, Submission]]:
    everyone = _matched(download)
    known = [work.learner for work in everyone]
    for folder, uploads in uploads_by_folder(late).items():
        places = find(folder, known, download.layout)
        for place in places:
            everyone[place].uploads.extend(uploads)
        if not places:
            unmatched = bool(download.roster.everyone)
            everyone.append(Work(Learner(**vars(named_by(folder)), unmatched=unmatched), uploads))
    for work in [work for work in everyone if not work.learner.unmatched]:
        _take_over_unmatched(work, everyone, download)

    is_in_doubt = download.unused or any(work.learner.unmatched for work in everyone)
    absent = MAYBE_UNMATCHED if is_in_doubt else NOTHING
    labels = _labels([work.learner for work in everyone])
    named = zip(everyone, labels, page_names(labels), strict=True)
    return [_read(work, label, page, absent, download) for work, label, page in named]


def _matched(download: Download) -> list[Work]:
    """Everyone on the roster, and then the work that is no one's on it."""
    roster = download.roster.everyone
    uploads: dict[Person, list[Upload]] = defaultdict(list)
    for upload in download.uploads:
        uploads[upload.owner].append(upload)
    owners = list(uploads)
    matched = People(roster, download.layout).match(owners)
    everyone = []
    for place, person in enumerate(roster):
        owner = owners[matched[place]] if place in matched else Person("")
        team = person.team if name_key(owner.name) == name_key(person.team) else ""
        id_ = person.id if team else owner.id or person.id
        learner = Learner(person.name, id_, team, [person.id, *person.other_ids])
        everyone.append(Work(learner, list(uploads.get(owner, []))))
    for place in sorted({*range(len(owners))} - {*matched.values()}):
        owner = owners[place]
        everyone.append(Work(Learner(**vars(owner), unmatched=bool(roster)), uploads[owner]))
    return sorted(everyone, key=lambda work: (work.learner.unmatched, work.learner.name.casefold()))


def _take_over_unmatched(work: Work, everyone: list[Work], download: Download) -> None:
    """Unmatched work that was copied to a learner's late folder is theirs, and needs no row."""
    for copies in _attempts([upload for upload in work.uploads if upload.is_added]):
        files = _files_in(copies, download)
        for other in [other for other in everyone if other.learner.unmatched]:
            if files and files == _files_in(other.uploads, download):
                as_it_came = [u._replace(late="") if u in copies else u for u in work.uploads]
                work.uploads[:] = other.uploads + as_it_came
                everyone.remove(other)
                break


def _files_in(uploads: list[Upload], download: Download) -> object:
    """Those that can be read. If none can, each is known by its name and size."""
    unread = {(upload.parts[-1], upload.file.size) for upload in uploads if upload.file.size}
    return _gather("", uploads, download).files or unread


def _read(
    work: Work, label: str, page: str, absent: str, download: Download
) -> tuple[Learner, Submission]:
    submission = _gather(label, work.uploads, download)
    asides = {u.file.origin: u.aside for u in work.uploads if u.aside and u.file.size}
    if not work.uploads:
        submission = replace(submission, problem=absent)
    elif submission.problem == EMPTY and asides:
        submission = replace(submission, problem=NONE_READ, unused=asides)
    late = max((upload.late for upload in work.uploads), default="")  # One "yes" is enough.
    replies = [upload.reply_as for upload in sorted(work.uploads, key=_order) if upload.reply_as]
    learner = replace(work.learner, label=label, page=page, late=late, problem=submission.problem)
    return replace(learner, reply_as=replies[-1] if replies else ""), submission


def _gather(name: str, uploads: list[Upload], download: Download) -> Submission:
    attempts: list[Tree] = []
    for attempt in _attempts([upload for upload in uploads if not upload.aside]):
        attempts.append({})
        for upload in attempt:
            parts = upload.parts
            while parts in attempts[-1]:  # Two paths hold this learner, and neither may hide one.
                parts = ("again", *parts)
            attempts[-1][parts] = upload.file
    return gather(name, attempts, download.course, download.modules, download.zip_encoding)


def _attempts(uploads: list[Upload]) -> list[list[Upload]]:
    return [list(attempt) for _, attempt in groupby(sorted(uploads, key=_order), _order)]


def _order(upload: Upload) -> tuple[bool, str]:
    """The earliest first. Version 10 comes after version 9."""
    return upload.is_added, re.sub(r"\d+", lambda number: number[0].zfill(20), upload.attempt)


def _labels(learners: list[Learner]) -> list[str]:
    """Namesakes are told apart by their ID, "Jo Li (1002)", or else by the path they were in."""
    counts = Counter(name_key(learner.name) for learner in learners)
    labels = []
    for learner in learners:
        name, detail = learner.name, learner.id or learner.source
        labels.append(f"{name} ({detail})" if detail and counts[name_key(name)] > 1 else name)
    return _numbered(labels, "{} ({})", name_key)


def page_names(labels: Iterable[str]) -> list[str]:
    """A name for each page that is safe on any system, and that no other page has."""
    stems = [re.sub(r"[^\w-]+", "-", label).strip("-")[:60] or "learner" for label in labels]
    stems = [f"{stem}-page" if DEVICES.fullmatch(stem) else stem for stem in stems]
    return [f"{name}.html" for name in _numbered(stems, "{}-{}", str.casefold)]


def _numbered(names: Iterable[str], pattern: str, key: Callable[[str], str]) -> list[str]:
    """The names, with a number on each whose key an earlier one has."""
    taken: dict[str, str] = {}
    for name in names:
        spellings = chain([name], (pattern.format(name, number) for number in count(2)))
        free = next(spelling for spelling in spellings if key(spelling) not in taken)
        taken[key(free)] = free
    return list(taken.values())
