"""The crashtest's example, and agents to put in its place."""

import contextlib

from project.lab.tests.support import quay, scratch

FAULT, FIX = 'key = call["id"]', "key = ticket"
PLUMBING = """
import os, pathlib, socket, sys, time
STATE = pathlib.Path(os.environ["STATE_DIR"])

def refund(key="", more=""):
    port = int(os.environ["PAYMENTS_URL"].split(":")[2].split("/")[0])
    head = f"POST /v1/refunds HTTP/1.0\\r\\nContent-Length: 2\\r\\nIdempotency-Key: {key}\\r\\n"
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(f"{head}{more}\\r\\n{{}}".encode())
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
