"""One launch of a program: its process tree, its output, and its requests as they arrive."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, Queue
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, Literal

from project.lab.environment import clean_environment
from project.lab.faults.history import Breach
from project.lab.faults.output import Output
from project.lab.faults.server import Incoming, Server, drop
from project.lab.places import PACKAGE
from project.lab.processes import ProcessTree

if TYPE_CHECKING:
    from project.lab.faults.subject import Subject

SECONDS = 20.0
MAX_OUTPUT_BYTES = 20_000_000
UNBUFFERED = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}  # A kill would lose a buffer.
NO_CACHES = {"PYTHONDONTWRITEBYTECODE": "1"}  # A torn one would spoil every later launch.

CAN_TEAR = sys.platform == "linux"
# The size past which no file may grow, given that of the largest in the state folder.
TEARS: dict[str, Callable[[int], int]] = {
    "start": lambda largest: 0,  # A file that is written afresh is left empty,
    "middle": lambda largest: largest // 2,  # or half written.
    "end": lambda largest: largest + 5,  # One that is added to ends in part of a line.
}


class CannotStart(ValueError):
    """The program never ran, so there is nothing to judge."""


class Cancelled(Exception):
    """Nobody is waiting for this schedule any more."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    seconds: float = SECONDS  # for one launch, not counting the time for which it is held
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=clean_environment)


def python_file(path: Path, seconds: float = SECONDS, folder: Path | None = None) -> Program:
    """A controller in Python may import the lab, to reuse Module 1's checks."""
    if not path.is_file():
        raise CannotStart(f"there is no file {path}")
    environment = clean_environment()
    places = filter(None, [environment.get("PYTHONPATH"), str(PACKAGE.parent)])
    with_the_lab = {**environment, "PYTHONPATH": os.pathsep.join(places)}
    return Program([sys.executable, str(path.absolute())], seconds, folder, with_the_lab)


class Launch:
    def __init__(
        self,
        subject: "Subject",
        listeners: Mapping[str, socket.socket],
        state: Path,
        cancelled: Event,
        may_tear: bool,
    ) -> None:
        self.waited = 0.0  # how long it has kept us waiting
        self._state, self._cancelled = state, cancelled
        # Not a SimpleQueue, whose `get` can outlast its timeout for ever on a busy machine.
        self._inbox: Queue[Incoming | Breach | Literal["exit"]] = Queue()
        self._connections: list[socket.socket] = []
        self._readers = subject.addresses
        self._servers: list[Server] = []
        self._serving, self._has_ended = Lock(), False
        self.serve(listeners)
        program = subject.program({server.name: server.url for server in self._servers})
        self.seconds = program.seconds
        environment = {**program.environment, **UNBUFFERED, **(NO_CACHES if may_tear else {})}
        try:
            self._tree = ProcessTree(program.command, environment, program.folder, subprocess.PIPE)
        except OSError as error:
            self._close_servers()
            raise CannotStart(f"cannot start {program.command[0]}: {error.strerror}") from None
        self._output = Output(self._tree.root.stdout, most=MAX_OUTPUT_BYTES, on_flood=self._flood)
        self._watcher = Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def exit_code(self) -> int | None:
        return self._tree.root.returncode

    @property
    def output(self) -> str:
        return self._output.text()

    def serve(self, listeners: Mapping[str, socket.socket]) -> None:
        """Take the requests that come to these addresses as its own."""
        with self._serving:
            for name, listener in {} if self._has_ended else listeners.items():
                self._servers.append(Server(name, listener, self._readers[name], self._arrive))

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

    def limit_writes(self, where: str) -> None:
        """Make its writes to files fail, in any language. Only Linux can do so from outside."""
        if sys.platform == "linux":
            import resource

            with suppress(OSError):  # Another copy has just moved a file, or a process has ended.
                sizes = [path.stat().st_size for path in self._state.rglob("*") if path.is_file()]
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
        self._close_servers()
        self._output.wait()
        self._inbox.put("exit")

    def _close_servers(self) -> None:
        with self._serving:
            self._has_ended = True
        for server in self._servers:
            server.close()

    def _flood(self) -> None:
        detail = f"One launch printed over {MAX_OUTPUT_BYTES:,} bytes."
        self._inbox.put(Breach("output-flood", detail))
