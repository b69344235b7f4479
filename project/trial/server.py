"""One launch's HTTP server, on loopback. It only reads: whoever takes a call decides its reply."""

import json
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from threading import Event, Thread

from project.trial.history import Breach, Json
from project.trial.protocol import Request, parse

HOST = "127.0.0.1"
MAX_REQUESTS = 1000
MAX_BODY_BYTES = 1_000_000


@dataclass
class Call:
    """A request that is waiting for its reply."""

    request: Request
    connection: socket.socket  # its own duplicate, so that it outlives the reader's
    keep_alive: bool
    hung_up: Event  # set once the client has closed its side

    def answer(self, status: int, body: Json) -> None:
        text = json.dumps(body)
        head = [
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
            "Content-Type: application/json",
            f"Content-Length: {len(text)}",
            f"Connection: {'keep-alive' if self.keep_alive else 'close'}",
        ]
        with suppress(OSError):  # A client need not wait for its reply.
            self.connection.sendall("\r\n".join([*head, "", text]).encode())
        if self.keep_alive:
            self.connection.close()
        else:
            self.drop()

    def drop(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        self.connection.close()


class Server:
    def __init__(self, deliver: Callable[[Call | Breach], None]) -> None:
        self.deliver = deliver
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
                key = self.headers["Idempotency-Key"]
                request = parse(self.command, self.path, key, self._body())
            except ValueError as error:
                return self._fail(Breach("malformed", str(error)))
            keep_alive = not self.close_connection
            self.owner.deliver(Call(request, self.connection.dup(), keep_alive, self.hung_up))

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
