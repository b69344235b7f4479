"""Draw a transition table, as SVG or as text.

States stand in one column, in the table's order. Any state may stop, so STOPPED is a tall box on
the right. A move that skips or goes back is a curve on the left, and a longer one swings wider.
"""

from project.engine import PHASES
from project.lab.views.page import Markup, asset, tag
from project.lab.views.text import table
from project.workflow import ROUTES

Table = dict[str, set[str]]
TABLES: dict[str, Table] = {"workflow": ROUTES, "phases": PHASES}
STOP, STOP_WIDTH = "STOPPED", 78
HEIGHT, PITCH, MARGIN, LEFT = 44, 70, 8, 76  # of a box, from box to box, and to the column


def as_text(moves: Table) -> str:
    rows = [(a, "->", ", ".join(b for b in moves if b in moves[a]) or "nothing") for a in moves]
    return table([], rows)


def as_svg(moves: Table) -> Markup:
    edges = [(a, b) for a in moves for b in moves if b in moves[a]]
    column = [name for name in moves if name != STOP]
    top = {name: MARGIN + PITCH * row for row, name in enumerate(column)}
    width = 9 * max(map(len, column)) + 8
    stop_left = LEFT + width + 26

    def path(a: str, b: str) -> str:
        start = top[a] + HEIGHT // 2
        if b == STOP:
            return f"M{LEFT + width} {start}H{stop_left - 2}"
        if top[b] == top[a] + PITCH:
            return f"M{LEFT + width // 2} {top[a] + HEIGHT}V{top[b] - 2}"
        end = top[b] + (HEIGHT - 7 if top[b] < top[a] else 7)  # the corner that is nearer
        swing = LEFT - 36 - abs(top[b] - top[a]) // 4
        return f"M{LEFT} {start}C{swing} {start} {swing} {end} {LEFT - 2} {end}"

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
