"""A trial or a crashtest as a page: its verdicts, and a schedule as a sequence diagram."""

import textwrap
from collections.abc import Sequence

from project.lab.faults.history import Event, Kind, Played
from project.lab.views.page import Markup, details, html_table, join, page, tag
from project.lab.views.stories import as_prose, last_words, told, who

LANE, LINE, TOP = 170, 15, 44  # pixels
LETTER = 6.7
COPIES = ("program", "second copy", "third copy")
COLOURS = {
    "begin": "a launch starts",
    "effect": "a service makes something",
    "trouble": "a kill, a wait or an exit",
    "guilty": "the failure",
}


def judge_page(title: str, verdict: str, *parts: object) -> bytes:
    return page(title, tag("p", tag("strong", verdict)), *parts, kind="trial")


def pill(status: str) -> Markup:
    return tag("span", status.replace("_", " "), class_=f"pill {status}")


def verdict_table(header: Sequence[str], rows: list[tuple[str, str, str]]) -> Markup:
    """Each row is a name, a status and what else there is to say."""
    return html_table(header, [(name, pill(status), more) for name, status, more in rows])


def story_section(played: Played, which: str, name: str, command: str | None = None) -> Markup:
    """What went wrong comes first. A narrow screen shows the story as a list, and not a diagram."""
    facts = [tag("p", tag("strong", f"{x.capitalize()}: "), text) for x, text in played.findings]
    printed, lines = last_words(played), told(played)
    if played.breach and played.breach.event is None:  # No message is to blame, so it gets a box.
        lines.append((Event(Kind.CHANGE, 0, str(played.breach)), str(played.breach)))
    guilty = (played.breach.event or lines[-1][0]) if played.breach else None
    steps = [
        tag("li", tag("b", who(event)), " ", text, class_=_colour(event, guilty))
        for event, text in as_prose(lines)
    ]
    key = [tag("span", meaning, class_=f"pill {kind}") for kind, meaning in COLOURS.items()]
    return join(
        tag("div", facts, class_="panel findings"),
        tag("h2", played.title),
        tag("p", f"{which}, ", tag("code", name), class_="soft"),
        tag("p", key if guilty else key[:-1], class_="story colours"),
        tag("div", _diagram(played, lines, guilty), class_="scroll wide", tabindex=0),
        tag("ol", steps, class_="story narrow"),
        details("What it printed last", tag("pre", printed)) if printed else None,
        [tag("p", "To replay it:"), tag("pre", tag("code", command))] if command else None,
    )


def _colour(event: Event, guilty: Event | None) -> str:
    is_trouble = event.kind in (Kind.KILL, Kind.PAUSE, Kind.GIVE_UP, Kind.END)
    return "guilty" if event is guilty else "trouble" if is_trouble else event.kind


def _diagram(played: Played, lines: list[tuple[Event, str]], guilty: Event | None) -> Markup:
    lane_of = {e.launch: e.data["lane"] for e in played.history if e.kind is Kind.BEGIN}
    copies = [COPIES[n] if n < 3 else f"copy {n + 1}" for n in sorted({0, *lane_of.values()})]
    services = list(dict.fromkeys(event.service for event, _ in lines if event.service))
    lanes = [*reversed(copies), *services]
    middles = [LANE * place + LANE // 2 for place in range(len(lanes))]
    across = dict(zip(services, middles[len(copies) :], strict=True))
    width = LANE * max(len(lanes), 3)

    shapes, y = [], TOP
    arrived: dict[Event | None, int] = {}  # the height of each request's arrow
    for event, text in lines:
        own = middles[len(copies) - 1 - lane_of.get(event.launch, 0)]
        other = across.get(event.cause.service if event.cause else event.service, own)
        if event.kind is Kind.REQUEST:
            shape, y = _arrow(text, own, other, y)
            arrived[event] = y - 10
        elif event.kind is Kind.REPLY:
            shape, y = _arrow(text, other, own, y)
        elif event.kind is Kind.EFFECT:
            sent = arrived.get(event.cause, y)
            aside = 14 if y - sent <= 10 else LANE // 2 - 1  # A late one goes round the boxes.
            line = f"M{other} {sent}h{aside}V{y + 12}H{other}"
            shape, y = _box(text, other, LANE - 8, y)
            shape = join(tag("path", d=line, class_="link"), shape)
        else:
            is_wide = event.kind in (Kind.BEGIN, Kind.CHANGE)  # It concerns everybody.
            text = f"Launch {event.launch} {text}" if event.launch else text
            middle, room = (width // 2, width) if is_wide else (own, LANE)
            shape, y = _box(text, middle, room - 8, y)
        shapes.append(tag("g", shape, class_=_colour(event, guilty)))

    lifelines = [
        [tag("path", d=f"M{x} 28V{y}", class_="life"), tag("text", name, x=x, y=20, class_="lane")]
        for name, x in zip(lanes, middles, strict=True)
    ]
    size = {"width": width, "height": y, "viewBox": f"0 0 {width} {y}"}
    return tag("svg", lifelines, shapes, class_="sequence", role="img", aria_label="Story", **size)


def _arrow(text: str, start: int, end: int, y: int) -> tuple[Markup, int]:
    label, _, y = _lines(text, (start + end) // 2, abs(end - start) - 8, y)
    barb = 7 if start > end else -7
    return join(label, tag("path", d=f"M{start} {y}H{end}m{barb} -4L{end} {y}l{barb} 4")), y + 10


def _box(text: str, middle: int, room: int, y: int) -> tuple[Markup, int]:
    label, top, bottom = _lines(text, middle, room - 8, y + 6)
    box = tag("rect", x=middle - room // 2, y=top - 3, width=room, height=bottom - top + 6, rx=4)
    return join(box, label), bottom + 10


def _lines(text: str, x: int, room: int, y: int) -> tuple[Markup, int, int]:
    lines = textwrap.wrap(text, int(room / LETTER))
    written = [tag("text", line, x=x, y=y + 11 + LINE * n) for n, line in enumerate(lines)]
    return join(written), y, y + LINE * len(lines) + 2
