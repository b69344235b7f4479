"""Say why a program cannot be started. The system's own words often name the wrong thing.

A script whose first line is "#!/bin/sh" and a carriage return is "No such file or directory".
The file that is missing is the interpreter, "/bin/sh\\r".
"""

import errno
import os
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path


def require_startable(name: str, environment: Mapping[str, str], folder: Path | None) -> None:
    """Look before starting, because `#!/usr/bin/env` itself starts well, and only then fails."""
    if folder is not None and not folder.is_dir():
        raise OSError(errno.ENOENT, f"its working folder, {folder}, does not exist")
    if sys.platform == "win32":  # It has no #! lines and no execute permission.
        return
    here = folder or Path()
    places = [here / place for place in os.get_exec_path(environment)]
    file = _find(name, here, places)
    if file is None and os.path.isfile(here / name):
        raise OSError(errno.ENOENT, f"it is not on PATH; for the file here, write ./{name}")
    if file is None:
        return
    if file.is_dir():
        raise OSError(errno.EACCES, "it is a folder; name the program in it")
    if not os.access(file, os.X_OK):
        raise OSError(errno.EACCES, f"it has no execute permission; run chmod +x on {file}")
    if problem := _first_line_problem(_first_line(file), here, places):
        raise OSError(errno.ENOEXEC, problem)


def _find(name: str, here: Path, places: list[Path]) -> Path | None:
    """The file that the system would try: the first that may be executed, or else the first."""
    candidates = [here / name] if "/" in name else [place / name for place in places]
    found = [file.absolute() for file in candidates if os.path.exists(file)]
    runnable = [file for file in found if shutil.which(file)]
    return next(iter(runnable + found), None)


def _first_line(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.readline(4096)
    except OSError:  # A compiled program can run without being readable.
        return b"\0"


def _first_line_problem(line: bytes, here: Path, places: list[Path]) -> str | None:
    if line.startswith(BOM_UTF8 + b"#!"):
        return "a byte order mark hides its #! line; save it as UTF-8 without one"
    if not line.startswith(b"#!"):
        return None
    interpreter, *arguments = os.fsdecode(line[2:]).split() or [""]
    through_env = Path(interpreter).name == "env" and len(arguments) > 0
    if through_env and arguments[0].startswith("-"):  # `env -S` reads the line by its own rules.
        return None
    if b"\r" in line:
        return "its #! line ends in a carriage return (CRLF line ends); save it with LF line ends"
    if not shutil.which((here / interpreter).absolute()):
        return f"its #! line names {interpreter!r}, and there is no such program; mend that line"
    if through_env and _find(arguments[0], here, places) is None:
        return f"its #! line names {arguments[0]!r}, which is not on PATH; install it"
    return None


def explained(error: OSError) -> OSError:
    """Which kinds of file can run is known only to the system, so this one comes afterwards."""
    if error.errno != errno.ENOEXEC:
        return error
    cause = "it has no #! line, and is no program for this machine; name its interpreter before it"
    return OSError(errno.ENOEXEC, cause)
