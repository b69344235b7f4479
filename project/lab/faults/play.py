"""Play one schedule: stand between a program and its subject, and let each fault strike.

One thread decides everything, and serves one copy at a time. So the order of events is the
schedule's, and not the machine's. Time matters only when a copy goes quiet, and then every
order that can follow is one that a correct program survives.
"""

import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event as Flag
from typing import NamedTuple

from project.lab.faults.history import Breach, Event, Kind, Played
from project.lab.faults.launch import CAN_TEAR, Launch
from project.lab.faults.schedules import (
    DEATHS,
    HOLDS,
    START,
    Change,
    Deliver,
    Fault,
    FaultKind,
    Lands,
    Point,
    Resume,
    Schedule,
    Step,
)
from project.lab.faults.server import Incoming, Response, Server
from project.lab.faults.subject import NewSubject, Reply, Subject

QUIET_SECONDS = 0.25
MOMENT_SECONDS = 0.03
TURN_REQUESTS = 25  # A copy that polls while it waits never goes quiet, so turns end here too.
TORN = "dies in its next write to a file, or else just before its next request"


class Pending(NamedTuple):
    """A request that has not been answered."""

    call: Incoming
    request: Event
    reply: Reply | None = None  # None until the request has arrived


@dataclass(eq=False)
class Copy:
    """One launch, as the director knows it."""

    number: int
    plan: Deliver
    launch: Launch
    lane: int  # 0, unless it began beside another
    points: list[Point] = field(default_factory=list)
    made: Counter[str] = field(default_factory=Counter)
    held: Pending | None = None
    had_company: bool = False


def play(new_subject: NewSubject, schedule: Schedule, cancelled: Flag) -> Played:
    played = Played(schedule, schedule.title)
    folder = tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True)
    with folder as state, new_subject(schedule.setup, Path(state), cancelled) as subject:
        director = Director(subject, played, Path(state), cancelled)
        try:
            for step in schedule.steps:
                director.take(step)
            director.finish_launches()
            director.take(Resume.LATE)
            while subject.delivers_again():
                director.take(Deliver())
        except Breach as breach:
            played.breach = breach
        finally:
            for copy in director.copies:
                copy.launch.kill()
                played.outputs.append(copy.launch.output)
                played.points.append(copy.points)
            for server in director.servers:
                server.listener.close()
        subject.finish(played)
    return played


class Director:
    def __init__(self, subject: Subject, played: Played, state: Path, stop: Flag) -> None:
        self.subject, self.played, self.state, self.cancelled = subject, played, state, stop
        # Only a copy is given new addresses. They are served after it has ended, too, because a
        # program may have saved a link to one.
        self.servers: list[Server] = subject.servers()
        self.usual_ports = {server.name: server.port for server in self.servers}
        self.copies: list[Copy] = []
        self.alive: list[Copy] = []
        self.late: list[Pending] = []  # requests that are still on their way
        self.patience = QUIET_SECONDS  # After this much silence, a copy is waiting for another.

    # The steps of a schedule.

    def take(self, step: Step) -> None:
        if isinstance(step, Deliver):
            self._deliver(step)
        elif isinstance(step, Change):
            self.finish_launches()
            text, data = self.subject.change(step)
            self._record(Event(Kind.CHANGE, 0, text, data, step.what))
        elif step is Resume.HELD:
            self._release()
        elif step is Resume.LATE:
            while self.late:
                self._land(self.late.pop(0))

    def finish_launches(self) -> None:
        while self.alive:
            self._release()

    def _deliver(self, plan: Deliver) -> None:
        number, beside = len(self.copies) + 1, [copy.number for copy in self.alive]
        begun = self.subject.begin(number, plan.given, is_a_copy=bool(beside))
        if begun is None:
            return
        text, data = begun
        lane = min(set(range(len(self.alive) + 1)) - {copy.lane for copy in self.alive})
        self._record(Event(Kind.BEGIN, number, text, {**data, "beside": beside, "lane": lane}))
        tears = [fault for fault in plan.faults if fault.what is FaultKind.TEAR]
        launch = self._launch(number, bool(beside), may_tear=bool(tears))
        copy = Copy(number, plan, launch, lane)
        self.copies.append(copy)
        self.alive.append(copy)
        for each in self.alive if beside else ():
            each.had_company = True
        if first := next((tear for tear in tears if tear.at == START), None):
            self.played.fired.append(first)
            launch.limit_writes(first.detail, self.state)
            launch.wait_for_anything(launch.seconds / 4 if beside else None)
            self._kill(copy, None, TORN if CAN_TEAR else "is killed, as it starts")
        self._serve(copy)

    def _launch(self, number: int, is_a_copy: bool, may_tear: bool) -> Launch:
        servers, ports = self.servers, self.usual_ports
        if is_a_copy:
            servers = self.subject.servers()
            ports = {server.name: server.port for server in servers}
            self.servers += servers
        program = self.subject.program(number, ports)
        if may_tear:  # A torn cache would spoil every later launch.
            program = program.with_settings({"PYTHONDONTWRITEBYTECODE": "1"})
        return Launch(program, servers, self.cancelled)

    def _remove(self, copy: Copy) -> None:
        self.alive.remove(copy)
        if self.alive:
            self.alive[0].launch.serve(copy.launch.servers)

    def _release(self) -> None:
        """Each copy takes turns until it ends, or until the rest wait for one that is held anew."""
        for copy in list(self.alive):
            copy.launch.waited = 0  # Waiting for a copy that we were holding is no hang.
            if pending := copy.held:
                copy.held = None
                self._record(Event(Kind.PAUSE, copy.number, "goes on"))
                self._answer(copy, pending)
            self._serve(copy)
        while self.alive and not any(copy.held for copy in self.alive):
            for copy in list(self.alive):
                self._serve(copy)

    def _serve(self, copy: Copy) -> None:
        """One turn. It lasts until the copy ends, is held, or seems to wait for another."""
        turn_ends = len(copy.points) + TURN_REQUESTS
        while copy in self.alive and not copy.held:
            is_alone = self.alive == [copy]
            if not is_alone and len(copy.points) >= turn_ends:
                return
            call = copy.launch.next(None if is_alone else self.patience)
            if call == "quiet":
                return
            if call == "exit":
                self._remove(copy)
                code = copy.launch.exit_code
                text = f"exits with code {code}" if code else ""
                self._record(Event(Kind.END, copy.number, text, {"code": code}))
            else:
                self._meet(copy, call)

    # One request: it may be held, it arrives, and it is answered.

    def _meet(self, copy: Copy, call: Incoming) -> None:
        request = self.subject.name(copy.number, call)
        name = request.name
        copy.made[name] += 1
        copy.points.append(Point(name, copy.made[name]))
        here = [fault for fault in copy.plan.faults if fault.at == copy.points[-1]]
        self.played.fired += here
        hold = next((fault.what for fault in here if fault.what in HOLDS), None)
        fault = next((fault for fault in here if fault.what not in HOLDS), None)
        pending = Pending(call, replace(request, fault=fault))

        if hold is None:
            return self._answer(copy, pending)
        if hold is FaultKind.SLOW_REPLY:
            copy.held, slow = pending._replace(reply=self._arrive(pending)), "the reply"
        else:
            copy.held, slow = pending, f"its next request ({name})"
        self._record(Event(Kind.PAUSE, copy.number, f"waits, because {slow} is slow"))
        # This copy shows how slow the program is, on this machine, just now.
        self.patience = min(QUIET_SECONDS + 2 * copy.launch.waited, copy.launch.seconds / 4)

    def _arrive(self, pending: Pending) -> Reply:
        """Let a request land, now or later or never. Give what its sender is to hear."""
        call, request, _ = pending
        self._record(request)
        fault = request.fault
        if fault is None:
            return self._land(pending)
        true_reply = self._land(pending) if fault.lands is Lands.NOW else Reply(None)
        if fault.lands is Lands.LATE:
            self.late.append(pending)
        if fault.what is FaultKind.PROMISE:
            return self.subject.promise(request, call)
        if fault.what is FaultKind.ERROR:
            return Reply(Response.error(fault.detail), str(fault.detail))
        return _spoiled(true_reply, fault)

    def _land(self, pending: Pending) -> Reply:
        call, request, _ = pending
        reply = self.subject.serve(request, call)
        if text := reply.effect:
            self._record(Event(Kind.EFFECT, request.launch, text, reply.data, cause=request))
        return reply

    def _answer(self, copy: Copy, pending: Pending) -> None:
        call, request, reply = pending
        has_given_up = copy.had_company and call.hung_up.is_set()
        if has_given_up:
            self._record(Event(Kind.GIVE_UP, copy.number, "has stopped waiting for a reply"))
        reply = reply or self._arrive(pending)
        fault = request.fault
        if fault and fault.what is FaultKind.KILL:
            return self._kill(copy, request, "is killed, before the reply")

        data = {**reply.data, "status": reply.response.status if reply.response else None}
        text = f"{reply.text}, too late" if reply.text and has_given_up else reply.text
        self._record(Event(Kind.REPLY, copy.number, text, data, cause=request))
        if fault and fault.what in DEATHS:
            self._kill(copy, request, self._last_moments(copy.launch, call, reply, fault))
        elif fault and fault.what is FaultKind.STALL:
            copy.launch.seconds += fault.detail  # That wait is of our making.
            call.stall(fault.detail)
        else:
            call.answer(reply.response)

    def _last_moments(self, launch: Launch, call: Incoming, reply: Reply, fault: Fault) -> str:
        """Let a doomed launch have its reply, and begin to act on it. Say how it then dies."""
        if fault.what is FaultKind.TEAR and CAN_TEAR:
            launch.limit_writes(fault.detail, self.state)
            call.answer(reply.response)
            launch.wait_for_anything(self.patience + 2 * launch.waited)
            return TORN
        call.answer(reply.response)
        launch.wait_for_anything(MOMENT_SECONDS)
        return "is killed, just after the reply"

    def _kill(self, copy: Copy, request: Event | None, text: str) -> None:
        copy.launch.kill()
        self._remove(copy)
        self._record(Event(Kind.KILL, copy.number, text, cause=request))

    def _record(self, event: Event) -> None:
        self.played.history.append(event)
        try:
            self.subject.check(self.played.history)
        except Breach as breach:
            breach.event = breach.event or event
            raise


def _spoiled(reply: Reply, fault: Fault) -> Reply:
    """What is heard in place of the true reply. It has none of that one's data for the rules."""
    if fault.what is FaultKind.STALL:
        return Reply(None, f"nothing, until it gives up or {fault.detail:g} s have passed")
    if fault.what is FaultKind.DROP or reply.response is None:
        return Reply(None, "the connection drops")
    if fault.what is FaultKind.GARBLE:
        status, wrong = reply.response.status, json.dumps(fault.detail)
        body = json.loads(reply.response.body) | fault.detail
        return Reply(Response.of(status, body), f"{status}, but with {wrong}")
    return reply
