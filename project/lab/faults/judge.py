"""Play many schedules on every core, and pick the failure that is quickest to read."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice
from threading import Event
from typing import TypeVar

from project.lab.faults.history import Played
from project.lab.faults.play import play
from project.lab.faults.schedules import FaultKind, Point, Schedule
from project.lab.faults.subject import NewSubject
from project.support.tables import suggestion

# Each further schedule of the same sort would take as long to fail, and would show nothing new.
RUNAWAYS = ("hang", "request-flood", "output-flood")
PAUSE_SECONDS = 2  # The judge looks up several times a second, unless it is itself suspended.
AHEAD = 25  # schedules queued for each worker: enough to outlast a slow one, and not a whole search

# A stage gives its schedules. To learn where this program can be disturbed, it may first watch
# one being played, and is told the requests of its last launch.
Watch = Callable[[Schedule], list[Point]]
StagePlan = Callable[[Watch], list[Schedule]]
Made = TypeVar("Made")
Timed = tuple[float, Played | None]  # when it began, and None if it was skipped


def workers() -> int:
    """Two a core, since a program spends much of its time waiting for the disk."""
    allowed = getattr(os, "sched_getaffinity", None)
    return 2 * (len(allowed(0)) if allowed else os.cpu_count() or 1)


@dataclass(frozen=True)
class StageResult:
    name: str
    played: list[Played] = field(default_factory=list)
    remark: str = ""  # what the verdict alone would hide

    @property
    def failures(self) -> list[Played]:
        """The shortest first."""
        return sorted((p for p in self.played if p.breach), key=lambda p: len(p.history))

    @property
    def status(self) -> str:
        return "failed" if self.failures else "passed" if self.played else "not_run"

    @property
    def tally(self) -> str:
        return f"{len(self.failures)} of {len(self.played)}".removeprefix("0 of ")


@dataclass(frozen=True)
class Judge:
    new_subject: NewSubject
    on_wait: Callable[[], None] = lambda: None  # called often, and may raise to give up
    at_once: int = field(default_factory=workers)

    def run(self, name: str, stage: StagePlan) -> StageResult:
        played, schedules = self.prepare(stage)
        if not any(map(ran_away, played)):
            played += self.play_all(schedules, until=ran_away)
        return StageResult(name, played)

    def prepare(self, stage: Callable[[Watch], Made]) -> tuple[list[Played], Made]:
        """What the stage watched, and what it then made."""
        watched: list[Played] = []

        def watch(schedule: Schedule) -> list[Point]:
            if not any(map(ran_away, watched)):
                watched.append(self.play(schedule))
            return [] if watched[-1].breach else watched[-1].points[-1]

        return watched, stage(watch)

    def replay(self, stage: StagePlan, name: str) -> Played:
        listed = {schedule.name: schedule for schedule in stage(lambda schedule: [])}
        if name in listed:
            return self.play(listed[name])
        watched, schedules = self.prepare(stage)  # It may come from this program's own requests.
        for played in watched:
            is_in_the_way = played.breach and all(each.name != name for each in schedules)
            if played.schedule.name == name or is_in_the_way:
                return played
        return self.play(named(name, [*(played.schedule for played in watched), *schedules]))

    def play(self, schedule: Schedule) -> Played:
        (played,) = self.play_all([schedule])
        return played

    def play_all(
        self,
        schedules: Iterable[Schedule],
        until: Callable[[Played], object] = lambda _: False,
        skip: Callable[[Schedule], bool] = lambda _: False,
    ) -> Iterator[Played]:
        """In their order, however many are being played at once. `skip` is asked as each begins."""
        cancelled, pool = Event(), ThreadPoolExecutor(self.at_once)
        # A schedule that waits for a client's timeout uses no core, so it takes no core's worker.
        waiters = ThreadPoolExecutor(self.at_once) if self.at_once > 1 else pool
        looked = woke = time.monotonic()

        def start(schedule: Schedule) -> Future[Timed]:
            waits = any(fault.what is FaultKind.STALL for fault in schedule.faults)
            return (waiters if waits else pool).submit(timed, schedule)

        def timed(schedule: Schedule) -> Timed:
            began = time.monotonic()
            if skip(schedule):
                return began, None
            played = play(self.new_subject, schedule, cancelled)
            played.seconds = time.monotonic() - began
            return began, played

        def result(future: Future[Timed]) -> Timed:
            nonlocal looked, woke
            while True:
                done = wait([future], timeout=0.2).done  # Windows needs a timeout to hear Ctrl-C.
                self.on_wait()
                if time.monotonic() - looked > PAUSE_SECONDS:
                    woke = time.monotonic()
                looked = time.monotonic()
                if done:
                    return future.result()

        try:
            futures = map(start, schedules)
            # Only one a core at first, so that the first result comes as soon as it can.
            under_way = deque(islice(futures, self.at_once // 2 or 1))
            while under_way:
                began, played = result(under_way.popleft())
                under_way.extend(islice(futures, AHEAD * self.at_once - len(under_way)))
                while played and played.breach and began < woke:  # Ctrl-Z is not its fault.
                    began, played = result(start(played.schedule))
                if played:
                    yield played
                    if until(played):
                        return
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            waiters.shutdown(cancel_futures=True)


def is_a_file(wanted: str) -> bool:
    """Whether what is to be replayed is a saved schedule, and not the name of one."""
    return os.path.isfile(wanted) or wanted.endswith(".json")


def named(name: str, schedules: Iterable[Schedule]) -> Schedule:
    known = {schedule.name: schedule for schedule in schedules}
    if name not in known:
        near = suggestion(name, known)
        raise ValueError(f"there is no schedule {name!r} for this program; {near}")
    return known[name]


def require_reached(played: Played) -> None:
    """A replay must meet its faults to show anything.

    Some of several may go unmet, since a mended program needs fewer tries. One that names a request
    which the program never makes is out of date.
    """
    made = {point.request for points in played.points for point in points}
    unmet = [fault.at for fault in played.schedule.faults if fault not in played.fired]
    absent = [point for point in unmet if point.request not in made or not played.fired]
    if absent and not played.breach:
        raise ValueError(
            f"the fault at {absent[0]} never fired, so {played.schedule.name} shows nothing."
            f" The program's requests were: {', '.join(sorted(made)) or 'none'}"
        )


def ran_away(played: Played) -> bool:
    return played.breach is not None and played.breach.name in RUNAWAYS
