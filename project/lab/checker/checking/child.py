"""The child's end of runner.py: take on the limits, call the function, and report as it goes.

A report is written at once, so it is kept even if the code then ends the process.
"""

import faulthandler
import gc
import json
import os
import sys
from contextlib import suppress
from importlib import import_module

JOB, REPORTS, OUTPUT = "job.json", "reports.jsonl", "output.txt"  # in the scratch folder
FINISHED = "finished"
CANNOT_REPORT = 74  # an exit code
MAX_OUTPUT_BYTES = 1_000_000  # in one step
MAX_FILE_BYTES = 50_000_000
MAX_MEMORY_BYTES = 1_000_000_000  # in one process


class Child:
    def __init__(self, seconds: float, packages: list[str]) -> None:
        self.packages = packages  # the folders of installed ones, for the end of sys.path
        self._seconds, self._pid = seconds, os.getpid()
        self._reports = os.open(REPORTS, os.O_WRONLY | os.O_APPEND)

    def report(self, **facts: object) -> None:
        if os.getpid() != self._pid:  # A test forked, and its copy has come back to the lab's code.
            os._exit(0)
        try:
            os.write(self._reports, f"{json.dumps(facts)}\n".encode())
        except OSError:
            os._exit(CANNOT_REPORT)

    def begin(self, step: str) -> None:
        """Each step gets the whole time limit, and the whole limit on output."""
        if os.fstat(1).st_size > MAX_OUTPUT_BYTES:
            os._exit(0)  # The parent will see the output, and say so.
        os.ftruncate(1, os.lseek(1, 0, os.SEEK_SET))
        self.report(step=step)
        # The parent keeps the time limit. This ends the child even if the parent was killed.
        faulthandler.dump_traceback_later(self._seconds + 2, exit=True, file=2)


def main() -> None:
    with open(JOB, encoding="utf-8") as file:
        job = json.load(file)
    child = Child(job["seconds"], job["packages"])
    _take_on_limits()
    gc.set_threshold(20_000)  # Most of a short run is imports, which leave little to collect.
    module, function = job["function"].split(".")
    try:
        getattr(import_module(f"{__package__}.{module}"), function)(child, **job["arguments"])
    except Exception as error:  # The function deals with whatever the learner's code raises.
        child.report(fault=f"its checker raised {error!r}")
    child.begin(FINISHED)
    os._exit(0)  # Do not wait for threads that the code left running.


def _take_on_limits() -> None:
    """Each program that this one starts inherits them. Windows has no such limits."""
    if sys.platform != "win32":
        import resource

        for limit, most in [
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_DATA, MAX_MEMORY_BYTES),
            (resource.RLIMIT_CORE, 0),
        ]:
            with suppress(ValueError, OSError):  # It is lower already, or macOS will not set it.
                resource.setrlimit(limit, (most, most))
