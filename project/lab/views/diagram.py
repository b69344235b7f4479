"""Draw a transition table, as SVG or as text.

States stand in one column, in the order that a run meets them. Any state may stop, so
STOPPED is a tall box on the right. Moves that skip or go back run in lanes on the left.
"""

from collections.abc import Iterator

from project.engine import PHASES
from project.lab.views.page import Markup, asset, tag
from project.lab.views.text import table
from project.workflow import ROUTES

Table = dict[str, set[str]]
Edge = tuple[str, str]
TABLES: dict[str, Table] = {"workflow": ROUTES, "phases": PHASES}
STOP = "STOPPED"
HEIGHT, PITCH, LANE, MARGIN = 44, 70, 15, 8


def as_text(moves: Table) -> str:
    rows = [(a, "->", ", ".join(b for b in moves if b in moves[a]) or "nothing") for a in moves]
    return table([], rows)


def as_svg(moves: Table) -> Markup:
    column = list(_walk(moves, next(iter(moves)), {STOP}))
    row = {name: index for index, name in enumerate(column)}
    edges = [(a, b) for a in moves for b in moves if b in moves[a]]
    lanes = _lanes([(a, b) for a, b in edges if b != STOP and row[b] != row[a] + 1], row)
    left = MARGIN + LANE * (max(lanes.values(), default=0) + 1)
    width = 9 * max(map(len, column)) + 8
    right, stop_left = left + width, left + width + 26

    def top(name: str) -> int:
        return MARGIN + PITCH * row[name]

    def path(a: str, b: str) -> str:
        if b == STOP:
            return f"M{right} {top(a) + HEIGHT // 2}H{stop_left - 2}"
        if (a, b) not in lanes:
            return f"M{left + width // 2} {top(a) + HEIGHT}V{top(b) - 2}"
        start = top(a) + _port(a, (a, b), True, lanes, row)
        end = top(b) + _port(b, (a, b), False, lanes, row)
        return f"M{left} {start}H{left - LANE * (lanes[a, b] + 1) + 6}V{end}H{left - 2}"

    def box(name: str, x: int, y: int, wide: int, high: int) -> Markup:
        shape = tag("rect", x=x, y=y, width=wide, height=high, rx=4 if moves[name] else 20)
        label = tag("text", name, x=x + wide // 2, y=y + high // 2 + 5)
        return tag("g", shape, label, class_="state" if moves[name] else "state final", id=name)

    stop_height = max(top(a) for a, b in edges if b == STOP) + HEIGHT - MARGIN
    size = f"{stop_left + 78 + MARGIN} {top(column[-1]) + HEIGHT + MARGIN}"
    return tag(
        "svg",
        tag("title", "; ".join(f"{a} to {b}" for a, b in edges)),
        asset("diagram.xml"),
        [tag("path", d=path(a, b), class_="move", id=f"{a}--{b}") for a, b in edges],
        [box(name, left, top(name), width, HEIGHT) for name in column],
        box(STOP, stop_left, MARGIN, 78, stop_height),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {size}",
        width=size.split()[0],
        height=size.split()[1],
        role="img",
        class_="diagram",
    )


def _walk(moves: Table, name: str, seen: set[str]) -> Iterator[str]:
    seen.add(name)
    yield name
    for target in moves:
        if target in moves[name] and target not in seen:
            yield from _walk(moves, target, seen)


def _lanes(edges: list[Edge], row: dict[str, int]) -> dict[Edge, int]:
    """Put each edge just outside every shorter edge that it passes."""

    def rows(edge: Edge) -> set[int]:
        low, high = sorted(row[name] for name in edge)
        return set(range(low, high)) or {low}

    lanes: dict[Edge, int] = {}
    for edge in sorted(edges, key=lambda edge: abs(row[edge[0]] - row[edge[1]])):
        passed = [lane for other, lane in lanes.items() if rows(other) & rows(edge)]
        lanes[edge] = max(passed, default=0) + 1
    return lanes


def _port(name: str, edge: Edge, leaving: bool, lanes: dict[Edge, int], row: dict[str, int]) -> int:
    """How far down a box's left side an edge attaches, in an order that avoids crossings."""

    def order(end: tuple[Edge, bool]) -> tuple[int, int, bool]:
        other = row[end[0][1] if end[1] else end[0][0]]
        downward = (other > row[name]) - (other < row[name])
        return downward, -downward * lanes[end[0]], end[1]

    ends = [(e, out) for e in lanes for out in (True, False) if e[0 if out else 1] == name]
    place = sorted(ends, key=order).index((edge, leaving))
    return round(HEIGHT * (place + 0.5) / len(ends))
