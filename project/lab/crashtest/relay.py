"""Pass one request on to a service unchanged, and take its reply as it comes."""

import socket
from collections.abc import Iterator
from http.client import HTTPException, HTTPResponse
from queue import SimpleQueue
from threading import Event, Thread

from project.lab.faults.server import MAX_BODY_BYTES, Http, Response, drop, is_chunked

OF_ONE_HOP = ("connection", "keep-alive")  # These describe a connection, and not the reply.


class Relay:
    """Raises OSError or HTTPException if no reply begins."""

    def __init__(self, address: tuple[str, int], http: Http, seconds: float) -> None:
        self.is_over, self.is_too_large = Event(), False
        self._pieces: SimpleQueue[bytes | None] = SimpleQueue()  # b"" ends, and None breaks off.
        self._socket = socket.create_connection(address, seconds)
        self._reply = reply = HTTPResponse(self._socket, method=http.method)
        try:
            self._socket.sendall(_as_sent(http))
            reply.begin()
        except (OSError, HTTPException):
            reply.close()
            self.close()
            raise
        self._socket.settimeout(None)  # A stream may be silent for as long as it likes.
        self.is_a_stream = reply.length is None
        is_in_chunks = bool(reply.chunked) and http.method != "HEAD"
        headers = [pair for pair in reply.getheaders() if pair[0].lower() not in OF_ONE_HOP]
        closes = self.is_a_stream and not is_in_chunks
        self.response = Response(reply.status, headers, b"", self._stream(is_in_chunks), closes)
        Thread(target=self._read, daemon=True).start()

    def close(self) -> None:
        drop(self._socket)

    def _read(self) -> None:
        """It reads on whether or not anybody listens, as a service works on."""
        size, is_whole = 0, False
        try:
            while size <= MAX_BODY_BYTES and (piece := self._reply.read1(65536)):
                self._pieces.put(piece)
                size += len(piece)
            self.is_too_large = size > MAX_BODY_BYTES
            is_whole = not self.is_too_large and not self._reply.length
        except (OSError, HTTPException, ValueError):
            pass
        self._pieces.put(b"" if is_whole else None)
        self._reply.close()
        self.close()
        self.is_over.set()

    def _stream(self, is_in_chunks: bool) -> Iterator[bytes]:
        while (piece := self._pieces.get()) is not None:
            yield _chunk(piece) if is_in_chunks else piece
            if not piece:
                return
        raise ConnectionAbortedError


def _as_sent(http: Http) -> bytes:
    headers = [f"{name}: {value}" for name, value in http.headers.raw_items()]
    head = "\r\n".join([f"{http.method} {http.target} {http.version}", *headers, "", ""])
    body = http.body
    if is_chunked(http.headers):
        body = (_chunk(body) if body else b"") + _chunk(b"")
    return head.encode("latin-1") + body


def _chunk(piece: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(piece), piece)
