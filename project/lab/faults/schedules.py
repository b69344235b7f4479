"""A schedule is plain data, so it can be drawn at random, shrunk, saved and played again.

    steps = [
        Deliver(faults=[Fault(Point("order"), FaultKind.KILL, Lands.LATE)]),
        Change("expire"),
        Deliver(),
    ]

It says only what the world does. What the program owes in return is for a subject's rules, so any
step or fault can be taken out, and what is left is still a fair test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

Json = dict[str, Any]


class Point(NamedTuple):
    """A place in a launch: Point("read", 2) is its second request of that name."""

    request: str
    number: int = 1

    def __str__(self) -> str:
        return f"{self.request}-{self.number}"


START = Point("start")  # Before its first request. Only a tear can strike there.


class FaultKind(StrEnum):
    """What happens to a launch at one of its requests."""

    KILL = "kill"  # It dies before the reply.
    KILL_AFTER = "kill-after"  # It gets the reply, and dies a moment later.
    TEAR = "tear"  # It gets the reply, and dies in its next write to a file.
    DROP = "drop"  # The connection closes with no reply.
    STALL = "stall"  # The same, once its client gives up or `detail` seconds have passed.
    ERROR = "error"  # The reply is the status in `detail`.
    GARBLE = "garble"  # The reply's JSON has the wrong values that are in `detail`.
    PROMISE = "promise"  # The reply says "done", whether or not the request has landed.
    # These two hold the launch until Resume.HELD. Another fault may strike at the same point.
    SLOW_REQUEST = "slow-request"
    SLOW_REPLY = "slow-reply"


HOLDS = (FaultKind.SLOW_REQUEST, FaultKind.SLOW_REPLY)
DEATHS = (FaultKind.KILL, FaultKind.KILL_AFTER, FaultKind.TEAR)


class Lands(StrEnum):
    """When a request takes effect. A program cannot tell this from what it hears."""

    NOW = "now"
    LATE = "late"  # at Resume.LATE, or after the last step
    NEVER = "never"


@dataclass(frozen=True)
class Fault:
    at: Point
    what: FaultKind
    lands: Lands = Lands.NOW
    detail: Any = None


@dataclass(frozen=True)
class Deliver:
    """One launch. If an earlier one is being held, the two are copies that run at once."""

    given: Json = field(default_factory=dict)  # for the subject: what this delivery carries
    faults: Sequence[Fault] = ()


@dataclass(frozen=True)
class Change:
    """For the subject: something changes in its world, once every launch has ended."""

    what: str
    detail: Any = None


class Resume(StrEnum):
    HELD = "release"  # The launches that are held go on.
    LATE = "land"  # The requests that are late arrive.


Step = Deliver | Change | Resume


@dataclass(frozen=True)
class Schedule:
    name: str
    title: str
    steps: Sequence[Step]
    setup: Json = field(default_factory=dict)  # for the subject: how its world begins

    @property
    def faults(self) -> list[Fault]:
        return [fault for step in self.steps if isinstance(step, Deliver) for fault in step.faults]
