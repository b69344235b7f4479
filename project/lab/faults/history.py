"""What happened in one schedule, in order. The rules judge this, and the story tells it."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum

from project.lab.faults.schedules import Fault, Json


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
    name: str = ""  # of a request or a change
    service: str = ""  # to which a request was sent
    cause: "Event | None" = None  # the request that a reply, an effect or a kill comes from
    fault: Fault | None = None  # that struck a request


class Breach(Exception):
    """The program has failed. A subject gives each `name` its rule and its hint."""

    def __init__(self, name: str, detail: str, event: Event | None = None) -> None:
        super().__init__(detail)
        self.name = name
        self.event = event  # that is to blame. A hang or a flood has none.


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
