"""Start someone's program so that it, and everything that it starts, can be ended together.

This tidies up after accidents. It is no sandbox: a program that means to get away can.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO

MARK = "QUAY_PROCESS_TREE"  # inherited through the environment, even by a daemon


class ProcessTree:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None,
        output: int | IO[bytes],
    ) -> None:
        self._mark = os.urandom(8).hex()
        self._older = _process_ids()
        self._lock = Lock()
        self._ended = False
        self.root = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, MARK: self._mark},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        if sys.platform == "win32":
            self._close_job = _put_in_a_job(self.root.pid)

    def kill(self) -> None:
        """End the whole tree at once, with no chance to clean up. Any thread may call this."""
        with self._lock:
            if self._ended:
                return
            if sys.platform == "win32":
                self._close_job()
            else:
                with suppress(OSError):
                    os.killpg(self.root.pid, signal.SIGKILL)
                self._kill_strays()
            self.root.kill()
            self.root.wait()
            self._ended = True

    def _kill_strays(self) -> None:
        """Find the descendants that left the process group. Only Linux shows them."""
        while strays := [pid for pid in _process_ids() - self._older if self._is_marked(pid)]:
            for pid in strays:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)

    def _is_marked(self, pid: int) -> bool:
        try:
            return self._mark.encode() in Path(f"/proc/{pid}/environ").read_bytes()
        except OSError:  # It has ended, or it is someone else's.
            return False


def _process_ids() -> set[int]:
    if sys.platform != "linux" or not os.path.isdir("/proc"):
        return set()
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


if sys.platform == "win32":
    import ctypes
    from collections.abc import Callable

    def _put_in_a_job(pid: int) -> Callable[[], None]:
        """Windows has no process groups to kill, but a job holds all of a process's descendants."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        set_quota_and_terminate = 0x0101
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        process = ctypes.c_void_p(kernel.OpenProcess(set_quota_and_terminate, False, pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)

        def close() -> None:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)

        return close
