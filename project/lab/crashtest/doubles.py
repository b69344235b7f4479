"""The user's test doubles, fresh for one schedule, and the user's other commands.

Whatever goes wrong here is the set-up's fault, and never a verdict on the agent.
"""

import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from random import randrange
from threading import Event
from typing import IO, NamedTuple

from project.lab.crashtest.file import Command, Crashtest, loopback
from project.lab.faults.launch import UNBUFFERED, Cancelled
from project.lab.faults.server import HOST, MAX_BODY_BYTES
from project.lab.processes import ProcessTree

# A service takes its port some time after it is told of it. The system gives out only higher
# ones by itself, so in the meantime none of our own sockets can be given the same.
PORTS = range(20_000, 32_000)
_PORTS = islice(cycle(PORTS), randrange(len(PORTS)), None)


class BadSetup(ValueError):
    def __init__(self, trouble: str, output: str = "") -> None:
        last_lines = "".join(f"\n  | {line[:300]}" for line in output.strip().splitlines()[-20:])
        super().__init__(trouble + (f"\nIt printed:{last_lines}" if last_lines else ""))


class Process(NamedTuple):
    tree: ProcessTree
    out: IO[bytes]
    err: IO[bytes]

    def printed(self) -> str:
        return "".join(_last(file).decode(errors="replace") for file in (self.out, self.err))


class Doubles:
    def __init__(self, test: Crashtest, state: Path, cleanup: ExitStack, cancelled: Event) -> None:
        self._test, self.state, self._cancelled = test, state, cancelled
        folder = tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True)
        self.urls = {
            name: service.url or f"http://{HOST}:{free_port()}"
            for name, service in test.services.items()
        }
        self.addresses = {name: loopback(url, name) for name, url in self.urls.items()}
        self._values = {**self.urls, "state": str(state), "scratch": cleanup.enter_context(folder)}
        self._running: dict[str, Process] = {}
        for name, service in test.services.items():  # in order, since one may need another
            if service.url:
                self.run(f"services.{name}.reset", service.command)
            else:
                self._start(name, service.command, cleanup)

    def require_alive(self, patience: float = 0) -> None:
        """A service closes its connections a moment before it is seen to have died."""
        time.sleep(patience)
        for name, process in self._running.items():
            if (code := process.tree.root.poll()) is not None:
                raise BadSetup(f"the service {name} ended, with code {code}", process.printed())

    def _start(self, name: str, command: Command, cleanup: ExitStack) -> None:
        key, address = f"services.{name}.start", self.addresses[name]
        process = self._running[name] = self._launch(key, command, cleanup, port=str(address[1]))
        for _ in self._waiting(f"{key} was not listening on {HOST} at its {{port}}", process):
            self.require_alive()
            with suppress(OSError), socket.create_connection(address, timeout=0.1):
                return

    def run(self, key: str, command: Command) -> bytes:
        with ExitStack() as cleanup:
            process = self._launch(key, command, cleanup)
            for _ in self._waiting(f"{key} had not ended", process):
                if (code := process.tree.root.poll()) is not None:
                    break
            if code:
                raise BadSetup(f"{key} exited with code {code}", process.printed())
            if process.out.seek(0, os.SEEK_END) > MAX_BODY_BYTES:
                raise BadSetup(f"{key} printed over the limit of {MAX_BODY_BYTES:,} bytes")
            return _last(process.out, MAX_BODY_BYTES)

    def _launch(self, key: str, command: Command, cleanup: ExitStack, **more: str) -> Process:
        program = self._test.program(command, {**self._values, **more})
        out = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        err = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        environment = {**program.environment, **UNBUFFERED}
        try:
            tree = ProcessTree(program.command, environment, program.folder, out, err)
        except OSError as error:
            raise BadSetup(f"{key}: cannot start {program.command[0]}: {error.strerror}") from None
        cleanup.callback(tree.kill)
        return Process(tree, out, err)

    def _waiting(self, trouble: str, process: Process) -> Iterator[None]:
        """Counted in naps, so that time for which the judge is suspended does not count."""
        nap = 0.01
        for _ in range(int(self._test.seconds / nap) + 1):
            if self._cancelled.wait(nap):
                raise Cancelled
            yield
        raise BadSetup(f"{trouble} after {self._test.seconds:g} seconds", process.printed())


def free_port() -> int:
    for port in islice(_PORTS, 1000):
        with suppress(OSError), socket.socket() as probe:
            probe.bind((HOST, port))
            return port
    raise BadSetup(f"no port from {PORTS.start} to {PORTS.stop} is free")


def _last(file: IO[bytes], most: int = 4000) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - most))
    return file.read()
