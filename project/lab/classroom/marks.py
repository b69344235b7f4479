"""What each piece of work earns. The instructor's mark or comment wins, and markers must agree.

Work that nobody has judged has no mark, which is not the same as 0.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from project.lab.classroom.people import People, Person, named_by
from project.lab.classroom.record import Learner, Line, Record
from project.lab.classroom.sheets import NOT_COUNTED, SHEET, Entry, cells_of, table_of
from project.lab.classroom.tables import as_text, number_in

ROUNDED = re.compile(r"(?i)\d([.,]\d+)?e\+?\d+")  # what Excel leaves of a long ID


class Earned(NamedTuple):
    line: Line
    points: float | None  # None until it is marked
    comment: str
    changed: bool  # since it was marked


class Total(NamedTuple):
    learner: Learner
    earned: list[Earned]

    @property
    def points(self) -> float:
        return sum(each.points or 0 for each in self.earned)

    @property
    def out_of(self) -> float:
        return sum(each.line.out_of for each in self.earned)

    @property
    def unmarked(self) -> list[str]:
        return [e.line.exercise for e in self.earned if e.points is None and e.line.out_of]


class Marking:
    """The rows of every sheet, each put on the line of the report that it is about."""

    def __init__(self, record: Record, entries: Sequence[Entry]) -> None:
        self.typed: dict[Line, list[Entry]] = defaultdict(list)
        self.uncounted: list[Entry] = []  # on an exercise that this report does not cover
        self.strangers: list[Entry] = []  # for someone who is not in this report
        self.on_work: set[str] = set()  # where a mark stands for someone who handed in work
        self.errors: list[str] = []
        self.notices: list[str] = []

        self._record = record
        self._lines = {(line.learner, line.exercise.casefold()): line for line in record.lines}
        self._exercises = {exercise for _, exercise in self._lines}
        self._by_digest = {line.work: line.exercise for line in record.lines}
        self._labels = People([Person(x.label, x.id) for x in record.learners], record.layout)
        self._names = People(record.learners, record.layout)
        self._has_same_ids = any(self._names.with_id(e.cell("learner_id")) for e in entries)
        for entry in entries:
            self._place(entry)
        totals = {learner.label: Total(learner, []) for learner in record.learners}
        for line in record.lines:
            totals[line.learner].earned.append(self._earned(line))
        self.totals = list(totals.values())

    def own_sheet(self) -> list[list[str]]:
        """marks.csv: the report's lines, with all that the instructor typed."""
        learners, rows = {learner.label: learner for learner in self._record.learners}, []
        for line in self._record.lines:
            typed = [entry for entry in self.typed[line] if entry.sheet == SHEET]
            ours = cells_of(line, learners[line.learner])
            rows += [ours | entry.typed_on(line) for entry in typed] or [ours]
        rows += [e.cells | {"note": NOT_COUNTED} for e in self.uncounted if e.sheet == SHEET]
        return table_of(rows)

    def marked(self) -> set[str]:
        """Each piece of work that a sheet marks, in words."""
        return {
            f"{line.learner}, {line.exercise}, in {entry.sheet}"
            for line, entries in self.typed.items()
            for entry in entries
            if entry.mark
        }

    def _place(self, entry: Entry) -> None:
        learners, exercise = self._whose(entry), entry.cell("exercise")
        if exercise[:1].isdigit() or exercise.casefold() not in self._exercises:
            # A spreadsheet turns 1.10 into 1.1, and 1-2 into a date.
            exercise = self._by_digest.get(entry.cell("work"), exercise)
        places = [(learner.label, exercise.casefold()) for learner in learners]
        lines = [self._lines[place] for place in places if place in self._lines]
        for line in lines:
            self._notice_edits(entry, line)
            self.typed[line] += [entry] if entry.is_marked or entry.own_columns else []
        if not entry.is_marked:
            return
        if not all(learner.is_absent for learner in learners):
            self.on_work.add(entry.where)
        if not learners and exercise and not entry.cell("note").startswith(NOT_COUNTED):
            self.strangers.append(entry)
            who = f"{entry.cell('learner')!r}, with the ID {entry.cell('learner_id')!r}"
            self.errors.append(f"{entry.where}: no one learner is {who}")
        elif not lines:
            self.uncounted.append(entry)
            if learners and not entry.cell("work") and not entry.cell("note"):  # A person wrote it.
                self.errors.append(f"{entry.where}: there is no exercise {exercise!r}")

    def _whose(self, entry: Entry) -> list[Learner]:
        """A sheet may be older than the roster, and so have the name that the work came under."""
        label, id_ = entry.cell("learner"), entry.cell("learner_id")
        id_ = "" if ROUNDED.fullmatch(id_) else id_
        by_id_alone = bool(id_) and self._has_same_ids
        found = self._labels.find(label, id_, by_id_alone)
        found = found or self._names.find(named_by(label).name if id_ else label, id_, by_id_alone)
        return [self._record.learners[place] for place in found]

    def _notice_edits(self, entry: Entry, line: Line) -> None:
        for column, ours in [("automatic", line.automatic), ("out_of", line.out_of)]:
            theirs = number_in(entry.cell(column))
            is_edited = theirs is not None and (ours is None or abs(theirs - ours) > 0.01)
            if is_edited and entry.cell("work") in ("", line.work):
                self.notices.append(f"{entry.where}: the change to {column} does not count")

    def _earned(self, line: Line) -> Earned:
        marked = [entry for entry in self.typed[line] if entry.mark]
        marks = _winning(marked)
        comments = _winning([entry for entry in self.typed[line] if entry.comment])
        comment = "\n".join(dict.fromkeys(entry.comment for entry in comments))
        given = marks or comments
        changed = bool(given) and all(entry.is_older_than(line) for entry in given)
        if not marks:
            return Earned(line, line.automatic, comment, changed)

        about, points = f"{line.learner}, {line.exercise}", number_in(marks[0].mark)
        sides = " and ".join(f"{entry.mark[:40]} in {entry.where}" for entry in marked)
        if len({entry.mark for entry in marks}) > 1:
            self.errors.append(f"{about}: marks disagree, {sides}. Yours in {SHEET} would win")
        elif points is None or 0 < line.out_of < points:  # What is worth 0 may be given a bonus.
            why = f"{marks[0].mark[:40]!r} is not a number from 0 to {as_text(line.out_of)}"
            self.errors.append(f"{about}: the mark {why} ({marks[0].where})")
        elif marked[1:]:
            self.notices.append(f"{about} has {sides}. It earns {marks[0].mark}")
        return Earned(line, points, comment, changed)


def _winning(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.sheet == SHEET] or entries


def carried_over(entries: Sequence[Entry], earlier: Record, record: Record) -> Marking:
    """The sheets on a new run. One that drops someone who has marks, or their work, is refused."""
    before = Marking(earlier, entries)
    for line, typed in before.typed.items():
        for entry in typed:
            entry.cells["work"] = entry.cell("work") or line.work  # if that column was deleted
    marking = Marking(record, entries)
    lost = before.on_work - marking.on_work
    dropped = [entry for entry in entries if entry.where in lost] + marking.strangers
    if names := {e.cell("learner"): f"  {e.cell('learner')} ({e.where})\n" for e in dropped}:
        raise ValueError(
            "nothing was written, since this would drop learners who have marks:\n"
            + "".join(names.values())
            + "Give the whole class and its roster, or use --learner for one attempt. If they"
            " have left or have another name now, change their rows in those sheets."
        )
    return marking
