"""What a request is, though its IDs change from run to run, and how two requests differ.

    POST /v1/tickets/T-81/close?at=1200        is named  desk.POST.tickets.close
    POST /mcp, calling the tool `refund`       is named  payments.POST.mcp.refund
    a turn that says COMMIT                    is named  db.COMMIT

A name keeps only the parts of the path that both clean runs used, and that have no digit.
"""

import hashlib
import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus

from project.lab.crashtest.hiding import Secrets
from project.lab.crashtest.model import asks_a_model
from project.lab.crashtest.rows import leaves, names_a_key
from project.lab.crashtest.tcp import Turn
from project.lab.faults.history import Event, Kind, shown
from project.lab.faults.server import Incoming
from project.support.textfiles import parse_data

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# In MCP every message is a POST. These only open a session, or look.
SAFE_CALLS = re.compile(r"initialize|ping|notifications/.*|.*/(list|read|get|discover)")
OF_ONE_TRY = re.compile("(?i)retry|attempt|sdk|idempoten|host|length|agent")  # in a header's name
MOST_FIELDS = 2000
SAYS_NOTHING = ("the header content-length", "the header host")  # of why two requests differ


class Summary(NamedTuple):
    service: str
    method: str
    path: list[str]  # with any secret hidden
    tool: str  # the MCP tool, or else the JSON-RPC method
    might_write: bool
    asks_a_model: bool
    fields: dict[str, str]  # A digest of each value, so that no secret is kept.

    @property
    def is_a_turn(self) -> bool:
        return not self.path

    @property
    def is_a_write(self) -> bool:
        return self.might_write and not self.asks_a_model

    def name(self, words: Collection[str]) -> str:
        steady = [part for part in self.path if part in words and not re.search(r"[\d*]", part)]
        parts = filter(None, [self.service, self.method, *steady, self.tool])
        return re.sub(r"[^\w.-]", "_", ".".join(parts), flags=re.ASCII)

    def in_words(self) -> str:
        if self.is_a_turn:
            return f"{self.service}: {self.method}"
        path = "/".join(shown(part, 40).strip('"') if part else "" for part in self.path)
        return f"{self.method} {path}" + (f" ({shown(self.tool, 40)})" if self.tool else "")

    def key(self) -> str | None:
        """The field that calls itself an idempotency key, wherever it is sent."""
        return next((name for name in self.fields if names_a_key(name)), None)


def summarise(call: Incoming, secrets: Secrets) -> Summary:
    if isinstance(call, Turn):
        letters = re.sub(rb"[^A-Za-z]", b"", call.body[:200])[:24]  # Like turns begin alike.
        fields = {hashlib.sha256(letters).hexdigest(): ""}
        return Summary(call.service, call.method, [], "", True, False, fields)
    secrets.learn(call.headers.items())
    path, _, query = call.target.partition("?")
    body = _body(call)
    values = [
        *((f"the header {name.lower()}", value) for name, value in call.headers.items()),
        ("the path", path),
        *((f"the query's {shown(name)}", value) for name, value in parse_qsl(query)),
        *((f"the body's {shown(name, 60)}", value) for name, value in leaves(body)),
    ]
    fields = {}
    for name, value in values[:MOST_FIELDS]:  # A list gives its name several times.
        if value not in ("", "null"):
            fields[name] = hashlib.sha256(ascii((fields.get(name), value)).encode()).hexdigest()

    tool, might_write = "", call.method not in SAFE_METHODS
    if isinstance(body, dict) and "jsonrpc" in body:
        tool, params = str(body.get("method", "")), body.get("params")
        might_write = not SAFE_CALLS.fullmatch(tool)
        if tool == "tools/call" and isinstance(params, dict):
            tool = str(params.get("name"))
    parts, is_a_model = secrets.hide_in_a_path(call.target).split("/"), asks_a_model(call, body)
    return Summary(call.service, call.method, parts, tool, might_write, is_a_model, fields)


def summary_of(request: Event) -> Summary:
    summary: Summary = request.data["summary"]
    return summary


def requests_in(history: list[Event]) -> list[Event]:
    """Closing a connection is no request, and has no text."""
    return [event for event in history if event.kind is Kind.REQUEST and event.text]


def content_of(call: Incoming) -> bytes:
    """All that a request says about its job, decoded, with a line for each field."""
    if isinstance(call, Turn):
        return call.body
    headers = [value for name, value in call.headers.items() if not OF_ONE_TRY.search(name)]
    lines = [unquote_plus(call.target), *headers, *map("=".join, leaves(_body(call))), ""]
    return "\n".join(lines).encode(errors="replace")


def differences(first: Summary, second: Summary, letter: Callable[[str], str]) -> str:
    """Say why a service took two requests for two. No value is shown: each has a letter."""
    keys = [key_in_words(summary, letter) for summary in (first, second)]
    key = first.key() or second.key()
    if key is None:
        verdict = "There was no key in either: no field is named for idempotency."
    elif keys[0] == keys[1]:
        verdict = f"Both had {keys[0]}, in {key}, and the service did not take it for a repeat."
    else:
        verdict = f"The first had {keys[0]} and the second {keys[1]}, in {key}."
    others = [
        name
        for name in first.fields | second.fields
        if first.fields.get(name) != second.fields.get(name) and name not in (key, *SAYS_NOTHING)
    ]
    if not others:
        return f"{verdict} Nothing else differed."
    more = f", and {len(others) - 6} more fields" if len(others) > 6 else ""
    return f"{verdict} They differed in {', '.join(others[:6])}{more}."


def key_in_words(summary: Summary, letter: Callable[[str], str]) -> str:
    key = summary.key()
    return f"key {letter(summary.fields[key])}" if key else "no key"


def _body(call: Incoming) -> object:
    text = call.body.decode(errors="replace")
    with suppress(ValueError):
        return parse_data(json.loads, text)
    if call.headers.get_content_type() == "application/x-www-form-urlencoded":
        return dict(parse_qsl(text))
    return {"text": text}
