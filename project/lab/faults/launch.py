"""One launch of a program: its process tree, its output, and its requests as they arrive."""

import os
import socket
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, Queue
from subprocess import PIPE, STDOUT
from threading import Event, Lock, Thread
from typing import IO, Literal, Self

from project.lab.environment import clean_environment
from project.lab.faults.history import Breach
from project.lab.faults.server import Incoming, Server, drop
from project.lab.places import PACKAGE
from project.lab.processes import ProcessTree

SECONDS = 20.0
MAX_OUTPUT_BYTES, KEPT_BYTES = 20_000_000, 20_000
UNBUFFERED = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}  # A kill would lose a buffer.

CAN_TEAR = sys.platform == "linux"
# The size past which no file may grow, given that of the largest in the state folder.
TEARS: dict[str, Callable[[int], int]] = {
    "start": lambda largest: 0,  # A file that is written afresh is left empty,
    "middle": lambda largest: largest // 2,  # or half written.
    "end": lambda largest: largest + 5,  # One that is added to ends in part of a line.
}


class Cancelled(Exception):
    """Nobody is waiting for this schedule any more."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    seconds: float = SECONDS  # for one launch, not counting the time for which it is held
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=clean_environment)

    def with_settings(self, settings: Mapping[str, str]) -> Self:
        return replace(self, environment={**self.environment, **settings})

    def start(self, errors: int = STDOUT) -> ProcessTree:
        environment = {**self.environment, **UNBUFFERED}
        try:
            return ProcessTree(self.command, environment, self.folder, PIPE, errors)
        except OSError as error:
            raise ValueError(f"cannot start {self.command[0]}: {error.strerror}") from None


def python_file(path: Path, seconds: float = SECONDS, folder: Path | None = None) -> Program:
    """A controller in Python may import the lab, to reuse Module 1's checks."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    program = Program([sys.executable, str(path.absolute())], seconds, folder)
    places = filter(None, [program.environment.get("PYTHONPATH"), str(PACKAGE.parent)])
    return program.with_settings({"PYTHONPATH": os.pathsep.join(places)})


class Output:
    """What a child prints, read as it comes, so that no more than its end is ever stored."""

    def __init__(self, pipe: IO[bytes] | None, kept: int = KEPT_BYTES) -> None:
        self.total, self._end = 0, bytearray()
        self._reader = Thread(target=self._read, args=(pipe, kept), daemon=True)
        self._reader.start()

    def text(self) -> str:
        """Once the child has ended. A line that was cut is left out: it may hold half a secret."""
        self._reader.join(timeout=1)
        whole_lines = self._end if len(self._end) == self.total else self._end.partition(b"\n")[2]
        return whole_lines.decode(errors="replace")

    def _read(self, pipe: IO[bytes], kept: int) -> None:
        with pipe:
            while data := os.read(pipe.fileno(), 65536):
                self.total += len(data)
                self._end += data
                del self._end[:-kept]


class Launch:
    def __init__(self, program: Program, servers: list[Server], cancelled: Event) -> None:
        self.seconds, self._cancelled = program.seconds, cancelled
        self.waited = 0.0  # how long it has kept us waiting
        self.servers: list[Server] = []
        self.output = ""  # once it has ended
        # Not a SimpleQueue, whose `get` can outlast its timeout for ever on a busy machine.
        self._inbox: Queue[Incoming | Breach | Literal["exit"]] = Queue()
        self._connections: list[socket.socket] = []
        self._serving, self._has_ended = Lock(), False
        self._tree = program.start()
        self._output = Output(self._tree.root.stdout)
        self.serve(servers)
        self._watcher = Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def exit_code(self) -> int | None:
        return self._tree.root.returncode

    def serve(self, servers: list[Server]) -> None:
        """Take the requests that come to these addresses as its own."""
        with self._serving:
            self.servers += servers
            for server in [] if self._has_ended else servers:
                server.start(self._arrive)

    def next(self, patience: float | None = None) -> Incoming | Literal["exit", "quiet"]:
        """Its next request. With `patience`, give up after that many seconds of silence."""
        deadline = None if patience is None else self.waited + patience
        while not self._cancelled.is_set():
            began = time.monotonic()
            try:
                item = self._inbox.get(timeout=0.05)
            except Empty:
                item = None
            self.waited += time.monotonic() - began
            if self._output.total > MAX_OUTPUT_BYTES:
                raise Breach("output-flood", f"One launch printed over {MAX_OUTPUT_BYTES:,} bytes.")
            if isinstance(item, Breach):
                raise item
            if item is not None:
                return item
            if self.waited > self.seconds:
                raise Breach("hang", f"A launch had not exited after {self.seconds:g} seconds.")
            if deadline is not None and self.waited > deadline:
                return "quiet"
        raise Cancelled

    def wait_for_anything(self, patience: float | None) -> None:
        with suppress(Breach):  # It counts as dead already, so it can do no wrong.
            self.next(patience)

    def limit_writes(self, where: str, state: Path) -> None:
        """Make its writes to files fail, in any language. Only Linux can do so from outside."""
        if sys.platform == "linux":
            import resource

            with suppress(OSError):  # Another copy has just moved a file, or a process has ended.
                sizes = [path.stat().st_size for path in state.rglob("*") if path.is_file()]
                limit = TEARS[where](max(sizes, default=0))
                for process in self._tree.members():
                    resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))
                    resource.prlimit(process, resource.RLIMIT_FSIZE, (limit, limit))

    def kill(self) -> None:
        self._tree.kill()  # first, so that it never sees a connection close
        self._watcher.join()
        for connection in self._connections:
            drop(connection)

    def _arrive(self, item: Incoming | Breach) -> None:
        if isinstance(item, Incoming):
            self._connections.append(item.connection)
        self._inbox.put(item)

    def _watch(self) -> None:
        self._tree.root.wait()
        self._tree.kill()  # whatever it left running
        with self._serving:
            self._has_ended = True
            for server in self.servers:
                server.stop()
        self.output = self._output.text()
        self._inbox.put("exit")
