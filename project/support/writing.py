"""The one way to write files. After a full disk or Ctrl-C, they are all as they were."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def put(path: Path, content: bytes) -> None:
    put_all({path: content})


def put_all(files: dict[Path, bytes]) -> None:
    """Each is written under another name, and takes its own only when all are whole."""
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


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
