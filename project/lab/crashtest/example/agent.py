"""A refund agent for a fictional shop. It sends a key, retries, and remembers what it has done.

Can it pay twice? Run `quay crashtest` in this folder, and then mend the line that is marked.
"""

import json
import os
import sys
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen


def post(url: str, body: object, key: str = "") -> Any:
    headers = {"Content-Type": "application/json"} | ({"Idempotency-Key": key} if key else {})
    for _ in range(3):
        try:
            with urlopen(Request(url, json.dumps(body).encode(), headers), timeout=3) as reply:
                return json.load(reply)
        except (OSError, HTTPException) as error:
            print(f"{url}: {error}")
    sys.exit("Giving up. The queue will deliver this job again.")


def refund(ticket: str, call: dict[str, Any]) -> Any:
    key = call["id"]  # The fault. A model gives each call a new ID. The fix: key = ticket
    order = json.loads(call["function"]["arguments"])
    return post(f"{os.environ['PAYMENTS_URL']}/refunds", order, key)


def handle(ticket: str) -> None:
    done = Path(os.environ["STATE_DIR"], f"{ticket}.done")
    if done.exists():
        return
    messages = [{"role": "user", "content": ticket}]
    for _ in range(4):
        reply = post(f"{os.environ['MODEL_URL']}/chat/completions", {"messages": messages})
        message = reply["choices"][0]["message"]
        if not message.get("tool_calls"):
            return done.touch()
        messages.append(message)
        for call in message["tool_calls"]:
            result = json.dumps(refund(ticket, call))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    sys.exit("The model did not finish.")


if __name__ == "__main__":
    handle(sys.argv[1])
