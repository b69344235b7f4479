"""Draw a transition table, as SVG or as text.

States stand in one column, in the table's order. Any state may stop, so STOPPED is a tall box on
the right. A move that skips or goes back runs down the left, and a longer one further out.
"""

from project.engine import PHASES
from project.lab.views.page import Markup, asset, tag
from project.lab.views.text import table
from project.workflow import ROUTES

Table = dict[str, set[str]]
TABLES: dict[str, Table] = {"workflow": ROUTES, "phases": PHASES}
STOP, STOP_WIDTH = "STOPPED", 78
HEIGHT, PITCH, MARGIN, LEFT = 44, 70, 8, 62  # of a box, from box to box, and to the column
PORTS = {"loop": (17, 7), "skip": (27, 15), "back": (22, 37)}  # how far down it leaves, and arrives


def as_text(moves: Table) -> str:
    rows = [(a, "->", ", ".join(b for b in moves if b in moves[a]) or "nothing") for a in moves]
    return table([], rows)


def as_svg(moves: Table) -> Markup:
    edges = [(a, b) for a in moves for b in moves if b in moves[a]]
    endings = [name for name in moves if not moves[name] and name != STOP]
    column = [name for name in moves if moves[name]] + endings[::-1]  # so that no lines cross
    top = {name: MARGIN + PITCH * row for row, name in enumerate(column)}
    width = 9 * max(map(len, column)) + 8
    stop_left = LEFT + width + 26

    def path(a: str, b: str) -> str:
        if b == STOP:
            return f"M{LEFT + width} {top[a] + HEIGHT // 2}H{stop_left - 2}"
        if top[b] == top[a] + PITCH:
            return f"M{LEFT + width // 2} {top[a] + HEIGHT}V{top[b] - 2}"
        start, end = PORTS["loop" if a == b else "back" if top[b] < top[a] else "skip"]
        lane = LEFT - 22 - abs(top[b] - top[a]) // 6
        return f"M{LEFT} {top[a] + start}H{lane}V{top[b] + end}H{LEFT - 2}"

    def box(name: str, x: int, y: int, wide: int, high: int) -> Markup:
        shape = tag("rect", x=x, y=y, width=wide, height=high, rx=4 if moves[name] else 20)
        label = tag("text", name, x=x + wide // 2, y=y + high // 2 + 5)
        return tag("g", shape, label, class_="state" if moves[name] else "state final", id=name)

    stop_height = max(top[a] for a, b in edges if b == STOP) + HEIGHT - MARGIN
    right, bottom = stop_left + STOP_WIDTH + MARGIN, max(top.values()) + HEIGHT + MARGIN
    return tag(
        "svg",
        tag("title", "; ".join(f"{a} to {b}" for a, b in edges)),
        asset("diagram.xml"),
        [tag("path", d=path(a, b), class_="move", id=f"{a}--{b}") for a, b in edges],
        [box(name, LEFT, top[name], width, HEIGHT) for name in column],
        box(STOP, stop_left, MARGIN, STOP_WIDTH, stop_height),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {right} {bottom}",
        width=right,
        height=bottom,
        role="img",
        class_="diagram",
    )
