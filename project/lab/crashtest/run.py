"""A crashtest from start to end: two clean runs, each fault in turn, and then the search.

The idea is Sieve's (OSDI 2022): a clean run says where to disturb, and its end is the verdict.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path

from project.lab.crashtest.doubles import BadSetup
from project.lab.crashtest.faults import AT_A_WRITE, IN_DOUBT, Faults, Place
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.reading import Reading
from project.lab.crashtest.subject import Plan
from project.lab.crashtest.verdicts import Counts, Status, last_ending, status_of
from project.lab.faults.history import Event, Kind
from project.lab.faults.judge import Judge, is_a_file, named, ran_away, workers
from project.lab.faults.launch import CAN_TEAR, CannotStart
from project.lab.faults.play import Played
from project.lab.faults.saved import Shapes, read_schedule, record
from project.lab.faults.schedules import START, Deliver, Point, Schedule
from project.lab.faults.search import NO_TEARS, NOT_CONFIRMED, SEED, Search

SEARCH = Search(SEED, count=40)
MOST_REQUESTS = 200  # in a clean run
SHAPES = Shapes("crashtest", record([]), record([]), {}, list({w.what: 0 for w in AT_A_WRITE}))
DRAWN = re.compile(r"seed-(?P<seed>\d{1,12})-(?P<number>\d{1,5})")
CUT_SHORT = (
    "a launch had to be stopped after {}, so the search was left out,"
    " and so were any such schedules that had not been queued"
)
USUAL_CAUSE = (
    "The usual cause is state kept outside {state}, or a service that does not start afresh,"
    " so that one run remembers another."
)


@dataclass
class Report:
    clean: Counts
    played: list[Played] = field(default_factory=list)
    searched: Played | None = None  # the search's failure, shrunk
    story: Played | None = None  # the shortest failure, played again and watched
    remarks: list[str] = field(default_factory=list)

    @property
    def failures(self) -> list[Played]:
        return [played for played in self.played if played.breach]


class Tester:
    """Making one plays the two clean runs, and raises BadSetup if they are not clean."""

    def __init__(self, test: Crashtest) -> None:
        self._faults = Faults(test.skip, test.hold)
        self._plan = Plan(test, clean={}, words=set(), watches=True)
        first, second = self._clean_run("first"), self._clean_run("second")
        self.clean: Counts = first.state["effects"]
        if second.state["effects"] != self.clean:
            made = f"{in_words(self.clean)}, and then {in_words(second.state['effects'])}"
            raise _unclean(f"the two clean runs disagree: {made}", second)
        if not any(self.clean.values()):
            raise _unclean(f"the clean runs made no effect: {in_words(self.clean)}", first)
        if not _requests(first):
            names = ", ".join(f"{{{name}}}" for name in test.services)
            trouble = f"the agent sent no request through the lab, so give it {names} in run or env"
            raise BadSetup(trouble, first.outputs[0])

        self._plan = Plan(test, self.clean, _words(first) & _words(second), watches=False)
        self._places = [Place(START, might_write=False), *self._places_in(first).values()]

    def run(self, search: Search, progress: Callable[[str], None]) -> Report:
        report, judge = Report(self.clean), self._judge(watches=False)

        stuck: set[str] = set()  # the kinds of fault after which a launch had to be stopped

        def play(schedules: list[Schedule]) -> None:
            total = len(report.played) + len(schedules)
            for played in judge.play_all(s for s in schedules if _kind(s) not in stuck):
                report.played.append(played)
                if ran_away(played):
                    stuck.add(_kind(played.schedule))
                    progress(f"{played.schedule.name}: {played.breach}")
                elif len(report.played) % 20 == 0:
                    progress(f"{len(report.played)} of {total} schedules played")

        play(list(self._faults.one_by_one(self._places)))
        play([schedule for played in report.played for schedule in self._after(played)])
        draw = self._faults.at_random(self._places)
        if stuck:
            report.remarks.append(CUT_SHORT.format(", ".join(sorted(stuck))))
        elif draw and search.count:
            result = search.run(judge, lambda watch: draw)
            report.played += result.played
            report.searched = next(iter(result.failures), None)
            if report.searched and result.remark:
                report.remarks.append(f"{report.searched.schedule.name}: {result.remark}")
        if all(status_of(played) is Status.NOT_REACHED for played in report.played):
            raise BadSetup("no fault fired, so nothing was shown; take some kinds out of skip")
        if not CAN_TEAR:
            report.remarks.append(NO_TEARS)
        if report.failures:
            self._tell(report, min(report.failures, key=lambda played: len(played.history)))
        return report

    def replay(self, wanted: str) -> Report:
        played = self._judge(watches=True).play(self._schedule(wanted))
        return Report(self.clean, [played], story=played)

    def _schedule(self, name: str) -> Schedule:
        if is_a_file(name):
            return read_schedule(Path(name), SHAPES)
        drawn, draw = DRAWN.fullmatch(name), self._faults.at_random(self._places)
        if drawn and draw:
            return named(name, Search(int(drawn["seed"]), int(drawn["number"])).schedules(draw))
        first = named(name.partition("+")[0], self._faults.one_by_one(self._places))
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
        afterwards = list(dropwhile(lambda request: not request.fault, _requests(played)))[1:]
        places = self._places_in(played)
        recovery = [(r.launch, places[r]) for r in afterwards if r.name not in usual]
        return self._faults.in_recovery(played.schedule, recovery)

    def _tell(self, report: Report, failure: Played) -> None:
        again = failure if ran_away(failure) else self._judge(watches=True).play(failure.schedule)
        report.story = again if status_of(again) == status_of(failure) else failure
        if report.story is not again:
            report.remarks.append(f"{failure.schedule.name}: {NOT_CONFIRMED}")

    def _judge(self, watches: bool) -> Judge:
        is_shared = any(service.url for service in self._plan.test.services.values())
        plan = self._plan._replace(watches=watches)
        return Judge(plan.subject, at_once=1 if is_shared else workers())

    def _clean_run(self, which: str) -> Played:
        try:
            played = self._judge(watches=True).play(Schedule("clean", "A clean run", [Deliver()]))
        except CannotStart as error:
            raise BadSetup(f"run: {error}") from None
        last = last_ending(played.history)
        if last is None:
            cause = played.state["note"]
            raise BadSetup(f"the {which} clean run was cut short. {cause}", played.outputs[0])
        if last.data["code"] != 0:
            raise _unclean(f"the {which} clean run exited with code {last.data['code']}", played)
        if len(_requests(played)) > MOST_REQUESTS:
            raise BadSetup(f"a clean run made over {MOST_REQUESTS} requests; try a smaller job")
        return played

    def _places_in(self, played: Played) -> dict[Event, Place]:
        makers = [event.cause for event in played.history if event.kind is Kind.EFFECT]
        made: Counter[tuple[int, str]] = Counter()
        places = {}
        for request in _requests(played):
            name = _reading(request).name(self._plan.words)
            made[request.launch, name] += 1
            point, is_a_maker = Point(name, made[request.launch, name]), request in makers
            places[request] = Place(point, is_a_maker or _reading(request).might_write, is_a_maker)
        return places


def in_words(counts: Counts) -> str:
    return ", ".join(f"{effect} {count}" for effect, count in counts.items())


def _kind(schedule: Schedule) -> str:
    return schedule.name.partition("/")[0]


def _unclean(trouble: str, played: Played) -> BadSetup:
    return BadSetup(f"{trouble}. {USUAL_CAUSE}", played.outputs[0])


def _requests(played: Played) -> list[Event]:
    return [event for event in played.history if event.kind is Kind.REQUEST]


def _words(played: Played) -> set[str]:
    return {part for request in _requests(played) for part in _reading(request).path}


def _reading(request: Event) -> Reading:
    reading: Reading = request.data["reading"]
    return reading
