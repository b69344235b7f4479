"""A crashtest from start to end: two clean runs, each fault in turn, and then the search.

The idea is Sieve's (OSDI 2022): a clean run says where to disturb, and its end is the verdict.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path

from project.lab.crashtest.clean import clean_runs, requests_of
from project.lab.crashtest.doubles import BadSetup
from project.lab.crashtest.faults import (
    ASKED_AGAIN,
    AT_A_WRITE,
    IN_DOUBT,
    TORN,
    Faults,
    Place,
    sample,
)
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.verdicts import Baseline, Status, status_of, summary_of
from project.lab.faults.history import Event
from project.lab.faults.judge import Judge, is_a_file, named, require_reached, workers
from project.lab.faults.launch import CAN_TEAR
from project.lab.faults.play import Played
from project.lab.faults.saved import Shapes, read_schedule, record
from project.lab.faults.schedules import START, FaultKind, Point, Schedule
from project.lab.faults.search import NO_TEARS, NOT_CONFIRMED, SEED, Search

SEARCH = Search(SEED, count=40)
MOST_PLACES = 200
SHAPES = Shapes("crashtest", record([]), record([]), {}, list({w.what: 0 for w in AT_A_WRITE}))
DRAWN = re.compile(r"seed-(?P<seed>\d{1,12})-(?P<number>\d{1,5})")
CUT_SHORT = (
    "the agent hung or was stuck after {}, so the search was left out,"
    " and so were any such schedules that had not been queued"
)
NOT_TORN = "torn writes were not tried; they need tear = true, and can spoil any file of yours"


@dataclass
class Report:
    baseline: Baseline
    remarks: list[str]  # what the statuses alone would hide
    is_varied: bool  # the model
    played: list[Played] = field(default_factory=list)
    searched: Played | None = None  # the search's failure, shrunk
    story: Played | None = None  # the shortest failure, played again and watched
    is_strict: bool = False

    @property
    def failures(self) -> list[Played]:
        gave_up = [p for p in self.played if self.is_strict and status_of(p) is Status.GAVE_UP]
        return [played for played in self.played if played.breach] + gave_up


class Tester:
    """Making one plays the two clean runs, and raises BadSetup if they are not clean."""

    def __init__(self, test: Crashtest, is_strict: bool = False) -> None:
        self._plan, self.baseline, first, second = clean_runs(test)
        self._faults, self._is_strict = Faults(test.skip, test.hold), is_strict
        self._is_varied: bool = second.state["varied"]
        self._places = [Place(START, might_write=False), *self._places_in(first).values()]
        if len(sample(self._places)) > MOST_PLACES + 1:
            raise BadSetup(
                f"a clean run made over {MOST_PLACES} unlike requests; try a smaller job"
            )

    def run(self, search: Search, progress: Callable[[str], None]) -> Report:
        report, judge = self._report(), self._judge(watches=False)
        slow: set[str] = set()  # the kinds of fault after which the lab had to wait in vain

        def play(schedules: list[Schedule]) -> None:
            total = len(report.played) + len(schedules)
            for played in judge.play_all(s for s in schedules if _kind(s) not in slow):
                if played.breach and not any(each.breach for each in report.played):
                    progress(f"First failure: {status_of(played)} in {played.schedule.name}")
                    progress(f"  {played.breach}")
                report.played.append(played)
                if _was_slow(played):
                    slow.add(_kind(played.schedule))
                if len(report.played) % 20 == 0:
                    progress(f"{len(report.played)} of {total} schedules played")

        places = sample(self._places)
        if left_out := len(self._places) - len(places):
            report.remarks.append(
                f"{left_out} requests met only the faults that the search drew. Of a long loop,"
                " only the first two and the last met them all, and of a long conversation, only"
                " the turns nearest to an effect"
            )
        play(list(self._faults.one_by_one(places)))
        play([schedule for played in report.played for schedule in self._after(played)])
        draw = self._faults.at_random(self._places)
        if slow:
            report.remarks.append(CUT_SHORT.format(", ".join(sorted(slow))))
        elif draw and search.count:
            result = search.run(judge, lambda watch: draw)
            report.played += result.played
            report.searched = next(iter(result.failures), None)
            if report.searched and result.remark:
                report.remarks.append(f"{report.searched.schedule.name}: {result.remark}")
        if all(status_of(played) is Status.NOT_REACHED for played in report.played):
            raise BadSetup("no fault fired, so nothing was shown; take some kinds out of skip")
        if report.failures:
            self._tell(report, min(report.failures, key=lambda p: (not p.breach, len(p.history))))
        return report

    def replay(self, wanted: str) -> Report:
        schedule, report = self._schedule(wanted), self._report()
        if TORN in self._faults.skip and any(f.what is FaultKind.TEAR for f in schedule.faults):
            raise BadSetup(
                f"{wanted} tears a write, which needs Linux, and tear = true in the file"
            )
        report.story = self._judge(watches=True).play(schedule)
        require_reached(report.story)
        report.played.append(report.story)
        return report

    def _report(self) -> Report:
        test = self._plan.test
        remarks = []
        for name, usual in self.baseline.effects.items():
            fields = ", ".join(f"column {f}" if f.isdigit() else f for f in usual.fields)
            how = f"compared on {fields}" if fields else "only counted, as no field can be compared"
            remarks.append(f"the rows of {name} were {how}")
            if test.effects[name].is_the_agents_own:
                remarks.append(f"{name} is in the state folder, so no fault struck as it was made")
        if self._is_varied:
            remarks.append("the model was varied, in every delivery after the first")
        elif ASKED_AGAIN in test.skip:
            remarks.append(f"no model was varied, because {ASKED_AGAIN} is skipped")
        else:
            remarks.append("no model was varied, because the lab relayed no model's tool call")
        if TORN in test.skip:
            remarks.append(NOT_TORN if CAN_TEAR else NO_TEARS)
        return Report(self.baseline, remarks, self._is_varied, is_strict=self._is_strict)

    def _schedule(self, name: str) -> Schedule:
        if is_a_file(name):
            return read_schedule(Path(name), SHAPES)
        drawn, draw = DRAWN.fullmatch(name), self._faults.at_random(self._places)
        if drawn and draw:
            return named(name, Search(int(drawn["seed"]), int(drawn["number"])).schedules(draw))
        every = Faults([], self._faults.hold).one_by_one(self._places)
        first = named(name.partition("+")[0], every)
        if first.name == name:
            return first
        return named(name, self._after(self._judge(watches=False).play(first)))

    def _after(self, played: Played) -> list[Schedule]:
        """Once an effect is in doubt, an agent may look it up or mend it, and that can fail too."""
        kind = _kind(played.schedule)
        makers = [place.point for place in self._places if place.made_an_effect]
        if kind not in IN_DOUBT or not any(fault.at in makers for fault in played.fired):
            return []
        usual = {place.point.request for place in self._places if place.might_write}
        afterwards = list(dropwhile(lambda request: not request.fault, requests_of(played)))[1:]
        places = self._places_in(played)
        launches = len(played.schedule.steps)  # Any more came only because these had failed.
        recovery = [
            (request.launch, places[request])
            for request in afterwards
            if request.name not in usual and request.launch <= launches
        ]
        return self._faults.in_recovery(played.schedule, recovery)

    def _tell(self, report: Report, failure: Played) -> None:
        again = failure if _was_slow(failure) else self._judge(watches=True).play(failure.schedule)
        report.story = again if status_of(again) == status_of(failure) else failure
        if report.story is not again:
            report.remarks.append(f"{failure.schedule.name}: {NOT_CONFIRMED}")

    def _judge(self, watches: bool) -> Judge:
        is_shared = any(service.url for service in self._plan.test.services.values())
        plan = self._plan._replace(watches=watches)
        return Judge(plan.subject, at_once=1 if is_shared else workers())

    def _places_in(self, played: Played) -> dict[Event, Place]:
        makers = {landing.cause: landing.data["made"] for landing in self.baseline.landings}
        made: Counter[tuple[int, str]] = Counter()
        places, turn_before = {}, None
        for request in requests_of(played):
            summary = summary_of(request)
            name = summary.name(self.baseline.words)
            made[request.launch, name] += 1
            effects = tuple(e for e, rows in makers.get(request, {}).items() if rows.fields())
            # Every COMMIT is alike, so a turn is also told by the one before it.
            turns = (turn_before, request.data["shape"]) if summary.is_a_turn else None
            turn_before = request.data["shape"]
            places[request] = Place(
                Point(name, made[request.launch, name]),
                might_write=summary.might_write or request in makers,
                made_an_effect=request in makers,
                is_a_turn=summary.is_a_turn,
                shape=(frozenset(summary.fields), effects, turns),
            )
        return places


def _kind(schedule: Schedule) -> str:
    return schedule.name.partition("/")[0]


def _was_slow(played: Played) -> bool:
    """Each further schedule of its kind would take as long, and would show nothing new."""
    return bool(played.state["note"]) or status_of(played) is Status.STUCK
