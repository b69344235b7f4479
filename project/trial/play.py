"""Play one schedule against a controller.

One thread decides everything, and serves one copy at a time. So the order of events is the
schedule's, and not the machine's. Time matters only when a copy goes quiet, and then every
order that can follow is one that a correct controller survives.
"""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event as Flag
from typing import Literal, NamedTuple

from project.trial import rules
from project.trial.history import Breach, Event, Json, Kind
from project.trial.launch import Launch, Program
from project.trial.museum import Museum, Reply, Visit
from project.trial.schedules import Change, Deliver, Point, Race, Schedule
from project.trial.server import Call

QUIET_SECONDS = 0.25
TURN_REQUESTS = 25  # A copy that polls while it waits never goes quiet, so turns end here too.
SECONDS_BETWEEN_DELIVERIES = 10


@dataclass
class Played:
    schedule: Schedule
    history: list[Event] = field(default_factory=list)
    breach: Breach | None = None
    landed: list[Json] = field(default_factory=list)  # what the shop holds at the end
    outputs: list[str] = field(default_factory=list)  # one a launch
    points: list[Point] = field(default_factory=list)  # the last launch's requests


class Copy(NamedTuple):
    launch: Launch
    visit: Visit


def play(program: Program, schedule: Schedule, cancelled: Flag) -> Played:
    with ExitStack() as cleanup:
        folder = tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True)
        director = Director(program, schedule, Path(cleanup.enter_context(folder)), cancelled)
        cleanup.callback(director.clear_up)
        try:
            director.run()
        except Breach as breach:
            director.played.breach = breach
    return director.played


class Director:
    def __init__(self, program: Program, schedule: Schedule, state: Path, cancelled: Flag) -> None:
        self.program, self.state, self.cancelled = program, state, cancelled
        self.played = Played(schedule)
        self.museum = Museum(schedule.keys, self._record)
        self.copies: list[Copy] = []
        self.gave_up: Copy | None = None  # a copy whose client timed out while we held it

    def run(self) -> None:
        for step in self.played.schedule.steps:
            if isinstance(step, Change):
                self.museum.change(step)
                continue
            if isinstance(step, Race):
                self._race(step)
            else:
                self._serve(self._start(step))
            self.museum.now += SECONDS_BETWEEN_DELIVERIES
        self.museum.change(Change.LAND)

    def clear_up(self) -> None:
        for launch, visit in self.copies:
            launch.kill()
            self.played.outputs.append(launch.output.decode(errors="replace"))
            self.played.points = visit.points
        self.played.landed = self.museum.landed

    def _race(self, race: Race) -> None:
        first = self._start(race.first)
        call = self._serve(first, hold=race.hold)
        if not isinstance(call, Call):  # It ended without making that request.
            self._serve(self._start(race.second))
            return
        reply = self.museum.serve(first.visit, call.request) if race.served else None
        held = "the reply" if race.served else f"its next request ({call.request.kind})"
        self.museum.note(first.visit, Kind.PAUSE, f"waits, because {held} is slow")

        # The first copy shows how slow this program is, on this machine, just now.
        patience = min(QUIET_SECONDS + 2 * first.launch.waited, self.program.seconds / 4)
        second = self._start(race.second, second_copy=True)
        running = [first, second] if self._serve(second, patience) == "quiet" else [first]

        second.launch.waited = 0  # Waiting for a copy that we were holding is no hang.
        self.museum.note(first.visit, Kind.PAUSE, "goes on")
        if call.hung_up.is_set():
            self.gave_up = first
        self._answer(first, call, reply or self.museum.serve(first.visit, call.request))
        while running:
            copy = running.pop(0)
            if self._serve(copy, patience if running else None) == "quiet":
                running.append(copy)

    def _start(self, plan: Deliver, second_copy: bool = False) -> Copy:
        visit = self.museum.begin(plan, second_copy)
        self.copies.append(Copy(Launch(self.program, self.state, self.cancelled), visit))
        return self.copies[-1]

    def _serve(
        self, copy: Copy, patience: float | None = None, hold: Point | None = None
    ) -> Call | Literal["ended", "quiet"]:
        """Serve one copy until it ends, goes quiet, or makes the request that is to be held."""
        launch, visit = copy
        turn_ends = len(visit.points) + TURN_REQUESTS
        while patience is None or len(visit.points) < turn_ends:
            call = launch.next(patience)
            if call == "quiet":
                break
            if call == "exit":
                self._judge_ending(copy)
                return "ended"
            point = visit.arrive(call.request.kind)
            if point == hold:
                return call
            reply = self.museum.serve(visit, call.request)
            if point == Point(Kind.OUTCOME, 2) and copy is not self.gave_up:
                raise Breach("two-outcomes", f"Launch {visit.number} reported a second outcome.")
            if point == visit.plan.kill:
                launch.kill()
                self.museum.note(visit, Kind.KILL, "is killed, before the reply")
                return "ended"
            self._answer(copy, call, reply)
        return "quiet"

    def _answer(self, copy: Copy, call: Call, reply: Reply) -> None:
        self.museum.hear(copy.visit, call.request.kind, reply)
        if reply.status is None:
            call.drop()
        else:
            call.answer(reply.status, reply.body)

    def _judge_ending(self, copy: Copy) -> None:
        launch, visit = copy
        if not visit.made[Kind.OUTCOME]:
            if copy is self.gave_up:  # Our own delay did that, so it counts as a kill.
                return
            ending = f"Launch {visit.number} exited with code {launch.exit_code}"
            raise Breach("crash" if launch.exit_code else "no-outcome", f"{ending} and no outcome.")
        if visit.plan.must and not self.gave_up:  # A timeout is a second disturbance.
            rules.check_progress(self.played.history, visit.number, visit.plan.must)

    def _record(self, event: Event) -> None:
        self.played.history.append(event)
        rules.check(self.played.history)
