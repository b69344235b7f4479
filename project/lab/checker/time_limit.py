"""Stop a learner's code that runs in this process, as `explore` and `agent` run it."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

AGAIN_SECONDS, MOST_INTERRUPTS = 0.05, 60


class _OutOfTime(BaseException):
    """Not an Exception, so that the code does not take it for a failed call."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the main thread when the time is up. Windows has no alarm signal to do it.

    A pretended SIGINT does nothing where SIGINT is ignored, as it is in a script's background
    job. So this brings its own handler, which passes a real Ctrl-C on to the one before it.
    """
    expired, finished = threading.Event(), threading.Event()
    before, why = signal.getsignal(signal.SIGINT), f"not finished after {seconds:g} seconds"

    def handle(number: int, frame: FrameType | None) -> None:
        if not expired.is_set():
            if callable(before):
                before(number, frame)
        elif not finished.is_set():
            raise _OutOfTime

    def keep_time() -> None:
        if finished.wait(min(seconds, threading.TIMEOUT_MAX)):
            return
        expired.set()
        for _ in range(MOST_INTERRUPTS):  # A bare `except:` may swallow one.
            _interrupt()
            if finished.wait(AGAIN_SECONDS):
                return
        os.write(2, f"refused: {why}, and it catches every attempt to stop it\n".encode())
        os._exit(1)

    clock = threading.Thread(target=keep_time, daemon=True)
    signal.signal(signal.SIGINT, handle)
    clock.start()
    try:
        yield
    except _OutOfTime:
        raise TimeoutError(f"{why} (an endless loop?)") from None
    finally:
        finished.set()
        clock.join()
        signal.signal(signal.SIGINT, before)


def _interrupt() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:  # Only a real signal ends a sleep.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
