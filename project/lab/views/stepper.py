"""A page that shows a run one step at a time. Printed, or with no script, it shows them all."""

from datetime import UTC, datetime
from typing import Any

from project.lab.views.page import Markup, meter, page, tag

Budgets = dict[str, tuple[int, int | None]]  # name -> (spent, allowed)
TIMES = {"at", "expires_at"}  # keys that are stored in epoch seconds


def with_times(record: dict[str, Any]) -> dict[str, Any]:
    shown = dict(record)
    for key in TIMES & record.keys():
        if isinstance(record[key], int | float) and 0 <= record[key] < 1e11:
            shown[key] = f"{datetime.fromtimestamp(record[key], UTC):%Y-%m-%d %H:%M:%S} UTC"
    return shown


def step_panel(title: str, story: object, budgets: Budgets, more: object = None) -> Markup:
    gauges = [
        tag("p", f"{spent} {name}; the limit at this moment was not recorded")
        if allowed is None
        else tag("p", meter(spent, allowed, f"{spent} of {allowed} {name}"))
        for name, (spent, allowed) in budgets.items()
    ]
    return tag("div", tag("h3", title), story, gauges, more)


def stepper_page(
    title: str,
    lead: object,
    steps: list[tuple[str, Markup]],
    diagram: Markup | None = None,
    rest: object = None,
    kind: str = "run",
    unit: str = "panel",
    first: int = 1,
) -> bytes:
    """Each step is its state's name and its panel. The diagram's shapes have those names as IDs."""
    panels = [tag("section", panel, data_state=state, class_="panel") for state, panel in steps]
    back, forward = tag("button", "Back", id="back"), tag("button", "Forward", id="forward")
    controls = tag("p", back, tag("span", id="place", data_unit=unit), forward, class_="controls")
    jumps = [tag("button", f"{n} {state}", value=n) for n, (state, _) in enumerate(steps, first)]
    keys = tag("p", "Keys: left and right arrows, Home, End.", class_="soft keys")
    facts = tag("div", controls, tag("div", panels, aria_live="polite"))
    route = tag("div", tag("nav", jumps, class_="jumps", aria_label="Panels"), diagram, keys)
    body = tag("div", facts, route, class_="columns")
    return page(title, lead, body, rest, script="stepper.js", kind=kind)
