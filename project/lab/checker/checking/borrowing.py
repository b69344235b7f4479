"""Which of a learner's tests are the lab's own, however they were renamed or padded?"""

from collections.abc import Sequence
from functools import cache

from project.lab.checker.resemblance import LONG, MOST, Pieces, holds, pieces, share
from project.lab.checker.syntax import Function, functions
from project.lab.places import PACKAGE

TOO_MANY = 5  # long tests, each mostly there, are no coincidence


def lab_tests_among(found: Sequence[Function]) -> list[Function]:
    """Those that are copies taken alone, and those that are part of a copied suite."""
    own = {function: pieces(function) for function in found}
    copied: set[Function] = set()
    nearest: dict[Pieces, Function] = {}  # Only one each, to spare an honest test among copies.
    for original in _lab_tests():
        alike = [function for function in own if share(own[function], original) >= MOST]
        copied.update(function for function in alike if holds(own[function], original))
        if alike:
            nearest[original] = min(alike, key=lambda f: len(own[f] ^ original))
    if len({f for original, f in nearest.items() if len(original) >= LONG}) >= TOO_MANY:
        copied |= {f for original, f in nearest.items() if len(own[f]) <= 2 * len(original)}
    return [function for function in found if function in copied]


@cache
def _lab_tests() -> set[Pieces]:
    """Those of the lessons' code, in which the bugs are planted."""
    lessons = ("test_*.py", "access/test_*.py", "incidents/test_*.py")
    files = [path for pattern in lessons for path in (PACKAGE / "tests").glob(pattern)]
    found = [function for path in files for function in functions(path.read_bytes())]
    return {pieces(f) for f in found if f.name.startswith("test_")} - {frozenset()}
