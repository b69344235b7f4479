"""Run a learner's tests or code in a child process. This contains accidents; it is no sandbox."""

import errno
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from project.course.bugs import Bug
from project.course.checking import precompiled
from project.course.checking.rounds import last_line
from project.support.environment import clean_environment
from project.support.places import PACKAGE
from project.support.processes import ProcessTree

MAX_OUTPUT_BYTES = 1_000_000
TIMED_OUT = "Timed out"
Json = dict[str, Any]


@dataclass(frozen=True)
class Limit:
    seconds: float  # for each round of an exercise's tests
    cancelled: Event = field(default_factory=Event)

    def give_up_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise KeyboardInterrupt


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
        with scratch_copy(folder, sources) as scratch:
            pending = trials[len(reports) :]
            bugs = [tuple(Bug(**bug) for bug in trial["bugs"]) for trial in pending]
            (scratch / "planted.bin").write_bytes(precompiled.for_child(bugs))
            plan = {"folder": folder, "trials": pending, **(facts or {})}
            trouble = run_child("child", scratch, plan, limit)
            for number in range(len(pending)):
                try:
                    reports.append(json.loads(_read(scratch / f"report-{number}.json")))
                except ValueError:
                    where = last_line(scratch / "where.txt") or "starting"
                    round_ = last_line(scratch / "rounds.txt")
                    reports.append({"problem": f"{trouble} while {where} {round_}".strip() + "."})
                    break
    return reports


@contextmanager
def scratch_copy(folder: str, sources: dict[str, str]) -> Iterator[Path]:
    """A folder for one child, with a copy of the workbook in work/."""
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        packages = {"__init__.py": "", f"{folder}/__init__.py": ""}
        write_files(scratch / "work" / "workbook", packages | sources)
        yield scratch


def write_files(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="")
        except OSError as error:  # A name that this system cannot have fails when it is used.
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise


def _installed_packages() -> list[str]:
    """The child skips `site` to start sooner, so tell it where pytest and the like are."""
    return [place for place in sys.path if place.endswith(("site-packages", "dist-packages"))]


def run_child(module: str, scratch: Path, plan: Json, limit: Limit) -> str:
    """Give the reason that it ended, for use if it had not finished."""
    limits = {"seconds": limit.seconds, "max_output": MAX_OUTPUT_BYTES}
    text = json.dumps({**plan, **limits, "packages": _installed_packages()})
    (scratch / "plan.json").write_text(text, encoding="utf-8")
    command = child_command(f"project.course.checking.{module}")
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
