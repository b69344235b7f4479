"""POST one JSON request, with bounds on retries, reply size and total time.

The key goes into one header and nowhere else, and never leaves this machine unencrypted.
Redirects are not followed, and a server that echoes the key has it blanked before anything can
print or store it.
"""

import json
import random
import ssl
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from ipaddress import ip_address
from queue import Empty, Queue
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from project.models.failures import error_in, read_failure
from project.models.seam import ModelError

HEADERS = {"Content-Type": "application/json", "User-Agent": "north-quay-lab"}
MAX_REPLY_BYTES = 4_000_000
MAX_DEPTH = 50
LONGEST_WAIT = 60.0
WAKE_SECONDS = 0.1
CERTIFICATE_ADVICE = (
    "Python from python.org on macOS has no certificates until you run"
    " 'Install Certificates.command' in its folder under Applications."
    " For a private authority, set SSL_CERT_FILE."
)
NO_KEY_SENT = ". No key is sent over plain HTTP to another machine; use an https:// address"


class Response(NamedTuple):
    status: int  # 0 when the connection failed
    headers: dict[str, str]
    text: str


@dataclass
class Transport:
    url: str
    headers: dict[str, str]
    timeout: float
    retries: int
    key: str = field(default="", repr=False)
    show: Callable[[str], None] = lambda text: None
    sleep: Callable[[float], None] = time.sleep

    def post(self, payload: object, deadline: float) -> Any:
        body, attempt = json.dumps(payload), 0
        while True:
            response = self._exchange(body, deadline)
            reply = parse_json(response.text)
            if 200 <= response.status < 300 and not error_in(reply):
                return reply
            failure = read_failure(response.status, response.text, reply)
            advised = response.headers.get("x-should-retry", "")
            retryable = {"true": True, "false": False}.get(advised, failure.passing)
            wait = _wait(response.headers, attempt)
            affordable = wait <= LONGEST_WAIT and time.monotonic() + wait < deadline
            if attempt == self.retries or not retryable or not affordable:
                detail = failure.detail
                if response.status in (401, 403) and not _is_private(self.url):
                    detail += NO_KEY_SENT
                raise ModelError(failure.status, detail)
            self.sleep(wait)
            attempt += 1

    def _exchange(self, body: str, deadline: float) -> Response:
        headers = {**HEADERS, **self.headers}
        sends_key = self.key and _is_private(self.url)
        secret = {"Authorization": f"Bearer {self.key}"} if sends_key else {}
        self._show(f"> POST {self.url}", headers | dict.fromkeys(secret, "Bearer [key]"), body)
        request = urllib.request.Request(self.url, body.encode(), headers | secret)

        # A socket's timeout restarts with every byte, so only a second thread can keep time.
        box: Queue[Response] = Queue()
        Thread(target=lambda: box.put(_fetch(request, deadline)), daemon=True).start()
        fetched = _collect(box, deadline)
        if fetched is None or (not fetched.status and time.monotonic() >= deadline):
            raise ModelError("timeout", f"no complete reply within {self.timeout:g} s")
        headers = {self._blank(name): self._blank(value) for name, value in fetched.headers.items()}
        self._show(f"< {fetched.status or 'no reply'}", headers, fetched.text)
        return Response(fetched.status, headers, self._blank(fetched.text))

    def _show(self, first: str, headers: dict[str, str], body: str) -> None:
        lines = [f"{name}: {value}" for name, value in headers.items()]
        self.show("\n".join([first, *lines, "", self._blank(body), ""]))

    def _blank(self, text: str) -> str:
        if len(self.key) < 8:  # A placeholder such as "x". Blanking it would corrupt replies.
            return text
        text = text.replace(self.key, "[key]")
        plain = json.dumps(parse_json(text))  # It may also hide behind JSON's escapes.
        return plain.replace(self.key, "[key]") if self.key in plain else text


def is_loopback(url: str) -> bool:
    """No name is looked up. Servers print 0.0.0.0 as their address, and it leads here too."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ip_address(host.removeprefix("::ffff:"))
        return address.is_loopback or address.is_unspecified
    return host in ("localhost", "localhost.")


def _is_private(url: str) -> bool:
    """Nobody on the way can read what is sent there."""
    return url.startswith("https://") or is_loopback(url)


def parse_json(text: str) -> Any:
    """Text that is not JSON is given back as it is."""
    try:
        value = json.loads(text, parse_constant=int)  # int refuses NaN and Infinity
        _require_shallow(value, MAX_DEPTH)
        return value
    except (ValueError, RecursionError):
        return text


def _require_shallow(value: object, levels: int) -> None:
    """A value that only just parsed would overflow the stack later, on being copied or saved."""
    if isinstance(value, dict | list):
        if levels == 0:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _require_shallow(inner, levels - 1)


def _fetch(request: urllib.request.Request, deadline: float) -> Response:
    opener = urllib.request.OpenerDirector()  # Built by hand, so it has no redirect handler.
    if not is_loopback(request.full_url):  # A proxy would see the key, and miss the server.
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    try:
        if request.type == "https":
            opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
        with opener.open(request, timeout=max(deadline - time.monotonic(), 0.001)) as reply:
            data = bytearray()
            while time.monotonic() < deadline and (chunk := reply.read1(65536)):
                data += chunk
                if len(data) > MAX_REPLY_BYTES:
                    raise ValueError(f"the reply is larger than {MAX_REPLY_BYTES:,} bytes")
            if reply.length or time.monotonic() >= deadline:
                raise ConnectionError("the reply was cut short")
            headers = {name.lower(): value for name, value in reply.headers.items()}
            return Response(reply.status, headers, data.decode("utf-8", "replace"))
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        advice = f". {CERTIFICATE_ADVICE}" * isinstance(cause, ssl.SSLCertVerificationError)
        # A bad certificate is a ValueError too. None of those would pass on another try.
        headers = {"x-should-retry": "false"} if isinstance(cause, ValueError) else {}
        return Response(0, headers, f"{request.full_url}: {cause}"[:300] + advice)


def _collect(box: Queue[Response], deadline: float) -> Response | None:
    """Wait in short slices: on Windows, Ctrl-C is not noticed until a wait ends."""
    while (left := deadline - time.monotonic()) > 0:
        with suppress(Empty):
            return box.get(timeout=min(left, WAKE_SECONDS))
    return None


def _wait(headers: dict[str, str], attempt: int) -> float:
    """The server's first usable hint, or else a doubling wait with jitter."""
    hints: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for hint in hints:
        with suppress(KeyError, ValueError, OverflowError):
            if (seconds := hint()) >= 0:
                return seconds
    return min(0.5 * 2.0 ** min(attempt, 4), 8) * random.uniform(0.75, 1)
