"""One row a learner: the download's work, matched to the roster, with late/ laid over it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from project.lab.checker.intake.trees import Tree
from project.lab.checker.intake.workbook import Submission, Unused, gather
from project.lab.classroom.download import Download
from project.lab.classroom.layouts import Owner, Upload
from project.lab.classroom.names import numbered
from project.lab.classroom.people import People, Person, name_key

NOTHING = "nothing was handed in"
MAYBE_UNMATCHED = "no work was matched to this name, and some work was matched to no one"


@dataclass(frozen=True)
class Learner:
    label: str  # what every page and sheet calls them, and no one else
    name: str
    id: str = ""
    team: str = ""  # whose upload this is, if it is a Moodle team's
    late: str = ""  # "yes" or "no", where that is known
    reply_as: str = ""  # the name under which the platform's bulk upload finds them
    problem: str = ""  # why none of their work could be checked
    unmatched: bool = False  # There is a roster, and this is no one on it for certain.

    @property
    def person(self) -> Person:
        return Person(self.name, [self.id], self.team)

    @property
    def is_absent(self) -> bool:
        return self.problem in (NOTHING, MAYBE_UNMATCHED)


@dataclass
class Work:
    """All that came under one name."""

    person: Person
    uploads: list[Upload] = field(default_factory=list)
    late_uploads: list[Upload] = field(default_factory=list)
    unmatched: bool = False


def work_by_learner(download: Download) -> list[Work]:
    roster = download.roster.everyone
    by_owner: dict[Owner, list[Upload]] = defaultdict(list)
    for upload in download.uploads:
        by_owner[upload.owner].append(upload)
    handed_in = [Work(Person(o.name, [o.id]), own, [], bool(roster)) for o, own in by_owner.items()]
    matched = People(roster, download.layout).match([work.person for work in handed_in])
    listed = []
    for place, person in enumerate(roster):
        work = handed_in[matched[place]] if place in matched else Work(Person(""))
        team = person.team if name_key(work.person.name) == name_key(person.team) else ""
        id_ = person.id if team else work.person.id or person.id
        listed.append(Work(Person(person.name, [id_, *person.ids], team), work.uploads))
    taken = set(matched.values())
    everyone = listed + [work for index, work in enumerate(handed_in) if index not in taken]
    return sorted(everyone, key=lambda work: (work.unmatched, work.person.name.casefold()))


def learners_of(everyone: list[Work], download: Download) -> list[tuple[Learner, Submission]]:
    everyone = _without_the_settled(everyone, download)
    is_in_doubt = download.unused or any(work.unmatched for work in everyone)
    absent = MAYBE_UNMATCHED if is_in_doubt else NOTHING
    pairs = zip(everyone, _labels(everyone), strict=True)
    return [_read(work, label, absent, download) for work, label in pairs]


def _without_the_settled(everyone: list[Work], download: Download) -> list[Work]:
    """Unmatched work that was copied to a learner's late folder is theirs, and needs no row."""
    for work in [work for work in everyone if not work.unmatched]:
        for attempt in dict.fromkeys(u.attempt for u in sorted(work.late_uploads, key=_order)):
            copies = [upload for upload in work.late_uploads if upload.attempt == attempt]
            theirs = (w for w in everyone if w.unmatched and _are_same(copies, w.uploads, download))
            if other := next(theirs, None):
                late = max(upload.late for upload in other.uploads)
                work.late_uploads = [u for u in work.late_uploads if u.attempt != attempt]
                work.late_uploads += [u._replace(late=late) for u in copies if work.uploads]
                work.uploads = work.uploads or other.uploads
                everyone = [rest for rest in everyone if rest is not other]
    return everyone


def _are_same(copies: list[Upload], uploads: list[Upload], download: Download) -> bool:
    files = _gather("", download, copies).files
    return bool(files) and files == _gather("", download, uploads).files


def _gather(name: str, download: Download, *layers: list[Upload]) -> Submission:
    attempts = [attempt for uploads in layers for attempt in _attempts(uploads)]
    return gather(name, attempts, download.course, download.modules, download.zip_encoding)


def _read(work: Work, label: str, absent: str, download: Download) -> tuple[Learner, Submission]:
    uploads = [upload for upload in work.uploads if not upload.aside]
    every = [*uploads, *work.late_uploads]
    submission = _gather(label, download, uploads, work.late_uploads)
    asides = [upload for upload in work.uploads if upload.aside]
    submission.unused.extend(Unused(u.file.origin, u.aside, bool(every)) for u in asides)

    origins = [f"{origin}/" for origin in submission.origins.values()]
    used = [u for u in every if any(o.startswith(f"{u.file.origin}/") for o in origins)] or every
    late = max((upload.late for upload in used), default="")  # One "yes" is enough.
    replies = [upload.reply_as for upload in sorted(uploads, key=_order) if upload.reply_as]
    problem = submission.problem if work.uploads or work.late_uploads else absent
    person, reply_as = work.person, replies[-1] if replies else ""
    learner = Learner(
        label, person.name, person.id, person.team, late, reply_as, problem, work.unmatched
    )
    return learner, replace(submission, problem=problem)


def _attempts(uploads: list[Upload]) -> list[Tree]:
    """The earliest first. Two paths may hold the same learner, and neither may hide the other."""
    attempts: dict[str, Tree] = defaultdict(dict)
    for upload in sorted(uploads, key=_order):
        tree, parts = attempts[upload.attempt], upload.parts
        while parts in tree:
            parts = ("again", *parts)
        tree[parts] = upload.file
    return list(attempts.values())


def _order(upload: Upload) -> str:
    """So that version 10 comes after version 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), upload.attempt)


def _labels(everyone: list[Work]) -> list[str]:
    """Namesakes are told apart by their ID, "Jo Li (1002)", or else by the path they were in."""
    counts = Counter(name_key(work.person.name) for work in everyone)
    labels = []
    for work in everyone:
        name, paths = work.person.name, [upload.owner.source for upload in work.uploads]
        detail = work.person.id or "".join(paths[:1])
        labels.append(f"{name} ({detail})" if detail and counts[name_key(name)] > 1 else name)
    return numbered(labels, "{} ({})", name_key)
