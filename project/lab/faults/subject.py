"""All that the judge asks of a subject: the world in which a program is tried."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from project.lab.faults.history import Event, Played
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Change, Json
from project.lab.faults.server import Incoming, Response, Server


@dataclass(frozen=True)
class Reply:
    response: Response | None  # None drops the connection.
    text: str = ""
    data: Json = field(default_factory=dict)
    effect: str = ""  # what serving the request has changed, in words


class Subject:
    def servers(self) -> list[Server]:
        """A new one for each address that a launch is given."""
        raise NotImplementedError

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json] | None:
        """Prepare one delivery, and give its text and its data, or None if it cannot happen."""
        return "starts", {}

    def program(self, launch: int, ports: Mapping[str, int]) -> Program:
        """What to launch, so that it finds these servers and the state folder."""
        raise NotImplementedError

    def name(self, launch: int, call: Incoming) -> Event:
        """Read a request, without acting on it. Raise Breach if it is malformed."""
        raise NotImplementedError

    def serve(self, request: Event, call: Incoming) -> Reply:
        """Do as a request asks. A service meets no fault: those strike on the way."""
        raise NotImplementedError

    def promise(self, request: Event, call: Incoming) -> Reply:
        """Say that it is done, and do nothing."""
        raise NotImplementedError

    def change(self, change: Change) -> tuple[str, Json]:
        """Change the world, and give the change's text and its data."""
        raise NotImplementedError

    def check(self, history: list[Event]) -> None:
        """The rules. Raise Breach if the latest event breaks one."""

    def delivers_again(self) -> bool:
        """Whether one more delivery is due, once the schedule's own steps are over."""
        return False

    def finish(self, played: Played) -> None:
        """Have the last word, once the schedule is over or a breach has cut it short."""


# A subject resets itself by being made anew. It is given a schedule's `setup`, the state folder
# that outlives each launch, and a flag that is set once nobody is waiting for it.
NewSubject = Callable[[Json, Path, threading.Event], AbstractContextManager[Subject]]
