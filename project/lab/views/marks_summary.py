"""What an instructor is told of the marks. Nothing that lacks a mark, or is in doubt, is unsaid."""

from collections.abc import Sequence

from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import Earned, by_learner, total_of
from project.lab.views.console import say


def listed(heading: str, items: Sequence[str]) -> str:
    return "\n  ".join([f"{heading}:", *items])


def name_all(heading: str, items: Sequence[str]) -> None:
    if items:
        say(listed(heading, items))


def name_the_unmarked(heading: str, earned: Sequence[Earned]) -> None:
    unmarked = []
    for label, own in by_learner(earned).items():
        ids, causes = total_of(own).unmarked, {each.line.note for each in own}
        if len(causes) == 1 and min(causes) and all(each.points is None for each in own):
            unmarked.append(f"{label}: everything ({min(causes)})")
        elif ids:
            unmarked.append(f"{label}: {', '.join(ids)}")
    name_all(heading, unmarked)


def name_the_doubtful(marking: Marking) -> None:
    bonuses = [each for each in marking.earned if each.points and not each.line.out_of]
    changed = [each for each in marking.earned if each.changed]
    uncounted = ["{learner}, {exercise}".format_map(entry.cells) for entry in marking.uncounted]
    name_all("A bonus, since the exercise is worth 0; the mark counts", _exercises(bonuses))
    name_all("Changed since it was marked; the mark still counts", _exercises(changed))
    name_all("Marks that are kept, but count for nothing in this report", uncounted)
    name_all("In the sheets", marking.notices)


def _exercises(earned: Sequence[Earned]) -> list[str]:
    groups = by_learner(earned).items()
    return [f"{label}: {', '.join(each.line.exercise for each in own)}" for label, own in groups]
