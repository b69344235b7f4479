"""Where output may go. It may replace an earlier file of its own kind, and nothing else."""

import os
import re
from pathlib import Path

from project.views.console import warn

# The first release did not mark its pages, so they are known by how they begin.
UNMARKED = {
    rb"<title>Audit ": "run",
    rb"<title>North Quay Lab: class report<": "class report",
    rb"<title>North Quay Lab: evidence pack<": "evidence pack",
    rb'\A<svg [^>]*class="diagram"': "diagram",
}


def kind_of(content: bytes) -> str | None:
    start = content[:1500]
    if marked := re.search(rb'<meta name="quay-page" content="([a-z ]+)">', start):
        return marked[1].decode()
    if re.match(rb"(\xef\xbb\xbf)?submission[,;]m\d-", start):
        return "class results"
    ours = start.startswith(b"<svg") or b"default-src 'none'" in start
    return next((kind for sign, kind in UNMARKED.items() if ours and re.search(sign, start)), None)


def kind_of_file(path: Path) -> str | None:
    with path.open("rb") as file:
        return kind_of(file.read(1500))


def require_replaceable(path: Path, kind: str | None) -> None:
    if path.is_file() and path.stat().st_size:
        found = kind_of_file(path)
        if found is None or found != kind:
            what = f"another kind of output ({found})" if found else "another kind of file"
            raise ValueError(f"{path} exists and is {what}; choose another name")
    require_writable(path)


def require_writable(path: Path) -> None:
    existed = path.exists() or path.is_symlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.open("ab").close()
    if not existed:
        path.unlink()


def require_outside_packs(path: str | Path) -> None:
    if pack := _pack_round(path):
        raise ValueError(f"{pack} is a frozen pack, which is never changed; write elsewhere")


def require_no_new_store_in_a_pack(path: str) -> None:
    """A store that is there already must still open."""
    if _pack_round(path) and os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(16) == b"SQLite format 3\0":
                return
    require_outside_packs(path)


def _pack_round(path: str | Path) -> Path | None:
    for folder in Path(os.path.realpath(path)).parents:
        if os.path.exists(folder / "SHA256SUMS") and os.path.exists(folder / "runs.jsonl"):
            return folder
    return None


def save_page(name: str, content: bytes) -> None:
    path = Path(name)
    require_outside_packs(path)
    require_replaceable(path, kind_of(content))
    path.write_bytes(content)
    warn(f"Wrote {name}")
