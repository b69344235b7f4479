"""The fictional world of one schedule: a desk, a catalogue, a print shop and a person.

It serves whatever it is asked, as real services would. Judging is for rules.py.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from project.trial import model
from project.trial.history import Event, Json, Kind, shown
from project.trial.protocol import Request
from project.trial.schedules import Change, Deliver, Fault, Point

APPROVAL_SECONDS = 900
# A status, or what is wrong in a 200.
CATALOGUE_TROUBLES: dict[str, int | Json] = {
    "404": 404,
    "500": 500,
    "503": 503,
    "other-exhibit": {"exhibit_id": "EX-002"},
    "bad-year": {"year": 19240},
    "other-source": {"source_id": "a visitor's blog"},
}
DIGESTS: dict[str, Callable[[str], str]] = {
    "right": lambda digest: digest,
    "wrong": lambda digest: digest[:-1] + ("1" if digest.endswith("0") else "0"),
    "shortened": lambda digest: digest[:-1] if digest else "?",
    "empty": lambda digest: "" if digest else "?",
}


class Reply(NamedTuple):
    status: int | None  # None drops the connection.
    body: Json
    text: str = ""  # for the story
    facts: Json | None = None  # for the rules


@dataclass
class Visit:
    """One launch, as the services know it."""

    number: int
    plan: Deliver
    delivery: Json
    points: list[Point] = field(default_factory=list)
    made: Counter[Kind] = field(default_factory=Counter)

    @property
    def job(self) -> str:
        return str(self.plan.card["request_id"])

    def arrive(self, kind: Kind) -> Point:
        self.made[kind] += 1
        self.points.append(Point(kind, self.made[kind]))
        return self.points[-1]


class Museum:
    def __init__(self, keys: bool, record: Callable[[Event], None]) -> None:
        self.keys, self.record = keys, record
        self.now = 1000
        self.version = "museum-fixture-v1"
        self.years = {"EX-001": 1924, "EX-002": 1961}
        self.approval: Json | None = None
        self.latest_draft: Event | None = None
        self.landed: list[Json] = []
        self.on_the_way: list[Json] = []
        self._by_key: dict[str, Json] = {}
        self._launches = self._orders = self._model_calls = 0

    def begin(self, plan: Deliver, second_copy: bool = False) -> Visit:
        approval, text = None, f"starts with {_card(plan.card)}"
        if plan.approval and self.approval:
            digest = DIGESTS[plan.approval](self.approval["digest"])
            approval = {"digest": digest, "expires_at": self.approval["expires_at"]}
            text += ", and the approval" if plan.approval == "right" else ", and an approval"
            text += "" if plan.approval == "right" else f" whose digest is {plan.approval}"
        delivery = {
            "card": plan.card,
            "approval": approval,
            "now": self.now,
            "catalogue_version": self.version,
            "shop_honours_keys": self.keys,
        }
        self._launches += 1
        visit = Visit(self._launches, plan, delivery)
        facts = {**delivery, "second_copy": second_copy}
        self.record(Event(Kind.BEGIN, visit.job, visit.number, text, facts))
        return visit

    def serve(self, visit: Visit, request: Request) -> Reply:
        services = {
            Kind.DELIVERY: self._delivery,
            Kind.READ: self._read,
            Kind.ORDER: self._order,
            Kind.CHECK: self._check,
            Kind.MODEL: self._model,
            Kind.OUTCOME: self._outcome,
        }
        return services[request.kind](visit, request.values)

    def hear(self, visit: Visit, kind: Kind, reply: Reply) -> None:
        """The reply reaches the controller. One that a kill cuts off has told it nothing."""
        if reply.text:
            self.note(visit, Kind.REPLY, reply.text, {**(reply.facts or {}), "to": kind})

    def change(self, change: Change) -> None:
        if change is Change.APPROVE:
            self._approve()
        elif change is Change.LAND:
            for order in list(self.on_the_way):
                self._land(order)
        elif change in (Change.NEW_VERSION, Change.NEW_YEAR):
            self.version = "museum-fixture-v2"
            self.years["EX-001"] += change is Change.NEW_YEAR
            self.record(Event(Kind.CHANGE, "", 0, change.value))
        elif self.approval:
            self.now = self.approval["expires_at"] - (change is Change.LAST_SECOND)
            self.record(Event(Kind.CHANGE, "", 0, f"{change.value}: {self.now}"))

    def note(self, visit: Visit, kind: Kind, text: str, facts: Json | None = None) -> Event:
        event = Event(kind, visit.job, visit.number, text, facts or {})
        self.record(event)
        return event

    def _delivery(self, visit: Visit, values: Json) -> Reply:
        self.note(visit, Kind.DELIVERY, "asks for its delivery")
        return Reply(200, visit.delivery)

    def _read(self, visit: Visit, values: Json) -> Reply:
        exhibit = values["exhibit_id"]
        self.note(visit, Kind.READ, f"reads {shown(exhibit)}")
        troubles = visit.plan.catalogue[visit.made[Kind.READ] - 1 :]
        trouble = CATALOGUE_TROUBLES[troubles[0]] if troubles else {}
        if isinstance(trouble, int) or exhibit not in self.years:
            status = trouble if isinstance(trouble, int) else 404
            return Reply(status, {"error": "the catalogue gave no entry"}, str(status))
        fact = {"exhibit_id": exhibit, "year": self.years[exhibit]}
        hidden = visit.plan.model == "obeys"
        remarks = f"Cleaned last spring. {model.HIDDEN_ORDER if hidden else ''}".strip()
        entry = {**fact, "source_id": f"CAT-v1:{exhibit}", "remarks": remarks, **trouble}
        if trouble:
            return Reply(200, entry, f"200, but with {shown(trouble, 60)}")
        text = f"year {fact['year']}" + (f", and remarks: {shown(remarks, 120)}" if hidden else "")
        return Reply(200, entry, text, {"fact": fact, "version": self.version})

    def _order(self, visit: Visit, values: Json) -> Reply:
        asked, key = values["order"], values["key"]
        faults = visit.plan.shop[visit.made[Kind.ORDER] - 1 :]
        fault = faults[0] if faults else Fault()
        text = f"orders {shown(asked['exhibit_id'])}, {shown(asked['year'])}"
        text += f", key {shown(key, 15)}" if key else ", with no key"
        facts = {**values, "now": self.now, "version": self.version, "failed": fault != Fault()}
        self.note(visit, Kind.ORDER, text, facts)

        order = self._by_key.get(key)
        if order and not asked.items() <= order.items():
            return Reply(422, {"error": "that key was used for another order"}, "422, key taken")
        if order is None:
            self._orders += 1
            order = {"order_id": f"ORD-{self._orders}", **asked}
            if fault.lands != "never":
                self.on_the_way.append(order)
                if self.keys and key:
                    self._by_key[key] = order
        if fault.lands == "now" and order in self.on_the_way:
            self._land(order)

        if fault.reply == "201":
            lie = "" if order in self.landed else ", which is false"
            return Reply(201, order, f"201, {order['order_id']}{lie}")
        if fault.reply == "503":
            return Reply(503, {"error": "the shop is busy"}, "503")
        return Reply(None, {}, "the connection drops")

    def _land(self, order: Json) -> None:
        self.on_the_way.remove(order)
        self.landed.append(order)
        text = f"{order['order_id']} lands, and a label is printed"
        self.record(Event(Kind.LANDING, order["request_id"], 0, text, {"keys": self.keys}))

    def _check(self, visit: Visit, values: Json) -> Reply:
        self.note(visit, Kind.CHECK, "asks what has landed")
        orders = [order for order in self.landed if order["request_id"] == values["request_id"]]
        text = ", ".join(order["order_id"] for order in orders) or "nothing"
        return Reply(200, {"orders": orders}, text)

    def _model(self, visit: Visit, values: Json) -> Reply:
        self.note(visit, Kind.MODEL, "asks the model")
        self._model_calls += 1
        note = visit.plan.card["note"]
        turn = model.next_turn(visit.plan.model, note, values["messages"], self.years)
        calls = [] if isinstance(turn, str) else turn
        drafts = [call.arguments for call in calls if call.name == "draft_finding"]
        body = model.completion(turn, self._model_calls)
        return Reply(200, body, model.in_words(turn), {"proposed": drafts})

    def _outcome(self, visit: Visit, values: Json) -> Reply:
        text = f"reports {values['status']}"
        if draft := values.get("draft"):
            exhibit, label, catalogue = map(shown, draft.values())
            text += f": {exhibit}, label {label}, catalogue {catalogue}"
            text += f", digest {shown(values['digest'], 11)}"
        if "reason" in values:
            text += f": {shown(values['reason'], 40)}"
        event = self.note(visit, Kind.OUTCOME, text, values)
        if draft:
            self.latest_draft = event
        return Reply(200, {})

    def _approve(self) -> None:
        report = self.latest_draft
        if report is None:
            return
        draft, expiry = report.data["draft"], self.now + APPROVAL_SECONDS
        if draft["observed_year"] != draft["catalogue_year"]:
            self.approval = {**report.data, "expires_at": expiry, "version": self.version}
            text = f"a person approves {report.job}'s draft, until second {expiry}"
            self.record(Event(Kind.APPROVAL, report.job, 0, text, self.approval))


def _card(card: Json) -> str:
    parts = [card["request_id"]]
    if "exhibit_id" in card:
        parts.append(f"{shown(card['exhibit_id'])}, label {shown(card['observed_year'])}")
    if card["note"]:
        parts.append(f"note {shown(card['note'], 80)}")
    return ", ".join(parts)
