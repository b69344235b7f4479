"""What the Python agents share: the job that crashtest gives them, and a payments client."""

import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen

TICKET = sys.argv[1]
FIXED = "--fixed" in sys.argv[2:]
URL = os.environ["SERVICE_URL"]
STATE = Path(os.environ["STATE_DIR"])
PROMPT = f"{TICKET}: my parcel never came. Please refund the 1250 pence."


def send_refund(amount: int, key: str) -> str:
    """Try once. A failure ends the launch, and the queue delivers the job again."""
    body = json.dumps({"ticket": TICKET, "amount": amount}).encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    with urlopen(Request(f"{URL}/refunds", body, headers), timeout=60) as reply:
        return reply.read().decode()
