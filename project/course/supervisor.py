"""Run trials of a learner's tests in a child process. This contains accidents; it is no sandbox."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from project.places import PACKAGE

MAX_OUTPUT_BYTES = 1_000_000
START = "import sys; sys.path.append(sys.argv.pop()); from project.course.child import main; main()"
Json = dict[str, Any]


@dataclass(frozen=True)
class Limit:
    seconds: float  # for each round of an exercise's tests
    cancelled: Event = field(default_factory=Event)


def run_trials(
    folder: str, sources: dict[str, str], trials: list[Json], limit: Limit
) -> list[Json]:
    """A report a trial. They share a child until one ends it; then the rest get a new one."""
    reports: list[Json] = []
    while len(reports) < len(trials):
        with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            (scratch / folder).mkdir()
            for file, text in {"__init__.py": "", **sources}.items():
                (scratch / folder / file).write_text(text, encoding="utf-8")
            pending = trials[len(reports) :]
            plan = {"folder": folder, "trials": pending, "max_output": MAX_OUTPUT_BYTES}
            text = json.dumps({**plan, "seconds": limit.seconds})
            (scratch / "plan.json").write_text(text, encoding="utf-8")
            trouble = _run_child(scratch, limit)
            for number in range(len(pending)):
                try:
                    reports.append(json.loads(_read(scratch / f"report-{number}.json")))
                except ValueError:
                    where = _read(scratch / "where.txt") or "starting"
                    round_ = _read(scratch / "rounds.txt").strip().rpartition("\n")[2]
                    reports.append({"problem": f"{trouble} while {where} {round_}".strip() + "."})
                    break
    return reports


def _run_child(scratch: Path, limit: Limit) -> str:
    """Give the reason that it ended, for use if it had not finished."""
    command = [sys.executable, "-I", "-S", "-u", "-X", "utf8", "-c", START, str(PACKAGE.parent)]
    environment = {k: v for k, v in os.environ.items() if not re.search("KEY|TOKEN|SECRET", k)}
    with (scratch / "output.txt").open("wb") as output:
        child = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            return _watch(child, scratch, limit, output.fileno())
        finally:
            if sys.platform != "win32":  # End whatever the child started, too.
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()


def _watch(child: subprocess.Popen[bytes], scratch: Path, limit: Limit, output: int) -> str:
    """Wait for the child. Each round of the tests gets the whole time limit."""
    rounds, deadline = "", time.monotonic() + limit.seconds
    while True:
        code = child.poll()
        if os.fstat(output).st_size > MAX_OUTPUT_BYTES:
            return f"Too much output (over {MAX_OUTPUT_BYTES:,} bytes)"
        if code is not None:
            return f"The process ended early (code {code}; os._exit or a crash?)"
        if (now := _read(scratch / "rounds.txt")) != rounds:
            rounds, deadline = now, time.monotonic() + limit.seconds
        if time.monotonic() > deadline:
            return f"Timed out at the time limit of {limit.seconds:g} s (an endless loop?)"
        if limit.cancelled.wait(0.015):
            raise KeyboardInterrupt


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
