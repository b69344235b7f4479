"""Run a stage's schedules on every core, and pick the failure that is quickest to read."""

import difflib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Event

from project.trial.launch import Program
from project.trial.play import Played, play
from project.trial.schedules import Schedule
from project.trial.stages import STAGES

# Each further schedule would take as long to fail, and would show nothing new.
RUNAWAYS = ("hang", "request-flood", "output-flood")


@dataclass(frozen=True)
class StageResult:
    name: str
    played: list[Played] = field(default_factory=list)

    @property
    def failures(self) -> list[Played]:
        """The shortest first."""
        return sorted((p for p in self.played if p.breach), key=lambda p: len(p.history))

    @property
    def status(self) -> str:
        return "failed" if self.failures else "passed" if self.played else "not_run"

    @property
    def never_ordered(self) -> bool:
        """The rules demand no order at a shop without keys, but a pass then shows little."""
        return self.name == "no-keys" and not any(played.landed for played in self.played)


def run_stages(
    program: Program, names: Sequence[str], keep_going: bool = False
) -> Iterator[StageResult]:
    failed = False
    for name in names:
        result = StageResult(name) if failed and not keep_going else run_stage(program, name)
        failed = failed or result.status == "failed"
        yield result


def run_stage(
    program: Program, name: str, on_wait: Callable[[], None] = lambda: None
) -> StageResult:
    played = play_all(program, STAGES[name](), on_wait)
    if not any(map(ran_away, played)):
        played += play_all(program, [s for first in played for s in _derived(first)], on_wait)
    return StageResult(name, played)


def replay(program: Program, wanted: str) -> StageResult:
    """Play one schedule, named as "crash/kill-at-read-1"."""
    stage, _, name = wanted.partition("/")
    if stage not in STAGES:
        raise ValueError(f"name a schedule as STAGE/NAME, with a stage from: {', '.join(STAGES)}")
    known = {schedule.name: schedule for schedule in STAGES[stage]()}
    if name not in known:  # It may be one of those that come from this program's own requests.
        for first in play_all(program, [s for s in known.values() if s.then]):
            if first.breach:
                return StageResult(stage, [first])
            known |= {schedule.name: schedule for schedule in _derived(first)}
    if name not in known:
        near = difflib.get_close_matches(name, known) or known
        raise ValueError(
            f"{stage} has no schedule {name!r} for this program; try {', '.join(near)}"
        )
    return StageResult(stage, play_all(program, [known[name]]))


def play_all(
    program: Program, schedules: Sequence[Schedule], on_wait: Callable[[], None] = lambda: None
) -> list[Played]:
    """`on_wait` is called several times a second, and may raise to give up."""
    cancelled, pool = Event(), ThreadPoolExecutor(workers())
    played: list[Played] = []
    try:
        for future in [pool.submit(play, program, s, cancelled) for s in schedules]:
            while not wait([future], timeout=0.2).done:  # Windows needs a timeout to hear Ctrl-C.
                on_wait()
            on_wait()
            played.append(future.result())
            if ran_away(played[-1]):
                break
        return played
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def ran_away(played: Played) -> bool:
    return played.breach is not None and played.breach.name in RUNAWAYS


def workers() -> int:
    """Two a core, since a controller spends much of its time waiting for the disk."""
    allowed = getattr(os, "sched_getaffinity", None)
    return 2 * (len(allowed(0)) if allowed else os.cpu_count() or 1)


def _derived(played: Played) -> list[Schedule]:
    then = played.schedule.then
    return then(played.points) if then and not played.breach else []
