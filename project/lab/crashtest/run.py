"""A crashtest from start to end: two clean runs, each fault in turn, and then the search.

The idea is Sieve's (OSDI 2022): a clean run says where to disturb, and its end is the verdict.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from project.lab.crashtest.clean import clean_runs
from project.lab.crashtest.deliveries import Deliveries
from project.lab.crashtest.doubles import BadSetup
from project.lab.crashtest.faults import FAULT_TYPES, IN_DOUBT, TORN, Faults, Place, sample
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.summary import requests_in, summary_of
from project.lab.crashtest.traffic import judge_of
from project.lab.crashtest.verdicts import Status, status_of
from project.lab.faults.history import Event, Played
from project.lab.faults.judge import is_a_file, named, require_reached
from project.lab.faults.saved import Shapes, read_schedule
from project.lab.faults.schedules import START, FaultKind, Point, Schedule
from project.lab.faults.search import NOT_CONFIRMED, SEED, Search
from project.support.tables import closed

SEARCH = Search(SEED, count=40)
MOST_PLACES, RECOVERY_REQUESTS = 200, 3
FAULT_KINDS = sorted({fault.what for fault in FAULT_TYPES.values()})
SHAPES = Shapes("crashtest", closed({}), closed({}), {}, FAULT_KINDS)
DRAWN = re.compile(r"seed-(?P<seed>\d{1,12})-(?P<number>\d{1,5})")
SAMPLED = (
    "{} requests met only the faults that the search drew. Of a long loop, only the first two and"
    " the last met them all, and of a long conversation, only the turns nearest to an effect"
)
CUT_SHORT = (
    "the agent hung or was stuck after {}, so the search was left out,"
    " and so were any such schedules that had not begun"
)


class Tester:
    """Making one plays the two clean runs. Then it runs or replays, and holds what it found."""

    def __init__(self, test: Crashtest) -> None:
        self.test, self.baseline = test, clean_runs(test)
        self.played: list[Played] = []
        self.remarks: list[str] = []  # what the statuses alone would hide
        self.searched: Played | None = None  # the search's failure, shrunk
        self.story: Played | None = None  # the shortest failure, played again and watched
        self._judge = judge_of(test, partial(Deliveries, baseline=self.baseline, watches=False))
        self._watcher = judge_of(test, partial(Deliveries, baseline=self.baseline, watches=True))
        self._faults = Faults(test.skip, test.hold)
        self._places = [Place(START), *self._places_in(self.baseline.history).values()]
        self._slow: set[str] = set()  # the kinds of fault after which the lab waited in vain
        if len(sample(self._places)) > MOST_PLACES + 1:
            raise BadSetup(f"the job makes over {MOST_PLACES} unlike requests; try a smaller one")

    @property
    def failures(self) -> list[Played]:
        return [played for played in self.played if played.breach]

    def run(self, search: Search) -> None:
        places = sample(self._places)
        if left_out := len(self._places) - len(places):
            self.remarks.append(SAMPLED.format(left_out))
        self._play(list(self._faults.one_by_one(places)), search.progress)
        recoveries = [each for played in self.played for each in self._after(played)]
        self._play(recoveries, search.progress)
        draw = self._faults.at_random(self._places)
        if self._slow:
            self.remarks.append(CUT_SHORT.format(", ".join(sorted(self._slow))))
        elif draw and search.count:
            result = search.run(self._judge, lambda watch: draw)
            self.played += result.played
            self.searched = next(iter(result.failures), None)
            if self.searched and result.remark:
                self.remarks.append(f"{self.searched.schedule.name}: {result.remark}")
        if all(status_of(played) is Status.NOT_REACHED for played in self.played):
            raise BadSetup("no fault fired, so nothing was shown; take some kinds out of skip")
        if self.failures:
            self._tell()

    def replay(self, wanted: str) -> None:
        schedule = self._schedule(wanted)
        if TORN in self.test.skip and any(f.what is FaultKind.TEAR for f in schedule.faults):
            raise BadSetup(f"{wanted} tears a write, which needs Linux, and tear = true")
        self.story = self._watcher.play(schedule)
        require_reached(self.story)
        self.played.append(self.story)

    def _play(self, schedules: list[Schedule], progress: Callable[[str], None]) -> None:
        """After a hang, each further schedule of its kind would take as long, and show no more."""
        total = len(self.played) + len(schedules)
        for played in self._judge.play_all(schedules, skip=lambda s: _kind(s) in self._slow):
            if played.breach and not self.failures:
                progress(f"First failure: {status_of(played)} in {played.schedule.name}")
                progress(f"  {played.breach}")
            self.played.append(played)
            if played.state["was_slow"]:
                self._slow.add(_kind(played.schedule))
            if len(self.played) % 20 == 0:
                progress(f"{len(self.played)} of {total} schedules played")

    def _schedule(self, name: str) -> Schedule:
        if is_a_file(name):
            return read_schedule(Path(name), SHAPES)
        drawn, draw = DRAWN.fullmatch(name), self._faults.at_random(self._places)
        if drawn and draw:
            return named(name, Search(int(drawn["seed"]), int(drawn["number"])).schedules(draw))
        first = named(name.partition("+")[0], Faults([], self.test.hold).one_by_one(self._places))
        return first if first.name == name else named(name, self._after(self._judge.play(first)))

    def _after(self, played: Played) -> Iterator[Schedule]:
        """Once an effect is in doubt, an agent may look it up or mend it, and that can fail too."""
        makers = [place.point for place in self._places if place.made_an_effect]
        if _kind(played.schedule) not in IN_DOUBT or not any(f.at in makers for f in played.fired):
            return
        usual = {place.point.request for place in self._places if place.might_write}
        places = self._places_in(played.history)
        launches = len(played.schedule.steps)  # Any more came only because these had failed.
        recovery = [
            request
            for request in list(dropwhile(lambda request: not request.fault, places))[1:]
            if request.name not in usual and request.launch <= launches
        ]
        for request in recovery[:RECOVERY_REQUESTS]:
            yield from self._faults.in_recovery(played.schedule, request.launch, places[request])

    def _tell(self) -> None:
        failure = min(self.failures, key=lambda p: (status_of(p) is Status.GAVE_UP, len(p.history)))
        self.story = failure if failure.state["was_slow"] else self._watcher.play(failure.schedule)
        if status_of(self.story) is not status_of(failure):
            self.story = failure
            self.remarks.append(f"{failure.schedule.name}: {NOT_CONFIRMED}")

    def _places_in(self, history: list[Event]) -> dict[Event, Place]:
        counts: Counter[tuple[int, str]] = Counter()
        places, before = {}, None
        for request in requests_in(history):
            summary, made = summary_of(request), self.baseline.made_by.get(request, {})
            name, fields = summary.name(self.baseline.words), frozenset(summary.fields)
            counts[request.launch, name] += 1
            effects = tuple(effect for effect in made if made[effect].fields())
            places[request] = Place(
                Point(name, counts[request.launch, name]),
                might_write=summary.might_write or bool(made),
                made_an_effect=bool(made),
                is_a_turn=summary.is_a_turn,
                # Every COMMIT is alike, so a turn is also told by the one before it.
                shape=(fields, effects, before if summary.is_a_turn else None),
            )
            before = fields
        return places


def _kind(schedule: Schedule) -> str:
    return schedule.name.partition("/")[0]
