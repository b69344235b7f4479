"""A Module 3 run as a page: who chose each step, which guard decided it, and the budget."""

import json
from collections.abc import Iterator

from project.access.approvals import BOUND
from project.access.control import WRITE
from project.access.reasons import Reason
from project.access.receipts import CHAIN, LIMITS, Receipt, Step
from project.views.page import Markup, tag
from project.views.stepper import Budgets, step_panel, stepper_page, with_times

CHOOSERS = {"agent": "the model", "baseline": "the baseline's fixed code", "mcp": "the MCP client"}
PASSED = {
    "find_employee": "Tools.find_employee: the request's own words single out this person",
    "inspect_access": "Tools._require: the ID is the one that was found",
    "propose_restore": "Tools._require: this is the revoked record that was just inspected",
    "verify_approval": "check_approval: the caller's approval fits, and is live",
    WRITE: "check_approval, then World.restore: the approval fits, and nothing has changed",
}
GUARDS = {
    "check_call": [Reason.UNKNOWN_TOOL, Reason.MALFORMED_ARGUMENTS],
    "Tools.call": [Reason.INVALID_TOOL_OUTPUT],
    "Tools.attempt": [Reason.TOOL_UNAVAILABLE],
    "Tools._require": [Reason.OUT_OF_ORDER],
    "Tools.find_employee": [Reason.EMPLOYEE_NOT_FOUND, Reason.AMBIGUOUS_EMPLOYEE],
    "Tools.inspect_access": [Reason.RESOURCE_NOT_FOUND, Reason.NOTHING_TO_RESTORE],
    "Tools.approval_is_used": [Reason.APPROVAL_USED],
    "check_approval": [*BOUND.values(), Reason.WRONG_EXPIRY, Reason.APPROVAL_EXPIRED],
    "the version in the proposal's digest": [Reason.STALE_STATE],
    "Control's budgets": list(LIMITS.values()),
    "Control._decide": [
        Reason.NO_PROGRESS,
        Reason.APPROVAL_MISSING,
        Reason.ALREADY_RESTORED,
        Reason.AMBIGUOUS_RESOURCE,
    ],
    "only a record that was read back counts": [
        Reason.RESTORED,
        Reason.FALSE_SUCCESS,
        Reason.REVOKED_AGAIN,
        Reason.WRITE_UNVERIFIED,
    ],
}
GUARD_OF: dict[str, str] = {reason: guard for guard in GUARDS for reason in GUARDS[guard]}


def access_page(receipt: Receipt) -> bytes:
    about = f"A fictional request, by {receipt.caller.actor} of {receipt.caller.tenant}:"
    notice = receipt.bundle.notice
    lead = [
        tag("p", notice, class_="notice") if notice else None,
        tag("p", about, class_="soft"),
        tag("p", receipt.request, class_="prose"),
    ]
    steps = [*_steps(receipt), _outcome(receipt)]
    return stepper_page(f"Access run {receipt.run_id}", lead, steps, kind="access run")


def _steps(receipt: Receipt) -> Iterator[tuple[str, Markup]]:
    spent = output = 0
    for number, step in enumerate(receipt.steps):
        reading_back = _is_reading_back(receipt, number)
        spent += "free" not in step
        if "result" in step and not (reading_back or "free" in step or step["tool"] == WRITE):
            output += len(json.dumps(step["result"]))
        if reading_back:
            chooser = "code, to read the write back"
        elif "free" in step:
            chooser = "code, looking again after a pause; this is free"
        else:
            chooser = CHOOSERS.get(receipt.runner, f"your own loop ({receipt.runner})")
        facts = [
            ("chosen by", chooser),
            ("arguments", tag("pre", json.dumps(step.get("arguments"), ensure_ascii=False))),
            *_verdict(step),
        ]
        name = step["tool"] if step["tool"] in CHAIN else "an unknown tool"
        budgets = _budgets(receipt, spent, output)
        yield name, step_panel(name, _facts(facts), budgets)


def _is_reading_back(receipt: Receipt, number: int) -> bool:
    """After a write, code takes every step. A write whose reply was lost is known by its ending."""
    if any(step["tool"] == WRITE and "result" in step for step in receipt.steps[:number]):
        return True
    was_read_back = GUARD_OF.get(receipt.reason) == GUARD_OF[Reason.RESTORED]
    last_two = [step["tool"] for step in receipt.steps[number - 1 :]]
    return was_read_back and last_two == [WRITE, "inspect_access"]


def _verdict(step: Step) -> list[tuple[str, object]]:
    if "result" in step:
        result = json.dumps(with_times(step["result"]), indent=1, ensure_ascii=False)
        return [("allowed by", PASSED.get(step["tool"], "")), ("result", tag("pre", result))]
    guard = GUARD_OF.get(step["error"].partition(":")[0], "no guard")
    return [("refused by", guard), ("error", tag("mark", step["error"]))]


def _outcome(receipt: Receipt) -> tuple[str, Markup]:
    spent = receipt.spent
    facts: list[tuple[str, object]] = [
        ("reason", f"{receipt.reason}. {receipt.detail}"),
        ("decided by", GUARD_OF.get(receipt.reason, "no guard: the chooser gave no usable step")),
        ("time", f"{spent.seconds:.1f} of {receipt.budget.max_seconds:g} s"),
        ("model calls", spent.model_calls),
        *(("raised", "{limit} from {from} to {to}".format(**change)) for change in receipt.raised),
    ]
    if receipt.budget.prices:
        facts.append(("cost", f"{spent.cost:.4g}, in the unit of the prices"))
    budgets = _budgets(receipt, spent.steps, spent.output_bytes)
    return receipt.status, step_panel(f"Outcome: {receipt.status}", _facts(facts), budgets)


def _budgets(receipt: Receipt, steps: int, output: int) -> Budgets:
    budget = receipt.budget
    return {
        "steps": (steps, budget.max_steps),
        "bytes of output": (output, budget.max_output_bytes),
    }


def _facts(rows: list[tuple[str, object]]) -> Markup:
    return tag("dl", [[tag("dt", name), tag("dd", value)] for name, value in rows])
