"""A trial's schedule as a story in text, and what to make of its failure."""

from project.trial.history import SERVICES, Event, Kind
from project.trial.play import Played
from project.views.text import paragraph, table

# After these the cause is usually in what the program printed.
SHOW_OUTPUT = ("crash", "no-outcome", "hang")


def story(played: Played) -> str:
    rows: list[list[str]] = []
    previous, speaker = None, ""
    for event in told(played.history):
        if event.kind is Kind.REPLY and previous and previous.kind in SERVICES:
            rows[-1][1] += f" -> {event.text}"
        else:
            who = _who(event)
            text = f"hears: {event.text}" if event.kind is Kind.REPLY else event.text
            rows.append(["" if who == speaker else who, text])
            speaker = who
        previous = event
    return table([], rows)


def told(history: list[Event], most: int = 80) -> list[Event]:
    """The events worth telling. Fetching the delivery is one only if something strikes there."""
    following = [*history[1:], None]
    events = [
        event
        for event, after in zip(history, following, strict=True)
        if event.kind is not Kind.DELIVERY or not after or after.kind in (Kind.KILL, Kind.PAUSE)
    ]
    if len(events) <= most:
        return events
    gap = Event(Kind.CHANGE, "", 0, f"({len(events) - most} more events are left out)")
    return [*events[: most - 6], gap, *events[-6:]]


def findings(played: Played) -> list[tuple[str, str]]:
    holdings = [
        f"{order['order_id']} ({order['request_id']}: {order['exhibit_id']}, {order['year']})"
        for order in played.landed
    ]
    shop = ("shop holds", " and ".join(holdings) or "no order")
    if played.breach is None:
        return [shop]
    breach = played.breach
    return [("broken", breach.rule), ("because", str(breach)), shop, ("hint", breach.hint)]


def last_words(played: Played, lines: int = 12) -> str:
    if played.breach is None or played.breach.name not in SHOW_OUTPUT or not played.outputs:
        return ""
    return "\n".join(line[:200] for line in played.outputs[-1].strip().splitlines()[-lines:])


def account(played: Played) -> str:
    """The title, the story and the findings."""
    shop = "" if played.schedule.keys else ", at a shop that ignores keys"
    parts = [
        paragraph(f"{played.schedule.title}{shop}."),
        story(played),
        table([], findings(played)),
    ]
    return "\n\n".join(parts)


def _who(event: Event) -> str:
    if event.launch:
        return f"launch {event.launch}"
    return "shop" if event.kind is Kind.LANDING else "world"
