"""What an instructor is told of the marks. Nothing that lacks a mark, or is in doubt, is unsaid."""

from collections import defaultdict
from collections.abc import Sequence

from project.lab.classroom.marks import (
    Line,
    Mark,
    Place,
    earned_by,
    listed,
    number_in,
    place_of,
    total_of,
)
from project.lab.views.console import say


def name_all(heading: str, items: Sequence[str]) -> None:
    if items:
        say(listed(heading, items, most=len(items)))


def name_the_unmarked(lines: Sequence[Line], marks: dict[Place, Mark], as_zero: bool) -> None:
    unmarked = []
    for label, own in earned_by(lines, marks).items():
        ids, causes = total_of(own).unmarked, {each.line.note for each in own}
        if len(causes) == 1 and min(causes) and all(each.points is None for each in own):
            unmarked.append(f"{label}: everything ({min(causes)})")
        elif ids:
            unmarked.append(f"{label}: {', '.join(ids)}")
    name_all(f"Not marked, and {'counted as 0' if as_zero else 'left out of the total'}", unmarked)


def name_the_doubtful(lines: Sequence[Line], marks: dict[Place, Mark]) -> None:
    work = {place_of(line): line.work for line in lines}
    changed = [mark for place, mark in marks.items() if work.get(place, mark.work) != mark.work]
    orphans = [mark for place, mark in marks.items() if place not in work]
    free = {place_of(line) for line in lines if not line.out_of}
    bonuses = [mark for place, mark in marks.items() if place in free and number_in(mark.mark)]
    name_all("A bonus, since the exercise is worth 0; the mark counts", _by_learner(bonuses))
    name_all("Changed since it was marked; the mark still counts", _by_learner(changed))
    name_all("Marks that are kept, but count for nothing in this report", _by_learner(orphans))


def name_the_losses(earlier: Sequence[Line], lines: Sequence[Line]) -> None:
    """A new attempt may lack an answer that the last one had."""
    before = {place_of(line): line for line in earlier}
    losses = []
    for line in lines:
        old = before.get(place_of(line), line)
        has_fallen = old.out_of == line.out_of and (line.automatic or 0) < (old.automatic or 0)
        if has_fallen or (old.answer and not line.answer):
            losses.append(line)
    name_all("Earns less than in the last run, or is no longer answered", _by_learner(losses))


def _by_learner(rows: Sequence[Line | Mark]) -> list[str]:
    exercises = defaultdict(list)
    for row in rows:
        exercises[row.learner].append(row.exercise)
    return [f"{learner}: {', '.join(ids)}" for learner, ids in exercises.items()]
