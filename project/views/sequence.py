"""A trial as a page: each stage's verdict, and a schedule as a sequence diagram."""

import textwrap

from project.trial.history import SERVICES, Event, Kind
from project.trial.judge import StageResult
from project.trial.play import Played
from project.views.page import Markup, details, html_table, join, page, tag
from project.views.trials import findings, last_words, told

LANE, LINE, TOP = 170, 15, 44  # pixels
LETTER = 6.7


def trial_page(name: str, results: list[StageResult], commands: dict[str, str]) -> bytes:
    """`commands` holds, for a failed stage, the command that replays its failure."""
    rows = [
        (r.name, tag("span", r.status.replace("_", " "), class_=f"pill {r.status}"), len(r.played))
        for r in results
    ]
    drawn = [(result, result.failures[0]) for result in results if result.failures]
    if not drawn:
        result = results[-1]
        drawn = [(result, max(result.played, key=lambda played: len(played.history)))]
    return page(
        f"Trial of {name}",
        tag("p", "A synthetic trial at a fictional museum.", class_="soft"),
        html_table(["stage", "verdict", "schedules"], rows),
        [_section(result.name, played, commands.get(result.name)) for result, played in drawn],
        kind="trial",
    )


def _section(stage: str, played: Played, command: str | None) -> Markup:
    which = "The shortest failure" if played.breach else "A schedule that passed"
    facts = [tag("p", tag("strong", f"{name.capitalize()}: "), x) for name, x in findings(played)]
    printed = last_words(played)
    return join(
        tag("h2", f"{stage}: {played.schedule.title}"),
        tag("p", f"{which}, {stage}/{played.schedule.name}.", class_="soft"),
        tag("div", facts, class_="panel"),
        tag("div", _diagram(played), class_="scroll", tabindex=0),
        details("What it printed last", tag("pre", printed)) if printed else None,
        [tag("p", "To replay it:"), tag("pre", command)] if command else None,
    )


def _diagram(played: Played) -> Markup:
    events = told(played.history)
    copy_of = {
        event.launch: "second copy" if event.data["second_copy"] else "controller"
        for event in events
        if event.kind is Kind.BEGIN
    }
    used = {SERVICES[event.kind] for event in events if event.kind in SERVICES} | {"desk"}
    services = [name for name in ("shop", "catalogue", "model", "desk") if name in used]
    lanes = [*sorted(set(copy_of.values()), reverse=True), *services]
    across = {name: LANE * place + LANE // 2 for place, name in enumerate(lanes)}
    width = LANE * max(len(lanes), 3)

    shapes, y = [], TOP
    for event in events:
        own = across[copy_of.get(event.launch, "controller")]
        if event.kind in SERVICES:
            shape, y = _arrow(event.text, own, across[SERVICES[event.kind]], y)
        elif event.kind is Kind.REPLY:
            shape, y = _arrow(event.text, across[SERVICES[event.data["to"]]], own, y)
        else:
            shape, y = _note(event, across["shop"] if event.kind is Kind.LANDING else own, width, y)
        guilty = played.breach and event is events[-1]
        shapes.append(tag("g", shape, class_=f"{event.kind} {'guilty' if guilty else ''}".strip()))

    lifelines = [
        [tag("path", d=f"M{x} 28V{y}", class_="life"), tag("text", name, x=x, y=20, class_="lane")]
        for name, x in across.items()
    ]
    size = {"width": width, "height": y, "viewBox": f"0 0 {width} {y}"}
    return tag("svg", lifelines, shapes, class_="sequence", role="img", aria_label="Story", **size)


def _arrow(text: str, start: int, end: int, y: int) -> tuple[Markup, int]:
    label, _, y = _lines(text, (start + end) // 2, abs(end - start) - 8, y)
    barb = 7 if start > end else -7
    return join(label, tag("path", d=f"M{start} {y}H{end}m{barb} -4L{end} {y}l{barb} 4")), y + 10


def _note(event: Event, x: int, width: int, y: int) -> tuple[Markup, int]:
    """A box on one lifeline. What concerns everybody goes right across."""
    text = f"Launch {event.launch} {event.text}" if event.launch else event.text
    across = event.kind in (Kind.BEGIN, Kind.APPROVAL, Kind.CHANGE)
    middle, room = (width // 2, width - 8) if across else (x, LANE - 8)
    label, top, bottom = _lines(text, middle, room - 8, y + 6)
    box = tag("rect", x=middle - room // 2, y=top - 3, width=room, height=bottom - top + 6, rx=4)
    return join(box, label), bottom + 10


def _lines(text: str, x: int, room: int, y: int) -> tuple[Markup, int, int]:
    lines = textwrap.wrap(text, int(room / LETTER))
    written = [tag("text", line, x=x, y=y + 11 + LINE * n) for n, line in enumerate(lines)]
    return join(written), y, y + LINE * len(lines) + 2
