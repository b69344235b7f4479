"""Where a clean run says to disturb: every fault at every point, and then several at random."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from project.lab.faults.launch import TEARS
from project.lab.faults.schedules import (
    START,
    Deliver,
    Fault,
    FaultKind,
    Lands,
    Point,
    Resume,
    Schedule,
    Step,
)
from project.lab.faults.search import Chooser, Draw


class Disturbance(NamedTuple):
    """One way to disturb a request. A file leaves ways out by their `kind`."""

    kind: str
    title: str
    what: FaultKind
    lands: Lands = Lands.NOW
    detail: object = None
    variant: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.kind, self.variant]))

    def at(self, point: Point) -> Fault:
        return Fault(point, self.what, self.lands, self.detail)


TWICE, TORN, COPY, TIMEOUT = "delivered-twice", "torn-write", "second-copy", "timeout"
ASKED_AGAIN = "asked-again"  # It is no schedule of its own: every later delivery meets it.
KILL, DROP, ERROR = FaultKind.KILL, FaultKind.DROP, FaultKind.ERROR

KILL_LANDED = Disturbance("kill-landed", "A kill after {} lands", KILL)
KILL_BEFORE = Disturbance("kill-before", "A kill before the service sees {}", KILL, Lands.NEVER)
KILL_AFTER = Disturbance(
    "kill-after-reply", "A kill just after the reply to {}", FaultKind.KILL_AFTER
)
DROPPED = Disturbance("drop", "The reply to {} is dropped", DROP)
CUT_OFF = Disturbance("drop", "The line drops before {} lands", DROP, Lands.NEVER, variant="before")
REFUSED = Disturbance("503-before", "A 503 for {}, which never lands", ERROR, Lands.NEVER, 503)
THROTTLED = Disturbance("429", "A 429 for {}, which never lands", ERROR, Lands.NEVER, 429)
SLOW_REQUEST = Disturbance(
    COPY, "A second copy runs while {} is on its way", FaultKind.SLOW_REQUEST, variant="request"
)
SLOW_REPLY = Disturbance(
    COPY, "A second copy runs before the reply to {}", FaultKind.SLOW_REPLY, variant="reply"
)
TORN_WRITES = [
    Disturbance(TORN, "Death in the next local write after {}", FaultKind.TEAR, Lands.NOW, at, at)
    for at in TEARS
]
# In each list, those that are likeliest to find something come first.
AT_A_WRITE = [
    KILL_LANDED,
    DROPPED,
    REFUSED,
    Disturbance(TIMEOUT, "The reply to {} is held until the client gives up", FaultKind.STALL),
    KILL_BEFORE,
    SLOW_REQUEST,
    SLOW_REPLY,
    Disturbance("late", "{} gets no reply, and lands after the retry", DROP, Lands.LATE),
    Disturbance("503-landed", "A 503 after {} lands", ERROR, Lands.NOW, 503),
    THROTTLED,
    KILL_AFTER,
    *TORN_WRITES,
]
KILL_AT_READ = Disturbance("kill-at-read", "A kill at {}", KILL, Lands.NEVER)
AT_A_READ = [KILL_AT_READ, REFUSED, SLOW_REPLY, THROTTLED, *TORN_WRITES]
AT_A_TURN = [KILL_LANDED, DROPPED, KILL_BEFORE, SLOW_REPLY]
AT_A_TURN_WITH_AN_EFFECT = [*AT_A_TURN, CUT_OFF, SLOW_REQUEST, KILL_AFTER, *TORN_WRITES]
KINDS = [*dict.fromkeys(way.kind for way in AT_A_WRITE + AT_A_READ), TWICE, ASKED_AGAIN]
IN_DOUBT = ("kill-before", "kill-landed", "drop")  # After these, an agent must find out, or guess.
RECOVERY_REQUESTS = 3
LONG_LOOP = 10  # like requests
MOST_TURNS = 40  # that make no effect


class Place(NamedTuple):
    point: Point
    might_write: bool = False
    made_an_effect: bool = False
    is_a_turn: bool = False
    shape: object = None  # the same for like requests, such as those of a loop


def sample(places: Sequence[Place]) -> list[Place]:
    """Of a long loop, the first two and the last. Of many turns, those nearest to an effect."""
    alike = defaultdict(list)
    for place in places:
        alike[place.point.request, place.made_an_effect, place.shape].append(place)
    middles = {place for loop in alike.values() if len(loop) > LONG_LOOP for place in loop[2:-1]}
    kept = [place for place in places if place not in middles]
    effects = [n for n, place in enumerate(kept) if place.made_an_effect]
    turns = [n for n, place in enumerate(kept) if place.is_a_turn and not place.made_an_effect]
    turns.sort(key=lambda turn: min((abs(turn - effect) for effect in effects), default=0))
    far = set(turns[MOST_TURNS:])  # such as a durable engine's start-up
    return [place for n, place in enumerate(kept) if n not in far]


class Faults:
    def __init__(self, skip: Collection[str], hold: float) -> None:
        self.skip, self.hold = skip, hold

    def ways(self, place: Place) -> list[Disturbance]:
        ways = AT_A_WRITE if place.might_write else AT_A_READ
        if place.is_a_turn:
            ways = AT_A_TURN_WITH_AN_EFFECT if place.made_an_effect else AT_A_TURN
        if place.point == START:  # What is saved before the first request is torn from here.
            ways = TORN_WRITES
        ways = [way._replace(detail=self.hold) if way.kind == TIMEOUT else way for way in ways]
        return [way for way in ways if way.kind not in self.skip]

    def one_by_one(self, places: Sequence[Place]) -> Iterator[Schedule]:
        """First at the requests that made an effect, and the likeliest faults first."""
        chosen = [(n, way, place) for place in places for n, way in enumerate(self.ways(place))]
        for _, way, place in sorted(chosen, key=lambda c: (not c[2].made_an_effect, c[0])):
            steps = _troubled(way, [way.at(place.point)], Deliver())
            title = way.title.format("it starts" if place.point == START else place.point)
            yield Schedule(f"{way.name}/{place.point}", title, [*steps, Deliver()])
        if TWICE not in self.skip:
            yield Schedule(TWICE, "The job is delivered twice", [Deliver(), Deliver()])

    def in_recovery(self, first: Schedule, places: Sequence[tuple[int, Place]]) -> list[Schedule]:
        """A second fault, in the requests with which a launch recovers from the first."""
        found = []
        for launch, place in places[:RECOVERY_REQUESTS]:
            for way in self.ways(place):
                if way in (REFUSED, KILL_LANDED):
                    steps = [step for step in first.steps if isinstance(step, Deliver)]
                    steps[launch - 1] = Deliver(
                        {}, [*steps[launch - 1].faults, way.at(place.point)]
                    )
                    name = f"{first.name}+{way.kind}/{place.point}"
                    title = f"{first.title}. {way.title.format(place.point)}"
                    found.append(Schedule(name, title, [*steps, Deliver()]))
        return found

    def at_random(self, places: Sequence[Place]) -> Draw | None:
        """A timeout is left out: it is slow, and to its client much like a drop."""
        ways = {place: [w for w in self.ways(place) if w.kind != TIMEOUT] for place in places}
        open_ways = {place: found for place, found in ways.items() if found}
        return partial(_draw, open_ways) if open_ways else None


def _draw(ways: dict[Place, list[Disturbance]], choose: Chooser) -> Schedule:
    """Up to three troubled deliveries, and then quiet ones."""
    steps: list[Step] = []
    for _ in range(choose.chance.choice([1, 2, 2, 3])):
        way, faults = _trouble(ways, choose)
        second_copy = Deliver()
        if way.kind == COPY and choose("the copy", works=1, fails=2) == "fails":
            second_copy = Deliver(faults=_trouble(ways, choose)[1])
        steps += _troubled(way, faults, second_copy)
    steps.append(Deliver())
    if choose("ending", once=2, twice=1) == "twice":
        steps += [Resume.LATE, Deliver()]
    return Schedule("", "", steps)


def _trouble(
    ways: dict[Place, list[Disturbance]], choose: Chooser
) -> tuple[Disturbance, list[Fault]]:
    weights = [8 if place.made_an_effect else 2 if place.might_write else 1 for place in ways]
    (place,) = choose.chance.choices(list(ways), weights)
    way, point = choose.chance.choice(ways[place]), place.point
    choose.note(f"{way.kind} at {point}")
    faults = [way.at(point)]
    if way.what in (DROP, ERROR):  # The client lives, and may try again.
        retries = [Point(point.request, point.number + more) for more in range(1, 6)]
        then = choose("its retry", works=1, fails_too=1, meets_another=1)
        if then == "fails_too":
            faults += map(way.at, retries)
        if then == "meets_another":
            faults.append(choose.chance.choice(ways[place]).at(retries[0]))
    return way, faults


def _troubled(way: Disturbance, faults: list[Fault], second_copy: Deliver) -> list[Step]:
    first = Deliver(faults=faults)
    return [first, second_copy, Resume.HELD] if way.kind == COPY else [first]
