"""An effect is a collection of rows. This finds the fields to compare them on, and compares them.

    {"id": "re_2", "to": "ada", "amount": 1250, "at": 1798878745}    is compared on to and amount

Those are the fields that the agent sent, and on which the clean runs agree. The others are the
service's own, and may differ from run to run.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from project.lab.environment import names_a_secret
from project.lab.faults.history import shown
from project.support.textfiles import parse_data

Row = tuple[tuple[str, str], ...]  # fields and values. A list gives its field once for each item.
REMOVED = ("(removed)", "")  # marks a row that was taken away, and not added
BETWEEN_WORDS = re.compile(r"""(?:[\s,;="'()\[\]{}<>]|(?<!\d):|:(?!\d))+""")
SAYS_LITTLE = ("true", "false", "null", "")
FEW = 3
AN_ID = re.compile(r"(?=.*[A-Za-z])\S{5,}")


class Passage(NamedTuple):
    """What went one way in a write of a clean run."""

    is_sent: bool  # by the agent
    content: bytes


def names_a_key(name: str) -> bool:
    return re.search(r"(?i)idempoten|dedup|client.?(request.?)?token", name) is not None


def row_of(item: object) -> Row:
    return tuple(sorted(leaves(item)))


def row_of_line(line: str) -> Row:
    """A JSON object has its own fields. In any other line they are its columns, from 1."""
    if line.lstrip().startswith("{"):
        return row_of(line)
    cells = re.split(r"[|\t]", line)
    if len(cells) == 1:
        cells = list(filter(None, BETWEEN_WORDS.split(line)))
    return tuple((str(number), cell.strip()) for number, cell in enumerate(cells, start=1))


def leaves(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value.lstrip().startswith("{"):  # such as a queued message
        with suppress(ValueError):
            value = parse_data(json.loads, value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path)
    else:
        yield path or "1", value if isinstance(value, str) else json.dumps(value)


def in_words(row: Row, hide: Callable[[str], str]) -> str:
    """As in [amount=1250 to=ada]. A column's number would say nothing, and is left out."""
    words = []
    for name, value in row:
        is_secret = names_a_secret(name) and not name.lower().endswith("key")  # of an object, say
        text = "[hidden]" if is_secret else hide(value)
        text = text if re.fullmatch(r"[\w.@-]{1,40}", text) else shown(text, 40)
        words.append(name if name == REMOVED[0] else text if name.isdigit() else f"{name}={text}")
    return f"[{' '.join(words)}]"


class Made(NamedTuple):
    """How one effect's rows have changed. A service may begin with rows of its own."""

    added: list[Row]
    removed: list[Row]
    total: int = 0  # the rows that it now holds

    @classmethod
    def between(cls, before: list[Row], after: list[Row]) -> Self:
        old, new = Counter(before), Counter(after)
        return cls(list((new - old).elements()), list((old - new).elements()), len(after))

    @property
    def growth(self) -> int:
        return len(self.added) - len(self.removed)

    def on(self, fields: Collection[str]) -> Counter[Row]:
        """A row that changed only in other fields has not changed."""
        added, removed = (
            Counter(tuple(pair for pair in row if pair[0] in fields) for row in rows)
            for rows in (self.added, self.removed)
        )
        gone = {(REMOVED, *row): count for row, count in (removed - added).items()}
        return (added - removed) + Counter(gone)

    def values(self, field: str) -> list[str]:
        """Those that are new, or else those that are gone."""
        added, removed = (
            Counter(value for row in rows for name, value in row if name == field)
            for rows in (self.added, self.removed)
        )
        return list(((added - removed) or removed).elements())

    def counts_up(self, field: str) -> bool:
        """As a row's version does, when the row is changed."""
        new, old = (
            sum(int(value) for value in made.values(field) if value.isdecimal())
            for made in (self, Made(self.removed, self.added))
        )
        return 0 < new - old <= FEW * len(self.added)

    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.added + self.removed for name, _ in row))


class Comparison(NamedTuple):
    """How one effect is compared with a clean run's."""

    clean: Made
    fields: list[str]
    # These may be IDs, which differ but never repeat. So each is compared only if it does.
    unique: Sequence[str] = ()

    def fields_for(self, made: Made) -> list[str]:
        return [*self.fields, *(field for field in self.unique if _repeats(made.values(field)))]

    def count(self, made: Made) -> int:
        return abs(made.growth) or made.on(self.fields).total() // 2  # rows changed in place


def choose_fields(clean: Made, second: Made, traffic: Sequence[Passage]) -> Comparison:
    """Each run's rows are in the order of their making, and `traffic` is the first run's."""
    runs, values = (clean, second), {field: clean.values(field) for field in clean.fields()}
    steady = [f for f in values if not (names_a_key(f) or any(map(_is_a_clock, values[f])))]
    # The second run had its calls reversed. A value that moved belongs to a call, and one that
    # stayed may be a step's number. Where the two cannot both agree, the first is chosen.
    steady.sort(key=lambda field: values[field] == second.values(field))
    # A counter is never above the number of rows, unless it counts a row's few updates.
    small = {*SAYS_LITTLE, *map(str, range(max(clean.total, FEW) + 1))}
    telling = [field for field in steady if not small.issuperset(values[field])]
    if clean.growth == 0:  # Rows changed in place, as a balance does. Nobody sends the result.
        fields = _agreed(runs, [field for field in telling if not clean.counts_up(field)])
        return Comparison(clean, fields if clean.on(fields) else _agreed(runs, steady))

    chosen, distinct = [], []  # In a distinct field, the agent gave each row its own value.
    for field in steady:
        given = set(values[field]) - set(SAYS_LITTLE)
        is_sent = bool(given) and all(_was_sent(value, traffic) for value in given)
        if field in telling:
            is_the_agents = is_sent and not any(_was_heard_first(v, traffic) for v in given)
        else:
            is_the_agents = all(_was_named(field, value, traffic) for value in set(values[field]))
        if is_the_agents:
            chosen.append(field)
        if is_sent and len(given) == len(values[field]) > 1:
            distinct.append(field)
    fields = _agreed(runs, chosen)
    ids = [field for field in distinct if all(map(AN_ID.fullmatch, values[field]))]
    random_ids = [field for field in ids if set(values[field]).isdisjoint(second.values(field))]
    unique = [f for f in distinct if f in random_ids or f in _agreed(runs, [*fields, f])]
    return Comparison(clean, fields, [field for field in unique if field not in fields])


def _agreed(runs: Sequence[Made], candidates: Iterable[str]) -> list[str]:
    fields: list[str] = []
    for field in candidates:
        first, *others = (run.on([*fields, field]) for run in runs)
        if all(other == first for other in others):
            fields.append(field)
    return fields


def _repeats(values: list[str]) -> bool:
    return len(set(values)) < len(values)


def _is_a_clock(value: str) -> bool:
    """Two clean runs can fall in one second, so a time may agree by chance."""
    days = [time.strftime("%Y-?%m-?%d|%H:%M", now) for now in (time.gmtime(), time.localtime())]
    if re.search("|".join([*days, r"\d:\d\d:(?!00)\d\d"]), value):
        return True
    unix = re.findall(r"(?<!\d)(\d{10})(?:\d{3})*(?!\d)", value)
    return any(abs(int(seconds) - time.time()) < 400 * 24 * 3600 for seconds in unix)


def _holds(content: bytes, value: str) -> bool:
    text = re.escape(value.encode(errors="replace"))
    before = rb"(?<![\d.])" if value[:1].isdigit() else b""
    after = rb"(?!\d)" if value[-1:].isdigit() else b""
    return re.search(before + text + after, content, re.IGNORECASE) is not None


def _was_sent(value: str, traffic: Sequence[Passage]) -> bool:
    sent = [passage.content for passage in traffic if passage.is_sent]
    if re.fullmatch("[0-9]{1,18}", value):  # A database's client may send a number in binary.
        binary = int(value).to_bytes(max(2, (int(value).bit_length() + 7) // 8))
        if any(binary in content for content in sent if b"\0" in content):
            return True
    value = re.sub(r"^(-?\d+)\.0+$", r"\1", value)  # A service may store 12 as 12.00.
    return any(_holds(content, value) for content in sent)


def _was_heard_first(value: str, traffic: Sequence[Passage]) -> bool:
    """As the ID of a draft is, which the agent then sends back. Another run may need two drafts."""
    first = next((passage for passage in traffic if _holds(passage.content, value)), None)
    return first is not None and not first.is_sent and any(map(str.isdigit, value))


def _was_named(field: str, value: str, traffic: Sequence[Passage]) -> bool:
    """A 1 or a `true` is in many a request, so it must have been sent under this name."""
    name = field.rpartition(".")[2]
    return any(p.is_sent and _holds(p.content, f"{name}={value}\n") for p in traffic)
