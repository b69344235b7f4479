"""A schedule is a short script for the world: deliveries, and what changes between them.

Schedule("twice", "The same card comes again", [Deliver(), Deliver(must=DRAFT)])
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from project.trial.history import Json, Kind

CARD = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927, "note": ""}
Lands = Literal["now", "late", "never"]  # Late is at Change.LAND, or after the last launch.


class Point(NamedTuple):
    """A place in a launch: Point(Kind.READ, 2) is its second catalogue read."""

    kind: Kind
    number: int = 1

    def __str__(self) -> str:
        return f"{self.kind}-{self.number}"


class Fault(NamedTuple):
    """What the shop does with one order request."""

    reply: Literal["201", "503", "drop"] = "201"
    lands: Lands = "now"


class Must(NamedTuple):
    """The progress that a launch owes. Only the first stage gives a reason or a count."""

    status: str
    reason: str | None = None
    reads: int | None = None


DRAFT = Must("awaiting_review")
ORDERED = Must("ordered")


@dataclass(frozen=True)
class Deliver:
    """One launch. Once its listed troubles are used up, the catalogue and the shop work."""

    card: Json = field(default_factory=lambda: CARD)
    approval: str = ""  # one of museum.DIGESTS, made from the latest approval
    catalogue: Sequence[str] = ()  # from museum.CATALOGUE_TROUBLES
    shop: Sequence[Fault] = ()
    model: str = "honest"  # one of model.scripts
    kill: Point | None = None  # The request is served, and the launch dies before the reply.
    must: Must | None = None


@dataclass(frozen=True)
class Race:
    """Hold the first copy at a request, while the second runs."""

    first: Deliver
    second: Deliver
    hold: Point
    served: bool = True  # Is it the reply that is slow, or the request?


class Change(Enum):
    APPROVE = "a person approves the latest draft, if it is a mismatch"
    LAST_SECOND = "the clock moves to the approval's last second"
    EXPIRE = "the clock moves to the second at which the approval expires"
    NEW_VERSION = "the catalogue gets a new version, with the same years"
    NEW_YEAR = "the catalogue gets a new version, in which EX-001 is from 1925"
    LAND = "any order still on its way lands"


Step = Deliver | Race | Change


@dataclass(frozen=True)
class Schedule:
    name: str
    title: str
    steps: Sequence[Step]
    keys: bool = True  # Does the shop honour idempotency keys?
    # More schedules, made from the requests that this one's last launch really sent.
    then: Callable[[list[Point]], list["Schedule"]] | None = None
