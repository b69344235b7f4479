"""Work that has not changed is not run again. Deleting the cache changes no verdict.

A verdict is kept under a digest of all that it depends on. The cache is one file of JSON lines.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from project.lab.checker.bugs import lab_parts
from project.lab.checker.checking.runner import installed_packages
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.places import PACKAGE
from project.support.writing import require_outside_packs

IN_A_WORKBOOK = ".quay-cache"
FILE = "verdicts.jsonl"
MAX_BYTES = 20_000_000  # Past this, the cache starts again.


class Cache:
    """With no folder it lasts as long as the process. With `fresh`, what was stored is ignored."""

    def __init__(self, folder: Path | None = None, fresh: bool = False) -> None:
        self.folder = folder
        self._kept = _read(folder / FILE) if folder and not fresh else {}
        self._locks: dict[str, Lock] = {}
        self._writing = Lock()

    def verdict(self, key: str, exercise: Exercise, check: Callable[[], Verdict]) -> Verdict:
        with self._locks.setdefault(key, Lock()):  # Identical work waits, and runs only once.
            with suppress(KeyError, TypeError, ValueError):  # It is not there, or is damaged.
                fields = self._kept[key]
                score = fields["score"] and tuple(fields["score"])
                typed = {"exercise": exercise, "status": Status(fields["status"]), "score": score}
                return Verdict(**fields | typed)
            verdict = check()
            if verdict.repeatable:
                self._kept[key] = vars(verdict) | {"exercise": exercise.id}
                self._store(key)
            return verdict

    def _store(self, key: str) -> None:
        if self.folder is None:
            return
        with self._writing, suppress(OSError, ValueError):  # The next check will only be slower.
            require_outside_packs(self.folder)
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_text("*\n", encoding="utf-8")
            with (self.folder / FILE).open("a", encoding="utf-8") as file:
                if file.tell() > MAX_BYTES:
                    file.truncate(0)
                file.write(f"\n{json.dumps([key, self._kept[key]])}")  # The last line may be torn.


def _read(path: Path) -> dict[str, Any]:
    kept = {}
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            with suppress(TypeError, ValueError):
                key, fields = json.loads(line)
                kept[key] = fields
    return kept


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def lab_digest() -> str:
    """The lab's own files, the Python, and the packages that are installed for it."""
    files = [file for part in lab_parts(PACKAGE) for file in _files(part, PACKAGE / "lab/tests")]
    contents = [(str(file), hashlib.sha256(file.read_bytes()).digest()) for file in files]
    packages = [sorted(os.listdir(place)) for place in installed_packages() if os.path.isdir(place)]
    return digest(contents, sys.executable, sys.version, packages)


def course_digest(folder: Path, cache: Cache) -> str:
    """An instructor's tests may open any file in their folder. A report in it is no such file."""
    report = cache.folder.resolve().parent if cache.folder else None
    stats = [
        (str(file), file.stat()) for file in _files(folder, None if report == folder else report)
    ]
    return digest(
        [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
    )


def _files(path: Path, left_out: Path | None) -> Iterator[Path]:
    if path.is_file():
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(
            name
            for name in folders
            if name != "__pycache__" and name[0] != "." and Path(parent, name) != left_out
        )
        files = (Path(parent, name) for name in sorted(names))
        yield from (file for file in files if file.is_file())
