"""Compile each planted bug once for a whole class, and not once in every learner's child."""

import marshal
from contextlib import suppress
from functools import lru_cache

from project.lab.checker.anchors import LostAnchor
from project.lab.checker.bugs import Bug, Harmless, compiled
from project.lab.places import PACKAGE

_asked_for: set[tuple[Bug, ...]] = set()


def for_child(exercises: list[tuple[Bug, ...]]) -> bytes:
    """What `bugs.PRECOMPILED` can take. The first child compiles for itself, which is quicker."""
    codes: dict[str, bytes] = {}
    for bugs in exercises:
        if bugs in _asked_for:
            with suppress(LostAnchor, OSError):  # The child will meet it too, and report it.
                sources = tuple((PACKAGE / file).read_bytes() for file in {b.file for b in bugs})
                codes |= _codes(bugs, sources)
        _asked_for.add(bugs)
    return marshal.dumps(codes)


@lru_cache(maxsize=64)
def _codes(bugs: tuple[Bug, ...], _sources: tuple[bytes, ...]) -> dict[str, bytes]:
    """The sources are part of the cache's key, so that an edit to the lab is noticed."""
    changes: list[Bug | Harmless] = [*bugs, Harmless(list(bugs))]
    return {repr(change): marshal.dumps(compiled(change)) for change in changes}
