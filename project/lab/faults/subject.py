"""All that the judge asks of a subject: the world in which a program is tried."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from project.lab.faults.history import Breach, Event
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Change, Json
from project.lab.faults.server import Http, Read, Response


class Request(NamedTuple):
    """What a subject makes of some HTTP."""

    name: str  # the same in every run, since a fault's place is found by it
    service: str
    text: str
    data: Json


@dataclass(frozen=True)
class Reply:
    response: Response | None  # None drops the connection.
    text: str = ""
    data: Json = field(default_factory=dict)
    effect: str = ""  # what serving the request has changed, in words


class Ending(NamedTuple):
    breach: Breach | None
    state: Json  # of the world
    findings: list[tuple[str, str]]  # what to say beneath the story, as labels and texts


class Subject(Protocol):
    addresses: Mapping[str, Read]  # A launch finds each of these names at a port of its own.
    setting: str  # what a reader must know of this world, if it is not the usual one

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json] | None:
        """Prepare one delivery, and give its text and its data, or None if it cannot happen."""

    def program(self, urls: Mapping[str, str]) -> Program:
        """What to launch, so that it finds these addresses and the state folder."""

    def name(self, launch: int, http: Http) -> Request:
        """Read a request, without acting on it. Raise Breach if it is malformed."""

    def serve(self, request: Event) -> Reply:
        """Do as a request asks. A service meets no fault: those strike on the way."""

    def refuse(self, status: int) -> Response:
        """An error, as this world's services would word it."""

    def promise(self, request: Event) -> Reply:
        """Say that it is done, and do nothing."""

    def change(self, change: Change) -> tuple[str, Json]:
        """Change the world, and give the change's text and its data."""

    def check(self, history: list[Event]) -> None:
        """The rules. Raise Breach if the latest event breaks one."""

    def delivers_again(self, history: list[Event]) -> bool:
        """Whether one more delivery is due, once the schedule's own steps are over."""

    def finish(self, history: list[Event], breach: Breach | None) -> Ending:
        """Have the last word, once the schedule is over or a breach has cut it short."""

    def hide(self, text: str) -> str:
        """What a program printed, less anything that must not be shown."""


# A subject resets itself by being made anew. It is given a schedule's `setup`, the state folder
# that outlives each launch, and a flag that is set once nobody is waiting for it.
NewSubject = Callable[[Json, Path, threading.Event], AbstractContextManager[Subject]]
