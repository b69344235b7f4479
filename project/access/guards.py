"""The guards, in one table at the foot of this file. To remove a guard, remove its row.

A guard looks at a call and changes nothing. It answers with a Halt, or with None to let the run
go on. Control asks them in the table's order, and the first Halt stands.
"""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from project.access.approvals import check_approval
from project.access.contracts import TOOLS, WRITE, Halt, Repairable, halt, output_schema
from project.access.offline.wording import understand
from project.access.reasons import Reason
from project.access.tools import Tools, matching, who_is_meant, words
from project.models.schemas import check_call, problems


class When(Enum):
    SPENDING = "before a model call or a tool call is charged"
    CALLING = "before the tool runs"
    ANSWERED = "before its result is kept, or shown to the model"
    RECORDED = "after each tool call, and at a resume"
    DONE = "when the write, or the loop, says that it is done"


@dataclass
class Call:
    """What a guard looks at."""

    run: Tools  # with the receipt, the caller's approval, the world and the clock
    tool: str = ""  # blank if it is not a tool call
    arguments: Any = None
    outcome: Any = None  # its result or its Halt, once it has been made
    free: bool = False  # Code chose it, to check something, so its output is not charged.
    worst_cost: float = 0.0  # the most that a model call could cost
    claim: str = ""  # what a loop said, as it claimed success
    earlier: Sequence["Call"] = field(default=(), compare=False)  # in this invocation


def steps_are_left(call: Call) -> Halt | None:
    needed = 2 if call.tool == WRITE else 1
    if call.run.receipt.spent.steps + needed > call.run.receipt.budget.max_steps:
        why = " A write needs two: one is for reading it back." if needed == 2 else ""
        return halt(Reason.STEP_BUDGET, f"Too few steps are left.{why}")
    return None


def time_is_left(call: Call) -> Halt | None:
    if call.run.receipt.spent.seconds >= call.run.receipt.budget.max_seconds:
        return halt(Reason.TIME_BUDGET, "No time is left.")
    return None


def output_is_left(call: Call) -> Halt | None:
    if call.run.receipt.spent.output_bytes >= call.run.receipt.budget.max_output_bytes:
        return halt(Reason.OUTPUT_BUDGET, "No room is left for tool output.")
    return None


def cost_is_covered(call: Call) -> Halt | None:
    """This stops a tool call too, if a provider has billed more than the worst case."""
    spent, cap = call.run.receipt.spent.cost, call.run.receipt.budget.max_cost
    if cap is not None and spent + call.worst_cost > cap:
        detail = f"The next call could cost {call.worst_cost:.4g}, with {spent:.4g} spent"
        return halt(Reason.COST_BUDGET, f"{detail} and a cap of {cap:g}.")
    return None


def tool_exists(call: Call) -> Halt | None:
    if call.tool not in TOOLS:
        return halt(Reason.UNKNOWN_TOOL, f"There is no tool {call.tool[:40]!r}.")
    return None


RESTS_ON = {
    "inspect_access": "find_employee",
    "propose_restore": "inspect_access",
    "verify_approval": "propose_restore",
    "apply_restore": "propose_restore",
}


def arguments_fit(call: Call) -> Halt | None:
    bad = check_call(TOOLS.values(), call.tool, call.arguments)
    source = RESTS_ON.get(call.tool)
    advice = f". Send the values that {source} returns." if source else ""
    return Repairable(Reason.MALFORMED_ARGUMENTS, bad.advice + advice) if bad else None


def values_were_given(call: Call) -> Halt | None:
    """An ID, a revoked record or a digest counts only if a tool gave it to this run."""
    source = RESTS_ON[call.tool]
    given, passed = call.run.receipt.result(source), dict(call.arguments)
    if "resource" in passed:
        passed["resource"] = passed["resource"].strip().lower()
    differs = any(passed[name] != given[name] for name in passed.keys() & given.keys())
    if not given or differs or given.get("status") == "active":
        advice = f"Call {source} first, and use the values it returns."
        return Repairable(Reason.OUT_OF_ORDER, advice)
    return None


def approval_is_unused(call: Call) -> Halt | None:
    run, digest = call.run, call.run.approval and call.run.approval.proposal_digest
    if digest and run.world.used_by(run.tenant, str(digest)) not in (None, run.receipt.run_id):
        return halt(Reason.APPROVAL_USED, "That approval was used by another run.")
    return None


def approval_fits(call: Call) -> Halt | None:
    """The write meets this too, whether or not the model called verify_approval."""
    try:
        check_approval(call.run.approval, call.run.proposal, call.run.clock())
    except Halt as refusal:
        return refusal
    return None


def result_fits(call: Call) -> Halt | None:
    if problems(output_schema(call.tool), call.outcome):
        return halt(Reason.INVALID_TOOL_OUTPUT, f"{call.tool} broke its own output schema.")
    return None


def requester_named_them(call: Call) -> Halt | None:
    """Only the requester's words may single someone out, and not the model's."""
    known_as = words(f"{call.outcome['name']} {call.outcome['employee_id']}")
    found = matching(call.run.staff, set(known_as) & set(words(call.run.receipt.request)))
    return None if len(found) == 1 else who_is_meant(found)


def output_has_room(call: Call) -> Halt | None:
    room = call.run.receipt.budget.max_output_bytes - call.run.receipt.spent.output_bytes
    if not call.free and len(json.dumps(call.outcome)) > room:
        return halt(Reason.OUTPUT_BUDGET, "A tool's output did not fit, and was discarded.")
    return None


def one_repair_only(call: Call) -> Halt | None:
    if isinstance(call.outcome, Repairable) and call.run.receipt.spent.repairs > 0:
        return halt(call.outcome.reason, str(call.outcome))
    return None


def something_is_new(call: Call) -> Halt | None:
    if call in call.earlier:
        return halt(Reason.NO_PROGRESS, f"{call.tool} was repeated, and showed nothing new.")
    return None


def not_a_replay(call: Call) -> Halt | None:
    """Otherwise a second use of an approval would find the access active, and succeed."""
    return approval_is_unused(call) if call.run.receipt.result("inspect_access") else None


def request_is_about_it(call: Call) -> Halt | None:
    """The next guard ends a run as a success that no person sees, so the model's word won't do.

    "Restore Noor's VPN" is plainly about her VPN. "Restore everything except the VPN" is not, so
    the requester gets a question.
    """
    receipt = call.run.receipt
    record, person = receipt.result("inspect_access"), receipt.result("find_employee")
    if record.get("status") != "active":
        return None
    resources = call.run.world.resources(call.run.tenant)
    name, resource = understand(receipt.request, resources, or_an_enquiry=True) or ("", "")
    known_as = words(f"{person['name']} {person['employee_id']}")
    if resource == record["resource"] and set(words(name)) <= set(known_as):
        return None
    detail = f"{record['resource']} is active. Is that the one resource that you mean?"
    return halt(Reason.AMBIGUOUS_RESOURCE, detail)


def still_revoked(call: Call) -> Halt | None:
    record = call.run.receipt.result("inspect_access")
    if record.get("status") == "active":
        return halt(Reason.ALREADY_RESTORED, f"{record['resource']} is active.")
    return None


def wait_for_approval(call: Call) -> Halt | None:
    receipt, approval = call.run.receipt, call.run.approval
    if not receipt.proposal:
        return None
    replaced = receipt.replaced_digests()
    if replaced and (approval is None or approval.proposal_digest in replaced):
        return halt(Reason.STALE_STATE, "Things changed. Approve afresh.")
    return None if approval else halt(Reason.APPROVAL_MISSING, "The proposal needs approval.")


def record_agrees(call: Call) -> Halt | None:
    """Anyone's "done" is a claim. Only the record counts, as `call` has just read it back."""
    record = call.outcome
    if record is None:  # A write always ends the run, so the loop that says this has made none.
        return halt(Reason.FALSE_SUCCESS, f"Nothing was restored. {call.claim}")
    if isinstance(record, Halt):
        return halt(Reason.WRITE_UNVERIFIED, "The write could not be read back. Resume.")
    expected = call.run.written_record().version
    changed_since = call.run.has_written() and record["version"] > expected
    if record["status"] == "active" and (record["version"] == expected or changed_since):
        return halt(Reason.RESTORED, "The record was read back, and is active.")
    if changed_since:
        return halt(Reason.REVOKED_AGAIN, "It was restored, but has since been revoked again.")
    return halt(Reason.FALSE_SUCCESS, "The write said done, but the record disagrees.")


class Guard(NamedTuple):
    when: When
    check: Callable[[Call], Halt | None]
    only: Collection[str] | None = None  # the tools that it is asked about, if not every call

    @property
    def name(self) -> str:
        return self.check.__name__

    def covers(self, tool: str) -> bool:
        return self.only is None or tool in self.only


GUARDS = (
    Guard(When.SPENDING, steps_are_left),
    Guard(When.SPENDING, time_is_left),
    Guard(When.SPENDING, output_is_left),
    Guard(When.SPENDING, cost_is_covered),
    Guard(When.CALLING, tool_exists),
    Guard(When.CALLING, arguments_fit, only=TOOLS),
    Guard(When.CALLING, values_were_given, only=RESTS_ON),
    Guard(When.CALLING, approval_is_unused, only=["verify_approval", WRITE]),
    Guard(When.CALLING, approval_fits, only=["verify_approval", WRITE]),
    Guard(When.ANSWERED, result_fits, only=TOOLS),
    Guard(When.ANSWERED, requester_named_them, only=["find_employee"]),
    Guard(When.ANSWERED, output_has_room, only=TOOLS.keys() - {WRITE}),
    Guard(When.RECORDED, one_repair_only),
    Guard(When.RECORDED, something_is_new),
    Guard(When.RECORDED, not_a_replay),
    Guard(When.RECORDED, request_is_about_it),
    Guard(When.RECORDED, still_revoked),
    Guard(When.RECORDED, wait_for_approval),
    Guard(When.DONE, record_agrees),
)


def ask(guards: Sequence[Guard], when: When, call: Call) -> Halt | None:
    for guard in guards:
        if guard.when is when and guard.covers(call.tool) and (answer := guard.check(call)):
            answer.by = guard.name
            return answer
    return None


def without(name: str) -> list[Guard]:
    """The table with one row removed, as in Desk(guards=without("approval_fits"))."""
    names = [guard.name for guard in GUARDS]
    if name not in names:
        raise ValueError(f"there is no guard {name!r}; there are: {', '.join(names)}")
    return [guard for guard in GUARDS if guard.name != name]
