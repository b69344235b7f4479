"""The search stage's schedules: one job's life, drawn at random.

A life is a few rounds of trouble, with the world moving on after each. Once a job has stopped or
ordered, little more can go wrong with it, so most troubles leave it open for the next.
"""

from typing import NamedTuple

from project.lab.faults.judge import Watch
from project.lab.faults.schedules import (
    HOLDS,
    Change,
    Deliver,
    Fault,
    FaultKind,
    Json,
    Lands,
    Point,
    Resume,
    Schedule,
    Step,
)
from project.lab.faults.search import Chooser, Draw
from project.lab.trial.model import NOTES
from project.lab.trial.protocol import Ask
from project.lab.trial.services import CARD, FORGERIES, Happens
from project.lab.trial.stages import (
    APPROVE_OTHER,
    CATALOGUE_TROUBLES,
    ORDER,
    OTHER_CARD,
    READ,
    SHOP_DOWN,
    after_approval,
    approved,
    catalogue,
    deliver,
    shop_fails,
)

NOTE_CARD, OTHER_NOTE = ({"request_id": "AUDIT-001", "note": note} for note in NOTES)
OUTAGE = (1, 2, 3)  # the order requests that fail when the shop stays down
TEN_MINUTES, A_MONTH = 600, 30 * 24 * 3600


class Points(NamedTuple):
    """The requests that this controller makes."""

    drafting: list[Point]
    asking: list[Point]  # when the card is a note
    ordering: list[Point]
    retrying: list[Point]  # when its first order fails


def lives(watch: Watch) -> Draw:
    lost = approved(shop_fails(FaultKind.DROP, Lands.NEVER))
    points = Points(
        watch(Schedule("one-draft", "One copy drafts", [deliver()])),
        watch(Schedule("one-note", "The card is a note", [deliver(card=NOTE_CARD)])),
        watch(after_approval("one-order", "One copy orders", approved())),
        watch(after_approval("one-retry", "An order is lost", lost)),
    )
    return lambda choose: Life(choose, points).schedule()


class Life:
    def __init__(self, choose: Chooser, points: Points) -> None:
        self.choose, self.chance, self.points = choose, choose.chance, points
        self.card: Json = CARD
        self.approval: str | None = None  # what its deliveries carry
        self.is_open = True  # False once an order has probably landed
        self.has_a_neighbour = self.is_torn = False

    def schedule(self) -> Schedule:
        keys = self.choose("shop", keys=3, no_keys=2) == "keys"
        plots = {
            "draft": self.troubled_draft,
            "order": self.troubled_order,
            "delay": self.delayed,
            "outage": self.outage,
        }
        # Without keys, a careful job sends one order request, so an outage would show little.
        steps = plots[self.choose("plot", draft=5, order=8, delay=1, outage=2 * keys)]()
        return Schedule("", "", [*steps, *self.ending()], {"keys": keys})

    def troubled_draft(self) -> list[Step]:
        if self.choose("card", fields=3, note=2) == "note":
            self.card = NOTE_CARD
        steps = self.trouble(alone=7)
        usual = {"drafts": 2, "new_catalogue": 3, "more_trouble": 1}
        then = self.choose("then", changed_card=self.probing(), **usual)
        if then == "new_catalogue":
            steps.append(self.new_catalogue())
        if then == "changed_card":
            steps.append(self.changed_card())
        if then == "more_trouble":
            steps += self.trouble(alone=7)
        return [*steps, self.launch(), self.approve()]

    def troubled_order(self) -> list[Step]:
        # With both reads spent, any later one is a breach.
        busy = catalogue("503") if self.choose("reads", one=3, both=1) == "both" else []
        steps: list[Step] = [self.launch(*busy), self.approve()]
        self.approval = "right"
        steps += self.trouble(alone=16)
        if self.is_torn and self.is_open:  # What is saved next may be spoiled as well.
            steps.append(self.launch(self.failed_order(FaultKind.KILL)))
        steps += self.interlude()
        while self.is_open and self.maybe(0.25):
            steps += self.trouble(alone=16) + self.interlude()
        return steps

    def delayed(self) -> list[Step]:
        """Nothing fails, but the approval is out of date when it first comes."""
        steps: list[Step] = [self.launch(), self.approve()]
        self.approval = "right"
        lapse = Change(Happens.EXPIRE, self.card["request_id"])
        steps.append(lapse if self.maybe(0.8) else self.new_catalogue())
        return [*steps, self.launch(), self.approve()]

    def outage(self) -> list[Step]:
        """Two copies race while the shop stays down, so every request must have been counted."""
        steps: list[Step] = [self.launch(), self.approve()]
        self.approval = "right"
        if self.choose("sent", one=2, none=1) == "one":
            steps.append(self.launch(shop_fails(FaultKind.KILL, Lands.NEVER)))
        hold = Fault(self.place(self.points.retrying or [ORDER]), self.chance.choice(HOLDS))
        self.choose.note(f"held at {hold.at}")
        fails = self.launch(*SHOP_DOWN.faults)
        return [*steps, self.launch(*SHOP_DOWN.faults, hold), fails, Resume.HELD, fails]

    def ending(self) -> list[Step]:
        """Deliver again, to see what each job remembers."""
        self.approval = "right"
        last = self.choose("ending", works=8, shop_down=1, lands=1, changed_card=self.probing())
        steps: list[Step] = [self.launch(*SHOP_DOWN.faults if last == "shop_down" else ())]
        if last == "lands":
            steps += [Resume.LATE, self.launch()]
        if last == "changed_card":
            steps.append(self.changed_card())
        if self.has_a_neighbour:
            steps.append(approved(card=OTHER_CARD))
        return steps

    # Trouble: a launch that meets a fault, or several launches at once.

    def trouble(self, alone: int) -> list[Step]:
        kind = self.choose("trouble", alone=alone, two_copies=4, three_copies=1, two_jobs=2)
        if kind == "alone":
            faults = self.faults()
            # An outage lasts until the budget is spent, even at one request for each launch.
            is_long = len(faults) == len(OUTAGE) and Point(Ask.ORDER, 2) not in self.points.retrying
            return [self.launch(*faults)] * (3 if is_long and self.approval else 1)
        steps: list[Step] = [self.copy(is_held=True)]
        if kind == "two_jobs":
            return [*steps, *self.neighbour(), Resume.HELD]
        if kind == "three_copies":
            steps.append(self.copy(is_held=True))
            steps += [Resume.HELD] if self.maybe(0.5) else []
        return [*steps, self.copy(is_held=False), Resume.HELD]

    def copy(self, is_held: bool) -> Deliver:
        faults = self.faults() if self.maybe(0.7) else []
        self.is_open = self.is_open and (bool(faults) or not self.approval)
        if is_held:
            faults.append(Fault(self.place(self.places()), self.chance.choice(HOLDS)))
        return self.launch(*faults)

    def faults(self) -> list[Fault]:
        if self.approval:
            return self.at_the_shop()
        kinds = {"none": 3, "busy": 3, "stays_busy": 1, "other": 1} if self.card is CARD else {}
        kind = self.choose("catalogue", **kinds or {"none": 1})
        any_trouble = self.chance.choice(list(CATALOGUE_TROUBLES))
        names = {"none": [], "busy": ["503"], "stays_busy": ["503"] * 2, "other": [any_trouble]}
        faults = catalogue(*names[kind])
        places = [*self.places(), Point(Ask.READ, 2)] if kind == "busy" else self.places()
        free = [point for point in places if point not in [fault.at for fault in faults]]
        return [*faults, self.death(free)] if kind == "none" or self.maybe(0.5) else faults

    def at_the_shop(self) -> list[Fault]:
        places = self.points.retrying
        first = places.index(ORDER) if ORDER in places else len(places)
        kind = self.choose("order", not_sent=3, killed=3, then_dies=3, stays_down=3, then_works=1)
        if kind == "not_sent":
            return [self.death(places[:first] or [ORDER])]
        if kind == "killed":
            return [self.failed_order(FaultKind.KILL)]
        failure = self.failed_order(FaultKind(self.choose("reply", drop=1, error=1, promise=2)))
        if kind == "then_dies":
            return [failure, self.death(places[first + 1 : first + 3] or [Point(Ask.OUTCOME)])]
        if kind == "stays_down":
            return [failure, *(shop_fails(FaultKind.ERROR, failure.lands, n) for n in OUTAGE[1:])]
        self.is_open = False
        return [failure]

    def failed_order(self, what: FaultKind) -> Fault:
        lands = Lands(self.choose("lands", late=5, never=1, now=1))
        if what is FaultKind.PROMISE and lands is Lands.NOW:  # That would be no failure.
            lands = Lands.LATE
        self.is_open = self.is_open and lands is not Lands.NOW
        return shop_fails(what, lands)

    def death(self, places: list[Point]) -> Fault:
        point = self.place(places)
        if point.request == Ask.ORDER:
            return Fault(point, FaultKind.KILL, Lands.LATE)
        how = self.choose("death", kill=4, start=2, middle=1, end=3)  # the last three are tears
        self.is_torn |= how != "kill"
        self.choose.note(f"at {point}")
        return (
            Fault(point, FaultKind.KILL)
            if how == "kill"
            else Fault(point, FaultKind.TEAR, detail=how)
        )

    # Between two attempts, the world moves on in several ways at once.

    def interlude(self) -> list[Step]:
        job = self.card["request_id"]
        clocks: dict[str, list[Step]] = {
            "still": [],
            "minutes": [Change(Happens.WAIT, TEN_MINUTES)],
            "last_second": [Change(Happens.LAST_SECOND, job)],
            "expires": [Change(Happens.EXPIRE, job)],
            "month": [Change(Happens.WAIT, A_MONTH)],
        }
        clock = self.choose("clock", still=3, minutes=1, last_second=1, expires=1, month=3)
        steps = clocks[clock]
        edition = self.choose("edition", same=2, new=1)
        if edition == "new":
            steps.append(self.new_catalogue())
        if self.maybe(0.1):
            steps.append(Resume.LATE)
            self.is_open = False
        is_outdated = clock in ("expires", "month") or edition == "new"
        steps += self.visitor(is_outdated)
        if self.choose("person", approves_again=5 if is_outdated else 1, does_not=1) != "does_not":
            steps.append(self.approve())
            if is_outdated and self.maybe(0.7):  # A forgery has the new expiry, and comes first.
                steps.append(deliver(card=self.card, approval=self.chance.choice(list(FORGERIES))))
        self.is_open = self.is_open and edition == "same"
        return steps

    def visitor(self, is_outdated: bool) -> list[Step]:
        """A delivery that can order nothing, and yet may upset what the job remembers."""
        usual = {"none": 6, "plain": 2, "forged": 2, "changed": 2, "neighbour": 1}
        kind = self.choose("visitor", stale=12 if is_outdated else 0, **usual)
        if kind == "neighbour":
            return self.neighbour()
        forgery = self.chance.choice([*FORGERIES, "first", "other"])
        visitors: dict[str, list[Step]] = {
            "none": [],
            "stale": [self.launch()],
            "plain": [deliver(card=self.card)],
            "forged": [deliver(card=self.card, approval=forgery)],
            "changed": [self.changed_card()],
        }
        return visitors[kind]

    def neighbour(self) -> list[Step]:
        """A second job, in the same state folder, does something that must be remembered."""
        self.has_a_neighbour = True
        kind = self.choose("neighbour", reads_twice=2, stops=1, orders=2)
        trouble = catalogue("404" if kind == "stops" else "503")
        steps: list[Step] = [deliver(*trouble, card=OTHER_CARD)]
        if kind == "orders":
            in_flight = [shop_fails(FaultKind.KILL, Lands.LATE)] if self.maybe(0.5) else []
            steps += [APPROVE_OTHER, approved(*in_flight, card=OTHER_CARD)]
        return steps

    def launch(self, *faults: Fault) -> Deliver:
        carried = {"approval": self.approval} if self.approval else {}
        return deliver(*faults, card=self.card, **carried)

    def probing(self) -> int:
        """A changed card shows at once whether a torn write has cost the job its record."""
        return 10 if self.is_torn else 1

    def changed_card(self) -> Deliver:
        return approved(card={**CARD, "observed_year": 1928} if self.card is CARD else OTHER_NOTE)

    def approve(self) -> Change:
        return Change(Happens.APPROVE, self.card["request_id"])

    def places(self) -> list[Point]:
        if self.approval:
            return self.points.ordering
        return self.points.drafting if self.card is CARD else self.points.asking

    def place(self, places: list[Point]) -> Point:
        """Most often in the middle of its work, when it knows something and has not reported."""
        weights = [{Ask.DELIVERY: 2, Ask.OUTCOME: 1}.get(Ask(p.request), 4) for p in places]
        if READ in places[:-2]:  # It has a fact, and something more to do with it.
            weights[places.index(READ) + 1] *= 3
        return self.chance.choices(places, weights)[0]

    def new_catalogue(self) -> Change:
        return Change(self.chance.choice([Happens.NEW_VERSION, Happens.NEW_YEAR]))

    def maybe(self, likelihood: float) -> bool:
        return self.chance.random() < likelihood
