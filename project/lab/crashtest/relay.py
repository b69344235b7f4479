"""Pass one request on to a service, and take its reply as it comes."""

import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from queue import SimpleQueue
from threading import Event, Thread

from project.lab.faults.server import MAX_BODY_BYTES, Incoming, Response, drop, is_chunked

OF_ONE_HOP = ("connection", "keep-alive")  # These describe a connection, and not the reply.


class _FinalResponse(HTTPResponse):
    def begin(self) -> None:
        """The standard library skips a 100, but takes a 102 or a 103 for the reply itself."""
        super().begin()
        while 102 <= self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class Relay:
    """Raises OSError or HTTPException if no reply begins."""

    def __init__(self, service: socket.socket, call: Incoming) -> None:
        self.is_over, self._size, self._is_whole = Event(), 0, False
        self._pieces: SimpleQueue[bytes] = SimpleQueue()
        self._service, self._reply = service, _FinalResponse(service, method=call.method)
        try:
            service.sendall(_as_sent(call))
            self._reply.begin()
        except (OSError, HTTPException):
            self._reply.close()
            self.close()
            raise
        reply = self._reply
        self.headers = [pair for pair in reply.getheaders() if pair[0].lower() not in OF_ONE_HOP]
        self._is_sized = reply.length is not None
        self.is_a_stream = not self._is_sized and reply.headers.get_content_subtype() != "json"
        if self._is_sized:
            self._read()
        else:
            service.settimeout(None)  # A stream may be silent for as long as it likes.
            Thread(target=self._read, daemon=True).start()

    def response(self, relink: Callable[[bytes], bytes]) -> Response:
        """Whole, if it has ended. Otherwise it is a stream, in the form that the service chose."""
        status, is_in_chunks = self._reply.status, self._reply.chunked and not self._is_sized
        headers = [(n, relink(v.encode("latin-1")).decode("latin-1")) for n, v in self.headers]
        if self.is_over.is_set() and self._is_whole and self._size:
            return Response.whole(status, headers, relink(b"".join(self._stream())))
        stream = self._stream() if self._is_sized else map(relink, self._stream())
        if is_in_chunks:
            return Response(status, headers, b"", map(_chunk, stream))
        return Response(status, headers, b"", stream, closes=not self._is_sized)

    @property
    def is_too_large(self) -> bool:
        return self._size > MAX_BODY_BYTES

    def close(self) -> None:
        drop(self._service)

    def _read(self) -> None:
        """It reads on whether or not anybody listens, as a service works on."""
        with suppress(OSError, HTTPException, ValueError):
            while self._size <= MAX_BODY_BYTES and (piece := self._reply.read1(65536)):
                self._pieces.put(piece)
                self._size += len(piece)
            self._is_whole = not self.is_too_large and not self._reply.length
        self._pieces.put(b"")
        self._reply.close()
        self.close()
        self.is_over.set()

    def _stream(self) -> Iterator[bytes]:
        """Its last piece is empty."""
        while piece := self._pieces.get():
            yield piece
        if not self._is_whole:
            raise ConnectionAbortedError
        yield b""


def _as_sent(call: Incoming) -> bytes:
    """The body may have been changed, so its length is given afresh."""
    headers = [
        f"{name}: {len(call.body) if name.lower() == 'content-length' else value}"
        for name, value in call.headers.raw_items()
    ]
    head = "\r\n".join([f"{call.method} {call.target} {call.version}", *headers, "", ""])
    body = call.body
    if is_chunked(call.headers):
        body = (_chunk(body) if body else b"") + _chunk(b"")
    return head.encode("latin-1") + body


def _chunk(piece: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(piece), piece)
