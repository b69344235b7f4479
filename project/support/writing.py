"""The one way to write files. After a full disk or Ctrl-C, they are all as they were."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SUMS = "SHA256SUMS"  # An evidence pack is frozen once it has this file.
LOCK = "in-use"  # on Windows alone, and only while a process has it open


def put(path: Path, content: bytes) -> None:
    put_all({path: content})


def put_all(files: dict[Path, bytes]) -> None:
    """Each is written under another name, and takes its own only when all are whole."""
    for path in files:
        require_outside_packs(path)
    parts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with naming(path):
                if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
                    path.write_bytes(content)
                    continue
                target = Path(os.path.realpath(path))  # A link stays a link.
                parts[target] = target.with_name(f"{target.name}.part")
                parts[target].write_bytes(content)
                if os.path.lexists(target):
                    target.open("ab").close()  # It may be read-only, or open in Excel.
                    shutil.copymode(target, parts[target])
        for target, part in parts.items():
            part.replace(target)
    finally:
        for part in parts.values():
            with suppress(OSError):  # It has its own name now, or there is an earlier error.
                part.unlink()


def require_outside_packs(path: str | Path) -> None:
    """Every write passes this. Call it sooner too, where the work before the write is long."""
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        if os.path.exists(folder / SUMS) and os.path.exists(folder / "runs.jsonl"):
            raise ValueError(f"{folder} is a frozen pack, which is never changed; write elsewhere")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep any second writer out. The system ends the lock with its process, even after a kill."""
    require_outside_packs(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # which cannot lock a folder
        handle = os.open(folder / LOCK, os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
    else:
        handle = os.open(folder, os.O_RDONLY)
    try:
        if not _take_lock(handle):
            raise ValueError(f"another command is writing to {folder}; wait for it to end")
        yield
    finally:
        os.close(handle)


def _take_lock(handle: int) -> bool:
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        except OSError:  # C libraries differ in the error that they give for a lock that is held.
            return False
    else:
        import fcntl

        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True
