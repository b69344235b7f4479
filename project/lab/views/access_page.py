"""A Module 3 run as a page: who chose each step, which guard decided it, and the budget."""

import json
from collections.abc import Iterator

from project.access.contracts import TOOLS, WRITE
from project.access.guards import GUARDS, When
from project.access.reasons import Reason, Status
from project.access.receipts import Json, Receipt
from project.lab.views.access import status_text, timeline, totals
from project.lab.views.bundles import who_spoke
from project.lab.views.page import Markup, definitions, tag
from project.lab.views.stepper import Budgets, Panel, panel, stepper_page, with_times

CHOOSERS = {"agent": "the model", "baseline": "the baseline's fixed code", "mcp": "the MCP client"}
READ_BACK = {Reason.RESTORED, Reason.FALSE_SUCCESS, Reason.REVOKED_AGAIN, Reason.WRITE_UNVERIFIED}
UNRECORDED = "not recorded by the release that stored this run"
Facts = list[tuple[str, object]]


def access_page(receipt: Receipt) -> bytes:
    about = f"A fictional request, by {receipt.caller.actor} of {receipt.caller.tenant}:"
    lead = [
        tag("p", who_spoke(receipt.bundle), class_="notice"),
        tag("p", about, class_="soft"),
        tag("p", receipt.request, class_="prose"),
    ]
    who = "nothing yet" if receipt.status == Status.RUNNING else receipt.decided_by or UNRECORDED
    facts = [("status", status_text(receipt)), ("decided by", who), *totals(receipt)]
    panels = [*_panels(receipt), panel(receipt.status, "Outcome", definitions(facts), {})]
    return stepper_page(f"Access run {receipt.run_id}", lead, panels, kind="access run")


def _panels(receipt: Receipt) -> Iterator[Panel]:
    number = spent = output = 0
    limits = _first_limits(receipt)
    for entry in timeline(receipt):
        chooser = CHOOSERS.get(receipt.runner, f"your own loop ({receipt.runner})")
        if "after" not in entry:
            if _is_reading_back(receipt, number):
                chooser = "code, to read the write back"
            elif "free" in entry:
                chooser = "code, looking again after a pause; this is free"
            elif "result" in entry and entry["tool"] != WRITE:
                output += len(json.dumps(entry["result"]))
            number += 1
            spent += "free" not in entry
        if change := entry.get("raised"):
            limits[change["limit"]] = change["to"]
        name, facts = _describe(entry, chooser)
        budgets: Budgets = {
            "steps": (spent, limits["max_steps"]),
            "bytes of output": (output, limits["max_output_bytes"]),
        }
        yield panel(name, name, definitions(facts), budgets)


def _first_limits(receipt: Receipt) -> Json:
    """The limits at the start. An earlier release did not store when one was raised."""
    limits = dict(vars(receipt.budget))
    for change in reversed(receipt.raised):
        is_placed = any(event.get("raised") == change for event in receipt.events)
        limits[change["limit"]] = change["from"] if is_placed else None
    return limits


def _is_reading_back(receipt: Receipt, number: int) -> bool:
    """After a write, code takes every step. A write whose reply was lost is known by its ending."""
    if any(step["tool"] == WRITE and "result" in step for step in receipt.steps[:number]):
        return True
    last_two = [step["tool"] for step in receipt.steps[number - 1 :]]
    return receipt.reason in READ_BACK and last_two == [WRITE, "inspect_access"]


def _describe(entry: Json, chooser: str) -> tuple[str, Facts]:
    """The name and the facts of a raised limit, an approval, a model call or a tool call."""
    if change := entry.get("raised"):
        flag = tag("code", "--" + change["limit"].replace("_", "-"))
        raised = [flag, " from {from} to {to}".format(**change)]
        return "limit raised", [("given by", "the person"), ("raised", raised)]
    if "approval" in entry:
        giver = "the person; no model can give one"
        return "approval", [("given by", giver), ("for", _json(entry["approval"]))]
    name, facts = "a model call", Facts()
    if "tool" in entry:
        name = entry["tool"] if entry["tool"] in TOOLS else "an unknown tool"
        arguments = json.dumps(entry.get("arguments"), ensure_ascii=False)
        facts = [("chosen by", chooser), ("arguments", tag("pre", arguments))]
    if "result" in entry:
        rows = [row for row in GUARDS if row.when in (When.CALLING, When.ANSWERED)]
        guards = ", ".join(row.name for row in rows if row.covers(name))
        return name, [*facts, ("allowed by", guards), ("result", _json(entry["result"]))]
    if not entry["error"].startswith(Reason.INTERRUPTED):
        name += " (refused)"
        facts.append(("refused by", entry.get("refused_by", UNRECORDED)))
    facts.append(("error", tag("mark", entry["error"])))
    if "after" in entry:
        facts.append(("charged", "nothing: the call was never made"))
    return name, facts


def _json(record: Json) -> Markup:
    return tag("pre", json.dumps(with_times(record), indent=1, ensure_ascii=False))
