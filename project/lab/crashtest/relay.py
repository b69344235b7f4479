"""Pass one request on to a service, and take its reply as it comes."""

import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from queue import SimpleQueue
from threading import Event, Thread

from project.lab.faults.server import MAX_BODY_BYTES, Http, Response, drop, is_chunked

OF_ONE_HOP = ("connection", "keep-alive")  # These describe a connection, and not the reply.
OF_ITS_LENGTH = ("content-length", "transfer-encoding")

Edit = Callable[[bytes], bytes]


class _FinalResponse(HTTPResponse):
    def begin(self) -> None:
        """The standard library skips a 100, but takes a 102 or a 103 for the reply itself."""
        super().begin()
        while 102 <= self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class Relay:
    """Raises OSError or HTTPException if no reply begins."""

    def __init__(self, address: tuple[str, int], http: Http, seconds: float) -> None:
        self.is_over, self._size, self._is_whole = Event(), 0, False
        self._pieces: SimpleQueue[bytes | None] = SimpleQueue()  # b"" ends, and None breaks off.
        self._socket = socket.create_connection(address, seconds)
        self._reply = reply = _FinalResponse(self._socket, method=http.method)
        try:
            self._socket.sendall(_as_sent(http))
            reply.begin()
        except (OSError, HTTPException):
            reply.close()
            self.close()
            raise
        self._socket.settimeout(None)  # A stream may be silent for as long as it likes.
        self.status, self._is_sized = reply.status, reply.length is not None
        self.headers = [pair for pair in reply.getheaders() if pair[0].lower() not in OF_ONE_HOP]
        self.is_a_stream = not self._is_sized and reply.headers.get_content_subtype() != "json"
        self._is_in_chunks = bool(reply.chunked) and http.method != "HEAD"
        Thread(target=self._read, daemon=True).start()

    def response(self, relink: Edit, edit_whole: Edit) -> Response:
        """Links are changed wherever they are. The other edit needs a body that has ended."""
        headers = [(n, relink(v.encode("latin-1")).decode("latin-1")) for n, v in self.headers]
        if self.is_over.is_set() and self._is_whole and self._size:
            body = edit_whole(relink(b"".join(p or b"" for p in iter(self._pieces.get, b""))))
            headers = [pair for pair in headers if pair[0].lower() not in OF_ITS_LENGTH]
            return Response(self.status, [*headers, ("Content-Length", str(len(body)))], body)
        stream = self._stream(bytes if self._is_sized else relink)
        return Response(
            self.status, headers, b"", stream, not (self._is_sized or self._is_in_chunks)
        )

    @property
    def is_too_large(self) -> bool:
        return self._size > MAX_BODY_BYTES

    def close(self) -> None:
        drop(self._socket)

    def _read(self) -> None:
        """It reads on whether or not anybody listens, as a service works on."""
        with suppress(OSError, HTTPException, ValueError):
            while self._size <= MAX_BODY_BYTES and (piece := self._reply.read1(65536)):
                self._pieces.put(piece)
                self._size += len(piece)
            self._is_whole = not self.is_too_large and not self._reply.length
        self._pieces.put(b"" if self._is_whole else None)
        self._reply.close()
        self.close()
        self.is_over.set()

    def _stream(self, edit: Edit) -> Iterator[bytes]:
        while (piece := self._pieces.get()) is not None:
            yield _chunk(edit(piece)) if self._is_in_chunks else edit(piece)
            if not piece:
                return
        raise ConnectionAbortedError


def _as_sent(http: Http) -> bytes:
    """The body may have been changed, so its length is given afresh."""
    headers = [
        f"{name}: {len(http.body) if name.lower() == 'content-length' else value}"
        for name, value in http.headers.raw_items()
    ]
    head = "\r\n".join([f"{http.method} {http.target} {http.version}", *headers, "", ""])
    body = http.body
    if is_chunked(http.headers):
        body = (_chunk(body) if body else b"") + _chunk(b"")
    return head.encode("latin-1") + body


def _chunk(piece: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(piece), piece)
