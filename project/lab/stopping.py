"""However the lab is asked to stop, let it end its programs and remove its folders first.

Each request to stop becomes one KeyboardInterrupt, so the `finally` blocks that serve Ctrl-C
serve them all. SIGKILL cannot be caught, and leaves things as they are.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
REQUESTS = [number for number in signal.Signals if number.name in NAMES]  # Platforms differ.
DEFAULTS = (signal.SIG_DFL, signal.default_int_handler)


@contextmanager
def stopping_tidily() -> Iterator[None]:
    # A signal that is ignored, as under nohup, or that a caller handles, is not ours to take.
    taken = {number: signal.getsignal(number) for number in REQUESTS}
    taken = {number: handler for number, handler in taken.items() if handler in DEFAULTS}
    if threading.current_thread() is not threading.main_thread():  # Only that one hears signals.
        taken = {}
    stopping = False

    def stop(number: int, _frame: object) -> None:
        nonlocal stopping
        if _launches_programs():
            if not stopping:  # A second interrupt would cut the clearing up short.
                stopping = True
                raise KeyboardInterrupt
        elif number == signal.SIGINT:
            raise KeyboardInterrupt
        else:  # There is nothing to clear up, so die of the signal as any program does.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in taken.items():
            signal.signal(number, handler)


def _launches_programs() -> bool:
    """A command imports only what it uses, so this needs no list of commands to keep up."""
    return "project.lab.processes" in sys.modules
