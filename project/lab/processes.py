"""Start someone's program so that it, and everything that it starts, can be ended together.

This tidies up after accidents. It is no sandbox: a program that means to get away can.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO

MARK = "QUAY_PROCESS_TREE"  # inherited through the environment, even by a daemon. Trees may nest.
# On Windows a program starts paused, so that it can start nothing before it is in its job.
# Its own process group keeps Ctrl-C from it, as its own session does elsewhere.
CREATE_SUSPENDED, CREATE_NEW_PROCESS_GROUP = 0x004, 0x200
FLAGS = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP if sys.platform == "win32" else 0
# The system says "No such file" of a script too, if it cannot find what the #! line names.
HOW_TO_START = (
    "Write ./NAME for a program that is not on PATH. A script needs execute permission,"
    " a #! line that names an installed program, and LF line ends"
)


class ProcessTree:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None,
        output: int | IO[bytes],
        errors: int | IO[bytes] = subprocess.STDOUT,
    ) -> None:
        self._mark = os.urandom(8).hex()
        self._older = _process_ids()
        self._lock = Lock()
        self._ended = False
        try:
            self.root = subprocess.Popen(
                command,
                cwd=folder,
                env={**environment, MARK: f"{os.environ.get(MARK, '')} {self._mark}".strip()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
                creationflags=FLAGS,
            )
        except OSError as error:
            cause = f"{error.strerror}: {error.filename or command[0]}"  # It may be the folder.
            raise OSError(error.errno, f"{cause}. {HOW_TO_START}") from None
        if sys.platform == "win32":
            self._job = _Job()
            self._job.adopt_and_resume(self.root.pid)

    def members(self) -> list[int]:
        """The IDs of its living processes, the root first. Only Linux shows more than the root."""
        root = self.root.pid
        others = sorted(_process_ids() - self._older - {root})
        living = [pid for pid in others if _session(pid) == root or self._is_marked(pid)]
        return [root, *living] if self.root.poll() is None else living

    def kill(self) -> None:
        """End the whole tree at once, with no chance to clean up. Any thread may call this."""
        with self._lock:
            if self._ended:
                return
            if sys.platform == "win32":
                self._job.end()
            else:
                with suppress(OSError):
                    os.killpg(self.root.pid, signal.SIGKILL)
                self._kill_daemons()
            self.root.kill()
            self.root.wait()
            self._ended = True

    def _kill_daemons(self) -> None:
        """Find the descendants that left the process group. Only Linux shows them."""
        while daemons := [pid for pid in _process_ids() - self._older if self._is_marked(pid)]:
            for pid in daemons:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)

    def _is_marked(self, pid: int) -> bool:
        return self._mark.encode() in _environment(pid)


def _environment(pid: int) -> bytes:
    """It is empty for a moment while a process starts a new program, so a busy one is reread."""
    with suppress(OSError):  # It has ended, or it is someone else's.
        for _ in range(50):
            is_busy = _status(pid)[0] in (b"R", b"D")
            if (environment := Path(f"/proc/{pid}/environ").read_bytes()) or not is_busy:
                return environment
            time.sleep(0.002)
    return b""


def _session(pid: int) -> int | None:
    """The session that a process is in, or None if it has ended."""
    try:
        state, _parent, _group, session, *_ = _status(pid)
    except (OSError, ValueError):
        return None
    return None if state == b"Z" else int(session)


def _status(pid: int) -> list[bytes]:
    """The fields that follow its name."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split() or [b"Z"]


def _process_ids() -> set[int]:
    if sys.platform != "linux" or not os.path.isdir("/proc"):
        return set()
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import DWORD, HANDLE, LARGE_INTEGER

    _kernel, _ntdll = ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE

    class _Accounts(ctypes.Structure):
        """Windows calls this JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

        _fields_ = (
            ("times", LARGE_INTEGER * 4),
            ("page_faults", DWORD),
            ("started", DWORD),
            ("running", DWORD),
            ("terminated", DWORD),
        )

    class _Job:
        """Windows has no process groups to kill, but a job holds all of a process's descendants."""

        def __init__(self) -> None:
            self._handle = HANDLE(_kernel.CreateJobObjectW(None, None))

        def adopt_and_resume(self, pid: int) -> None:
            terminate, set_quota, suspend_resume = 0x001, 0x100, 0x800
            rights = terminate | set_quota | suspend_resume
            process = HANDLE(_kernel.OpenProcess(rights, False, pid))
            _kernel.AssignProcessToJobObject(self._handle, process)
            _ntdll.NtResumeProcess(process)
            _kernel.CloseHandle(process)

        def end(self) -> None:
            _kernel.TerminateJobObject(self._handle, 1)
            # That only begins their ending, and until it is over they hold their files.
            deadline = time.monotonic() + 5
            while self._running() and time.monotonic() < deadline:
                time.sleep(0.005)
            _kernel.CloseHandle(self._handle)

        def _running(self) -> int:
            basic_accounting, accounts = 1, _Accounts()
            _kernel.QueryInformationJobObject(
                self._handle,
                basic_accounting,
                ctypes.byref(accounts),
                ctypes.sizeof(accounts),
                None,
            )
            return int(accounts.running)
