"""The lab's end of a program's requests. It only reads: whoever takes one decides its reply."""

import json
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import MissingHeaderBodySeparatorDefect
from email.message import Message
from http.client import HTTPException, parse_headers, responses
from io import BufferedReader
from threading import Event, Thread
from typing import NamedTuple, Self

from project.lab.faults.history import Breach

HOST = "127.0.0.1"
MAX_REQUESTS = 1000
MAX_BODY_BYTES = 32_000_000


class Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    stream: Iterator[bytes] | None = None  # more of it, as it comes. OSError breaks it off.
    closes: bool = False  # Only the end of the connection marks its end.

    @classmethod
    def of(cls, status: int, value: object) -> Self:
        json_type = [("Content-Type", "application/json")]
        return cls.whole(status, json_type, json.dumps(value).encode())

    @classmethod
    def whole(cls, status: int, headers: list[tuple[str, str]], body: bytes) -> Self:
        others = [h for h in headers if h[0].lower() not in ("content-length", "transfer-encoding")]
        return cls(status, [*others, ("Content-Length", str(len(body)))], body)

    @classmethod
    def error(cls, status: int) -> Self:
        """In the form that most SDKs can read."""
        message = responses.get(status, "Error")
        error = {"type": "rate_limit_error" if status == 429 else "api_error", "message": message}
        response = cls.of(status, {"error": error, "message": message})
        if status == 429:
            response.headers.append(("Retry-After", "0"))
        return response


@dataclass
class Incoming:
    """A request, just as it was sent, that is waiting for its reply."""

    service: str  # the name of the server that it came to
    connection: socket.socket  # its own duplicate, so that it outlives the reader's
    hung_up: Event  # set once the client has closed its side
    method: str
    target: str
    headers: Message
    body: bytes
    version: str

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
        usual = "close" if self.version == "HTTP/1.0" else "keep-alive"
        closes = response.closes or self.headers.get("Connection", usual).lower() == "close"
        lines = [
            f"HTTP/1.1 {response.status} {responses.get(response.status, '')}",
            *(f"{name}: {value}" for name, value in response.headers),
            f"Connection: {'close' if closes else 'keep-alive'}",
        ]
        head = "\r\n".join([*lines, "", ""]).encode("latin-1")
        with suppress(OSError):  # A client need not wait for its reply.
            self.connection.sendall(head if self.method == "HEAD" else head + response.body)
            for piece in response.stream or ():
                self.connection.sendall(piece)
            if not closes:
                return self.connection.close()
        drop(self.connection)


# It gives each request on one connection. Its arguments are the first three fields of Incoming.
Read = Callable[[str, socket.socket, Event], Iterator[Incoming]]
Inbox = Callable[[Incoming | Breach], None]


class Server:
    """One address on loopback. It outlives a launch, so that the next one can have it too."""

    def __init__(self, name: str, read: Read | None = None, most: int | None = None) -> None:
        self.name, self._read, self._most = name, read or read_http, most or MAX_REQUESTS
        self.listener = socket.create_server((HOST, 0))
        self.port: int = self.listener.getsockname()[1]

    def start(self, inbox: Inbox) -> None:
        self._requests, self._last_address = 0, None
        self._readers: dict[socket.socket, Thread] = {}
        self._acceptor = Thread(target=self._accept, args=(inbox,), daemon=True)
        self._acceptor.start()

    def stop(self) -> None:
        """Once the client is dead: deliver everything that it had sent, and stop accepting."""
        with suppress(OSError), socket.socket() as last:
            # Connections are accepted in order, so ours marks the end of the client's.
            last.bind((HOST, 0))
            self._last_address = last.getsockname()
            last.connect((HOST, self.port))
            self._acceptor.join()
        for connection, reader in self._readers.items():
            reader.join(timeout=1)
            with suppress(OSError):  # Another copy is on it, and would wait for ever.
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self, inbox: Inbox) -> None:
        with suppress(OSError):
            while True:
                connection, address = self.listener.accept()
                if address == self._last_address:
                    return connection.close()
                if len(self._readers) > MAX_REQUESTS:
                    connection.close()
                    inbox(_flood(MAX_REQUESTS))
                else:
                    reader = Thread(target=self._deliver, args=(connection, inbox), daemon=True)
                    self._readers[connection] = reader
                    reader.start()

    def _deliver(self, connection: socket.socket, inbox: Inbox) -> None:
        hung_up = Event()
        with connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                for request in self._read(self.name, connection, hung_up):
                    self._requests += 1
                    if self._requests > self._most:
                        request.connection.close()
                        inbox(_flood(self._most))
                        break
                    inbox(request)
            except (ValueError, HTTPException) as error:
                inbox(Breach("malformed", f"A request was not HTTP: {str(error)[:100]}."))
        hung_up.set()


def _flood(most: int) -> Breach:
    return Breach("request-flood", f"One launch made over {most:,} requests.")


def drop(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


def is_chunked(headers: Message) -> bool:
    return "chunked" in headers.get("Transfer-Encoding", "").lower()


def read_http(service: str, connection: socket.socket, hung_up: Event) -> Iterator[Incoming]:
    with connection.makefile("rb") as file:
        while line := file.readline(65536).decode("latin-1"):
            if not line.strip():
                continue
            if not re.fullmatch(r"\S+ +\S+ +HTTP/1\.\d\s*", line):
                raise ValueError("its first line is not like GET /path HTTP/1.1")
            method, target, version = line.split()
            headers = parse_headers(file)
            if MissingHeaderBodySeparatorDefect in map(type, headers.defects):
                raise ValueError("a header's name is not valid")  # The rest are lost.
            if headers.get("Expect", "").lower() == "100-continue":
                connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
            body = _body(file, headers)
            own = connection.dup()
            yield Incoming(service, own, hung_up, method, target, headers, body, version)


def _body(file: BufferedReader, headers: Message) -> bytes:
    if not is_chunked(headers):
        return _exactly(file, int(headers.get("Content-Length", "0")))
    body = bytearray()
    while size := int((file.readline(1024) or _exactly(file, 1)).partition(b";")[0], 16):
        body += _exactly(file, size, so_far=len(body))
        file.readline(1024)
    parse_headers(file)  # trailers
    return bytes(body)


def _exactly(file: BufferedReader, size: int, so_far: int = 0) -> bytes:
    if not 0 <= size <= MAX_BODY_BYTES - so_far:
        raise ValueError(f"a body's length must be from 0 to {MAX_BODY_BYTES:,}")
    if len(data := file.read(size)) < size:  # Its sender has died, so it was never made.
        raise ConnectionAbortedError
    return data
