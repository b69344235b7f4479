"""The refund agent as a DBOS workflow, with the ticket as its ID, on a SQLite system database.

Needs the package dbos.

DBOS saves each step's result, so the model is not asked again once it has answered. But a step that
is cut short runs again, and DBOS's documentation asks for steps that are idempotent.
"""

import json
from urllib.request import Request, urlopen
from uuid import uuid4

from dbos import DBOS, SetWorkflowID
from job import FIXED, PROMPT, STATE, TICKET, URL, send_refund

# An error that leaves a step ends the workflow for good, and no later delivery can finish it.
step = DBOS.step(retries_allowed=True, max_attempts=10, interval_seconds=0.01)


@step
def ask() -> int:
    body = {"model": "scripted", "input": [{"role": "user", "content": PROMPT}]}
    with urlopen(Request(f"{URL}/responses", json.dumps(body).encode()), timeout=60) as reply:
        (call,) = json.load(reply)["output"]
    return json.loads(call["arguments"])["amount"]


@step
def refund(amount: int) -> str:
    key = DBOS.workflow_id if FIXED else str(uuid4())  # The fix: the key names the job.
    return send_refund(amount, key)


@DBOS.workflow()
def handle() -> str:
    return refund(ask())


database = f"sqlite:///{STATE / 'dbos.sqlite'}"
DBOS(config={"name": "refunds", "system_database_url": database, "enable_otlp": False})
DBOS.launch()  # It takes up whatever an earlier launch left unfinished.
try:
    with SetWorkflowID(TICKET):
        print(handle())
finally:
    DBOS.destroy()
