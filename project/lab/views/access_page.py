"""A Module 3 run as a page: who chose each step, which guard decided it, and the budget."""

import json
from collections.abc import Iterator

from project.access.contracts import WRITE
from project.access.guards import GUARDS, When
from project.access.mcp.service import is_open
from project.access.reasons import Reason, Status
from project.access.receipts import CHAIN, Json, Receipt
from project.lab.views.access import detail_of, timeline
from project.lab.views.bundles import who_spoke
from project.lab.views.page import Markup, definitions, tag
from project.lab.views.stepper import Budgets, step_panel, stepper_page, with_times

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
    steps = [*_steps(receipt), _outcome(receipt)]
    return stepper_page(f"Access run {receipt.run_id}", lead, steps, kind="access run")


def _steps(receipt: Receipt) -> Iterator[tuple[str, Markup]]:
    number = spent = output = 0
    limits = _first_limits(receipt)
    for entry in timeline(receipt):
        chooser = CHOOSERS.get(receipt.runner, f"your own loop ({receipt.runner})")
        if "after" not in entry:
            reading_back = _is_reading_back(receipt, number)
            number += 1
            spent += "free" not in entry
            if reading_back:
                chooser = "code, to read the write back"
            elif "free" in entry:
                chooser = "code, looking again after a pause; this is free"
            elif "result" in entry and entry["tool"] != WRITE:
                output += len(json.dumps(entry["result"]))
        if change := entry.get("raised"):
            limits[change["limit"]] = change["to"]
            name, facts = "limit raised", [("given by", "the person"), _raised(change)]
        elif "approval" in entry:
            name, facts = "approval", _approval(entry)
        else:
            name, facts = _name(entry), _call(entry, chooser)
        yield name, step_panel(name, definitions(facts), _budgets(limits, spent, output))


def _first_limits(receipt: Receipt) -> Json:
    """The limits at the start. An earlier release did not store when one was raised."""
    limits = dict(vars(receipt.budget))
    for change in reversed(receipt.raised):
        is_placed = any(event.get("raised") == change for event in receipt.events)
        limits[change["limit"]] = change["from"] if is_placed else None
    return limits


def _raised(change: Json) -> tuple[str, object]:
    flag = tag("code", "--" + change["limit"].replace("_", "-"))
    return "raised", [flag, " from {from} to {to}".format(**change)]


def _name(entry: Json) -> str:
    tool = entry.get("tool")
    name = "a model call" if tool is None else tool if tool in CHAIN else "an unknown tool"
    return f"{name} (refused)" if "refused_by" in entry else name


def _is_reading_back(receipt: Receipt, number: int) -> bool:
    """After a write, code takes every step. A write whose reply was lost is known by its ending."""
    if any(step["tool"] == WRITE and "result" in step for step in receipt.steps[:number]):
        return True
    last_two = [step["tool"] for step in receipt.steps[number - 1 :]]
    return receipt.reason in READ_BACK and last_two == [WRITE, "inspect_access"]


def _approval(event: Json) -> Facts:
    return [("given by", "the person; no model can give one"), _json("for", event["approval"])]


def _call(call: Json, chooser: str) -> Facts:
    facts: Facts = []
    if "tool" in call:
        arguments = json.dumps(call.get("arguments"), ensure_ascii=False)
        facts = [("chosen by", chooser), ("arguments", tag("pre", arguments))]
    if "result" in call:
        rows = [row for row in GUARDS if row.when in (When.CALLING, When.ANSWERED)]
        names = [row.name for row in rows if row.covers(call["tool"])]
        return [*facts, ("allowed by", ", ".join(names)), _json("result", call["result"])]
    if not call["error"].startswith(Reason.INTERRUPTED):
        facts.append(("refused by", call.get("refused_by", UNRECORDED)))
    facts.append(("error", tag("mark", call["error"])))
    if "after" in call:
        facts.append(("charged", "nothing: the call was never made"))
    return facts


def _json(label: str, record: Json) -> tuple[str, Markup]:
    return label, tag("pre", json.dumps(with_times(record), indent=1, ensure_ascii=False))


def _outcome(receipt: Receipt) -> tuple[str, Markup]:
    spent, running = receipt.spent, receipt.status == Status.RUNNING
    reason = f"{receipt.reason}. {detail_of(receipt)}"
    facts: Facts = [
        ("reason", "It is open, for the client's next call." if is_open(receipt) else reason),
        ("decided by", "nothing yet" if running else receipt.decided_by or UNRECORDED),
        ("time", f"{spent.seconds:.1f} of {receipt.budget.max_seconds:g} s"),
        ("model calls", spent.model_calls),
        *map(_raised, receipt.raised),
    ]
    if receipt.budget.prices:
        facts.append(("cost", f"{spent.cost:.4g}, in the unit of the prices"))
    budgets = _budgets(vars(receipt.budget), spent.steps, spent.output_bytes)
    return receipt.status, step_panel(f"Outcome: {receipt.status}", definitions(facts), budgets)


def _budgets(limits: Json, steps: int, output: int) -> Budgets:
    return {
        "steps": (steps, limits["max_steps"]),
        "bytes of output": (output, limits["max_output_bytes"]),
    }
