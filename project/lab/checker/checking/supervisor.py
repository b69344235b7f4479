"""Run a learner's tests or code in a child process. This contains accidents; it is no sandbox."""

import errno
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from project.lab.checker.bugs import Bug
from project.lab.checker.checking import precompiled
from project.lab.checker.checking.rounds import last_line
from project.lab.environment import clean_environment
from project.lab.places import PACKAGE
from project.lab.processes import ProcessTree

MAX_OUTPUT_BYTES = 1_000_000
TIMED_OUT = "Timed out"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
Json = dict[str, Any]


@dataclass(frozen=True)
class Limit:
    seconds: float  # for each round of an exercise's tests
    cancelled: Event = field(default_factory=Event)

    def give_up_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise KeyboardInterrupt


class Ending(NamedTuple):
    reports: list[Json]
    trouble: str  # why and where the child ended, for use if it had not finished
    activity: str  # the last that it began, such as "running test_zero"


def child_command(module: str, *arguments: str) -> list[str]:
    """Run one of the lab's modules in a Python that ignores the user's settings and packages."""
    start = f"import sys; sys.path.append(sys.argv.pop()); from {module} import main; main()"
    flags = ["-I", "-S", "-u", "-X", "utf8"]
    return [sys.executable, *flags, "-c", start, *arguments, str(PACKAGE.parent)]


def run_trials(
    folder: str,
    sources: dict[str, str],
    trials: list[Json],
    limit: Limit,
    facts: Json | None = None,
) -> list[Json]:
    """A report a trial. They share a child until one ends it; then the rest get a new one."""
    reports: list[Json] = []
    while len(reports) < len(trials):
        pending = trials[len(reports) :]
        bugs = [tuple(Bug(**bug) for bug in trial["bugs"]) for trial in pending]
        plan = {"trials": pending, **(facts or {})}
        ending = run_child("child", folder, sources, plan, limit, precompiled.for_child(bugs))
        finished = {report.pop("trial"): report for report in ending.reports}  # A test may fork.
        reports += finished.values()
        if len(finished) < len(pending):
            reports.append({"problem": ending.trouble})
    return reports


def run_child(
    module: str,
    folder: str,
    sources: dict[str, str],
    plan: Json,
    limit: Limit,
    planted: bytes = b"",
) -> Ending:
    """It starts in a scratch folder that holds plan.json, and a copy of the workbook in work/."""
    plan = {**plan, "folder": folder, "packages": _installed_packages()}
    plan |= {"seconds": limit.seconds, "max_output": MAX_OUTPUT_BYTES}
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        packages = {"__init__.py": "", f"{folder}/__init__.py": ""}
        write_files(scratch / "work" / "workbook", packages | sources)
        (scratch / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        (scratch / "planted.bin").write_bytes(planted)
        cause = _supervise(child_command(f"project.lab.checker.checking.{module}"), scratch, limit)

        lines = _read(scratch / "reports.jsonl").split("\n")[:-1]  # The last may be cut short.
        activity = last_line(scratch / "where.txt") or "starting"
        where = f"{activity} {last_line(scratch / 'rounds.txt')}".strip()
    return Ending([json.loads(line) for line in lines], f"{cause} while {where}.", activity)


def write_files(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="")
        except OSError as error:  # A name that this system cannot have fails when it is used.
            if error.errno in NO_ROOM:
                raise


def _installed_packages() -> list[str]:
    """The child skips `site` to start sooner, so tell it where pytest and the like are."""
    return [place for place in sys.path if place.endswith(("site-packages", "dist-packages"))]


def _supervise(command: list[str], scratch: Path, limit: Limit) -> str:
    """Give the reason that it ended."""
    # A test that is killed cannot remove its own temporary files, so they go with the scratch.
    (scratch / "temporary").mkdir()
    environment = {**clean_environment(), "TMPDIR": str(scratch / "temporary")}
    with (scratch / "output.txt").open("wb") as output:
        child = ProcessTree(command, environment, scratch, output)
        try:
            return _watch(child.root, scratch, limit, output.fileno())
        finally:
            child.kill()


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
            return f"{TIMED_OUT} at the time limit of {limit.seconds:g} s (an endless loop?)"
        if limit.cancelled.wait(0.015):
            raise KeyboardInterrupt


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
