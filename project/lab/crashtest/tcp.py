"""Relay a conversation that is not HTTP, without understanding it.

A turn is whatever the client says before it next waits. Opening the connection is a turn too, since
some servers speak first. The judge treats each turn as it does a request.
"""

import re
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from threading import Event, Thread

from project.lab.faults.history import Breach
from project.lab.faults.server import Http, Incoming, Response, Server, drop

TCP = "TCP"  # in place of an HTTP version
OPEN, CLOSE = "connect", "close"
MOST_TURNS = 10_000  # for one launch, at one service
MOST_BYTES = 1_000_000  # in one turn
PAUSE_SECONDS = 0.002  # A client that is silent for this long has finished its turn.
# These only give a turn a name that a reader knows. No other word is shown: it may be a password.
VERBS = re.compile(
    rb"(?<![A-Za-z])(BEGIN|COMMIT|ROLLBACK|SELECT|INSERT|UPDATE|DELETE|CREATE"
    rb"|EHLO|HELO|MAIL|RCPT|DATA|QUIT|GET|SET|MULTI|EXEC)(?![A-Za-z])",
    re.IGNORECASE,
)


class Wire:
    """One connection. What the service says reaches the client only when the judge allows it."""

    def __init__(self, client: socket.socket, on_reply: Callable[[bytes], None]) -> None:
        self.may_reply, self.has_replied = Event(), Event()
        self.heard = 0  # bytes, from the service
        self.client, self._on_reply = client, on_reply
        self._service: socket.socket | None = None
        self._pump = Thread(target=self._pass_replies, daemon=True)

    def send(self, address: tuple[str, int], turn: Http, seconds: float) -> None:
        self.may_reply.clear()
        self.has_replied.clear()
        if turn.method == OPEN:
            self._service = socket.create_connection(address, seconds)
            self._service.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._pump.start()
        elif self._service:
            with suppress(OSError):  # The service has hung up, which the client will hear.
                self._service.sendall(turn.body)
                if turn.method == CLOSE:
                    self._service.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Let the service finish first, so that a database has rolled back and freed its locks."""
        self.may_reply.set()
        service, self._service = self._service, None
        if service:
            with service, suppress(OSError):
                service.shutdown(socket.SHUT_WR)
                self._pump.join(timeout=1)
                service.shutdown(socket.SHUT_RDWR)
        self.client.close()

    def _pass_replies(self) -> None:
        service = self._service
        while service:
            try:
                data = service.recv(65536)
            except TimeoutError:  # A connection may be idle for as long as it likes.
                continue
            except OSError:
                data = b""
            self._on_reply(data)
            self.heard += len(data)
            self.has_replied.set()
            self.may_reply.wait()
            with suppress(OSError):
                self.client.sendall(data)
            if not data:
                return drop(self.client)


@dataclass
class Turn(Incoming):
    wire: Wire

    def answer(self, response: Response | None) -> None:
        if response is None:
            super().answer(None)
        self.wire.may_reply.set()


class Wires(list[Wire]):
    """A schedule's connections. A turn's `target` is the number of its own."""

    def __init__(self, on_reply: Callable[[bytes], None]) -> None:
        self._on_reply = on_reply

    def read(self, connection: socket.socket, server: Server, hung_up: Event) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wire = Wire(connection.dup(), self._on_reply)
        self.append(wire)
        number = str(self.index(wire))

        def deliver(name: str, said: bytes = b"") -> None:
            turn = Http(server.name, name, number, Message(), said, TCP)
            server.deliver(Turn(turn, wire.client, True, hung_up, wire))

        deliver(OPEN)
        while said := _next_turn(connection):
            server.requests += 1
            if server.requests > MOST_TURNS:
                detail = f"One launch took over {MOST_TURNS:,} turns."
                return server.deliver(Breach("request-flood", detail))
            verb = VERBS.search(said[:48])
            deliver(verb[0].decode().upper() if verb else "turn", said)
        deliver(CLOSE)


def _next_turn(connection: socket.socket) -> bytes:
    said = b""
    with suppress(OSError):
        while len(said) < MOST_BYTES and (more := connection.recv(65536)):
            said += more
            if not select.select([connection], [], [], PAUSE_SECONDS)[0]:
                break
    return said
