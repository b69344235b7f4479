"""Where output may go. It replaces only an earlier file of its own kind.

A page ends with its own digest. If that shows an edit, the page is kept under another name.
"""

import hashlib
import os
import re
from itertools import count
from pathlib import Path

from project.lab.views.console import warn
from project.support.writing import put, require_outside_packs

SEAL = b"\n<!-- sha256 "


def kind_of(content: bytes) -> str | None:
    start = content[:1500]
    if marked := re.search(rb'<meta name="quay-page" content="([a-z ]+)">', start):
        return marked[1].decode()
    if b'<testsuite name="quay crashtest"' in start:
        return "junit"
    if re.match(rb"(\xef\xbb\xbf)?submission[,;].*[,;]problem\b", start):
        return "class results"
    return "diagram" if re.match(rb'<svg [^>]*class="diagram"', start) else None


def require_replaceable(path: Path, kind: str | None) -> None:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            found = kind_of(file.read(1500))
        if found is None or found != kind:
            what = f"another kind of output ({found})" if found else "another kind of file"
            raise ValueError(f"{path} exists and is {what}; choose another name")


def save_page(name: str, content: bytes) -> None:
    path = Path(name)
    require_outside_packs(path)
    require_replaceable(path, kind_of(content))
    if path.is_file() and path.stat().st_size:
        old = path.read_bytes()
        if old != _sealed(old.rpartition(SEAL)[0]):
            kept = unused_name(path.parent, f"{path.stem}.kept-", path.suffix)
            path.rename(kept)
            warn(f"{name} may have been edited, so it is kept as {kept}")
    put(path, _sealed(content) if kind_of(content) else content)  # Only ours are ever replaced.
    warn(f"Wrote {name}")


def _sealed(page: bytes) -> bytes:
    return page + SEAL + f"{digest_of(page)} -->\n".encode()


def unused_name(folder: Path, start: str, end: str) -> Path:
    paths = (folder / f"{start}{number}{end}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
