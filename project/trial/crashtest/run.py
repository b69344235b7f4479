"""A crashtest from start to end: two clean runs, each fault in turn, and then the search.

The idea is Sieve's (OSDI 2022): a clean run says where to disturb, and its end is the verdict.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from project.trial.crashtest.doubles import BadSetup
from project.trial.crashtest.faults import AT_A_WRITE, Faults, Place
from project.trial.crashtest.file import Crashtest
from project.trial.crashtest.reading import Reading
from project.trial.crashtest.subject import Plan
from project.trial.crashtest.verdicts import Counts, last_ending, status_of
from project.trial.history import Event, Kind
from project.trial.judge import Judge, is_a_file, named, ran_away, workers
from project.trial.launch import CAN_TEAR
from project.trial.play import Played
from project.trial.saved import Shapes, read_schedule, record
from project.trial.schedules import START, Deliver, Point, Schedule
from project.trial.search import NO_TEARS, NOT_CONFIRMED, SEED, Search

SEARCH = Search(SEED, count=40)
MOST_REQUESTS = 200  # in a clean run
SHAPES = Shapes("crashtest", record([]), record([]), {}, list({w.what: 0 for w in AT_A_WRITE}))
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
        self._places = [Place(START, might_write=False), *self._places_in(first)]

    def run(self, search: Search, progress: Callable[[str], None]) -> Report:
        report, judge = Report(self.clean), self._judge(watches=False)
        schedules = list(self._faults.one_by_one(self._places))
        for played in judge.play_all(schedules):
            report.played.append(played)
            if len(report.played) % 25 == 0:
                progress(f"{len(report.played)} of {len(schedules)} single faults played")
        if any(map(ran_away, report.played)):
            left = f"{len(schedules) - len(report.played)} more schedules, and the search,"
            report.remarks.append(f"a launch had to be stopped, so {left} were not played")
        elif search.count and (draw := self._faults.at_random(self._all_places(report.played))):
            result = search.run(judge, lambda watch: draw)
            report.played += result.played
            report.searched = next(iter(result.failures), None)
        if not CAN_TEAR:
            report.remarks.append(NO_TEARS)
        if report.failures:
            self._tell(report, min(report.failures, key=lambda played: len(played.history)))
        return report

    def replay(self, wanted: str) -> Report:
        if is_a_file(wanted):
            schedule = read_schedule(Path(wanted), SHAPES)
        else:
            schedule = named(wanted, self._faults.one_by_one(self._places))
        played = self._judge(watches=True).play(schedule)
        return Report(self.clean, [played], story=played)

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
        played = self._judge(watches=True).play(Schedule("clean", "A clean run", [Deliver()]))
        last = last_ending(played.history)
        if last is None:
            cause = played.state["note"]
            raise BadSetup(f"the {which} clean run was cut short. {cause}", played.outputs[0])
        if last.data["code"] != 0:
            raise _unclean(f"the {which} clean run exited with code {last.data['code']}", played)
        if len(_requests(played)) > MOST_REQUESTS:
            raise BadSetup(f"a clean run made over {MOST_REQUESTS} requests; try a smaller job")
        return played

    def _places_in(self, played: Played) -> Iterable[Place]:
        makers = [event.cause for event in played.history if event.kind is Kind.EFFECT]
        made: Counter[tuple[int, str]] = Counter()
        for request in _requests(played):
            name = _reading(request).name(self._plan.words)
            made[request.launch, name] += 1
            point, is_a_maker = Point(name, made[request.launch, name]), request in makers
            yield Place(point, is_a_maker or _reading(request).might_write, is_a_maker)

    def _all_places(self, disturbed: list[Played]) -> list[Place]:
        """With the requests that it makes only when it recovers. Sorted, since some may race."""
        known = {place.point.request for place in self._places}
        seen = {place for played in disturbed for place in self._places_in(played)}
        return sorted([*self._places, *(p for p in seen if p.point.request not in known)])


def in_words(counts: Counts) -> str:
    return ", ".join(f"{effect} {count}" for effect, count in counts.items())


def _unclean(trouble: str, played: Played) -> BadSetup:
    return BadSetup(f"{trouble}. {USUAL_CAUSE}", played.outputs[0])


def _requests(played: Played) -> list[Event]:
    return [event for event in played.history if event.kind is Kind.REQUEST]


def _words(played: Played) -> set[str]:
    return {part for request in _requests(played) for part in _reading(request).path}


def _reading(request: Event) -> Reading:
    reading: Reading = request.data["reading"]
    return reading
