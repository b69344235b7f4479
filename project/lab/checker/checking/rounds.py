"""What holds during one round in a child, also in any Python that a learner's test starts.

Each round gets the whole time limit. The child tells its parent how it goes in files of notes.

With a bug, that bug is planted. On the real code, a watch is kept for the lab's own tests: to
run one is to borrow it, however it was reached and whatever is done with its result.
"""

import faulthandler
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from types import FrameType

from project.lab.checker.bugs import Bug, Harmless, planted
from project.lab.places import PACKAGE

# Python imports a sitecustomize.py that is on PYTHONPATH before it runs anything else.
SITECUSTOMIZE = "from project.lab.checker.checking.rounds import join\njoin({notes!r})\n"
_until_exit = ExitStack()


def add_line(record: Path, line: str) -> None:
    """Notes are only added to, because many file systems wait for the disk to replace a file."""
    with record.open("a", encoding="utf-8") as file:
        file.write(f"{line}\n")


def last_line(record: Path) -> str:
    try:
        return record.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    except OSError:
        return ""


def report(notes: Path, **facts: object) -> None:
    """Whatever was reported is kept, even if a test then ends the process."""
    add_line(notes / "reports.jsonl", json.dumps(facts))


def start_the_clock(notes: Path, seconds: float, round_: str = "") -> None:
    add_line(notes / "rounds.txt", round_)
    # The parent keeps the time limit. This ends the child even if the parent was killed.
    faulthandler.dump_traceback_later(seconds + 2, exit=True, file=2)


def clear_the_output(most_bytes: int) -> None:
    if os.fstat(1).st_size > most_bytes:
        os._exit(0)  # The parent will see the flood, and say so.
    os.ftruncate(1, os.lseek(1, 0, os.SEEK_SET))


def reach_other_processes(notes: Path) -> None:
    """Let a Python that a test starts find the lab, and make it join the current round."""
    site = notes / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE.format(notes=str(notes)), "utf-8")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(site), str(PACKAGE.parent)])


def begin(
    bug: Bug | Harmless | None, copied: set[str], notes: Path
) -> AbstractContextManager[None]:
    bugs = bug.bugs if isinstance(bug, Harmless) else [bug] if bug else []
    told = {
        "bugs": [vars(each) for each in bugs],
        "harmless": isinstance(bug, Harmless),
        "copied": sorted(copied),
    }
    add_line(notes / "round.jsonl", json.dumps(told))
    return planted(bug) if bug else _watching(copied, notes)


def join(folder: str) -> None:
    notes = Path(folder)
    told = json.loads(last_line(notes / "round.jsonl"))
    if bugs := [Bug(**fields) for fields in told["bugs"]]:
        _until_exit.enter_context(planted(Harmless(bugs) if told["harmless"] else bugs[0]))
    else:
        _until_exit.enter_context(_watching(set(told["copied"]), notes))


def borrowings(notes: Path) -> set[str]:
    """What was going on at each borrowing, such as "running test_all". Each is told once."""
    record = notes / "borrowed.txt"
    if not record.exists():
        return set()
    activities = set(record.read_text(encoding="utf-8").splitlines())
    record.unlink()
    return activities


@contextmanager
def _watching(copied: set[str], notes: Path) -> Iterator[None]:
    theirs = str(notes / "work")
    copied_names = {entry.partition(":")[0] for entry in copied}

    def on_call(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if not code.co_name.startswith("test_") and code.co_name not in copied_names:
            return
        if code.co_filename.startswith(theirs):
            borrowed = f"{code.co_name}:{code.co_firstlineno}" in copied
        else:
            borrowed = code.co_name.startswith("test_")
        if borrowed:
            add_line(notes / "borrowed.txt", last_line(notes / "where.txt"))

    before = sys.gettrace()
    sys.settrace(on_call)
    threading.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
        threading.settrace(before)
