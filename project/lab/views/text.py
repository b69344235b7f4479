"""Plain text that fits 80 columns: the one table printer, headings and paragraphs."""

import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 79


def table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 2) -> str:
    """Align columns, wrapping the last one. An empty header gives a list of pairs."""
    lines = [["-" if cell is None else str(cell) for cell in row] for row in [header, *rows] if row]
    if not lines:
        return ""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    room = max(WIDTH - indent - sum(width + 2 for width in widths[:-1]), 20)
    if header:
        lines.insert(1, ["-" * width for width in [*widths[:-1], min(widths[-1], room)]])
    printed = []
    for *cells, last in lines:
        left = " " * indent + "".join(map("{:{}}  ".format, cells, widths))
        wrapped = textwrap.wrap(last, room, break_on_hyphens=False, break_long_words=False)
        printed.append((left + ("\n" + " " * len(left)).join(wrapped)).rstrip())
    return "\n".join(printed)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def heading(title: str) -> str:
    return f"\n{title}\n{'=' * min(len(title), WIDTH)}"


def paragraph(text: str, indent: int = 0, hanging: int = 0) -> str:
    """Wrap each line of the text. Paths and commands are never broken."""
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        WIDTH, margin, margin + " " * hanging, break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(line) for line in text.splitlines())
