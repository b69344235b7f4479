"""Where output may go. It replaces only an earlier file of its own kind.

If that file is not provably as the lab left it, it is kept under another name. The proof is a
digest: at the end of a single page, or in the record of a report's folder.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from project.lab.views.console import warn
from project.support.writing import put, put_all, require_outside_packs

RECORD_FORMAT = 1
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
            kept = _unused_name(path.parent, f"{path.stem}.kept-", path.suffix)
            path.rename(kept)
            warn(f"{name} may have been edited, so it is kept as {kept}")
    put(path, _sealed(content) if kind_of(content) else content)  # Only ours are ever replaced.
    warn(f"Wrote {name}")


def _sealed(page: bytes) -> bytes:
    return page + SEAL + f"{_digest(page)} -->\n".encode()


def read_record(record: Path) -> dict[str, str]:
    """The digest of each file that was written beside it, by name."""
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] <= RECORD_FORMAT:
            return dict(stored["files"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}  # With no proof, everything is kept.
    raise ValueError(f"{record.parent} holds a newer release's report; choose a new --out")


def was_edited(record: Path, name: str) -> bool:
    """Whether someone has changed a file that the record lists."""
    digest = _digest((record.parent / name).read_bytes())
    return read_record(record).get(name, digest) != digest


def save_folder(
    record: Path, files: dict[str, bytes], stale: Collection[str], theirs: dict[str, bytes]
) -> None:
    """Write these files and remove the stale ones. Earlier versions of `theirs` are all kept."""
    folder, before = record.parent, read_record(record)
    digests = {name: digest for name, digest in before.items() if name not in stale}
    files = files | theirs
    digests |= {name: _digest(content) for name, content in files.items()}
    there = [name for name in sorted({*stale, *files}) if _is_a_file_in(folder, name)]
    kept = _unused_name(folder, "kept-", "")
    copies = {}  # and not moves, so that a failed write leaves each file where it was
    for name in there:
        content = (folder / name).read_bytes()
        if content != files.get(name) and (name in theirs or _digest(content) != before.get(name)):
            copies[kept / name] = content
    listing = json.dumps({"format": RECORD_FORMAT, "files": digests}, indent=1).encode()
    put_all(copies | {folder / name: data for name, data in files.items()} | {record: listing})
    for name in set(there) - files.keys():
        (folder / name).unlink()  # Nobody may be handed a page from an old run.
    if copies:
        warn(f"Earlier files that may have been edited are kept in {kept}")


def _is_a_file_in(folder: Path, name: str) -> bool:
    return ".." not in Path(name).parts and not Path(name).anchor and (folder / name).is_file()


def _unused_name(folder: Path, start: str, end: str) -> Path:
    paths = (folder / f"{start}{number}{end}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
