"""What the sheets say now. The instructor's mark or comment wins, and markers must agree."""

import re
from collections import defaultdict
from collections.abc import Sequence

from project.lab.classroom.late import named_by
from project.lab.classroom.learners import Learner
from project.lab.classroom.marks import Earned, Line, Place, as_text, number_in
from project.lab.classroom.people import People, Person
from project.lab.classroom.record import Record
from project.lab.classroom.sheets import NOT_COUNTED, SHEET, Entry

ROUNDED = re.compile(r"(?i)\d([.,]\d+)?e\+?\d+")  # what Excel leaves of a long ID


class Marking:
    def __init__(self, record: Record, entries: Sequence[Entry]) -> None:
        self.typed: dict[Place, list[Entry]] = defaultdict(list)
        self.uncounted: list[Entry] = []  # on an exercise that this report does not cover
        self.strangers: list[Entry] = []  # for someone who is not in this report
        self.on_work: dict[str, Entry] = {}  # for someone who handed in work, by `where`
        self.errors: list[str] = []
        self.notices: list[str] = []

        self._record = record
        self._lines = {line.place: line for line in record.lines}
        self._exercises = {line.exercise.casefold(): line.exercise for line in record.lines}
        self._by_digest = {line.work: line.exercise for line in record.lines}
        self._labels = People([Person(x.label, [x.id]) for x in record.learners], record.layout)
        self._names = People([learner.person for learner in record.learners], record.layout)
        self._has_same_ids = any(self._names.with_id(e.cells["learner_id"]) for e in entries)
        for entry in entries:
            self._place(entry)
        self.earned = [self._earned(line) for line in record.lines]

    def marked(self) -> set[str]:
        return {
            f"{learner}, {exercise}, in {entry.sheet}"
            for (learner, exercise), entries in self.typed.items()
            for entry in entries
            if entry.mark
        }

    def _place(self, entry: Entry) -> None:
        cells, is_marked = entry.cells, bool(entry.mark or entry.comment)
        exercise = self._exercises.get(cells["exercise"].casefold())
        if not exercise or exercise[0].isdigit():  # A spreadsheet turns 1.10 into 1.1.
            exercise = self._by_digest.get(cells["work"], exercise)
        learners = self._whose(cells["learner"], cells["learner_id"])
        labels = [learner.label for learner in learners]
        if is_marked and not all(learner.is_absent for learner in learners):
            self.on_work[entry.where] = entry
        if labels and exercise:
            for label in labels:
                self._notice_edits(entry, self._lines[label, exercise])
                self.typed[label, exercise] += [entry] if is_marked or entry.own_columns else []
        elif not is_marked:
            return
        elif not labels and not cells["exercise"]:  # such as a row of sums
            self.notices.append(f"{entry.where} is no learner's, and was skipped")
        elif not labels and not cells["note"].startswith(NOT_COUNTED):
            self.strangers.append(entry)
        else:
            self.uncounted.append(entry)
            if labels and not cells["work"] and not cells["note"]:  # The lab never wrote this row.
                self.errors.append(f"{entry.where}: there is no exercise {cells['exercise']!r}")

    def _whose(self, label: str, id_: str) -> list[Learner]:
        """A sheet may be older than the roster, and so have the name that the work came under."""
        id_ = "" if ROUNDED.fullmatch(id_) else id_
        by_id_alone = bool(id_) and self._has_same_ids
        found = self._labels.find(label, id_, by_id_alone)
        found = found or self._names.find(named_by(label).name if id_ else label, id_, by_id_alone)
        return [self._record.learners[place] for place in found]

    def _notice_edits(self, entry: Entry, line: Line) -> None:
        for column, ours, advice in [
            ("automatic", line.automatic, "type it under mark"),
            ("out_of", line.out_of, "points are set in the course file"),
        ]:
            theirs = number_in(entry.cells[column])
            is_edited = theirs is not None and (ours is None or abs(theirs - ours) > 0.01)
            if is_edited and entry.cells["work"] in ("", line.work):
                self.notices.append(
                    f"{entry.where}: the change to {column} does not count; {advice}"
                )

    def _earned(self, line: Line) -> Earned:
        marked = [entry for entry in self.typed[line.place] if entry.mark]
        marks = _winning(marked)
        comments = _winning([entry for entry in self.typed[line.place] if entry.comment])
        comment = "\n".join(dict.fromkeys(entry.comment for entry in comments))
        given = marks or comments
        changed = bool(given) and all(entry.is_older_than(line.work) for entry in given)
        if not marks:
            return Earned(line, line.automatic, comment, changed)

        about, points = f"{line.learner}, {line.exercise}", number_in(marks[0].mark)
        if len(sheets := sorted({entry.sheet for entry in marks})) > 1:
            advice = "If one is an earlier version of another, delete it"
            notice = f"{' and '.join(sheets)} mark some of the same work. {advice}"
            self.notices += [] if notice in self.notices else [notice]
        if len({entry.mark for entry in marks}) > 1:
            sides = " and ".join(f"{entry.mark} in {entry.where}" for entry in marks)
            self.errors.append(f"{about}: marks disagree, {sides}. Yours in {SHEET} would win")
        elif points is None or 0 < line.out_of < points:  # What is worth 0 may be given a bonus.
            why = f"{marks[0].mark[:40]!r} is not a number from 0 to {as_text(line.out_of)}"
            self.errors.append(f"{about}: the mark {why} ({marks[0].where})")
        for other in [entry for entry in marked if entry.mark != marks[0].mark]:
            self.notices.append(
                f"{about}: your {marks[0].mark} wins over {other.mark} in {other.sheet}"
            )
        return Earned(line, points, comment, changed)


def _winning(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.sheet == SHEET] or entries
