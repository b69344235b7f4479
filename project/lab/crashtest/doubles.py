"""The user's test doubles, fresh for one schedule, and the user's other commands.

Whatever goes wrong here is the set-up's fault, and never a verdict on the agent.
"""

import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from random import randrange
from subprocess import PIPE
from threading import Event
from typing import NamedTuple

from project.lab.crashtest.file import Command, Crashtest, Service, loopback
from project.lab.faults.launch import UNBUFFERED, Cancelled
from project.lab.faults.output import KEPT_BYTES, Output
from project.lab.faults.server import HOST, MAX_BODY_BYTES
from project.lab.processes import ProcessTree

# A service takes its port some time after it is told of it. The system gives out only higher
# ones by itself, so in the meantime none of our own sockets can be given the same.
PORTS = range(20_000, 32_000)
_PORTS = islice(cycle(PORTS), randrange(len(PORTS)), None)


class BadSetup(ValueError):
    def __init__(self, trouble: str, output: str = "") -> None:
        self.trouble, self.output = trouble, output
        last_lines = "".join(f"\n  | {line[:300]}" for line in output.strip().splitlines()[-20:])
        super().__init__(trouble + (f"\nIt printed:{last_lines}" if last_lines else ""))


class Process(NamedTuple):
    tree: ProcessTree
    out: Output
    err: Output

    def end(self) -> None:
        self.tree.kill()
        self.out.wait()
        self.err.wait()

    def printed(self) -> str:
        self.end()
        return "\n".join((self.out.text() + self.err.text()).splitlines()[-20:])


class Doubles:
    def __init__(self, test: Crashtest, state: Path, cleanup: ExitStack, cancelled: Event) -> None:
        self._test, self.state, self._cancelled = test, state, cancelled
        folder = tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True)
        self.urls, self.addresses = {}, {}
        for name, service in test.services.items():
            scheme = "" if service.is_tcp else "http://"
            self.urls[name] = service.url or f"{scheme}{HOST}:{free_port()}"
            self.addresses[name] = loopback(self.urls[name], name, service.is_tcp)
        self._values = {**self.urls, "state": str(state), "scratch": cleanup.enter_context(folder)}
        self._running: dict[str, Process] = {}
        for name, service in test.services.items():  # in order, since one may need another
            if service.url:
                self.run(f"services.{name}.reset", service.command)
            else:
                self._start(name, service, cleanup)

    def wait(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled

    def require_alive(self, patience: float = 0) -> None:
        """A service closes its connections a moment before it is seen to have died."""
        time.sleep(patience)
        for name, process in self._running.items():
            if (code := process.tree.root.poll()) is not None:
                raise BadSetup(f"the service {name} ended, with code {code}", process.printed())

    def _start(self, name: str, service: Service, cleanup: ExitStack) -> None:
        key, address = f"services.{name}.start", self.addresses[name]
        port = str(address[1])
        process = self._running[name] = self._launch(key, service.command, cleanup, port=port)
        for _ in self._waiting(f"{key} was not listening on {HOST} at its {{port}}", process):
            self.require_alive()
            with suppress(OSError), socket.create_connection(address, timeout=0.1):
                break
        if service.ready:
            for _ in self._waiting(f"services.{name}.ready had not exited 0", process):
                with suppress(BadSetup):
                    self.run(f"services.{name}.ready", service.ready, port=port)
                    break

    def run(self, key: str, command: Command, **more: str) -> str:
        """What it prints, less its errors."""
        with ExitStack() as cleanup:
            process = self._launch(key, command, cleanup, MAX_BODY_BYTES, **more)
            for _ in self._waiting(f"{key} had not ended", process):
                code = process.tree.root.poll()
                if code is not None or process.out.total > MAX_BODY_BYTES:
                    break
        if process.out.total > MAX_BODY_BYTES:
            raise BadSetup(f"{key} printed over the limit of {MAX_BODY_BYTES:,} bytes")
        if code:
            raise BadSetup(f"{key} exited with code {code}", process.printed())
        return process.out.text()

    def _launch(
        self, key: str, command: Command, cleanup: ExitStack, kept: int = KEPT_BYTES, **more: str
    ) -> Process:
        program = self._test.program(command, {**self._values, **more})
        environment = {**program.environment, **UNBUFFERED}
        try:
            tree = ProcessTree(program.command, environment, program.folder, PIPE, PIPE)
        except OSError as error:
            raise BadSetup(f"{key}: cannot start {program.command[0]}: {error.strerror}") from None
        process = Process(tree, Output(tree.root.stdout, kept), Output(tree.root.stderr))
        cleanup.callback(process.end)
        return process

    def _waiting(self, trouble: str, process: Process) -> Iterator[None]:
        """A long gap counts as a short one, since the judge itself may have been suspended."""
        waited = 0.0
        while waited <= self._test.seconds:
            began = time.monotonic()
            self.wait(0.01)
            yield
            waited += min(time.monotonic() - began, 1)
        raise BadSetup(f"{trouble} after {self._test.seconds:g} seconds", process.printed())


def free_port() -> int:
    for port in islice(_PORTS, 1000):
        with suppress(OSError), socket.socket() as probe:
            probe.bind((HOST, port))
            return port
    raise BadSetup(f"no port from {PORTS.start} to {PORTS.stop} is free")
