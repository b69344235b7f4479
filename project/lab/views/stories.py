"""A played schedule as a story in text, and what to make of its failure."""

from itertools import groupby

from project.lab.faults.history import Event, Kind, Played
from project.lab.views.text import paragraph, table

# After these the cause is usually in what the program printed.
SHOW_OUTPUT = ("crash", "no-outcome", "hang", "lost", "stuck")
MOST_EVENTS = 80


def account(played: Played) -> str:
    """The title, the story and the findings."""
    return "\n\n".join([paragraph(f"{played.title}."), story(played), table([], played.findings)])


def story(played: Played) -> str:
    rows, speaker = [], ""
    for event, text in as_prose(told(played)):
        rows.append(["" if who(event) == speaker else who(event), text])
        speaker = who(event)
    return table([], rows)


def as_prose(lines: list[tuple[Event, str]]) -> list[tuple[Event, str]]:
    """A reply that comes at once shares its request's line."""
    prose: list[tuple[Event, str]] = []
    for event, text in lines:
        if event.kind is Kind.REPLY and prose and event.cause is prose[-1][0]:
            prose[-1] = (prose[-1][0], f"{prose[-1][1]} -> {text}")
        else:
            prose.append((event, f"hears: {text}" if event.kind is Kind.REPLY else text))
    return prose


def told(played: Played) -> list[tuple[Event, str]]:
    """The events that are worth telling, each with its words."""
    history, lines = played.history, []
    for before, event, after in zip([None, *history], history, [*history[1:], None], strict=False):
        text = event.text
        is_held = after is not None and after.kind is Kind.PAUSE
        if event.kind is Kind.REQUEST and (event.fault or is_held):
            text = text or f"asks for its {event.name}"
        if event.kind is Kind.END and played.breach and played.breach.event is event:
            text = f"exits with code {event.data['code']}"
        if event.kind is Kind.EFFECT and event.cause is not before:
            text += f" (launch {event.launch}'s request has arrived late)"
        if text:
            lines.append((event, text))
    return lines if len(lines) <= MOST_EVENTS else _shortened(lines)


def _shortened(lines: list[tuple[Event, str]]) -> list[tuple[Event, str]]:
    """Keep each start, fault, effect and ending, with the few lines that lead up to it."""
    usual = (Kind.REQUEST, Kind.REPLY)
    notable = [n for n, (event, _) in enumerate(lines) if event.fault or event.kind not in usual]
    near = sorted({n - back for n in [*notable, len(lines) - 1] for back in range(4)})
    kept = {*near[: MOST_EVENTS // 2], *near[-MOST_EVENTS // 2 :]}
    short = []
    for is_kept, numbers in groupby(range(len(lines)), kept.__contains__):
        run = [lines[number] for number in numbers]
        gap = f"({len(run)} more events are left out)"
        short += run if is_kept or len(run) == 1 else [(Event(Kind.CHANGE, 0, gap), gap)]
    return short


def last_words(played: Played, lines: int = 12) -> str:
    breach = played.breach
    if breach is None or breach.name not in SHOW_OUTPUT or not played.outputs:
        return ""
    output = played.outputs[breach.event.launch - 1 if breach.event else -1]
    return "\n".join(line[:200] for line in output.strip().splitlines()[-lines:])


def who(event: Event) -> str:
    if event.kind is Kind.EFFECT and event.cause:
        return event.cause.service
    return f"launch {event.launch}" if event.launch else "world"
