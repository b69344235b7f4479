"""The one page shell. Every string is escaped, unless `tag` built it."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template

ASSETS = Path(__file__).parent / "assets"


class Markup(str):
    """Text that is already HTML or SVG."""


def asset(name: str) -> Markup:
    return Markup((ASSETS / name).read_text(encoding="utf-8"))


def join(*children: object) -> Markup:
    """Escape strings, flatten lists and drop None."""
    pieces: list[str] = []
    for child in children:
        if isinstance(child, list):
            pieces.append(join(*child))
        elif child is not None:
            pieces.append(child if isinstance(child, Markup) else escape(str(child)))
    return Markup("".join(pieces))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`class_="a"` writes class="a", and `data_x=1` writes data-x="1"."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{join(*children)}</{name}>")


def html_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], kind: str = ""
) -> Markup:
    head = tag("thead", tag("tr", [tag("th", tag("span", cell), scope="col") for cell in header]))
    body = tag("tbody", [tag("tr", [tag("td", cell) for cell in row]) for row in rows])
    return tag("div", tag("table", head, body, class_=kind or None), class_="scroll", tabindex=0)


def details(summary: object, *children: object) -> Markup:
    return tag("details", tag("summary", summary), *children)


def definitions(rows: Iterable[tuple[str, object]]) -> Markup:
    return tag("dl", [[tag("dt", name), tag("dd", value)] for name, value in rows])


def meter(value: float, most: float, label: str) -> Markup:
    filled = tag("span", style=f"width:{100 * value / most if most else 0:.0f}%")
    return tag("span", tag("span", filled, class_="bar"), " ", label, class_="gauge")


def page(title: str, *body: object, script: str | None = None, kind: str = "page") -> bytes:
    """One offline file. Its policy lets nothing load, and nothing run but the named script."""
    code = asset(script) if script else Markup("")
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    text = Template(asset("page.html")).substitute(
        title=escape(title),
        kind=kind,
        style=asset("page.css"),
        body=join(*body),
        script=tag("script", code) if script else "",
        scripts=f"'sha256-{digest}'" if script else "'none'",
    )
    return text.encode("utf-8", "replace")
