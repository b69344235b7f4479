"""A pack on disk. It is finished, and never written again, once it has SHA256SUMS."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import NotRequired, TypedDict, cast

from project.incidents.packs.plan import PACK_FORMAT, Json
from project.support.textfiles import parse_data
from project.support.writing import LOCK, SUMS, naming, put

PROGRESS = "progress.json"  # exists only while the pack is unfinished
# What a file manager leaves in any folder that it shows.
SYSTEM_FILE = re.compile(r"\.DS_Store|\._.+|[Tt]humbs\.db|ehthumbs\.db|[Dd]esktop\.ini|\.directory")


class Row(TypedDict):
    """One line of runs.jsonl: one run of one pattern on one incident."""

    # The cell
    name: str
    repeat: int
    incident: str
    pattern: str
    # The run, as in runner.Result
    bundle: Json
    notice: str | None
    status: str
    detail: str
    answer: str | None
    route: str | None
    model_calls: int
    tool_calls: int
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    trajectory: list[Json]
    spent_budget: NotRequired[str | None]  # Packs from the first release lack these two.
    key_evidence: NotRequired[float | None]
    # What the benchmark adds
    cost: float | None
    evaluation: Json | None  # None unless the status is "ok"


def begin(folder: Path, manifest: Json, provenance: Json) -> list[Row]:
    """Start a pack, or go on with the same one. Give the rows that it already has."""
    if (folder / "manifest.json").exists():
        stored = _manifest(folder)
        wanted = json.loads(json.dumps(manifest))  # as it would be stored
        if differs := [key for key in wanted if key not in stored or stored[key] != wanted[key]]:
            raise ValueError(
                f"{folder} was begun with other {', '.join(differs)}. Generations are never pooled:"
                " use the same settings, or choose a new --out"
            )
        return _rows(folder, repair=True)
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir()} - {"manifest.json.part", LOCK}
    if not all(map(SYSTEM_FILE.fullmatch, names)):
        raise ValueError(f"{folder} is not empty, and is not a pack; choose a new --out")
    put(folder / "manifest.json", json.dumps({**manifest, **provenance}, indent=2).encode())
    return []


def progress(folder: Path, spent: float) -> Json:
    """What earlier invocations spent, and any answer that still awaits its review."""
    path = folder / PROGRESS
    stored = _parse(path.read_bytes(), path) if path.exists() else {}
    return {"spent": spent, "unreviewed": None, **stored}


def append(folder: Path, row: Row) -> None:
    path = folder / "runs.jsonl"
    with naming(path), path.open("ab") as file:
        file.write(json.dumps(row).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def freeze(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        put(folder / name, content)
    names = sorted(["manifest.json", "runs.jsonl", *files])
    (folder / PROGRESS).unlink(missing_ok=True)
    put(folder / SUMS, "".join(f"{digest(folder / name)}  {name}\n" for name in names).encode())


def verify(folder: Path) -> list[str]:
    """Every changed, missing or added file."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if not (folder / SUMS).is_file():
        return [f"missing: {SUMS} (an unfinished pack, or no pack at all)"]
    lines = (folder / SUMS).read_text(encoding="utf-8", errors="replace").splitlines()
    entries = [re.fullmatch(r"([0-9a-f]{64}) [ *](.+)", line) for line in lines]
    listed = {entry[2]: entry[1] for entry in entries if entry}
    if not all(entries) or not {"manifest.json", "runs.jsonl"} <= listed.keys():
        return [f"changed: {SUMS}"]
    present = {
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()
    }
    return [
        *(f"changed: {n}" for n in listed if n in present and digest(folder / n) != listed[n]),
        *(f"missing: {name}" for name in listed if name not in present),
        *(
            f"added: {name}"
            for name in sorted(present - listed.keys() - {SUMS, LOCK})
            if not SYSTEM_FILE.fullmatch(Path(name).name)
        ),
    ]


def read(folder: Path) -> tuple[Json, list[Row]]:
    return _manifest(folder), _rows(folder, repair=False)


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _parse(data: bytes, where: object) -> Json:
    try:
        return dict(parse_data(json.loads, data.decode("utf-8-sig")))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{where} is damaged: {error}") from None


def _manifest(folder: Path) -> Json:
    path = folder / "manifest.json"
    manifest = _parse(path.read_bytes(), path)
    if manifest.get("format") != PACK_FORMAT:
        raise ValueError(f"{path} is not in pack format {PACK_FORMAT}; a newer release may read it")
    return manifest


def _rows(folder: Path, repair: bool) -> list[Row]:
    path = folder / "runs.jsonl"
    data = path.read_bytes() if path.exists() else b""
    *lines, torn = data.split(b"\n")
    rows = []
    for number, line in enumerate(lines, start=1):
        row = _parse(line, f"{path} line {number}")
        if missing := sorted(Row.__required_keys__ - row.keys()):
            raise ValueError(f"{path} line {number} is damaged: it has no {missing[0]}")
        for key in ("name", "repeat", "incident", "pattern", "cost"):  # A resume relies on these.
            if not isinstance(row[key], Row.__annotations__[key]):
                raise ValueError(f"{path} line {number} is damaged: its {key} is {row[key]!r:.40}")
        rows.append(cast(Row, row))
    if torn and repair:  # The process died in the middle of a row.
        os.truncate(path, len(data) - len(torn))
    return rows
