"""Where a clean run says to disturb: every fault at every point, and then several at random."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from project.lab.faults.launch import TEARS
from project.lab.faults.schedules import (
    HOLDS,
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

TWICE, TORN, COPY, TIMEOUT = "delivered-twice", "torn-write", "second-copy", "timeout"
ASKED_AGAIN = "asked-again"  # It is no schedule of its own: every later delivery meets it.
KILL, DROP, ERROR, TEAR = FaultKind.KILL, FaultKind.DROP, FaultKind.ERROR, FaultKind.TEAR


class FaultType(NamedTuple):
    """A fault that has no place yet. Its title has a gap for one."""

    title: str
    what: FaultKind
    lands: Lands = Lands.NOW
    detail: object = None


TORN_TITLE = "Death in the next local write after {}"
TORN_WRITES = {f"{TORN}-{at}": FaultType(TORN_TITLE, TEAR, detail=at) for at in TEARS}
# Here and in each list, those that are likeliest to find something come first.
AT_A_WRITE = {
    "kill-landed": FaultType("A kill after {} lands", KILL),
    "drop": FaultType("The reply to {} is dropped", DROP),
    "503-before": FaultType("A 503 for {}, which never lands", ERROR, Lands.NEVER, 503),
    TIMEOUT: FaultType("The reply to {} is held until the client gives up", FaultKind.STALL),
    "kill-before": FaultType("A kill before the service sees {}", KILL, Lands.NEVER),
    "second-copy-request": FaultType(
        "A second copy runs while {} is on its way", FaultKind.SLOW_REQUEST
    ),
    "second-copy-reply": FaultType(
        "A second copy runs before the reply to {}", FaultKind.SLOW_REPLY
    ),
    "late": FaultType("{} gets no reply, and lands after the retry", DROP, Lands.LATE),
    "503-landed": FaultType("A 503 after {} lands", ERROR, Lands.NOW, 503),
    "429": FaultType("A 429 for {}, which never lands", ERROR, Lands.NEVER, 429),
    "kill-after-reply": FaultType("A kill just after the reply to {}", FaultKind.KILL_AFTER),
    **TORN_WRITES,
}
FAULT_TYPES = AT_A_WRITE | {
    "kill-at-read": FaultType("A kill at {}", KILL, Lands.NEVER),
    "drop-before": FaultType("The line drops before {} lands", DROP, Lands.NEVER),
}
AT_A_READ = ["kill-at-read", "503-before", "second-copy-reply", "429", *TORN_WRITES]
AT_A_TURN = ["kill-landed", "drop", "kill-before", "second-copy-reply"]
IF_IT_MADE_AN_EFFECT = ["drop-before", "second-copy-request", "kill-after-reply", *TORN_WRITES]
# A file leaves faults out by their kind, with which their names begin.
KIND_OF = {name: next((k for k in (TORN, COPY, "drop") if k in name), name) for name in FAULT_TYPES}
KINDS = [*dict.fromkeys(KIND_OF.values()), TWICE, ASKED_AGAIN]
IN_DOUBT = ("kill-before", "kill-landed", "drop")  # After these, an agent must find out, or guess.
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


class Faults(NamedTuple):
    skip: Collection[str]
    hold: float

    def names_at(self, place: Place) -> list[str]:
        names = list(AT_A_WRITE) if place.might_write else AT_A_READ
        if place.is_a_turn:
            names = AT_A_TURN + (IF_IT_MADE_AN_EFFECT if place.made_an_effect else [])
        if place.point == START:  # What is saved before the first request is torn from here.
            names = list(TORN_WRITES)
        return [name for name in names if KIND_OF[name] not in self.skip]

    def fault(self, name: str, point: Point) -> Fault:
        _, what, lands, detail = FAULT_TYPES[name]
        return Fault(point, what, lands, self.hold if name == TIMEOUT else detail)

    def one_by_one(self, places: Sequence[Place]) -> Iterator[Schedule]:
        """First at the requests that made an effect, and the likeliest faults first."""
        chosen = [(n, name, p) for p in places for n, name in enumerate(self.names_at(p))]
        for _, name, place in sorted(chosen, key=lambda c: (not c[2].made_an_effect, c[0])):
            steps = _troubled([self.fault(name, place.point)], Deliver())
            title = FAULT_TYPES[name].title.format(
                "it starts" if place.point == START else place.point
            )
            yield Schedule(f"{name}/{place.point}", title, [*steps, Deliver()])
        if TWICE not in self.skip:
            yield Schedule(TWICE, "The job is delivered twice", [Deliver(), Deliver()])

    def in_recovery(self, first: Schedule, launch: int, place: Place) -> Iterator[Schedule]:
        """A second fault, at a request with which a launch recovers from the first."""
        for name in self.names_at(place):
            if name in ("503-before", "kill-landed"):
                steps = [step for step in first.steps if isinstance(step, Deliver)]
                faults = [*steps[launch - 1].faults, self.fault(name, place.point)]
                steps[launch - 1] = Deliver(faults=faults)
                title = f"{first.title}. {FAULT_TYPES[name].title.format(place.point)}"
                yield Schedule(f"{first.name}+{name}/{place.point}", title, [*steps, Deliver()])

    def at_random(self, places: Sequence[Place]) -> Draw | None:
        """A timeout is left out: it is slow, and to its client much like a drop."""
        quick = self._replace(skip=[*self.skip, TIMEOUT])
        open_places = list(filter(quick.names_at, places))
        return partial(quick._draw, open_places) if open_places else None

    def _draw(self, places: list[Place], choose: Chooser) -> Schedule:
        """Up to three troubled deliveries, and then quiet ones."""
        steps: list[Step] = []
        for _ in range(choose.chance.choice([1, 2, 2, 3])):
            faults, second_copy = self._trouble(places, choose), Deliver()
            if faults[0].what in HOLDS and choose("the copy", works=1, fails=2) == "fails":
                second_copy = Deliver(faults=self._trouble(places, choose))
            steps += _troubled(faults, second_copy)
        steps.append(Deliver())
        if choose("ending", once=2, twice=1) == "twice":
            steps += [Resume.LATE, Deliver()]
        return Schedule("", "", steps)

    def _trouble(self, places: list[Place], choose: Chooser) -> list[Fault]:
        weights = [8 if p.made_an_effect else 2 if p.might_write else 1 for p in places]
        (place,) = choose.chance.choices(places, weights)
        name, point = choose.chance.choice(self.names_at(place)), place.point
        choose.note(f"{KIND_OF[name]} at {point}")
        faults = [self.fault(name, point)]
        if FAULT_TYPES[name].what in (DROP, ERROR):  # The client lives, and may try again.
            retries = [Point(point.request, point.number + more) for more in range(1, 6)]
            then = choose("its retry", works=1, fails_too=1, meets_another=1)
            if then == "fails_too":
                faults += [self.fault(name, retry) for retry in retries]
            if then == "meets_another":
                faults.append(self.fault(choose.chance.choice(self.names_at(place)), retries[0]))
        return faults


def _troubled(faults: list[Fault], second_copy: Deliver) -> list[Step]:
    first = Deliver(faults=faults)
    return [first, second_copy, Resume.HELD] if faults[0].what in HOLDS else [first]
