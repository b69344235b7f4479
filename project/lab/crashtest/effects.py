"""Read each effect's rows directly, and never through a fault."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from email.message import Message
from http.client import HTTPConnection, HTTPException
from urllib.parse import parse_qsl, quote, urlsplit

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.file import Command, fill, loopback
from project.lab.crashtest.rows import Made, Row, leaves, row_of, row_of_line
from project.lab.faults.server import MAX_BODY_BYTES
from project.support.textfiles import parse_data

Rows = dict[str, list[Row]]  # by effect

# How a reply says that it is one page of several. These match a name's letters alone.
HAS_MORE = re.compile(r"x?((has)?more\w*|hasnext(page)?|(is)?truncated)")
NEXT = re.compile(r"x?(next(?!id$|number$).*|continuation.*|cursor)")
TOTAL = re.compile(r"x?(total(count|items|results|size|elements|records|entries)?|count)")
PAGES = re.compile(r"x?(totalpages|pages|pagecount|lastpage)")
PAGE_SIZE = re.compile(r"x?(limit|perpage|pagesize|maxresults)")


class Effects:
    def __init__(self, doubles: Doubles) -> None:
        self._doubles = doubles
        self.first: Rows = {}
        # Before anything is made, `cat` has no file and `grep` no line. That failure means none.
        self._failures_when_empty: set[str] = set()
        for effect in doubles.test.effects:
            try:
                self.first[effect] = self._read(effect)
            except BadSetup as error:
                self.first[effect] = []
                self._failures_when_empty.add(str(error))

    def rows(self, must_work: bool = False) -> Rows:
        rows: Rows = {effect: [] for effect in self.first}
        for effect in rows:
            try:
                rows[effect] = self._read(effect)
            except BadSetup as error:
                if must_work or str(error) not in self._failures_when_empty:
                    raise
        return rows

    def made_since(self, before: Rows, must_work: bool = False) -> dict[str, Made]:
        after = self.rows(must_work)
        return {effect: Made.between(before[effect], after[effect]) for effect in after}

    def _read(self, name: str) -> list[Row]:
        key, effect = f"effects.{name}", self._doubles.test.effects[name]
        if isinstance(effect.source, Command):
            lines = self._doubles.run(effect.source).split("\n")
            return [row_of_line(line) for line in lines if line.strip()]
        url = fill(effect.source, self._doubles.urls)
        self._doubles.secrets.learn_settings([("", url), *effect.headers.items()])
        try:
            headers, body = _get(url, effect.headers, key, self._doubles.test.seconds)
            value = parse_data(json.loads, body.decode(errors="replace"))
        except (OSError, HTTPException, ValueError) as error:
            self._doubles.require_alive(patience=0.2)
            raise BadSetup(f"{key} gave no JSON to compare: {error}") from None
        lists = dict(_lists_in(value, "$"))
        if len(lists) != 1:
            found = f"{len(lists)} lists: {', '.join(lists)}" if lists else "no list"
            raise BadSetup(f"{key} must be a JSON list, or hold exactly one, but it holds {found}")
        (items,) = lists.values()
        rows = list(map(row_of, items))
        items.clear()  # What is left of the value describes the list.
        about = [*leaves(value), *headers.items(), *parse_qsl(urlsplit(url).query)]
        if sign := sign_of_another_page(about, rows):
            raise BadSetup(
                f"{key} is one page of a longer list, by its {sign}, and a repeat could be on the"
                " next. Ask for a page that holds every row, or give a command that prints them all"
            )
        return rows


def sign_of_another_page(about: list[tuple[str, str]], rows: list[Row]) -> str | None:
    said = [(re.sub("[^a-z]", "", path.rpartition(".")[2].lower()), path, v) for path, v in about]
    if any(HAS_MORE.fullmatch(name) and value.lower() == "false" for name, _, value in said):
        return None
    sums: dict[str, int] = {}  # A total may be of money, and not of rows.
    for field, value in (pair for row in rows for pair in row if pair[1].isdecimal()):
        sums[field] = sums.get(field, 0) + int(value)
    for name, path, value in said:
        number, is_given = int(value) if value.isdecimal() else 0, value not in ("", "null", "0")
        if (
            (is_given and (HAS_MORE.fullmatch(name) or NEXT.fullmatch(name)) and value != "false")
            or (is_given and re.search(r"(^|\.)(next|LastEvaluatedKey)\.", path))
            or (name == "link" and re.search(r'rel="?next', value))
            or (TOTAL.fullmatch(name) and number > len(rows) and number not in sums.values())
            or (PAGES.fullmatch(name) and number > 1)
            or (PAGE_SIZE.fullmatch(name) and 0 < number <= len(rows))
        ):
            return path
    return None


def _get(url: str, headers: dict[str, str], key: str, seconds: float) -> tuple[Message, bytes]:
    """Through no proxy, and following no redirect."""
    parts = urlsplit(url)
    target = quote(url.removeprefix(f"{parts.scheme}://{parts.netloc}"), safe="%/?=&:,;+@$[]")
    with closing(HTTPConnection(*loopback(url, key), timeout=seconds)) as connection:
        connection.request("GET", target or "/", headers={"Accept": "application/json", **headers})
        with connection.getresponse() as reply:
            body = reply.read(MAX_BODY_BYTES + 1)
    if reply.status != 200:
        advice = f"; give it a key, in {key}.headers" if reply.status in (401, 403) else ""
        raise ValueError(f"its status is {reply.status}{advice}")
    if len(body) > MAX_BODY_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BODY_BYTES:,} bytes")
    return reply.headers, body


def _lists_in(value: object, path: str) -> Iterator[tuple[str, list[object]]]:
    if isinstance(value, list):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists_in(inner, f"{path}.{key}")
