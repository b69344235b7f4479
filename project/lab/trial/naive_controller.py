"""A careful-looking controller that orders twice. `demo 5` puts it on trial.

It remembers its draft, checks the approval, sends an idempotency key, retries a failure
and confirms its order. Find what is wrong before you run it. To stay short, it takes every
card and catalogue reply on trust.
"""

import json
import os
import uuid
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen


def call(path: str, body: object = None, key: str = "") -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = Request(os.environ["QUAY_URL"] + path, data, {"Idempotency-Key": key} if key else {})
    with urlopen(request) as reply:
        return json.load(reply)


def handle(delivery: dict[str, Any]) -> dict[str, Any]:
    card, approval = delivery["card"], delivery["approval"]
    record = Path(os.environ["QUAY_STATE"], f"{card['request_id']}.json")
    if not record.exists():
        year = call(f"/catalogue/{card['exhibit_id']}")["year"]
        record.write_text(json.dumps({"draft": {**card, "catalogue_year": year}, "digest": new()}))
    job = json.loads(record.read_text())
    if not approval or approval["digest"] != job["digest"]:
        return {"status": "awaiting_review", **job}

    order = {**card, "year": job["draft"]["catalogue_year"]}
    for _ in range(3):
        try:
            call("/orders", order, key=new())
        except (OSError, HTTPException):
            continue
        if call(f"/orders?request_id={card['request_id']}")["orders"]:
            return {"status": "ordered"}
    return {"status": "unknown"}


def new() -> str:
    return uuid.uuid4().hex


if __name__ == "__main__":
    call("/outcome", handle(call("/delivery")))
