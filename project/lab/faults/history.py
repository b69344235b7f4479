"""What happened in one schedule, in order. The rules judge this, and the story tells it."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum

from project.lab.faults.schedules import Fault, Json, Point, Schedule


class Kind(StrEnum):
    BEGIN = "begin"
    REQUEST = "request"
    REPLY = "reply"  # that the launch heard. One that a kill cuts off has told it nothing.
    PAUSE = "pause"  # held, or released
    GIVE_UP = "give-up"  # Its client stopped waiting, because the judge was holding it up.
    KILL = "kill"
    END = "end"
    EFFECT = "effect"  # A request has changed something at a service.
    CHANGE = "change"  # The world has changed by itself.


@dataclass(frozen=True, eq=False)
class Event:
    kind: Kind
    launch: int  # counted from 1, and 0 for what the world does by itself
    text: str  # for the story, which leaves out an event that has none
    data: Json = field(default_factory=dict)  # for the rules
    name: str = ""  # of a change, or of a request. A fault's place is found by it.
    service: str = ""  # to which a request was sent
    cause: "Event | None" = None  # the request that a reply, an effect or a kill comes from
    fault: Fault | None = None  # that struck a request


class Breach(Exception):
    """The program has failed. A subject gives each `name` its rule and its hint."""

    def __init__(self, name: str, detail: str, event: Event | None = None) -> None:
        super().__init__(detail)
        self.name = name
        self.event = event  # that is to blame. A hang or a flood has none.


@dataclass
class Played:
    schedule: Schedule
    title: str = ""  # the schedule's, and anything unusual about its world
    history: list[Event] = field(default_factory=list)
    fired: list[Fault] = field(default_factory=list)  # those whose place was reached
    breach: Breach | None = None
    state: Json = field(default_factory=dict)  # the subject's, at the end
    findings: list[tuple[str, str]] = field(default_factory=list)  # to say beneath the story
    seconds: float = 0
    # One a launch:
    outputs: list[str] = field(default_factory=list)
    points: list[list[Point]] = field(default_factory=list)  # the requests that it made


class Letters:
    """Long values can look alike when they are cut short, so each gets a letter: key A, key B."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}

    def __call__(self, value: str) -> str:
        place = self._places.setdefault(value, len(self._places))
        return chr(ord("A") + place) if place < 26 else f"#{place + 1}"


def shown(value: object, longest: int = 24) -> str:
    """A program's value, cut to a length. Text is quoted unless it is one plain word."""
    if isinstance(value, str):
        text = value if len(value) <= longest else value[: longest - 3] + "..."
        is_word = re.fullmatch(r"[\w.-]+", text, re.ASCII) and not text.isdigit()
        return text if is_word else json.dumps(text)
    text = json.dumps(value)
    return text if len(text) <= longest else text[: longest - 3] + "..."
