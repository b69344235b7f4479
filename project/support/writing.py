"""The one way to write files. After a full disk or Ctrl-C, they are all as they were."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def put(path: Path, content: bytes) -> None:
    put_all({path: content})


def put_all(files: dict[Path, bytes]) -> None:
    """Each is written under another name, and takes its own only when all are whole."""
    whole = {}
    with ExitStack() as undo:
        for path, content in files.items():
            with naming(path):
                if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
                    path.write_bytes(content)
                else:
                    target = Path(os.path.realpath(path))  # A link stays a link.
                    whole[target] = _write_beside(target, content, undo)
        for target, part in whole.items():
            part.replace(target)
        undo.pop_all()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _write_beside(path: Path, content: bytes, undo: ExitStack) -> Path:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove, folder)
    part = path.with_name(f"{path.name}.part")
    undo.callback(_remove, part)
    part.write_bytes(content)
    if os.path.lexists(path):
        path.open("ab").close()  # It may be read-only, or open in Excel.
        shutil.copymode(path, part)
    return part


def _remove(path: Path) -> None:
    with suppress(OSError):  # The first error is the one to report.
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
