"""Stop a learner's code that runs in this process, as `explore` and `agent` run it."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

AGAIN_SECONDS, MOST_INTERRUPTS = 0.05, 60
ALARM = getattr(signal, "SIGALRM", signal.SIGABRT)  # Windows has no alarm signal.


class _OutOfTime(BaseException):
    """Not an Exception, so that the code does not take it for a failed call."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """When the time is up, interrupt the main thread and raise TimeoutError."""
    finished, why = threading.Event(), f"not finished after {seconds:g} seconds"

    def handle(*_: object) -> None:
        if not finished.is_set():
            raise _OutOfTime

    def keep_time() -> None:
        if finished.wait(min(seconds, threading.TIMEOUT_MAX)):
            return
        for _ in range(MOST_INTERRUPTS):  # A bare `except:` may swallow one.
            if sys.platform == "win32":
                _thread.interrupt_main(ALARM)
            else:  # Only a real signal ends a sleep.
                signal.pthread_kill(threading.main_thread().ident or 0, ALARM)
            if finished.wait(AGAIN_SECONDS):
                return
        os.write(2, f"refused: {why}, and it catches every attempt to stop it\n".encode())
        os._exit(1)

    clock = threading.Thread(target=keep_time, daemon=True)
    before = signal.signal(ALARM, handle)
    clock.start()
    try:
        yield
    except _OutOfTime:
        raise TimeoutError(f"{why} (an endless loop?)") from None
    finally:
        finished.set()
        clock.join()
        signal.signal(ALARM, before)
