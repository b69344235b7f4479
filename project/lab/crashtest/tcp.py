"""Relay a conversation that is not HTTP, without understanding it.

A turn is whatever the client says before it next waits. Opening the connection is a turn too, since
some servers speak first. The judge treats each turn as it does a request.
"""

import re
import select
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from threading import Event, Thread

from project.lab.faults.server import Incoming, Response, drop

OPEN, CLOSE = "connect", "close"
MOST_TURNS = 10_000  # for one launch, at one service
MOST_BYTES = 1_000_000  # in one turn
PAUSE_SECONDS = 0.002  # A client that is silent for this long has finished its turn.
REPLY_SECONDS = 1  # the longest wait for a reply, since a turn may have none
# These only give a turn a name that a reader knows. No other word is shown: it may be a password.
VERBS = re.compile(
    rb"(?<![A-Za-z])(BEGIN|COMMIT|ROLLBACK|SELECT|INSERT|UPDATE|DELETE|CREATE"
    rb"|EHLO|HELO|MAIL|RCPT|DATA|QUIT|GET|SET|MULTI|EXEC)(?![A-Za-z])",
    re.IGNORECASE,
)


class Wire:
    """One connection. What the service says reaches the client only when the judge allows it."""

    def __init__(self, client: socket.socket) -> None:
        self.client, self._heard = client, 0  # bytes, from the service
        self.may_reply, self._has_replied, self._is_over = Event(), Event(), Event()
        self._service: socket.socket | None = None  # None if a fault kept it from opening

    def open(self, service: socket.socket, hear: Callable[[bytes], None]) -> None:
        self._service = service
        service.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        Thread(target=self._pass_replies, args=(service, hear), daemon=True).start()

    def send(self, turn: Incoming, must_land: bool) -> bool:
        """Say whether the client may have gone on, because it had no reply to wait for."""
        heard = self._heard
        self.may_reply.clear()
        self._has_replied.clear()
        if self._service:
            with suppress(OSError):  # The service has hung up, which the client will hear.
                self._service.sendall(turn.body)
                if turn.method == CLOSE:
                    self._service.shutdown(socket.SHUT_WR)
        if must_land and turn.method != CLOSE:
            self._has_replied.wait(REPLY_SECONDS)
        return 0 < heard == self._heard

    def close(self) -> None:
        """Let the service finish first, so that a database has rolled back and freed its locks."""
        self.may_reply.set()
        if self._service:
            with suppress(OSError):
                self._service.shutdown(socket.SHUT_WR)
                self._is_over.wait(REPLY_SECONDS)
            drop(self._service)
        self.client.close()

    def _pass_replies(self, service: socket.socket, hear: Callable[[bytes], None]) -> None:
        while not self._is_over.is_set():
            try:
                data = service.recv(65536)
            except TimeoutError:  # A connection may be idle for as long as it likes.
                continue
            except OSError:
                data = b""
            hear(data)
            self._heard += len(data)
            self._has_replied.set()
            self.may_reply.wait()
            with suppress(OSError):
                self.client.sendall(data)
            if not data:
                drop(self.client)
                self._is_over.set()


@dataclass
class Turn(Incoming):
    wire: Wire

    def answer(self, response: Response | None) -> None:
        if response is None:
            super().answer(None)
        self.wire.may_reply.set()


def read_turns(service: str, connection: socket.socket, hung_up: Event) -> Iterator[Turn]:
    wire = Wire(connection.dup())

    def turn(name: str, said: bytes = b"") -> Turn:
        return Turn(service, wire.client, hung_up, name, "", Message(), said, "TCP", wire)

    yield turn(OPEN)
    while said := _next_turn(connection):
        verb = VERBS.search(said[:48])
        yield turn(verb[0].decode().upper() if verb else "turn", said)
    yield turn(CLOSE)


def _next_turn(connection: socket.socket) -> bytes:
    said = b""
    with suppress(OSError):
        while len(said) < MOST_BYTES and (more := connection.recv(65536)):
            said += more
            if not select.select([connection], [], [], PAUSE_SECONDS)[0]:
                break
    return said
