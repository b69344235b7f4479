"""The crashtest's example, and agents to put in its place."""

import contextlib
import json

from project.lab.crashtest.faults import KINDS
from project.lab.tests.support import quay, scratch

FAULT, FIX = 'key = call["id"]', "key = ticket"
REFUND = "payments.POST.refunds-1"
PLUMBING = """
import os, pathlib, socket, sys, time
STATE = pathlib.Path(os.environ["STATE_DIR"])

def refund(key="", more="", to="ada", url=os.environ["PAYMENTS_URL"]):
    port, body = int(url.split(":")[2].split("/")[0]), '{"to": "%s"}' % to
    head = f"POST /v1/refunds HTTP/1.0\\r\\nContent-Length: {len(body)}\\r\\n"
    more += f"Idempotency-Key: {key}\\r\\n"
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(f"{head}{more}\\r\\n{body}".encode())
        return b" 200 " in connection.recv(999)

def is_first(name):
    try:
        (STATE / name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
"""


def example(test, agent=None, above=""):
    """Write it, and go there. `agent` is a few lines, and `above` goes at the top of its file."""
    folder = scratch(test) / "my agent"
    test.assertEqual(quay("crashtest", "--example", folder).code, 0)
    test.enterContext(contextlib.chdir(folder))
    if agent:
        (folder / "agent.py").write_text(PLUMBING + agent)
    edit(folder / "crashtest.toml", "format = 1", above)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def only(*kinds):
    return f"hold = 0.2\nskip = {json.dumps([kind for kind in KINDS if kind not in kinds])}"


def statuses(*flags):
    """The exit code, and each schedule's status. A fault at the refund is named by its kind."""
    ran = quay("crashtest", "--json", "--schedules", 0, *flags)
    assert ran.out, ran.err
    rows = ran.json["schedules"]
    return ran.code, {row["name"].removesuffix(f"/{REFUND}"): row["status"] for row in rows}
