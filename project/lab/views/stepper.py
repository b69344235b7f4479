"""A page that shows a run one step at a time. Printed, or with no script, it shows them all."""

from datetime import UTC, datetime
from typing import Any

from project.lab.views.page import Markup, meter, page, tag

Budgets = dict[str, tuple[int, int | None]]  # name -> (spent, allowed)
Panel = tuple[str, Markup]  # the name of its state, and its content
TIMES = {"at", "expires_at"}  # keys that are stored in epoch seconds


def with_times(record: dict[str, Any]) -> dict[str, Any]:
    shown = dict(record)
    for key in TIMES & record.keys():
        if isinstance(record[key], int | float) and 0 <= record[key] < 1e11:
            shown[key] = f"{datetime.fromtimestamp(record[key], UTC):%Y-%m-%d %H:%M:%S} UTC"
    return shown


def panel(state: str, title: str, story: object, budgets: Budgets, more: object = None) -> Panel:
    gauges = [
        tag("p", f"{spent} {name}; the limit at this moment was not recorded")
        if allowed is None
        else tag("p", meter(spent, allowed, f"{spent} of {allowed} {name}"))
        for name, (spent, allowed) in budgets.items()
    ]
    content = [tag("h3", title), story, gauges, more]
    return state, tag("section", content, data_state=state, class_="panel")


def stepper_page(
    title: str,
    lead: object,
    panels: list[Panel],
    diagram: Markup | None = None,
    rest: object = None,
    kind: str = "run",
    unit: str = "panel",
    first: int = 1,
) -> bytes:
    """The diagram's shapes have the names of the panels' states as their IDs."""
    back, forward = tag("button", "Back", id="back"), tag("button", "Forward", id="forward")
    controls = tag("p", back, tag("span", id="place", data_unit=unit), forward, class_="controls")
    jumps = [tag("button", f"{n} {state}", value=n) for n, (state, _) in enumerate(panels, first)]
    keys = tag("p", "Keys: left and right arrows, Home, End.", class_="soft keys")
    facts = tag("div", controls, tag("div", [content for _, content in panels], aria_live="polite"))
    route = tag("div", tag("nav", jumps, class_="jumps", aria_label="Panels"), diagram, keys)
    body = tag("div", facts, route, class_="columns")
    return page(title, lead, body, rest, script="stepper.js", kind=kind)
