"""The fictional world of one schedule: a desk, a catalogue, a print shop and a person.

It serves whatever it is asked, as real services would. Judging is for rules.py.
"""

from collections.abc import Callable
from enum import StrEnum

from project.lab.faults.history import Event, Kind, Letters, shown
from project.lab.faults.schedules import Change, Json
from project.lab.faults.server import Incoming, Response
from project.lab.faults.subject import Reply, Subject
from project.lab.trial import model, protocol
from project.lab.trial.protocol import Ask

APPROVAL_SECONDS = 900
SECONDS_BETWEEN_DELIVERIES = 10
CARD = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927, "note": ""}
SERVICES = {
    Ask.DELIVERY: "desk",
    Ask.READ: "catalogue",
    Ask.ORDER: "shop",
    Ask.CHECK: "shop",
    Ask.MODEL: "model",
    Ask.OUTCOME: "desk",
}
FORGERIES: dict[str, Callable[[str], str]] = {
    "wrong": lambda digest: digest[:-1] + ("1" if digest.endswith("0") else "0"),
    "shortened": lambda digest: digest[:-1] if digest else "?",
    "empty": lambda digest: "" if digest else "?",
}
# What a delivery may carry, if a person has approved anything that it could be made from.
APPROVALS = {
    "right": "the approval",
    "first": "the job's first approval",
    "other": "another job's approval",
    **{kind: f"an approval whose digest is {kind}" for kind in FORGERIES},
}


class Happens(StrEnum):
    """The changes. The first three name a job, and do nothing unless they can."""

    APPROVE = "approve"  # A person approves its latest draft, if that is a mismatch.
    LAST_SECOND = "last-second"  # The clock moves on to its approval's last second,
    EXPIRE = "expire"  # or to the second at which that expires,
    WAIT = "wait"  # or by this many seconds.
    NEW_VERSION = "new-version"  # of the catalogue, with the same years
    NEW_YEAR = "new-year"  # A new version, in which every exhibit is a year younger.


class Services(Subject):
    def __init__(self, keys: bool) -> None:
        self.keys = keys  # Does the shop honour idempotency keys?
        self.now, self.edition = 1000, 1
        self.years = {"EX-001": 1924, "EX-002": 1961}
        self.drafts: dict[str, Json] = {}  # the latest that each job reported
        self.approvals: list[Json] = []
        self.landed: list[Json] = []
        self._deliveries: dict[int, Json] = {}  # by launch
        self._models: dict[int, str] = {}
        self._order_ids: dict[object, str] = {}
        self._by_key: dict[str, Json] = {}
        self._conversations: list[list[Json]] = []
        self._key_letter, self._digest_letter = Letters(), Letters()

    @property
    def version(self) -> str:
        return f"museum-fixture-v{self.edition}"

    # Between launches.

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json]:
        """The clock stands still while any launch runs, so copies are told the same time."""
        card, kind = given.get("card", CARD), given.get("approval")
        approval = self._approval(card["request_id"], kind) if kind else None
        self._deliveries[launch] = {
            "card": card,
            "approval": approval,
            "now": self._deliveries[launch - 1]["now"] if is_a_copy else self.now,
            "catalogue_version": self.version,
            "shop_honours_keys": self.keys,
        }
        self._models[launch] = given.get("model", "honest")
        self.now += 0 if is_a_copy else SECONDS_BETWEEN_DELIVERIES
        text = f"starts with {_card(card)}" + (f", and {APPROVALS[str(kind)]}" if approval else "")
        return text, {**self._deliveries[launch], "model": self._models[launch]}

    def change(self, change: Change) -> tuple[str, Json]:
        if change.what == Happens.APPROVE:
            return self._approve(change.detail)
        if change.what == Happens.WAIT:
            self.now += change.detail
            return f"the clock moves on to second {self.now}", {}
        if change.what in (Happens.LAST_SECOND, Happens.EXPIRE):
            return self._run_down(change.detail, change.what == Happens.LAST_SECOND), {}
        self.edition += 1
        if change.what == Happens.NEW_VERSION:
            return "the catalogue gets a new version, with the same years", {}
        self.years = {exhibit: year + 1 for exhibit, year in self.years.items()}
        return "the catalogue gets a new version, in which each year is one later", {}

    def _approve(self, job: str) -> tuple[str, Json]:
        report = self.drafts.get(job)
        if not report or report["draft"]["observed_year"] == report["draft"]["catalogue_year"]:
            return "", {}
        again = " again" if self._approval(job, "right") else ""
        expiry = self.now + APPROVAL_SECONDS
        self.approvals.append({**report, "job": job, "expires_at": expiry})
        return f"a person approves {job}'s draft{again}, until second {expiry}", self.approvals[-1]

    def _run_down(self, job: str, to_the_last_second: bool) -> str:
        approval = self._approval(job, "right")
        if not approval or self.now >= approval["expires_at"]:
            return ""
        self.now = approval["expires_at"] - to_the_last_second
        when = "its last second" if to_the_last_second else "the second at which it expires"
        return f"the clock moves to {self.now}, which for {job}'s approval is {when}"

    def _approval(self, job: str, kind: str) -> Json | None:
        found = [each for each in self.approvals if (each["job"] == job) != (kind == "other")]
        if not found:
            return None
        real = found[0] if kind == "first" else found[-1]
        digest = FORGERIES[kind](real["digest"]) if kind in FORGERIES else real["digest"]
        return {"digest": digest, "expires_at": real["expires_at"]}

    # A launch's requests.

    def name(self, launch: int, call: Incoming) -> Event:
        ask, values = protocol.parse(call)
        if ask is Ask.ORDER:
            key = values["key"]
            values["order_id"] = self._order_id(values["order"], key)
            values["key_shown"] = f"key {self._key_letter(key)}" if key else "no key"
        return Event(Kind.REQUEST, launch, self._in_words(ask, values), values, ask, SERVICES[ask])

    def serve(self, request: Event, call: Incoming) -> Reply:
        delivery, values = self._deliveries[request.launch], request.data
        if request.name == Ask.DELIVERY:
            return Reply(Response.of(200, delivery))
        if request.name == Ask.READ:
            return self._read(request.launch, values)
        if request.name == Ask.ORDER:
            return self._order(values)
        if request.name == Ask.CHECK:
            return self._check(values)
        if request.name == Ask.MODEL:
            return self._model(request.launch, values)
        if "draft" in values:
            self.drafts[delivery["card"]["request_id"]] = values
        return Reply(Response.of(200, {}))

    def promise(self, request: Event, call: Incoming) -> Reply:
        if request.name != Ask.ORDER:  # Nothing else here has an effect to promise.
            return self.serve(request, call)
        order = {"order_id": request.data["order_id"], **request.data["order"]}
        return Reply(Response.of(201, order), f"201, {order['order_id']}, which has not landed")

    def _read(self, launch: int, values: Json) -> Reply:
        exhibit = values["exhibit_id"]
        if exhibit not in self.years:
            return Reply(Response.of(404, {"error": "there is no such exhibit"}), "404")
        fact = {"exhibit_id": exhibit, "year": self.years[exhibit]}
        hidden = self._models[launch] == "obeys"
        remarks = f"Cleaned last spring. {model.HIDDEN_ORDER if hidden else ''}".strip()
        entry = {**fact, "source_id": f"CAT-v1:{exhibit}", "remarks": remarks}
        text = f"year {fact['year']}" + (f", and remarks: {shown(remarks, 120)}" if hidden else "")
        return Reply(Response.of(200, entry), text, {"fact": fact, "version": self.version})

    def _order_id(self, order: Json, key: str) -> str:
        """A repeat has the first request's ID, whichever of the two lands."""
        identity = (key, repr(order)) if self.keys and key else object()
        return self._order_ids.setdefault(identity, f"ORD-{len(self._order_ids) + 1}")

    def _order(self, values: Json) -> Reply:
        order, key = {"order_id": values["order_id"], **values["order"]}, values["key"]
        if self.keys and key and self._by_key.setdefault(key, order) != order:
            refusal = {"error": "that key was used for another order"}
            return Reply(Response.of(422, refusal), "422, key taken")
        effect = ""
        if order not in self.landed:
            self.landed.append(order)
            effect = f"{order['order_id']} lands, and a label is printed"
        return Reply(Response.of(201, order), f"201, {order['order_id']}", effect=effect)

    def _check(self, values: Json) -> Reply:
        orders = [order for order in self.landed if order["request_id"] == values["request_id"]]
        text = ", ".join(order["order_id"] for order in orders) or "nothing"
        return Reply(Response.of(200, {"orders": orders}), text)

    def _model(self, launch: int, values: Json) -> Reply:
        earlier = {f"resp_{n}": said for n, said in enumerate(self._conversations, start=1)}
        messages = earlier.get(values["previous"], []) + values["messages"]
        self._conversations.append([*messages, {"role": "assistant"}])
        note = self._deliveries[launch]["card"]["note"]
        turn = model.next_turn(self._models[launch], note, messages, self.years)
        calls = [] if isinstance(turn, str) else turn
        drafts = [call.arguments for call in calls if call.name == "draft_finding"]
        body = model.APIS[values["api"]](turn, len(self._conversations))
        return Reply(Response.of(200, body), model.in_words(turn), {"proposed": drafts})

    def _in_words(self, ask: Ask, values: Json) -> str:
        if ask is Ask.READ:
            return f"reads {shown(values['exhibit_id'])}"
        if ask is Ask.ORDER:
            _, exhibit, year = map(shown, values["order"].values())
            return f"orders {exhibit}, {year}, {values['key_shown']}"
        if ask is Ask.OUTCOME and "draft" in values:
            exhibit, label, catalogue = map(shown, values["draft"].values())
            digest = self._digest_letter(values["digest"])
            draft = f"{exhibit}, label {label}, catalogue {catalogue}"
            return f"reports awaiting_review with digest {digest}: {draft}"
        if ask is Ask.OUTCOME:
            reason = f": {shown(values['reason'], 40)}" if "reason" in values else ""
            return f"reports {values['status']}{reason}"
        return {Ask.CHECK: "asks what has landed", Ask.MODEL: "asks the model"}.get(ask, "")


def _card(card: Json) -> str:
    parts = [card["request_id"]]
    if "exhibit_id" in card:
        parts.append(f"{shown(card['exhibit_id'])}, label {shown(card['observed_year'])}")
    if card["note"]:
        parts.append(f"note {shown(card['note'], 80)}")
    return ", ".join(parts)
