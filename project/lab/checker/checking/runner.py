"""The one way to run someone's code: a function of the lab's, in a child, in a scratch folder.

    runner.run("printed.run_command", {"command": ["date"], "folder": "."}, files={})
        ChildResult(reports=[{"text": "Sat Jan 2", "why": ""}], stopped="")

child.py is the other end. This contains accidents, and is no sandbox.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Lock
from typing import Any, NamedTuple

from project.lab.checker.bugs import Bug, copy_of_the_lab
from project.lab.checker.checking import child
from project.lab.checker.exercises import CannotCheck
from project.lab.environment import clean_environment
from project.lab.places import PACKAGE
from project.lab.processes import ProcessTree

MAX_FOLDER_BYTES = 200_000_000  # all the files of one child
LEAST_ROOM_BYTES = 5_000_000  # With less on the temporary disk, a failure proves nothing.
START = f"import sys; sys.path.append(sys.argv.pop()); from {child.__name__} import main; main()"
# The child ignores the user's settings, and skips `site` to start sooner.
COMMAND = [sys.executable, "-I", "-S", "-u", "-X", "utf8", "-c", START, str(PACKAGE.parent)]
START_SECONDS = 30  # A busy machine may be slow to start the child, which is no one's fault.
POLL_SECONDS, COUNT_SECONDS = 0.02, 0.2  # between looks at the child, and at all of its files
KILLED = -9  # by someone else, as when the machine runs out of memory
Json = dict[str, Any]


class ChildResult(NamedTuple):
    reports: list[Json]
    stopped: str  # why and where, if the function did not return


def installed_packages() -> list[str]:
    """The folders that hold pytest and the like."""
    return [place for place in sys.path if place.endswith(("site-packages", "dist-packages"))]


class Runner:
    """One for each run of the checker. Any thread may use it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds  # for each step that a child reports, such as one test
        self.cancelled = Event()
        self._labs: dict[Bug | None, str] = {}
        self._copies, self._copying = ExitStack(), Lock()

    def lab(self, bug: Bug | None) -> str:
        """A copy of the lab with this bug, or with none. It is made once for a whole class."""
        with self._copying:
            if bug not in self._labs:
                self._labs[bug] = self._copies.enter_context(copy_of_the_lab(bug))
            return self._labs[bug]

    def close(self) -> None:
        self._copies.close()

    def run(
        self, function: str, arguments: Json, files: dict[str, bytes], seconds: float | None = None
    ) -> ChildResult:
        """Raises CannotCheck if the lab or the machine failed, and not the code."""
        seconds = seconds or self.seconds
        job = {"function": function, "arguments": arguments, "seconds": seconds}
        job["packages"] = installed_packages()
        with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            for path, data in {**files, child.JOB: json.dumps(job).encode()}.items():
                (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                (scratch / path).write_bytes(data)
            cause = self._supervise(scratch, seconds)
            lines = (scratch / child.REPORTS).read_bytes().split(b"\n")[:-1]  # The last may be cut.
        return _result([json.loads(line) for line in lines], cause)

    def _supervise(self, scratch: Path, seconds: float) -> str:
        (scratch / child.REPORTS).touch()
        # Code that is killed cannot remove its own temporary files, so they go with the scratch.
        environment = {**clean_environment(), "TMPDIR": str(scratch)}
        with (scratch / child.OUTPUT).open("wb") as output:
            tree = ProcessTree(COMMAND, environment, scratch, output)
        try:
            return self._wait(tree.root, scratch, seconds)
        finally:
            tree.root.terminate()  # A trial then ends the programs that it has started.
            with suppress(subprocess.TimeoutExpired):
                tree.root.wait(1)
            tree.kill()

    def _wait(self, process: subprocess.Popen[bytes], scratch: Path, seconds: float) -> str:
        """Give the reason that it ended, or must be ended."""
        reported, deadline = 0, time.monotonic() + START_SECONDS
        next_count = time.monotonic() + COUNT_SECONDS
        while not self.cancelled.wait(POLL_SECONDS):
            code, now = process.poll(), time.monotonic()
            if shutil.disk_usage(scratch).free < LEAST_ROOM_BYTES:
                share = f"this work had written {_bytes_in(scratch):,} bytes"
                raise CannotCheck(f"the disk of {scratch.parent} is nearly full, and {share}")
            if code == child.CANNOT_REPORT:
                raise CannotCheck(f"nothing more could be written in {scratch.parent}")
            if code == KILLED:
                raise CannotCheck("its process was killed from outside, perhaps for lack of memory")
            if (scratch / child.OUTPUT).stat().st_size > child.MAX_OUTPUT_BYTES:
                return f"Too much output (over {child.MAX_OUTPUT_BYTES:,} bytes)"
            if code is not None:
                return f"The process ended early (code {code}; os._exit or a crash?)"
            if (size := (scratch / child.REPORTS).stat().st_size) > reported:
                reported, deadline = size, now + seconds
            if now > deadline:
                return f"Timed out at the time limit of {seconds:g} s (an endless loop?)"
            if now > next_count:
                next_count = now + COUNT_SECONDS
                if _bytes_in(scratch) > MAX_FOLDER_BYTES:
                    return f"Too much was written (over {MAX_FOLDER_BYTES:,} bytes of files)"
        raise KeyboardInterrupt


def _result(reports: list[Json], cause: str) -> ChildResult:
    if not reports:
        raise CannotCheck(f"the lab's own process did not start. {cause}")
    for report in reports:
        if "fault" in report:
            raise CannotCheck(report["fault"])
    steps = [report["step"] for report in reports if "step" in report]
    stopped = "" if steps[-1] == child.FINISHED else f"{cause} while {steps[-1]}."
    return ChildResult([report for report in reports if "step" not in report], stopped)


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # It has just been removed.
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
