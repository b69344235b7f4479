"""Gather marks from sheets. None is dropped, and a row that a sheet lacks changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from project.lab.classroom.directory import Directory
from project.lab.classroom.marks import Line, Mark, Place, as_text, listed, number_in, place_of
from project.lab.classroom.sheets import SHEET, Cells, read_sheet, shows_another_answer
from project.lab.classroom.stored import Stored

Row = TypeVar("Row", Line, Mark)
EARLIER = "earlier"  # stands for the digest of work that has been replaced


class Marking:
    def __init__(self, stored: Stored, last_run: Sequence[Line] = ()) -> None:
        """`last_run` has the lines that were written to the sheet, if `stored` has newer ones."""
        self.notices: list[str] = []
        self.strangers: list[str] = []  # new marks for which there is no line
        self._lines = {place_of(line): line for line in stored.lines}
        self._exercises = {line.work: line.exercise for line in stored.lines}
        self._known = {exercise.casefold() for exercise in stored.points}
        self._directory = Directory(stored.entries)
        self._written = self._lines | {place_of(self._renamed(line)): line for line in last_run}
        self._given = _by_place([self._renamed(mark) for mark in stored.marks])

    @property
    def marks(self) -> list[Mark]:
        return [mark for given in self._given.values() for mark in given]

    def read(self, own: Path, others: Sequence[Path] = ()) -> dict[Place, Mark]:
        """One mark for each place. Sheets that disagree are refused."""
        if own.exists():
            self._take(own, SHEET, self._agreed())
        shown = self._agreed()
        named: list[Mark] = []  # Even one that repeats an earlier merge must agree with the rest.
        for path in others:
            named += self._take(path, str(path.resolve()), shown)
        every = _by_place([*self.marks, *named]).values()
        if disputes := [_dispute(given) for given in every if _disagree(given)]:
            heading = f"marks disagree; correct them in these sheets, or in {own} once merged"
            raise ValueError(listed(heading, disputes))
        return self._agreed()

    def _agreed(self) -> dict[Place, Mark]:
        agreed = {}
        for place, given in self._given.items():
            if given and not _disagree(given):
                numbers = [mark for mark in given if mark.mark]
                latest = max(numbers or given, key=lambda mark: mark.work == self._work(place))
                agreed[place] = latest._replace(comment=_every_comment(given))
        return agreed

    def _take(self, path: Path, sheet: str, shown: dict[Place, Mark]) -> list[Mark]:
        """The report's own sheet has the last word. A marker's corrects only its own marks."""
        rows = list(self._marks_in(path, sheet, shown))
        for place, marks in _by_place(rows).items():
            new, known = [mark for mark in marks if mark.mark or mark.comment], self._given[place]
            if new and all(_is_the_same(mark, shown.get(place)) for mark in new):
                known[:] = [mark._replace(work=new[0].work) for mark in known]
            elif sheet == SHEET:
                if known and not new:
                    self._say_gone(known, path)
                known[:] = new
            elif new:
                earlier = [mark for mark in known if mark.sheet == sheet]
                if _disagree(earlier + new) or not any(mark.mark for mark in new):
                    self._say_gone([mark for mark in earlier if mark.mark], path)
                known[:] = [mark for mark in known if mark.sheet != sheet] + new
        return rows

    def _say_gone(self, marks: list[Mark], path: Path) -> None:
        for mark in marks:
            was = f"{mark.mark} {mark.comment}".strip()
            self.notices.append(f"{mark.learner}, {mark.exercise}: {path} no longer says {was!r}")

    def _marks_in(self, path: Path, sheet: str, shown: dict[Place, Mark]) -> Iterator[Mark]:
        for where, cells in read_sheet(path):
            name, id_, exercise, typed, comment = (cells.get(key, "") for key in Mark._fields[:5])
            if exercise[:1].isdigit() or (exercise and exercise.casefold() not in self._known):
                # A spreadsheet turns 1.10 into 1.1, and 2-3 into a date.
                exercise = self._exercises.get(cells.get("work", ""), exercise)
            number = as_text(number_in(typed)) or typed
            mark = self._renamed(Mark(name, id_, exercise, number, comment, "", sheet))
            place, is_blank = place_of(mark), not (typed or comment)
            if "comment" not in cells and place in shown:  # The column was deleted.
                mark = mark._replace(comment=shown[place].comment)
            if not exercise and not self._directory.find(name, id_):  # such as a row of sums
                self.notices += [] if is_blank else [f"{where} is no learner's, and was skipped"]
                continue
            if place in self._lines:
                self._notice_edits(where, cells, self._written[place])
            elif not is_blank and place not in shown:
                self.strangers.append(f"{where}: learner {name!r}, ID {id_!r}, {exercise!r}")
            yield mark._replace(work=self._work_seen(cells, mark, shown.get(place)))

    def _notice_edits(self, where: str, cells: Cells, line: Line) -> None:
        if _work_in(cells, line) != line.work:
            return  # The sheet is from another run.
        for column, ours, advice in [
            ("automatic", line.automatic, "type it under mark"),
            ("out_of", line.out_of, "points are set in the course file"),
        ]:
            theirs = number_in(cells.get(column, ""))
            if theirs is not None and (ours is None or abs(theirs - ours) > 0.01):
                self.notices.append(f"{where}: the change to {column} does not count; {advice}")

    def _work_seen(self, cells: Cells, mark: Mark, before: Mark | None) -> str:
        """A flagged mark stays so until a person changes it, or empties the flag."""
        place = place_of(mark)
        seen = _work_in(cells, self._written.get(place))
        if before and _is_the_same(mark, before):
            is_confirmed = cells.get("flag") == "" and seen == self._work(place)
            return seen if is_confirmed else before.work
        return EARLIER if cells.get("flag") and not before else seen

    def _work(self, place: Place) -> str:
        return self._lines[place].work if place in self._lines else ""

    def _renamed(self, row: Row) -> Row:
        """Under the name that its learner has now."""
        learner = self._directory.find(row.learner, row.learner_id)
        return row._replace(learner=learner.label, learner_id=learner.id) if learner else row


def _by_place(marks: list[Mark]) -> dict[Place, list[Mark]]:
    by_place = defaultdict(list)
    for mark in marks:
        by_place[place_of(mark)].append(mark)
    return by_place


def _work_in(cells: Cells, written: Line | None) -> str:
    """If its `work` was deleted, a row is the last that was written, unless its answer differs."""
    if cells.get("work") or written is None:
        return cells.get("work", "")
    return EARLIER if shows_another_answer(cells, written) else written.work


def _is_the_same(mark: Mark, other: Mark | None) -> bool:
    return other is not None and (mark.mark, mark.comment) == (other.mark, other.comment)


def _disagree(marks: list[Mark]) -> bool:
    return len({mark.mark for mark in marks if mark.mark}) > 1


def _dispute(marks: list[Mark]) -> str:
    sides = dict.fromkeys(f"{mark.mark} in {mark.sheet}" for mark in marks if mark.mark)
    return f"{marks[0].learner}, {marks[0].exercise}: {' and '.join(sides)}"


def _every_comment(marks: list[Mark]) -> str:
    """Each once, though a sheet that was copied after a merge repeats the others'."""
    comments: list[str] = []
    for mark in marks:
        if mark.comment and not any(f"\n{mark.comment}\n" in f"\n{c}\n" for c in comments):
            comments = [c for c in comments if f"\n{c}\n" not in f"\n{mark.comment}\n"]
            comments.append(mark.comment)
    return "\n".join(comments)
