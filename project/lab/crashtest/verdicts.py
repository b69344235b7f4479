"""Compare how a schedule ended with how the clean runs did. The user writes no assertion."""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from project.lab.crashtest.rows import REMOVED, Comparison, Made, Row, in_words
from project.lab.crashtest.summary import Summary, differences
from project.lab.faults.history import Breach, Event, Kind, Letters
from project.lab.faults.play import Played

MOST_ROWS = 3  # of each sort, in one sentence


class Status(StrEnum):
    TWICE = "twice"
    CHANGED = "changed"
    LOST = "lost"
    STUCK = "stuck"
    GAVE_UP = "gave_up"
    NOT_REACHED = "not_reached"
    PASSED = "passed"


FAILURES = (Status.TWICE, Status.CHANGED, Status.LOST, Status.STUCK)


class Baseline(NamedTuple):
    """What the clean runs showed."""

    effects: dict[str, Comparison]
    landings: list[Event]  # in order. Each has what one request `made`.
    words: set[str]  # the parts of paths that every clean run used

    def counts(self, made: dict[str, Made] | None = None) -> dict[str, int]:
        return {
            effect: usual.count(made[effect] if made else usual.clean)
            for effect, usual in self.effects.items()
        }

    def mismatches(self, made: dict[str, Made]) -> list["Mismatch"]:
        found = []
        for effect, usual in self.effects.items():
            fields = usual.fields_for(made[effect])
            rows, clean = made[effect].on(fields), usual.clean.on(fields)
            if rows != clean:
                found.append(Mismatch(effect, fields, rows - clean, clean - rows, clean))
        return found


class Mismatch(NamedTuple):
    effect: str
    fields: list[str]
    extra: Counter[Row]
    missing: Counter[Row]
    clean: Counter[Row]

    @property
    def has_too_many(self) -> bool:
        return self.extra.total() > self.missing.total() or bool(self.repeated)

    @property
    def repeated(self) -> Counter[Row]:
        return Counter({row: n for row, n in self.extra.items() if n + self.clean[row] > 1})

    def made_by(self, landing: Event, rows: Counter[Row]) -> Counter[Row]:
        """Those of these rows that a request made."""
        made: Made = landing.data["made"][self.effect]
        return made.on(self.fields) & rows

    def in_words(self, hide: Callable[[str], str]) -> Iterator[str]:
        sorts = {"Repeated": self.repeated, "Not in a clean run": self.extra - self.repeated}
        for sort, rows in {**sorts, "Missing": self.missing}.items():
            named = [in_words(row, hide) for row in rows if row not in ((), (REMOVED,))]
            more = f", and {len(named) - MOST_ROWS} more" if len(named) > MOST_ROWS else ""
            if named:
                yield f"{sort}: {', '.join(named[:MOST_ROWS])}{more}."


def status_of(played: Played) -> Status:
    if played.schedule.faults and not played.fired and not played.breach:
        return Status.NOT_REACHED
    return Status(played.state["status"])


def endings(history: list[Event]) -> list[Event]:
    """Of the latest delivery, and any copies that ran beside it. A kill's data has no `code`."""
    found: list[Event] = []
    for event in history:
        if event.kind is Kind.BEGIN and not event.data["beside"]:
            found = []
        if event.kind in (Kind.END, Kind.KILL):
            found.append(event)
    return found


def is_acknowledged(history: list[Event]) -> bool:
    """Whether a queue would now take the job for done."""
    return {ending.data.get("code") for ending in endings(history)} == {0}


def judge(
    history: list[Event], cut_short: Breach | None, wrong: list[Mismatch], baseline: Baseline
) -> Status:
    if any(mismatch.has_too_many for mismatch in wrong):
        return Status.TWICE
    if any(mismatch.extra for mismatch in wrong):
        return Status.CHANGED
    if not wrong:
        return Status.STUCK if cut_short else Status.PASSED
    if cut_short or endings(history)[-1].data.get("code") == 0:
        return Status.LOST
    return Status.GAVE_UP if _could_repeat(history, wrong, baseline) else Status.STUCK


def _could_repeat(history: list[Event], wrong: list[Mismatch], baseline: Baseline) -> bool:
    """Whether the job stands at a request with no key, so that to go on might repeat it."""
    keyless = [each.cause for each in baseline.landings if not summary_of(each.cause).key()]
    struck = {_line_of(event) for event in history if event.kind is Kind.REQUEST and event.fault}
    undone = [
        landing.cause
        for landing in baseline.landings
        if any(mismatch.made_by(landing, mismatch.missing) for mismatch in wrong)
    ]
    return not undone or undone[0] in keyless or any(_line_of(r) in struck for r in keyless if r)


def _line_of(request: Event) -> str:
    """Any turn of a conversation may be the one after which its effect is in doubt."""
    return request.service if summary_of(request).is_a_turn else request.name


def summary_of(request: Event | None) -> Summary:
    assert request is not None
    summary: Summary = request.data["summary"]
    return summary


def to_blame(history: list[Event], mismatch: Mismatch) -> list[Event]:
    """The landings that really made the rows which are not as in a clean run."""
    landings = [event for event in history if event.kind is Kind.EFFECT]
    return [landing for landing in landings if mismatch.made_by(landing, mismatch.extra)]


def the_repeat(history: list[Event], mismatch: Mismatch, letter: Letters) -> str:
    """Why a service took two requests for two. Of those that made one row, the most alike."""
    pairs = [
        (first.cause, second.cause)
        for first, second in combinations(to_blame(history, mismatch), 2)
        if first.cause and second.cause
        if mismatch.made_by(first, mismatch.extra) & mismatch.made_by(second, mismatch.extra)
    ]
    if not pairs:
        return ""

    def distance(pair: tuple[Event, Event]) -> int:
        one, other = (summary_of(request).fields.items() for request in pair)
        return len(one ^ other)

    first, second = sorted(min(pairs, key=distance), key=history.index)
    one, other = summary_of(first), summary_of(second)
    sent = f"{one.in_words()} came from launch {first.launch}, and then"
    sent += " again" if first.launch == second.launch else f" from launch {second.launch}"
    return f"{sent}." if one.is_a_turn else f"{sent}. {differences(one, other, letter)}"
