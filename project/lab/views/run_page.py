"""One real run as a page: its route on the diagram, a step at a time."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from project.engine import PHASES
from project.lab.views.audits import event
from project.lab.views.diagram import Table, as_svg
from project.lab.views.page import Markup, join, tag
from project.lab.views.stepper import Budgets, Panel, panel, stepper_page, with_times
from project.snapshots import Snapshot
from project.workflow import ROUTES, Limits, Request, Result, State


def audit_page(request: Request, limits: Limits, result: Result) -> bytes:
    lookups = [0, *accumulate(visit.state is State.LOOKUP for visit in result.trace)]

    def budgets(visits: int) -> Budgets:
        calls = min(int(lookups[visits]), result.tool_calls)  # The last may have called nothing.
        return {
            "visits": (visits, limits.max_steps),
            "tool calls": (calls, limits.max_tool_calls),
            "attempts": (calls, limits.max_attempts),
        }

    steps = []
    for number, visit in enumerate(result.trace, start=1):
        title = f"Visit {number}: {visit.state}"
        steps.append(panel(visit.state, title, tag("p", visit.detail), budgets(number)))
    draft = _change("draft", None, vars(result.draft)) if result.draft else None
    title, story = f"Outcome: {result.status}", tag("p", result.reason)
    steps.append(panel(result.status, title, story, budgets(len(steps)), draft))
    return _page(vars(request), ROUTES, steps)


def job_page(history: list[Snapshot]) -> bytes:
    steps = []
    for before, job in zip([None, *history], history, strict=False):
        budgets: Budgets = {
            "steps": (job["steps"], job["policy"]["max_steps"]),
            "attempts": (job["attempts"], job["policy"]["max_attempts"]),
        }
        changed = [
            _change(key, before.get(key), value)
            for key, value in job.items()
            if before and key != "revision" and before.get(key) != value
        ]
        changes = join(tag("h3", "What changed"), changed) if changed else None
        title = f"Revision {job['revision']}: {job['phase']}"
        steps.append(panel(job["phase"], title, tag("p", event(before, job)), budgets, changes))
    return _page(history[0]["request"], PHASES, steps, unit="revision", first=0)


def _change(key: str, old: object, new: object) -> Markup:
    if isinstance(new, dict):
        shown = "".join(f"\n  {name}: {value}" for name, value in with_times(new).items())
    else:
        shown = f" {new}" if old is None else f" {old} \u2192 {new}"
    return tag("pre", tag("strong", f"{key}:"), shown)


def _page(card: Mapping[str, Any], moves: Table, steps: list[Panel], **numbering: Any) -> bytes:
    about = "A synthetic run at a fictional museum. {exhibit_id}: the label says {observed_year}."
    lead = tag("p", about.format(**card), class_="soft")
    note = [tag("h2", "The card's note"), tag("p", card["note"], class_="prose")]
    rest = note if card["note"] else None
    title = f"Audit {card['request_id']}"
    return stepper_page(title, lead, steps, as_svg(moves), rest, **numbering)
