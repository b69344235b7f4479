"""Compare how a schedule ended with how the clean run did. The user writes no assertion."""

from enum import StrEnum
from itertools import combinations

from project.lab.crashtest.reading import differences
from project.lab.faults.history import Breach, Event, Kind, Letters
from project.lab.faults.play import Played
from project.lab.faults.schedules import Deliver, Lands
from project.lab.faults.subject import Ending

Counts = dict[str, int]


class Status(StrEnum):
    TWICE = "twice"
    LOST = "lost"
    GAVE_UP = "gave_up"
    NOT_REACHED = "not_reached"
    PASSED = "passed"


def status_of(played: Played) -> Status:
    has_faults = any(step.faults for step in played.schedule.steps if isinstance(step, Deliver))
    if has_faults and not played.fired and not played.breach:
        return Status.NOT_REACHED
    return Status(played.state["status"])


def last_ending(history: list[Event]) -> Event | None:
    """Of the launch that ended last. Its data has the exit `code`, unless it was killed."""
    return next((e for e in reversed(history) if e.kind in (Kind.END, Kind.KILL)), None)


def ending(history: list[Event], cut_short: Breach | None, made: Counts, clean: Counts) -> Ending:
    more = [effect for effect in clean if made[effect] > clean[effect]]
    fewer = [effect for effect in clean if made[effect] < clean[effect]]
    counts = [f"{e}: {made[e]}, where a clean run makes {clean[e]}." for e in more + fewer]
    said = " ".join(counts) or "The effects are those of a clean run."
    last, breach = last_ending(history), None
    if more:
        status = Status.TWICE
        landings = [e for e in history if e.kind is Kind.EFFECT and more[0] in e.data["grew"]]
        breach = Breach(status, said, landings[-1] if landings else None)
    elif fewer and cut_short:  # It never said that it had given up.
        status, breach = Status.LOST, cut_short
    elif fewer and last and last.data.get("code") == 0:
        status, said = Status.LOST, f"{said} Yet the last delivery exited 0."
        breach = Breach(status, said, last)
    else:
        status = Status.GAVE_UP if fewer else Status.PASSED
    state = {"status": status, "effects": made, "note": str(cut_short or ""), "more": more}
    return Ending(breach, state, [(status, said)])


def the_repeat(history: list[Event], effect: str, letter: Letters) -> str:
    """A job may rightly make several of one effect, so the repeat is the pair most alike."""
    landings = [e for e in history if e.kind is Kind.EFFECT and effect in e.data["grew"]]
    makers = [landing.cause for landing in landings]
    requests = [event for event in history if event.kind is Kind.REQUEST]
    pairs = list(combinations([request for request in requests if request in makers], 2))
    if not pairs:  # The effect showed only some time after its request.
        arrived = [r for r in requests if not (r.fault and r.fault.lands is Lands.NEVER)]
        writes = [request for request in arrived if request.data["reading"].might_write]
        pairs = [(one, other) for one, other in combinations(writes, 2) if one.name == other.name]
    if not pairs:
        return ""

    def distance(pair: tuple[Event, Event]) -> int:
        one, other = (request.data["reading"].fields.items() for request in pair)
        return len(one ^ other)

    first, second = min(pairs, key=distance)
    one, other = first.data["reading"], second.data["reading"]
    sent = f"{one.in_words()} came from launch {first.launch}, and then"
    sent += " again" if first.launch == second.launch else f" from launch {second.launch}"
    return f"{sent}. {differences(one, other, letter)}"
