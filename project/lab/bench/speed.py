"""Benchmarks. Each times the lab beside a baseline in the same run, in seconds.

The audit's floor works on a new job's snapshot: one INSERT, then four rounds of read, parse, change
and conditional UPDATE. Each of the five is its own transaction with a history row. The audit is
`Engine.start` and `Engine.run` through the public code, with no cache. Each side gets 101 turns of
50.
"""

import json
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import count, islice
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from project.engine import Engine
from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.lab.bench.checker import check, classroom, written
from project.lab.bench.crashtest import crashtest
from project.lab.bench.trial import trial
from project.lab.environment import clean_environment
from project.lab.places import PACKAGE
from project.workflow import Request

BATCH = 50
Timings = dict[str, float]  # the baseline first, then what is compared with it


def audit() -> Timings:
    """One audit, start to REVIEW with history, beside bare sqlite3 and json."""
    state = Engine().start(Request("AUDIT-0", "EX-001", 1927))  # about 500 bytes of JSON
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE jobs (id TEXT PRIMARY KEY, revision INTEGER, state TEXT)")
        db.execute(
            "CREATE TABLE history"
            " (id TEXT, revision INTEGER, state TEXT, PRIMARY KEY (id, revision))"
        )
        engine, names = Engine(), _names()
        return _alternate(
            {
                "floor": lambda: _floor(db, state, names, BATCH),
                "audit": lambda: _audits(engine, names, BATCH),
            },
            per=BATCH,
        )


def scale() -> Timings:
    """One audit in a new store, and in a store that holds 100,000 jobs."""
    small, large, names = Engine(), Engine(), _names()
    _audits(large, names, 100_000)
    return _alternate(
        {
            "new store": lambda: _audits(small, names, BATCH),
            "100,000 jobs": lambda: _audits(large, names, BATCH),
        },
        per=BATCH,
    )


def startup() -> Timings:
    """A bare interpreter, and the first two demos from start to finish."""
    return _alternate(
        {
            "bare Python": _child("-c", "pass"),
            "demo.py": _child("project/demo.py"),
            "advanced_demo.py": _child("project/advanced_demo.py"),
            "quay demo 2": _child("-m", "project", "demo", "2"),
        },
        turns=21,
    )


def matrix() -> Timings:
    """A bare interpreter, and the offline pack of 24 cells from start to finish."""

    def pack() -> None:
        with TemporaryDirectory() as folder:
            _child("-m", "project", "incident", "benchmark", "--out", folder)()

    return _alternate({"bare Python": _child("-c", "pass"), "24 cells": pack}, turns=5)


def evaluator() -> Timings:
    """Evaluating an answer of 10,000 characters, and one of 100,000."""
    incident = load("INC-001")
    text = incident.evidence() * 100
    work = {f"{n:,} characters": partial(evaluate, incident, text[:n]) for n in (10_000, 100_000)}
    return _alternate(work, turns=5)


BENCHMARKS: dict[str, Callable[[], Timings]] = {
    benchmark.__name__: benchmark
    for benchmark in (
        audit,
        scale,
        startup,
        check,
        classroom,
        written,
        matrix,
        evaluator,
        trial,
        crashtest,
    )
}


def _audits(engine: Engine, names: Iterator[str], number: int) -> None:
    for name in islice(names, number):
        engine.start(Request(name, "EX-001", 1927))
        engine.run(name)


def _floor(db: sqlite3.Connection, state: object, names: Iterator[str], number: int) -> None:
    for name in islice(names, number):
        with db:
            row = (name, 0, json.dumps(state))
            db.execute("INSERT INTO jobs VALUES (?, ?, ?)", row)
            db.execute("INSERT INTO history VALUES (?, ?, ?)", row)
        for revision in range(4):
            job = json.loads(
                db.execute("SELECT state FROM jobs WHERE id = ?", (name,)).fetchone()[0]
            )
            job["steps"] += 1
            text = json.dumps(job)
            with db:
                db.execute(
                    "UPDATE jobs SET revision = ?, state = ? WHERE id = ? AND revision = ?",
                    (revision + 1, text, name, revision),
                )
                db.execute("INSERT INTO history VALUES (?, ?, ?)", (name, revision + 1, text))


def _child(*arguments: str) -> Callable[[], object]:
    command = [sys.executable, *arguments]
    settings: dict[str, Any] = {"cwd": PACKAGE.parent, "env": clean_environment()}
    return partial(subprocess.run, command, capture_output=True, check=True, **settings)


def _names() -> Iterator[str]:
    return (f"AUDIT-{number}" for number in count())


def _alternate(work: Mapping[str, Callable[[], object]], per: int = 1, turns: int = 101) -> Timings:
    """Take turns, so that a busy moment slows every side, and keep the medians."""
    rounds = [{name: _seconds(task) for name, task in work.items()} for _ in range(turns)]
    return {name: median(timings[name] for timings in rounds) / per for name in work}


def _seconds(task: Callable[[], object]) -> float:
    began = perf_counter()
    task()
    return perf_counter() - began
