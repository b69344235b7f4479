"""Join the work that a run brings to what a report holds already.

Work that came apart from the class's download stands until the download has something newer.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from project.lab.checker.intake.workbook import Submission, name_of, work_in
from project.lab.classroom.class_list import Person
from project.lab.classroom.names import sheet_key
from project.lab.classroom.roster import IN_DOUBT, has_handed_in, sure_matches
from project.lab.classroom.stored import Entry
from project.lab.classroom.submissions import Learner, with_unique_names

APART = "A new attempt came apart from the class's download, and was used."
ADDED = "Added to the report. If it is a known learner's, compare it with --learner."
OVERTAKEN = "The download has changed, and replaces an attempt that came apart from it."


def whole_class(arrived: Sequence[Learner], earlier: Sequence[Entry], keep: bool) -> list[Entry]:
    """With `keep`, the work that came apart is still this assignment's."""
    absorbed = {row for entry in earlier if keep for row in entry.absorbed}
    arrived = [learner for learner in arrived if not absorbed or _row(learner) not in absorbed]
    pairs = _pairs(arrived, earlier)
    entries = []
    for row, learner in enumerate(arrived):
        before = earlier[pairs[row]] if row in pairs else Entry(learner)
        entries.append(_again(before if keep else replace(before, replaced=[]), learner))
    if keep and pairs:
        paired = set(pairs.values())
        absent = [entry for index, entry in enumerate(earlier) if index not in paired]
        entries += [replace(entry, verdicts=None) for entry in absent if entry.replaced]
    return _labelled(entries)


def _again(before: Entry, arrived: Learner) -> Entry:
    known = before.learner
    if _is_outdated(arrived, before):
        notes = arrived.notes if has_handed_in(arrived) else known.notes
        reply_as = arrived.reply_as or known.reply_as
        learner = replace(arrived, submission=known.submission, notes=notes, reply_as=reply_as)
        return replace(before, learner=learner, verdicts=None)
    if before.replaced and not _is_the_same_work(arrived, known):
        arrived = replace(arrived, notes=[*arrived.notes, OVERTAKEN])
    return Entry(arrived, known_as=before.known_as)


def some_learners(arrived: Sequence[Learner], earlier: Sequence[Entry], apart: bool) -> list[Entry]:
    entries, pairs = list(earlier), _pairs(arrived, earlier)
    for row, learner in enumerate(arrived):
        if row not in pairs:
            added = replace(learner, notes=[*learner.notes, ADDED])
            entries.append(Entry(added, replaced=["nothing"] if apart else []))
        elif len(arrived) == 1 or not _is_outdated(learner, earlier[pairs[row]]):
            entries[pairs[row]] = _updated(earlier[pairs[row]], learner, apart)
    return _labelled(entries)


def one_attempt(
    attempt: Learner, paths: Sequence[Path], whose: Learner, earlier: Sequence[Entry]
) -> list[Entry]:
    """If these very files have a row that was in doubt, it goes, and its marks come along."""
    own = next(entry for entry in earlier if entry.learner is whose)
    strays = [e for e in earlier if e is not own and _is_a_stray(e.learner, attempt, paths)]
    for stray in strays:
        attempt = replace(attempt, reply_as=stray.learner.reply_as, late=stray.learner.late)
        absorbed = [*own.absorbed, _row(stray.learner)]
        own = replace(own, known_as=own.known_as + stray.known_as, absorbed=absorbed)
    updated = _updated(own, attempt, apart=True)
    return _labelled([updated if e.learner is whose else e for e in earlier if e not in strays])


def _is_a_stray(learner: Learner, attempt: Learner, paths: Sequence[Path]) -> bool:
    is_in_doubt = any(note.startswith((*IN_DOUBT, ADDED)) for note in learner.notes)
    names = {part for origin in origins(learner.submission) for part in origin.split("/")}
    is_that_path = any(path.name in names or name_of(path) == _upload(learner) for path in paths)
    return is_in_doubt and is_that_path and _is_the_same_work(learner, attempt)


def _row(learner: Learner) -> str:
    return f"{_upload(learner)} {_digest(learner.submission)}"


def _updated(before: Entry, arrived: Learner, apart: bool) -> Entry:
    known, submission = before.learner, arrived.submission
    replaced = before.replaced if apart else []
    if apart and not _is_the_same_work(arrived, known):
        replaced = [*replaced, _digest(known.submission)]
        submission = _laid_over(submission, known.submission)
    learner = replace(
        known,
        submission=replace(submission, name=known.submission.name),
        id=known.id or arrived.id,
        late=known.late if arrived.late is None else arrived.late,
        notes=known.notes if has_handed_in(known) else [],
        reply_as=arrived.reply_as or known.reply_as,
    )
    return replace(before, learner=learner, verdicts=None, replaced=replaced)


def _laid_over(new: Submission, old: Submission) -> Submission:
    """One mended file must not cost a learner the rest of their work."""
    if new.problem and not old.problem:
        note = f"A new attempt could not be used ({new.problem})."
        return replace(old, notes=[*(other for other in old.notes if other != note), note])
    kept = sorted(work_in(old) - work_in(new))
    earlier = [f"The earlier work in {', '.join(kept)} still stands."] if kept else []
    return replace(
        new,
        files=old.files | new.files | {path: old.files[path] for path in kept},
        origins=old.origins | new.origins | {path: old.origins[path] for path in kept},
        unused=list(dict.fromkeys([*new.unused, *([] if old.problem else old.unused)])),
        notes=[*new.notes, *([] if new.problem else [APART]), *earlier],
    )


def _is_outdated(arrived: Learner, before: Entry) -> bool:
    is_no_news = not arrived.submission.files or _digest(arrived.submission) in before.replaced
    return bool(before.replaced) and is_no_news


def _is_the_same_work(one: Learner, other: Learner) -> bool:
    first, second = one.submission, other.submission
    return (first.files, first.problem) == (second.files, second.problem)


def _digest(submission: Submission) -> str:
    return hashlib.sha256(ascii(sorted(submission.files.items())).encode()).hexdigest()


def _labelled(entries: list[Entry]) -> list[Entry]:
    """An earlier label still finds its learner, unless it is now someone else's."""
    learners = with_unique_names([entry.learner for entry in entries])
    current = {(learner.label, learner.id) for learner in learners}
    labelled = []
    for entry, learner in zip(entries, learners, strict=True):
        former = [known for known in entry.known_as if tuple(known) not in current]
        known_as = [*former, [learner.label, learner.id]]
        labelled.append(replace(entry, learner=learner, known_as=known_as))
    return labelled


def _pairs(arrived: Sequence[Learner], earlier: Sequence[Entry]) -> dict[int, int]:
    """Who is who: the same file, or the same name on the upload, or else as a roster matches."""
    known = [entry.learner for entry in earlier]
    pairs = _with_one_key(arrived, known, _first_file)

    rows = [row for row in range(len(arrived)) if row not in pairs]
    others = sorted(set(range(len(known))) - set(pairs.values()))
    new, old = [arrived[row] for row in rows], [known[index] for index in others]
    people = [Person(learner.name, [learner.id, _upload(learner)]) for learner in old]
    for row, index in [
        *sure_matches(new, people).items(),
        *_with_one_key(new, old, _upload).items(),
    ]:
        ids = {sheet_key(learner.id) for learner in (new[row], old[index]) if learner.id}
        if len(ids) < 2 and others[index] not in pairs.values():
            pairs.setdefault(rows[row], others[index])
    return pairs


def _with_one_key(
    new: Sequence[Learner], old: Sequence[Learner], key: Callable[[Learner], str]
) -> dict[int, int]:
    """The places of each two who share a key that no one else has."""
    having: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, learners in enumerate((new, old)):
        for index, learner in enumerate(learners):
            having[key(learner)][side].append(index)
    return {a[0]: b[0] for shared, (a, b) in having.items() if shared and len(a) == len(b) == 1}


def _upload(learner: Learner) -> str:
    """The name that their work came under, less any number that sets it apart from a namesake."""
    return re.sub(r" \(\d+\)$", "", learner.submission.name)


def _first_file(learner: Learner) -> str:
    """With its folder in the download. A path that was given by itself has none."""
    origin = min(origins(learner.submission), default="")
    names_them = any(part and part in origin for part in (learner.id, _upload(learner)))
    return f"{_upload(learner)}/{origin}" if names_them else ""


def origins(submission: Submission) -> list[str]:
    return [*submission.origins.values(), *(file.origin for file in submission.unused)]
