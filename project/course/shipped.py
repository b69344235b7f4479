"""The lab as it was shipped: a checksum of each file, and the pieces of each of its own tests.

They are stored, because a learner may have edited the lab, or pasted a test into it.
After changing the lab itself, store them again:

    python3 -m project.course.shipped
"""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from project.course.resemblance import Pieces, copies, pieces
from project.course.syntax import Function, functions
from project.support.places import PACKAGE, SOLUTIONS

RECORD = Path(__file__).parent / "data" / "shipped.txt"


def edited_files() -> list[str]:
    """The lab's files that differ from how they were shipped."""
    return [
        f"project/{name}"
        for name, digest in _stored("file")
        if not (PACKAGE / name).is_file() or _file_digest(PACKAGE / name) != digest
    ]


def foreign_tests(source: bytes) -> list[str]:
    """The names of the tests in this source that the lab does not have."""
    ours = {name for name, *_ in _stored("test")}
    return [f.name for f in functions(source) if f.name.startswith("test") and f.name not in ours]


def is_a_lab_example(text: str) -> bool:
    """One of the further controllers that stand beside Module 5's solution."""
    return [_digest(text)] in _stored("example")


def lab_tests_among(found: Sequence[Function]) -> list[Function]:
    """Those that are the lab's own tests, however they were renamed or padded."""
    return copies(found, _lab_tests())


def current() -> Iterator[str]:
    for pattern in ("module5/*.js", "module5/langgraph_*.py"):
        yield from (f"example {_file_digest(path)}\n" for path in sorted(SOLUTIONS.glob(pattern)))
    paths = [path for pattern in ("*.py", "*.toml") for path in PACKAGE.rglob(pattern)]
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in paths):
        yield f"file {name} {_file_digest(PACKAGE / name)}\n"
        for function in functions((PACKAGE / name).read_bytes()) if name[:6] == "tests/" else ():
            if function.name.startswith("test_"):
                yield f"test {function.name} {' '.join(sorted(pieces(function)))}\n"


@cache
def _lab_tests() -> list[Pieces]:
    return [frozenset(row[1:]) for row in _stored("test")]


@cache
def _stored(kind: str) -> list[list[str]]:
    rows = [line.split() for line in RECORD.read_text(encoding="utf-8").splitlines()]
    return [row[1:] for row in rows if row[:1] == [kind]]


def _file_digest(path: Path) -> str:
    return _digest(path.read_text(encoding="utf-8", errors="replace"))  # any line ending


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


if __name__ == "__main__":
    RECORD.write_text("".join(current()), encoding="utf-8", newline="\n")
