"""Notice an agent that hands its work to the lab's own, in access/."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

OWN_WORK = "The lab's own agent earns nothing. From project.access, use only the types."
TYPES = ("project.access.contracts", "project.access.reasons")  # These hold no guard.


@contextmanager
def borrowings() -> Iterator[list[str]]:
    """A list that gains each function of access/ that code outside the lab calls."""
    found: list[str] = []

    def notice(frame: FrameType, event: str, argument: object) -> None:
        if event != "call":
            return
        module = _module(frame)
        if module.startswith("project.access.") and module not in TYPES:
            name, by = frame.f_code.co_qualname, _module(frame.f_back)
            written_there = frame.f_code.co_filename.endswith(".py")  # unlike Approval.__init__
            if written_there and name != "<module>" and not by.startswith("project."):
                found.append(name)

    before, before_in_threads = sys.getprofile(), threading.getprofile()
    sys.setprofile(notice)
    threading.setprofile(notice)
    try:
        yield found
    finally:
        sys.setprofile(before)
        threading.setprofile(before_in_threads)


def _module(frame: FrameType | None) -> str:
    return str(frame.f_globals.get("__name__")) if frame else ""
