"""Benchmarks that run in this process.

The audit's floor works on a new job's snapshot: one INSERT, then four rounds of read, parse, change
and conditional UPDATE. Each of the five is its own transaction with a history row. The audit is
`Engine.start` and `Engine.run` through the public code, with no cache. Each side gets 101 turns of
50.
"""

import json
import sqlite3
from contextlib import closing
from functools import partial
from itertools import count, islice

from project.engine import Engine
from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.lab.bench.timing import Timings, alternate
from project.workflow import Request

TURNS, BATCH = 101, 50
NAMES = (f"AUDIT-{number}" for number in count())
TABLES = """
    CREATE TABLE jobs (id TEXT PRIMARY KEY, revision INTEGER, state TEXT);
    CREATE TABLE history (id TEXT, revision INTEGER, state TEXT, PRIMARY KEY (id, revision));
"""


def audit() -> Timings:
    """One audit, start to REVIEW with history, beside bare sqlite3 and json."""
    state = Engine().start(Request("AUDIT-0", "EX-001", 1927))  # about 500 bytes of JSON
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(TABLES)
        work = {"floor": partial(_floor, db, state), "audit": partial(_audits, Engine())}
        return alternate(work, TURNS, per=BATCH)


def scale() -> Timings:
    """One audit in a new store, and in a store that holds 100,000 jobs."""
    large = Engine()
    _audits(large, 100_000)
    work = {"new store": partial(_audits, Engine()), "100,000 jobs": partial(_audits, large)}
    return alternate(work, TURNS, per=BATCH)


def evaluator() -> Timings:
    """Evaluating an answer of 10,000 characters, and one of 100,000."""
    incident = load("INC-001")
    text = incident.evidence() * 100
    work = {f"{n:,} characters": partial(evaluate, incident, text[:n]) for n in (10_000, 100_000)}
    return alternate(work, turns=5)


def _audits(engine: Engine, number: int = BATCH) -> None:
    for name in islice(NAMES, number):
        engine.start(Request(name, "EX-001", 1927))
        engine.run(name)


def _floor(db: sqlite3.Connection, state: object) -> None:
    for name in islice(NAMES, BATCH):
        with db:
            row = (name, 0, json.dumps(state))
            db.execute("INSERT INTO jobs VALUES (?, ?, ?)", row)
            db.execute("INSERT INTO history VALUES (?, ?, ?)", row)
        for revision in range(4):
            (text,) = db.execute("SELECT state FROM jobs WHERE id = ?", (name,)).fetchone()
            job = json.loads(text)
            job["steps"] += 1
            text = json.dumps(job)
            with db:
                db.execute(
                    "UPDATE jobs SET revision = ?, state = ? WHERE id = ? AND revision = ?",
                    (revision + 1, text, name, revision),
                )
                db.execute("INSERT INTO history VALUES (?, ?, ?)", (name, revision + 1, text))
