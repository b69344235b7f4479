"""A launch's server, on loopback. It only reads: whoever takes a request decides its reply."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import MissingHeaderBodySeparatorDefect
from email.message import Message
from http.client import responses
from http.server import BaseHTTPRequestHandler
from threading import Event, Thread
from typing import NamedTuple, Self

from project.lab.faults.history import Breach

HOST = "127.0.0.1"
MAX_REQUESTS = 1000
MAX_BODY_BYTES = 32_000_000


class Http(NamedTuple):
    """A request, just as it was sent."""

    address: str  # the name of the server that it came to
    method: str
    target: str
    headers: Message
    body: bytes
    version: str = "HTTP/1.1"


class Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    stream: Iterator[bytes] | None = None  # more of it, as it comes. OSError breaks it off.
    closes: bool = False  # Only the end of the connection marks its end.

    @classmethod
    def of(cls, status: int, value: object) -> Self:
        body = json.dumps(value).encode()
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        return cls(status, headers, body)


@dataclass
class Incoming:
    """A request that is waiting for its reply."""

    http: Http
    connection: socket.socket  # its own duplicate, so that it outlives the reader's
    keep_alive: bool
    hung_up: Event  # set once the client has closed its side

    def answer(self, response: Response | None) -> None:
        if response is None:
            drop(self.connection)
        elif response.stream:  # It may last as long as the launch does.
            Thread(target=self._send, args=(response,), daemon=True).start()
        else:
            self._send(response)

    def stall(self, seconds: float) -> None:
        """Say nothing until the client gives up, or the time is over."""

        def wait() -> None:
            self.hung_up.wait(seconds)
            drop(self.connection)

        Thread(target=wait, daemon=True).start()

    def _send(self, response: Response) -> None:
        keep_alive = self.keep_alive and not response.closes
        lines = [
            f"HTTP/1.1 {response.status} {responses.get(response.status, '')}",
            *(f"{name}: {value}" for name, value in response.headers),
            f"Connection: {'keep-alive' if keep_alive else 'close'}",
        ]
        head = "\r\n".join([*lines, "", ""]).encode("latin-1")
        with suppress(OSError):  # A client need not wait for its reply.
            self.connection.sendall(head if self.http.method == "HEAD" else head + response.body)
            for piece in response.stream or ():
                self.connection.sendall(piece)
            if keep_alive:
                return self.connection.close()
        drop(self.connection)


def drop(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


def listen() -> socket.socket:
    return socket.create_server((HOST, 0))


class Server:
    """It has a listening socket on loan, so that the next launch can have the same address."""

    def __init__(
        self,
        name: str,
        listener: socket.socket,
        read: "Read",
        deliver: Callable[[Incoming | Breach], None],
    ) -> None:
        self.name, self.deliver, self._read_requests = name, deliver, read
        self.requests = 0
        self.url = f"http://{HOST}:{listener.getsockname()[1]}"
        self._listener = listener
        self._last_address = None  # the address of our own last connection
        self._readers: dict[socket.socket, Thread] = {}
        self._acceptor = Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Once the client is dead: deliver everything that it had sent, and stop accepting."""
        with suppress(OSError), socket.socket() as last:
            # Connections are accepted in order, so ours marks the end of the client's.
            last.bind((HOST, 0))
            self._last_address = last.getsockname()
            last.connect(self._listener.getsockname())
            self._acceptor.join()
        for connection, reader in self._readers.items():
            reader.join(timeout=1)
            with suppress(OSError):  # Another copy is on it, and would wait for ever.
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, address = self._listener.accept()
                if address == self._last_address:
                    return connection.close()
                if len(self._readers) > MAX_REQUESTS:
                    connection.close()
                    self.deliver(_flood())
                else:
                    reader = Thread(target=self._read, args=(connection,), daemon=True)
                    self._readers[connection] = reader
                    reader.start()

    def _read(self, connection: socket.socket) -> None:
        hung_up = Event()
        with connection, suppress(OSError):
            self._read_requests(connection, self, hung_up)
        hung_up.set()


# It delivers each request that comes on one connection. The flag is for `Incoming.hung_up`.
Read = Callable[[socket.socket, Server, Event], object]


class HttpReader(BaseHTTPRequestHandler):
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
            if MissingHeaderBodySeparatorDefect in map(type, self.headers.defects):
                return self.send_error(400, "a header's name is not valid")  # The rest are lost.
            self.owner.requests += 1
            if self.owner.requests > MAX_REQUESTS:
                return self._fail(_flood())
            try:
                body = self._body()
            except ValueError as error:
                return self._fail(Breach("malformed", str(error)))
            method, target, *_ = self.requestline.split()
            http = Http(self.owner.name, method, target, self.headers, body, self.request_version)
            keep_alive = not self.close_connection
            self.owner.deliver(Incoming(http, self.connection.dup(), keep_alive, self.hung_up))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._fail(Breach("malformed", f"A request was not HTTP: {str(message)[:100]}."))

    def _fail(self, breach: Breach) -> None:
        self.failed = True
        self.owner.deliver(breach)

    def _body(self) -> bytes:
        if not is_chunked(self.headers):
            return self._exactly(_size(self.headers.get("Content-Length", "0"), 10, 0))
        body = bytearray()
        while size := _size(self._line().decode("latin-1"), 16, len(body)):
            body += self._exactly(size)
            self._line()
        while self.rfile.readline(65536).strip():  # trailers
            pass
        return bytes(body)

    # A request that its sender's death has cut short was never made.

    def _exactly(self, size: int) -> bytes:
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionAbortedError
        return data

    def _line(self) -> bytes:
        return self.rfile.readline(1024) or self._exactly(1)


def is_chunked(headers: Message) -> bool:
    return "chunked" in headers.get("Transfer-Encoding", "").lower()


def _size(text: str, base: int, so_far: int) -> int:
    with suppress(ValueError):
        size = int(text.partition(";")[0], base)
        if 0 <= size <= MAX_BODY_BYTES - so_far:
            return size
    raise ValueError(f"A body's length must be from 0 to {MAX_BODY_BYTES:,}, not {text[:20]!r}.")


def _flood() -> Breach:
    return Breach("request-flood", f"One launch made over {MAX_REQUESTS:,} requests.")
