"""The one way out to a terminal, and the one path that a user's mistake takes."""

import errno
import json
import os
import re
import stat
import sys
from collections.abc import Callable
from typing import TextIO

from project.lab.stopping import stopping_tidily

COLOURS = {"red": 31, "green": 32, "yellow": 33}
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Refused(Exception):
    """The call was well formed and the answer is no: exit code 1."""


def say(text: str = "", colour: str | None = None) -> None:
    """Print a result."""
    _write(sys.stdout, text, colour)


def warn(text: str) -> None:
    """Print a diagnostic or progress."""
    _write(sys.stderr, text, None)


def say_list(heading: str, items: list[str]) -> None:
    """Print one item a line under the heading, or nothing if there is none."""
    if items:
        say("\n  ".join([f"{heading}:", *items]))


def say_json(value: object) -> None:
    say(json.dumps(value, indent=2))


def say_result(value: object, text: str, as_json: bool) -> None:
    """Print one result, for a program or for a person."""
    say(json.dumps(value, indent=2) if as_json else text)


def progress(done: int, total: int, what: str) -> None:
    warn(f"[{done}/{total}] {what}")


@stopping_tidily()
def guarded(main: Callable[[], int | None]) -> int:
    """Run a program and give its exit code. Bad input is a ValueError or an OSError."""
    try:
        return main() or 0
    except KeyboardInterrupt:
        warn("Interrupted.")
        return 1
    except Refused as error:
        warn(f"refused: {error}")
        return 1
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 2
    except ValueError as error:
        warn(f"error: {error}")
        return 2


def printable(text: str, encoding: str = "utf-8") -> str:
    """A user's or a model's text must not be able to steer a terminal."""
    text = CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _write(stream: TextIO, text: str, colour: str | None) -> None:
    text = printable(text, stream.encoding or "utf-8")
    if colour and stream.isatty() and os.name != "nt" and "NO_COLOR" not in os.environ:
        text = f"\x1b[{COLOURS[colour]}m{text}\x1b[0m"
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        forget_a_closed_pipe(stream, error)


def forget_a_closed_pipe(stream: TextIO, error: OSError) -> None:
    """If the reader has gone (EINVAL is how Windows says so), finish the work in silence."""
    # EIO from a device is a terminal that has closed. From a file, it is a disk's fault.
    hung_up = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(stream.fileno()).st_mode)
    if not (hung_up or isinstance(error, BrokenPipeError) or error.errno == errno.EINVAL):
        raise error
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
