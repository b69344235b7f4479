"""One launch of a controller: its process tree, its output, and its requests as they arrive."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO, Literal, cast

from project.support.places import PACKAGE
from project.support.processes import ProcessTree
from project.trial.history import Breach
from project.trial.server import HOST, Call, Server

SECONDS = 20.0
MAX_OUTPUT_BYTES = 20_000_000
KEPT_OUTPUT_BYTES = 20_000


class CannotStart(ValueError):
    """The program never ran, so there is nothing to judge."""


class Cancelled(Exception):
    """Nobody is waiting for this schedule any more."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    seconds: float = SECONDS  # for one launch, not counting the time for which it is held
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))


def python_file(
    path: Path,
    seconds: float = SECONDS,
    folder: Path | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Program:
    """A controller in Python may import the lab, to reuse Module 1's checks."""
    if not path.is_file():
        raise CannotStart(f"there is no file {path}")
    places = filter(None, [environment.get("PYTHONPATH"), str(PACKAGE.parent)])
    with_the_lab = {**environment, "PYTHONPATH": os.pathsep.join(places)}
    return Program([sys.executable, str(path.absolute())], seconds, folder, with_the_lab)


class Launch:
    def __init__(self, program: Program, state: Path, cancelled: Event) -> None:
        self.output = b""
        self.waited = 0.0  # how long it has kept us waiting
        self._seconds, self._cancelled = program.seconds, cancelled
        self._inbox: SimpleQueue[Call | Breach | Literal["exit"]] = SimpleQueue()
        self._calls: list[Call] = []
        self._server = Server(self._arrive)
        environment = _environment(program, self._server.url, state)
        try:
            self._tree = ProcessTree(program.command, environment, program.folder, subprocess.PIPE)
        except OSError as error:
            self._server.close()
            raise CannotStart(f"cannot start {program.command[0]}: {error.strerror}") from None
        self._listener = Thread(target=self._listen, daemon=True)
        self._watcher = Thread(target=self._watch, daemon=True)
        self._listener.start()
        self._watcher.start()

    @property
    def exit_code(self) -> int | None:
        return self._tree.root.returncode

    def next(self, patience: float | None = None) -> Call | Literal["exit", "quiet"]:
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
            if self.waited > self._seconds:
                raise Breach("hang", f"A launch had not exited after {self._seconds:g} seconds.")
            if deadline is not None and self.waited > deadline:
                return "quiet"
        raise Cancelled

    def kill(self) -> None:
        self._tree.kill()  # first, so that it never sees a connection close
        self._watcher.join()
        for call in self._calls:
            call.drop()

    def _arrive(self, item: Call | Breach) -> None:
        if isinstance(item, Call):
            self._calls.append(item)
        self._inbox.put(item)

    def _watch(self) -> None:
        self._tree.root.wait()
        self._tree.kill()  # whatever it left running
        self._server.close()
        self._listener.join(timeout=1)
        self._inbox.put("exit")

    def _listen(self) -> None:
        total = 0
        with cast(IO[bytes], self._tree.root.stdout) as pipe:
            while data := os.read(pipe.fileno(), 65536):
                self.output = (self.output + data)[-KEPT_OUTPUT_BYTES:]
                total += len(data)
                if total > MAX_OUTPUT_BYTES:
                    detail = f"One launch printed over {MAX_OUTPUT_BYTES:,} bytes."
                    return self._inbox.put(Breach("output-flood", detail))


def _environment(program: Program, url: str, state: Path) -> dict[str, str]:
    inherited = {k: v for k, v in program.environment.items() if not k.lower().endswith("_proxy")}
    return {
        **inherited,
        **dict.fromkeys(["NO_PROXY", "no_proxy"], f"{HOST},localhost"),
        "QUAY_URL": url,
        "QUAY_STATE": str(state),
        "OPENAI_BASE_URL": f"{url}/v1",  # A client left at its defaults must never leave here.
        "OPENAI_API_KEY": "unused",
        "PYTHONUNBUFFERED": "1",  # A kill would lose whatever was still in a buffer.
        "PYTHONIOENCODING": "utf-8",
    }
