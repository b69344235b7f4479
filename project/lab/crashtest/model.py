"""Make a scripted model answer as a real one does when it is asked again.

    call_1 refund {"to": "ada", "why": "It never came."}     call_9f3c.. email {"to": "ada"}
    call_2 email {"to": "ada"}                          ->   call_51be.. refund {"to": "ada",
                                                                 "why": "Note: It never came."}

This knows Chat Completions, Responses and Messages, whole or streamed. The changes are undone in
the agent's next request, so the user's double never sees them.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from project.lab.faults.schedules import Json
from project.lab.faults.server import Incoming
from project.support.textfiles import parse_data

OPENINGS = ["Briefly:", "Note:", "Also:", "Again:", "Well:", "So:", "Update:", "Namely:"]
IN_NAMES = {"al", "and", "bin", "da", "de", "del", "den", "der", "di", "du", "la", "le", "of"}
IN_NAMES |= {"the", "van", "von", "y"}
# An argument that is called one of these is no free text, whatever it holds.
EXACT = re.compile(
    r"(name|id|key|address|street|path|file|code|command|cmd|query|sql|item|product|sku|type|"
    r"status|category|label|tag|customer|company|vendor|payee|recipient)s?$",
    re.IGNORECASE,
)
EVENT_DATA = re.compile(rb"(?m)^data: ?(\{.*\})(?=\r?$)")

Spot = tuple[Json, str]  # a table in the reply, and a key of it
Spots = dict[str, list[Spot]]  # where one call has its "id", "item", "name", "whole" and "piece"


def asks_a_model(call: Incoming, body: object) -> bool:
    path = call.target.partition("?")[0].rstrip("/")
    if call.method != "POST" or not isinstance(body, dict):
        return False
    if path.endswith("/responses"):
        return "input" in body and bool(body.keys() & {"model", "tools"})
    has_roles = "role" in json.dumps(body.get("messages"))  # A mail service has /messages too.
    return path.endswith("/chat/completions") or (path.endswith("/messages") and has_roles)


class Variation:
    """One schedule's changes to the model's answers."""

    def __init__(self) -> None:
        self._originals: dict[str, str] = {}  # for each new ID, and each sentence's new start
        self._places: dict[str, int] = {}  # each new ID's place in the order that the model chose

    @property
    def has_varied(self) -> bool:
        return bool(self._places)

    def vary(self, reply: bytes, request: bytes, times: int) -> tuple[bytes, list[str]]:
        """Give the new reply, and what was changed. Each number of `times` has its own wording."""
        is_streamed = not reply.lstrip().startswith(b"{")
        try:
            texts = EVENT_DATA.findall(reply) if is_streamed else [reply]
            events = [parse_data(json.loads, text.decode()) for text in texts]
            changes = self._vary_calls(_calls_in(events), request.decode(), times)
        except (ValueError, LookupError, TypeError, AttributeError):  # It is in no known format.
            return reply, []
        written = (json.dumps(event).encode() for event in events)
        if changes and is_streamed:
            return EVENT_DATA.sub(lambda _: b"data: " + next(written), reply), changes
        return next(written) if changes else reply, changes

    def undo(self, request: bytes) -> bytes:
        if not self._originals:
            return request
        body = json.loads(request)
        turns = body.get("messages") or body.get("input")
        if isinstance(turns, list):
            self._put_in_order(turns)
        return json.dumps(_with_texts(body, lambda key, text: self._original(text))).encode()

    def _vary_calls(self, calls: list[Spots], asked: str, times: int) -> list[str]:
        """A reply keeps its shape, and the calls change places within it."""
        changes = ["new call IDs"] if calls else []
        contents = []
        for spots in calls:
            content = {role: table[key] for role in spots for table, key in spots[role]}
            for role in content.keys() & {"id", "item"}:
                content[role] = self._new_id(content[role], times)
            pieces = "".join(table[key] for table, key in spots["piece"])
            whole = pieces or content.get("whole", "")
            content["whole"] = self._reword(whole, asked, times)
            changes += ["reworded text"] if content["whole"] != whole else []
            contents.append(content)
        has_room = all(content["whole"] for content in contents)  # for another call's arguments
        if len(calls) > 1 and times % 2 == 1 and has_room:
            contents.reverse()
            changes.append("calls reversed")
        for spots, content in zip(calls, contents, strict=True):
            for role in ("id", "item", "name", "whole"):
                for table, key in spots[role]:
                    table[key] = content[role]
            for number, (table, key) in enumerate(spots["piece"]):
                table[key] = "" if number else content["whole"]
        return list(dict.fromkeys(changes))

    def _new_id(self, old: str, times: int) -> str:
        digest = hashlib.sha256(f"{times} {len(self._places)} {old}".encode()).hexdigest()
        new = "".join(re.findall(r"^[a-z]+_", old)) + digest[:24]
        self._originals[new], self._places[new] = old, len(self._places)
        return new

    def _reword(self, arguments: Any, asked: str, times: int) -> Any:
        def reworded(key: str, text: str) -> str:
            # A phrase that is in the request may be a name from it, or one of a schema's choices.
            is_quoted = text in asked and not text.endswith((".", "!", "?"))
            if EXACT.search(key) or is_quoted or not _is_a_sentence(text):
                return text
            opening, first_word = OPENINGS[times % len(OPENINGS)], text.split()[0]
            self._originals[f"{opening} {first_word}"] = first_word
            return f"{opening} {text}"

        if not isinstance(arguments, str):
            return _with_texts(arguments, reworded)
        with suppress(ValueError):  # Broken arguments stay broken.
            old = parse_data(json.loads, arguments)
            if (new := _with_texts(old, reworded)) != old:
                return json.dumps(new, ensure_ascii=False)
        return arguments

    def _original(self, text: str) -> str:
        for new, old in self._originals.items():
            text = text.replace(new, old)
        return text

    def _put_in_order(self, items: list[Any]) -> None:
        """Calls go back to the model's own order, and so do their results."""
        groups: dict[object, list[tuple[int, int]]] = defaultdict(list)
        for index, item in enumerate(items):
            for key, value in item.items() if isinstance(item, dict) else ():
                if isinstance(value, list):
                    self._put_in_order(value)
                elif isinstance(value, str) and value in self._places:
                    groups[key, item.get("type")].append((self._places[value], index))
        before = list(items)
        for group in groups.values():
            for (_, index), (_, source) in zip(group, sorted(group), strict=True):
                items[index] = before[source]


def _is_a_sentence(text: str) -> bool:
    """It has two ordinary words after its first, and nothing that looks like code."""
    words = [word.strip(".,;:!?\"'()") for word in text.split()[1:]]
    ordinary = [word for word in words if word.isalpha() and word.islower()]
    is_code = re.search(r"[{}<>=*|\\]| --?[a-z]", text)
    return text[:1].isalpha() and len(set(ordinary) - IN_NAMES) >= 2 and not is_code


def _with_texts(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_texts(inner, change, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_texts(inner, change, key) for inner in value]
    return change(key, value) if isinstance(value, str) else value


def _calls_in(events: list[Json]) -> list[Spots]:
    calls: dict[object, Spots] = defaultdict(lambda: defaultdict(list))
    for event in events:
        for position, table, roles in _mentions(event):
            for key, role in roles.items():
                if table.get(key):
                    calls[position][role].append((table, key))
    return list(calls.values())


def _mentions(event: Json) -> Iterator[tuple[object, Json, dict[str, str]]]:
    """Each table that holds part of a tool call, with the call's position and its keys' roles."""
    # Chat Completions
    for choice in (event.get("choices") or [])[:1]:
        role = "piece" if "delta" in choice else "whole"
        message = choice.get("delta") or choice.get("message") or {}
        for number, call in enumerate(message.get("tool_calls") or []):
            position = call.get("index", number) if role == "piece" else number
            yield position, call, {"id": "id"}
            yield position, call.get("function") or {}, {"name": "name", "arguments": role}
    # Responses and Messages
    position = event.get("output_index", event.get("index"))
    items = event.get("response", event).get("output") or event.get("content") or []
    one = event.get("item") or event.get("content_block") or {}
    for place, item in [*enumerate(items), (position, one)]:
        if item.get("type") == "function_call":
            yield place, item, {"call_id": "id", "id": "item", "name": "name", "arguments": "whole"}
        if item.get("type") == "tool_use":
            yield place, item, {"id": "id", "name": "name", "input": "whole"}
    if event.get("type", "").startswith("response.function_call_arguments"):
        roles = {"item_id": "item", "name": "name", "delta": "piece", "arguments": "whole"}
        yield position, event, roles
    if event.get("type") == "content_block_delta":
        yield position, event["delta"], {"partial_json": "piece"}
