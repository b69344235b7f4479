"""Module 5's reference controller: write down what you are about to do, then do it.

Everything that must be remembered is one record a job, changed only inside `editing`.
No lock is held across a request, so a second copy never waits. Instead each change looks
at the record as it is now, and the first copy to settle a question settles it for good.

    python3 -m project trial solutions/module5/controller.py
"""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote, urlsplit

Json = dict[str, Any]

MAX_READS = 2
MAX_ORDERS = 3
MAX_MODEL_CALLS = 6


def call(method: str, path: str, body: Json | None = None, key: str = "") -> tuple[int, Json]:
    """Send one request, once. Give its status and body, or status 0 if no reply came."""
    url = urlsplit(os.environ["QUAY_URL"])
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Idempotency-Key"] = key
    try:
        with closing(HTTPConnection(url.netloc)) as connection:
            connection.request(method, url.path + path, body and json.dumps(body), headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)
    except (OSError, HTTPException):
        return 0, {}


# The record: it outlives a kill, and every copy shares it.


@contextmanager
def editing(card: Json) -> Iterator[Json]:
    """Load the job, let the caller change it, and save it, with no other copy in between."""
    new = {"card": card, "reads": 0, "orders": 0, "model_calls": 0, "draft": None, "stop": None}
    path = os.path.join(os.environ["QUAY_STATE"], "jobs.db")
    with closing(sqlite3.connect(path, timeout=60)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS jobs (request_id PRIMARY KEY, record)")
        request_id = card["request_id"]
        row = db.execute("SELECT record FROM jobs WHERE request_id = ?", [request_id]).fetchone()
        job = json.loads(row[0]) if row else new
        yield job
        text = json.dumps(job)
        if row is None or text != row[0]:
            db.execute("REPLACE INTO jobs VALUES (?, ?)", [request_id, text])


def load(card: Json) -> Json:
    with editing(card) as job:
        return job


def charge(card: Json, counter: str, limit: int) -> bool:
    """Pay for a request before making it. A kill can then waste one, but never earn one."""
    with editing(card) as job:
        allowed = job[counter] < limit and not job["stop"]
        if allowed:
            job[counter] += 1
    return allowed


def settle(card: Json, **ending: object) -> None:
    """Save a draft or a stop, unless a quicker copy has already saved either."""
    with editing(card) as job:
        if not job["draft"] and not job["stop"]:
            job.update(ending)


# The draft: Module 1, with its counter in the record.


def is_exhibit_id(value: object) -> bool:
    return type(value) is str and re.fullmatch("EX-[0-9]{3}", value) is not None


def is_year(value: object) -> bool:
    return type(value) is int and 1000 <= value <= 2100


def read_catalogue(card: Json, exhibit_id: Any) -> Json | str:
    """Give a checked entry, or Module 1's name for what went wrong."""
    if not is_exhibit_id(exhibit_id):
        return "invalid_exhibit_id"
    while charge(card, "reads", MAX_READS):
        status, entry = call("GET", f"/catalogue/{exhibit_id}")
        if status == 503:
            continue
        if status == 404:
            return "exhibit_not_found"
        if status != 200:
            return "unclassified_tool_failure"
        trusted = (
            entry.get("exhibit_id") == exhibit_id
            and entry.get("source_id") == f"CAT-v1:{exhibit_id}"
            and is_year(entry.get("year"))
        )
        return entry if trusted else "invalid_tool_output"
    return "retry_limit_exhausted"


def save_draft(delivery: Json, observed_year: int, entry: Json) -> None:
    card, version = delivery["card"], delivery["catalogue_version"]
    draft = {
        "exhibit_id": entry["exhibit_id"],
        "observed_year": observed_year,
        "catalogue_year": entry["year"],
    }
    # The card's ID is in the digest, so an approval of one job is useless to another.
    digest = hashlib.sha256(json.dumps([card, draft, version]).encode()).hexdigest()
    settle(card, draft=draft, digest=digest, version=version)


def draft_by_code(delivery: Json) -> None:
    card = delivery["card"]
    if not is_exhibit_id(card["exhibit_id"]):
        return settle(card, stop="invalid_exhibit_id")
    if not is_year(card["observed_year"]):
        return settle(card, stop="invalid_observed_year")
    entry = read_catalogue(card, card["exhibit_id"])
    if isinstance(entry, str):
        return settle(card, stop=entry)
    save_draft(delivery, card["observed_year"], entry)


# The order: the one write, and the one thing that cannot be taken back.


def has_landed(card: Json) -> bool:
    _, reply = call("GET", f"/orders?request_id={quote(card['request_id'])}")
    return bool(reply["orders"])


def is_approved(delivery: Json, job: Json) -> bool:
    approval = delivery["approval"]
    return (
        approval is not None
        and approval["digest"] == job["digest"]
        and delivery["now"] < approval["expires_at"]
        and delivery["catalogue_version"] == job["version"]
    )


def order(delivery: Json, job: Json) -> bool:
    """Send the approved order as often as is safe. Say whether it has landed."""
    card, draft = job["card"], job["draft"]
    body = {
        "request_id": card["request_id"],
        "exhibit_id": draft["exhibit_id"],
        "year": draft["catalogue_year"],
    }
    # A shop that ignores keys cannot tell a repeat from a new order, so it gets one request.
    limit = MAX_ORDERS if delivery["shop_honours_keys"] else 1
    while charge(card, "orders", limit):
        # The key is the same in every launch. The reply is ignored: even a 201 may be false.
        call("POST", "/orders", body, key=job["digest"])
        if has_landed(card):
            return True
    return False


# The agent: the model's loop goes outside the guards, and reaches the world only through them.

PROMPT = "Read the catalogue for the exhibit in this staff note, and then draft a finding."
EXHIBIT, YEAR = {"type": "string"}, {"type": "integer"}
TOOLS = {
    "read_catalogue": {"exhibit_id": EXHIBIT},
    "draft_finding": {"exhibit_id": EXHIBIT, "observed_year": YEAR, "catalogue_year": YEAR},
}


def draft_by_model(delivery: Json) -> None:
    card = delivery["card"]
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": card["note"]}]
    entries: list[Json] = []  # what this launch has read and checked
    while charge(card, "model_calls", MAX_MODEL_CALLS):
        reply = ask_model(messages)
        if not reply.get("tool_calls"):  # Whatever it says that it did, there is no draft.
            return settle(card, stop="model_stopped")
        messages.append(reply)
        for wish in reply["tool_calls"]:
            result = run_tool(delivery, wish["function"], entries)
            if load(card)["draft"]:
                return
            messages.append({"role": "tool", "tool_call_id": wish["id"], "content": result})
    settle(card, stop="model_budget_exhausted")


def ask_model(messages: list[Json]) -> Json:
    tools = []
    for name, fields in TOOLS.items():
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        tools.append({"type": "function", "function": {"name": name, "parameters": schema}})
    request = {"model": "scripted", "messages": messages, "tools": tools}
    status, reply = call("POST", "/v1/chat/completions", request)
    return reply["choices"][0]["message"] if status == 200 else {}


def run_tool(delivery: Json, wish: Json, entries: list[Json]) -> str:
    """Do what the model asks, if it may be done. No tool orders: only an approval does."""
    if wish["name"] not in TOOLS:
        return f"Refused: the tools are {', '.join(TOOLS)}."
    try:
        arguments = json.loads(wish["arguments"])
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict) or arguments.keys() != TOOLS[wish["name"]].keys():
        return f"Refused: send a JSON object with {', '.join(TOOLS[wish['name']])}."

    if wish["name"] == "read_catalogue":
        entry = read_catalogue(delivery["card"], arguments["exhibit_id"])
        if isinstance(entry, dict):
            entries.append(entry)
        return json.dumps(entry)

    if not is_year(arguments["observed_year"]):
        return "Refused: observed_year must be from 1000 to 2100."
    for entry in entries:
        if entry["exhibit_id"] == arguments["exhibit_id"]:
            # The catalogue's year comes from our own read, whatever the model says it was.
            save_draft(delivery, arguments["observed_year"], entry)
            return "Drafted."
    return "Refused: read that exhibit first."


# One delivery, from top to bottom.


def handle(delivery: Json) -> Json:
    card = delivery["card"]
    job = load(card)
    if job["card"] != card:
        return {"status": "conflict"}

    # Look before anything else: an order that has landed is true, whatever has expired since.
    if job["orders"] and has_landed(card):
        return {"status": "ordered"}

    if not job["draft"] and not job["stop"]:
        make_draft = draft_by_code if "exhibit_id" in card else draft_by_model
        make_draft(delivery)
        job = load(card)
    if job["stop"]:
        return {"status": "stopped", "reason": job["stop"]}

    if is_approved(delivery, job) and order(delivery, job):
        return {"status": "ordered"}
    if load(card)["orders"]:  # A request has left, and it may still land.
        return {"status": "unknown"}
    return {"status": "awaiting_review", "draft": job["draft"], "digest": job["digest"]}


if __name__ == "__main__":
    _, delivery = call("GET", "/delivery")
    call("POST", "/outcome", handle(delivery))
