"""Load an engine that a learner wrote, and explore it under several policies."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, ModuleType

from project import engine
from project.lab.checker.explorer.advice import advice_on
from project.lab.checker.explorer.search import Exploration, explore
from project.lab.checker.explorer.turns import LAB, Subject, describe
from project.lab.checker.syntax import python_text

METHODS = ("plan", "invoke", "recover")
TIGHT_STEPS = range(5)  # The default limit is never reached, so it would test no step check.


def load_engine(path: Path) -> Subject:
    """A subclass of the lab's Engine, or an edited copy of engine.py with classes of its own."""
    module = ModuleType("your_engine")
    module.__file__, module.__package__ = str(path), "project"
    sys.modules[module.__name__] = module  # Dataclasses look for their module here.
    source = python_text(path.read_bytes(), str(path))
    sys.path.append(str(path.absolute().parent))
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} cannot be imported: {describe(error)}") from None
    finally:
        sys.path.pop()

    engines = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and all(hasattr(value, method) for method in METHODS)
    ]
    own = [found for found in engines if found.__module__ == module.__name__] or engines
    if not own:
        raise ValueError(f"{path} has no class with the methods {', '.join(METHODS)}")
    refusals = [getattr(module, refusal.__name__, refusal) for refusal in LAB.refusals]
    proposal = getattr(module, "Proposal", engine.Proposal)
    return Subject(own[-1], proposal, (*LAB.refusals, *refusals))


def explore_engine(
    subject: Subject, policy: engine.Policy, seconds: float
) -> tuple[engine.Policy, Exploration]:
    """The first policy under which a rule breaks. If none does, the one that was asked for."""
    with _time_limit(seconds):
        found = explore(policy, subject)
        for steps in () if found.violations else TIGHT_STEPS:
            tight = engine.Policy(steps, policy.max_attempts)
            if (other := explore(tight, subject)).violations:
                return tight, other
        return policy, found


class _OutOfTime(BaseException):
    """Not an Exception, so that neither an engine nor the explorer takes it for a failed call."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the main thread when the time is up. Windows has no alarm signal to do it.

    A pretended SIGINT does nothing where SIGINT is ignored, as it is in a script's background
    job. So this brings its own handler, which passes a real Ctrl-C on to the one before it.
    """
    expired, finished = threading.Event(), threading.Event()
    before = signal.getsignal(signal.SIGINT)

    def handle(number: int, frame: FrameType | None) -> None:
        if not expired.is_set():
            if callable(before):
                before(number, frame)
        elif not finished.is_set():
            raise _OutOfTime

    def keep_time() -> None:
        wait = seconds
        while not finished.wait(wait):
            expired.set()
            _thread.interrupt_main()
            wait = 0.1  # Then again, in case a bare `except:` swallowed it.

    clock = threading.Thread(target=keep_time, daemon=True)
    signal.signal(signal.SIGINT, handle)
    clock.start()
    try:
        yield
    except _OutOfTime:
        raise TimeoutError(f"not finished after {seconds:g} seconds (an endless loop?)") from None
    finally:
        finished.set()
        clock.join()
        signal.signal(signal.SIGINT, before)


def _what_broke(policy: engine.Policy, found: Exploration) -> str:
    rule = found.violations[0]
    lines = [f"With max_steps={policy.max_steps}, your engine breaks this rule: {rule}."]
    lines += ["The shortest way there, with callers A and B:"] if found.schedule else []
    lines += [f"  {who}: {story}" for who, story in found.schedule]
    return "\n".join([*lines, advice_on(rule)]).strip()


def main() -> None:
    """The workbook checker's child process. Here the three methods must be the learner's own."""

    def missing(self: engine.Engine, request_id: str) -> None:
        raise NotImplementedError("write this method yourself, without the lab's")

    for method in METHODS:
        setattr(engine.Engine, method, missing)
    file, seconds = sys.argv[1:]
    try:
        policy, found = explore_engine(load_engine(Path(file)), engine.Policy(), float(seconds))
    except (ValueError, TimeoutError) as error:
        report = f"failed\n{error}"
    else:
        sound = f"passed\nNo rule was broken in {found.states:,} states."
        report = f"failed\n{_what_broke(policy, found)}" if found.violations else sound
    Path("report.txt").write_text(report, encoding="utf-8")
