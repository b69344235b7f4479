"""Compare how a schedule ended with how the clean runs did. The user writes no assertion."""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from project.lab.crashtest.rows import REMOVED, Comparison, Made, Row, in_words
from project.lab.crashtest.summary import differences, summary_of
from project.lab.faults.history import Event, Kind, Letters, Played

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


class Mismatch(NamedTuple):
    """How one effect differs from a clean run's."""

    effect: str
    fields: list[str]
    counts: tuple[int, int]  # this run's, and a clean one's
    extra: Counter[Row]
    missing: Counter[Row]
    repeated: Counter[Row]  # of the extra rows

    @property
    def has_too_many(self) -> bool:
        return self.extra.total() > self.missing.total() or bool(self.repeated)

    def extra_from(self, landing: Event) -> Counter[Row]:
        made: Made = landing.data["made"][self.effect]
        return made.on(self.fields) & self.extra

    def in_words(self, hide: Callable[[str], str]) -> Iterator[str]:
        yield f"{self.effect}: {self.counts[0]}, where a clean run makes {self.counts[1]}."
        sorts = {"Repeated": self.repeated, "Not in a clean run": self.extra - self.repeated}
        for sort, rows in {**sorts, "Missing": self.missing}.items():
            named = [in_words(row, hide) for row in rows if row not in ((), (REMOVED,))]
            more = f", and {len(named) - MOST_ROWS} more" if len(named) > MOST_ROWS else ""
            if named:
                yield f"{sort}: {', '.join(named[:MOST_ROWS])}{more}."


class Baseline(NamedTuple):
    """What the clean runs showed."""

    effects: dict[str, Comparison]
    history: list[Event]  # the first run's
    made_by: dict[Event, dict[str, Made]]  # each of its requests that made an effect, in order
    words: set[str]  # the parts of paths that every clean run used
    lingers: bool  # An effect is slow to show.
    is_varied: bool  # The lab could vary the model.

    def counts(self, made: dict[str, Made] | None = None) -> dict[str, int]:
        return {
            effect: usual.count(made[effect] if made else usual.clean)
            for effect, usual in self.effects.items()
        }

    def mismatches(self, made: dict[str, Made]) -> list[Mismatch]:
        found = []
        for effect, usual in self.effects.items():
            fields = usual.fields_for(made[effect])
            rows, clean = made[effect].on(fields), usual.clean.on(fields)
            extra, counts = rows - clean, (usual.count(made[effect]), usual.count(usual.clean))
            repeated = Counter({row: count for row, count in extra.items() if rows[row] > 1})
            if rows != clean:
                found.append(Mismatch(effect, fields, counts, extra, clean - rows, repeated))
        return found

    def judge(self, history: list[Event], made: dict[str, Made], is_cut_short: bool) -> Status:
        wrong = self.mismatches(made)
        if any(mismatch.has_too_many for mismatch in wrong):
            return Status.TWICE
        if any(mismatch.extra for mismatch in wrong):
            return Status.CHANGED
        if not wrong:
            return Status.STUCK if is_cut_short else Status.PASSED
        if is_cut_short or endings(history)[-1].data.get("code") == 0:
            return Status.LOST
        return Status.GAVE_UP if self._could_repeat(history, wrong) else Status.STUCK

    def _could_repeat(self, history: list[Event], wrong: list[Mismatch]) -> bool:
        """Whether the job stands at a request with no key, so that to go on might repeat it."""
        keyless = [request for request in self.made_by if not summary_of(request).key()]
        struck = {_line_of(request) for request in history if request.fault}
        undone = [
            request
            for request, made in self.made_by.items()
            if any(made[each.effect].on(each.fields) & each.missing for each in wrong)
        ]
        return not undone or undone[0] in keyless or any(_line_of(r) in struck for r in keyless)


def status_of(played: Played) -> Status:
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


def _line_of(request: Event) -> str:
    """Any turn of a conversation may be the one after which its effect is in doubt."""
    return request.service if summary_of(request).is_a_turn else request.name


def to_blame(history: list[Event], mismatch: Mismatch) -> list[Event]:
    """The landings that really made the rows which are not as in a clean run."""
    landings = [event for event in history if event.kind is Kind.EFFECT]
    return [landing for landing in landings if mismatch.extra_from(landing)]


def the_repeat(history: list[Event], mismatch: Mismatch, letter: Letters) -> str:
    """Why a service took two requests for two. Of those that made one row, the most alike."""
    pairs = [
        (first.cause, second.cause)
        for first, second in combinations(to_blame(history, mismatch), 2)
        if first.cause and second.cause and mismatch.extra_from(first) & mismatch.extra_from(second)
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
