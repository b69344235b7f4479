"""Count each effect directly, and never through a fault."""

import json
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import quote, urlsplit

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.file import Command, Crashtest, fill, loopback
from project.lab.faults.server import MAX_BODY_BYTES
from project.support.textfiles import parse_data


class Effects:
    """A service may begin with rows of its own, so what counts is how far each count has moved."""

    def __init__(self, test: Crashtest, doubles: Doubles) -> None:
        self._test, self._doubles = test, doubles
        self._first: dict[str, int] = {}
        # Before anything is made, `cat` has no file and `grep` no line. That failure means none.
        self._failures_when_empty: dict[str, str] = {}
        for effect in test.effects:
            try:
                self._first[effect] = self._count(effect)
            except BadSetup as error:
                self._first[effect], self._failures_when_empty[effect] = 0, str(error)

    def made(self, must_work: bool = False) -> dict[str, int]:
        made = dict.fromkeys(self._first, 0)
        for effect, first in self._first.items():
            try:
                made[effect] = abs(self._count(effect) - first)
            except BadSetup as error:
                if must_work or str(error) != self._failures_when_empty.get(effect):
                    raise
        return made

    def _count(self, effect: str) -> int:
        key, source = f"effects.{effect}", self._test.effects[effect]
        if isinstance(source, Command):
            return sum(1 for line in self._doubles.run(key, source).splitlines() if line.strip())
        try:
            body = _get(fill(source, self._doubles.urls), key, self._test.seconds)
            value = parse_data(json.loads, body.decode(errors="replace"))
        except (OSError, HTTPException, ValueError) as error:
            self._doubles.require_alive(patience=0.2)
            raise BadSetup(f"{key} gave no JSON to count: {error}") from None
        lists = dict(_lists_in(value, "$"))
        if len(lists) != 1:
            found = f"{len(lists)} lists: {', '.join(lists)}" if lists else "no list"
            raise BadSetup(f"{key} must be a JSON list, or hold exactly one, but it holds {found}")
        (items,) = lists.values()
        return len(items)


def _get(url: str, key: str, seconds: float) -> bytes:
    """Through no proxy, and following no redirect."""
    parts = urlsplit(url)
    target = quote(url.removeprefix(f"{parts.scheme}://{parts.netloc}"), safe="%/?=&:,;+@$[]")
    with closing(HTTPConnection(*loopback(url, key), timeout=seconds)) as connection:
        connection.request("GET", target or "/", headers={"Accept": "application/json"})
        with connection.getresponse() as reply:
            body = reply.read(MAX_BODY_BYTES + 1)
    if reply.status != 200:
        raise ValueError(f"its status is {reply.status}")
    if len(body) > MAX_BODY_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BODY_BYTES:,} bytes")
    return body


def _lists_in(value: object, path: str) -> Iterator[tuple[str, list[object]]]:
    if isinstance(value, list):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists_in(inner, f"{path}.{key}")
