"""Search for a failure: draw schedules at random, and shrink the first that fails.

Most bugs need two things to happen together. Pure chance would try some pairs of choices often and
others never, so of every few draws, the one that has most novelty for each launch is kept.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from math import fsum
from random import Random

from project.lab.faults.history import Played
from project.lab.faults.judge import Judge, StageResult, Watch
from project.lab.faults.launch import CAN_TEAR
from project.lab.faults.schedules import Deliver, Schedule

SEED = 1
MOST_SCHEDULES = 10_000
CANDIDATES = 3
NO_TEARS = "this system cannot stop a program in the middle of a write, so that was not tried"
NOT_CONFIRMED = "it passed when it was played again, so timing or chance has a part in it"


class Chooser:
    """Makes the choices of one draw, and remembers those whose pairs should all be tried."""

    def __init__(self, chance: Random) -> None:
        self.chance = chance
        self.made: list[str] = []

    def __call__(self, question: str, /, **weights: int) -> str:
        """choose("clock", still=3, expires=1) gives "still" three times in four."""
        (answer,) = self.chance.choices(list(weights), list(weights.values()))
        self.note(f"{question}: {answer}")
        return answer

    def note(self, choice: str) -> None:
        self.made.append(choice)

    @property
    def pairs(self) -> set[tuple[str, str]]:
        return set(combinations(self.made, 2))


Draw = Callable[[Chooser], Schedule]


@dataclass(frozen=True)
class Search:
    seed: int
    count: int
    progress: Callable[[str], None] = lambda text: None

    def run(self, judge: Judge, prepare: Callable[[Watch], Draw]) -> StageResult:
        """It ends at the first failure, which is then the last of those played."""
        watched, draw = judge.prepare(prepare)
        failure = next(filter(_fails, watched), None)
        passed: list[Played] = []
        for played in judge.play_all([] if failure else self.schedules(draw), until=_fails):
            if played.breach:
                failure = played
            else:
                passed.append(played)
                if len(passed) % 20 == 0:
                    self.progress(f"search: {len(passed):,} of {self.count:,} schedules played")
        if failure is None:
            return StageResult("search", passed, "" if CAN_TEAR else NO_TEARS)

        self.progress(f"search: {failure.schedule.name} fails, so it is being shrunk")
        smallest = shrink(judge, failure)
        is_confirmed = _fails(judge.play(smallest.schedule))
        return StageResult("search", [*passed, smallest], "" if is_confirmed else NOT_CONFIRMED)

    def schedules(self, draw: Draw) -> Iterator[Schedule]:
        """A longer search begins with the same schedules as a shorter one."""
        chance = Random(self.seed)
        tried: Counter[tuple[str, str]] = Counter()

        def novelty(candidate: tuple[Schedule, Chooser]) -> float:
            schedule, chooser = candidate
            launches = sum(isinstance(step, Deliver) for step in schedule.steps)
            worth = fsum(1 / (1 + tried[pair]) for pair in chooser.pairs)
            return worth / (len(chooser.pairs) * launches)

        for number in range(1, self.count + 1):
            choosers = [Chooser(chance) for _ in range(CANDIDATES)]
            best, chooser = max(((draw(chooser), chooser) for chooser in choosers), key=novelty)
            tried.update(chooser.pairs)
            title = f"Schedule {number} of seed {self.seed}"
            yield replace(best, name=f"seed-{self.seed}-{number}", title=title)


def shrink(judge: Judge, failure: Played) -> Played:
    """Take out one step or fault after another, for as long as what is left still fails."""
    while smaller := list(filter(_fails, judge.play_all(_smaller(failure.schedule), _fails))):
        (failure,) = smaller
    return failure


def _fails(played: Played) -> bool:
    return played.breach is not None


def _smaller(schedule: Schedule) -> Iterator[Schedule]:
    steps = list(schedule.steps)
    for place in reversed(range(len(steps))):
        yield replace(schedule, steps=steps[:place] + steps[place + 1 :])
    for place, step in enumerate(steps):
        if isinstance(step, Deliver):
            for fault in step.faults:
                calmer = replace(step, faults=[other for other in step.faults if other != fault])
                yield replace(schedule, steps=[*steps[:place], calmer, *steps[place + 1 :]])
