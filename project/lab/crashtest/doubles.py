"""The user's test doubles, fresh for one schedule, and the user's other commands.

Whatever goes wrong here is the set-up's fault, and never a verdict on the agent.
"""

import socket
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from random import randrange
from subprocess import PIPE
from threading import Event

from project.lab.crashtest.file import Command, Crashtest, Service, loopback
from project.lab.crashtest.hiding import Secrets
from project.lab.faults.launch import Cancelled, Output, Program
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


class Doubles:
    """Whatever must end with the schedule is given to `cleanup`."""

    def __init__(self, test: Crashtest, state: Path, cleanup: ExitStack, cancelled: Event) -> None:
        self.test, self.cleanup, self._cancelled = test, cleanup, cancelled
        self.secrets = Secrets()
        self.secrets.learn_settings([*test.inherited.items(), *test.run.env.items()])
        self.urls, self.addresses = {}, {}
        for name, service in test.services.items():
            scheme = "" if service.is_tcp else "http://"
            self.urls[name] = service.url or f"{scheme}{HOST}:{free_port()}"
            self.addresses[name] = loopback(self.urls[name], name, service.is_tcp)
        folder = tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True)
        self._values = {**self.urls, "state": str(state), "scratch": cleanup.enter_context(folder)}
        self._running: dict[str, tuple[ProcessTree, Output]] = {}

    def start(self) -> None:
        for name, service in self.test.services.items():  # in order, since one may need another
            if service.url:
                self.run(service.command)
            else:
                self._start(name, service)

    def program(self, command: Command, values: Mapping[str, str]) -> Program:
        self.secrets.learn_settings([*command.env.items(), *(("", w) for w in command.words)])
        return self.test.program(command, {**self._values, **values})

    def run(self, command: Command, port: str = "") -> str:
        """What it prints, less its errors."""
        tree = self.program(command, {"port": port}).start(errors=PIPE)
        output, errors = Output(tree.root.stdout, MAX_BODY_BYTES), Output(tree.root.stderr)
        try:
            is_over = self._until(
                lambda: tree.root.poll() is not None or output.total > MAX_BODY_BYTES
            )
        finally:
            tree.kill()
        printed = output.text()
        if output.total > MAX_BODY_BYTES:
            raise BadSetup(f"{command.key} printed over the limit of {MAX_BODY_BYTES:,} bytes")
        if code := tree.root.returncode:
            how = f"exited with code {code}" if is_over else "had not ended within the timeout"
            raise BadSetup(f"{command.key} {how}", printed + errors.text())
        return printed

    def wait(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled

    def require_alive(self, patience: float = 0) -> None:
        """A service closes its connections a moment before it is seen to have died."""
        time.sleep(patience)
        for name, (tree, output) in self._running.items():
            if (code := tree.root.poll()) is not None:
                raise BadSetup(f"the service {name} ended, with code {code}", output.text())

    def _start(self, name: str, service: Service) -> None:
        port = str(self.addresses[name][1])
        tree = self.program(service.command, {"port": port}).start()
        self.cleanup.callback(tree.kill)
        self._running[name] = tree, (output := Output(tree.root.stdout))

        def is_ready() -> bool:
            self.require_alive()
            with suppress(OSError, BadSetup):
                socket.create_connection(self.addresses[name], timeout=0.1).close()
                if service.ready:
                    self.run(service.ready, port)
                return True
            return False

        if not self._until(is_ready):
            wanted = "listening and ready" if service.ready else "listening"
            trouble = f"services.{name} was not {wanted} on {HOST} at its {{port}} in time"
            raise BadSetup(trouble, output.text())

    def _until(self, is_so: Callable[[], bool]) -> bool:
        """Whether it comes true in time."""
        deadline = time.monotonic() + self.test.seconds
        while time.monotonic() < deadline and not is_so():
            self.wait(0.01)
        return time.monotonic() < deadline or is_so()


def free_port() -> int:
    for port in islice(_PORTS, 1000):
        with suppress(OSError), socket.socket() as probe:
            probe.bind((HOST, port))
            return port
    raise BadSetup(f"no port from {PORTS.start} to {PORTS.stop} is free")
