"""A launch's HTTP server, on loopback. It only reads: whoever takes a call decides its reply."""

import json
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.client import responses
from http.server import BaseHTTPRequestHandler
from threading import Event, Thread
from typing import NamedTuple, Self

from project.trial.history import Breach

HOST = "127.0.0.1"
MAX_REQUESTS = 1000
MAX_BODY_BYTES = 1_000_000


class Http(NamedTuple):
    """A request, just as it was sent."""

    address: str  # the name of the server that it came to
    method: str
    target: str
    headers: Message
    body: bytes


class Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    @classmethod
    def of(cls, status: int, value: object) -> Self:
        return cls(status, [("Content-Type", "application/json")], json.dumps(value).encode())


@dataclass
class Call:
    """A request that is waiting for its reply."""

    http: Http
    connection: socket.socket  # its own duplicate, so that it outlives the reader's
    keep_alive: bool
    hung_up: Event  # set once the client has closed its side

    def answer(self, response: Response | None) -> None:
        if response is None:
            return self.drop()
        head = [
            f"HTTP/1.1 {response.status} {responses.get(response.status, '')}",
            *(f"{name}: {value}" for name, value in response.headers),
            f"Content-Length: {len(response.body)}",
            f"Connection: {'keep-alive' if self.keep_alive else 'close'}",
        ]
        with suppress(OSError):  # A client need not wait for its reply.
            self.connection.sendall("\r\n".join([*head, "", ""]).encode("latin-1") + response.body)
        if self.keep_alive:
            self.connection.close()
        else:
            self.drop()

    def drop(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        self.connection.close()


class Server:
    def __init__(self, name: str, deliver: Callable[[Call | Breach], None]) -> None:
        self.name, self.deliver = name, deliver
        self.requests = 0
        self._listener = socket.create_server((HOST, 0))
        self._address = self._listener.getsockname()
        self._farewell = None  # the address of our own last connection
        self._readers: list[Thread] = []
        self._acceptor = Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        self.url = f"http://{HOST}:{self._address[1]}"

    def close(self) -> None:
        """Once the client is dead: deliver everything that it had sent, and free the port."""
        with suppress(OSError), socket.socket() as last:
            # Connections are accepted in order, so ours marks the end of the client's.
            last.bind((HOST, 0))
            self._farewell = last.getsockname()
            last.connect(self._address)
            self._acceptor.join()
        for reader in self._readers:
            reader.join(timeout=1)

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while len(self._readers) <= MAX_REQUESTS:
                connection, address = self._listener.accept()
                if address == self._farewell:
                    connection.close()
                    return
                reader = Thread(target=self._read, args=(connection,), daemon=True)
                self._readers.append(reader)
                reader.start()
            self.deliver(_flood())

    def _read(self, connection: socket.socket) -> None:
        hung_up = Event()
        with connection, suppress(OSError):
            _Reader(connection, self, hung_up)
        hung_up.set()


class _Reader(BaseHTTPRequestHandler):
    """The standard library reads the request line and the headers. This reads the rest."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, connection: socket.socket, owner: Server, hung_up: Event) -> None:
        self.owner, self.hung_up, self.failed = owner, hung_up, False
        super().__init__(connection, (HOST, 0), owner)  # type: ignore[arg-type]

    def handle(self) -> None:
        while not self.failed and (line := self.rfile.readline(65536)):
            self.raw_requestline = line
            if not line.strip() or not self.parse_request():
                continue
            self.owner.requests += 1
            if self.owner.requests > MAX_REQUESTS:
                return self._fail(_flood())
            try:
                http = Http(self.owner.name, self.command, self.path, self.headers, self._body())
            except ValueError as error:
                return self._fail(Breach("malformed", str(error)))
            keep_alive = not self.close_connection
            self.owner.deliver(Call(http, self.connection.dup(), keep_alive, self.hung_up))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._fail(Breach("malformed", f"A request was not HTTP: {str(message)[:100]}."))

    def _fail(self, breach: Breach) -> None:
        self.failed = True
        self.owner.deliver(breach)

    def _body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self.rfile.read(_size(self.headers.get("Content-Length", "0"), 10, 0))
        body = b""
        while size := _size(self.rfile.readline(1024).decode("latin-1"), 16, len(body)):
            body += self.rfile.read(size)
            self.rfile.readline(1024)
        while self.rfile.readline(65536).strip():  # trailers
            pass
        return body


def _size(text: str, base: int, so_far: int) -> int:
    with suppress(ValueError):
        size = int(text.partition(";")[0], base)
        if 0 <= size <= MAX_BODY_BYTES - so_far:
            return size
    raise ValueError(f"A body's length must be from 0 to {MAX_BODY_BYTES:,}, not {text[:20]!r}.")


def _flood() -> Breach:
    return Breach("request-flood", f"One launch made over {MAX_REQUESTS:,} requests.")
