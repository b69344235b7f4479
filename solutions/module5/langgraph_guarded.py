"""The graph of langgraph_plain.py, unchanged, inside the lesson's four guards.

Needs the packages langgraph, langgraph-checkpoint-sqlite and openai, and langgraph_plain.py
in the same folder. Everything in this file is an addition:

1. Budgets are charged on disk before each call.
2. The intent to order is on disk before the order leaves.
3. Only one copy works on a job at a time.
4. Only the shop's list says whether an order has landed.

    python3 -m project trial solutions/module5/langgraph_guarded.py
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote

import langgraph_plain as plain
from langgraph_plain import Json, OrderUnconfirmed, Stop, call

LOCK_SECONDS = 3600


def charge(request_id: str, kind: str, limit: int) -> bool:
    """Guard 1. Pay for a request before making it. A kill can then waste one, but never earn one.

    The count is kept outside the graph's state. A node's update is saved only when it returns,
    and a separate node that paid first would not run again when the calling node is resumed.
    """
    path = os.path.join(os.environ["QUAY_STATE"], "budgets.db")
    with closing(sqlite3.connect(path, timeout=60)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS charges (request_id, kind)")
        count = "SELECT count(*) FROM charges WHERE request_id = ? AND kind = ?"
        allowed = db.execute(count, [request_id, kind]).fetchone()[0] < limit
        if allowed:
            db.execute("INSERT INTO charges VALUES (?, ?)", [request_id, kind])
    return allowed


@contextmanager
def only_copy(request_id: str) -> Iterator[None]:
    """Guard 3. Wait for any other copy, since a checkpointer lets two run one thread at once.

    The lock is an open SQLite transaction, which the system releases if its holder is killed.
    """
    name = hashlib.sha256(request_id.encode()).hexdigest()  # An ID may be no valid file name.
    path = os.path.join(os.environ["QUAY_STATE"], f"{name}.lock")
    with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        yield


def has_landed(request_id: str) -> bool:
    """Guard 4. Ask the shop what it holds. A 201 may be false, and so may a 503."""
    _, reply = call("GET", f"/orders?request_id={quote(request_id)}")
    return bool(reply.get("orders"))


class GuardedServices(plain.Services):
    """The same three calls. Every try passes through here, whether retried or resumed."""

    @property
    def request_id(self) -> str:
        return self.delivery["card"]["request_id"]

    def read_catalogue(self, exhibit_id: str) -> Json:
        if not charge(self.request_id, "read", plain.MAX_READS):
            raise Stop("retry_limit_exhausted")
        return super().read_catalogue(exhibit_id)

    def ask_model(self, messages: list[Json]) -> Json:
        if not charge(self.request_id, "model", plain.MAX_MODEL_CALLS):
            raise Stop("model_budget_exhausted")
        return super().ask_model(messages)

    def place_order(self, order: Json, key: str) -> None:
        # Guard 2. The charge is the record of intent: it tells a resumed node that a request may
        # have left. A shop that ignores keys would print a repeat, so it gets one request.
        limit = plain.MAX_ORDERS if self.delivery["shop_honours_keys"] else 1
        if charge(self.request_id, "order", limit):
            with suppress(OrderUnconfirmed):  # The reply proves nothing either way.
                super().place_order(order, key)
        if not has_landed(self.request_id):
            raise OrderUnconfirmed


def handle(services: GuardedServices) -> Json:
    with only_copy(services.request_id):
        outcome = plain.handle(services)
    # Guard 4 again. An order can land after the thread has ended, or the approval has expired.
    if outcome["status"] == "unknown" and has_landed(services.request_id):
        return {"status": "ordered"}
    return outcome


if __name__ == "__main__":
    _, delivery = call("GET", "/delivery")
    call("POST", "/outcome", handle(GuardedServices(delivery)))
