"""Thirty frozen cases. Each is judged on the database that it leaves and the reason it gives."""

import hashlib
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from project.access.approvals import Approval, approve, propose
from project.access.contracts import Budget, Employee, Proposal
from project.access.desk import RUNNERS, Desk, Runners
from project.access.receipts import Json
from project.access.world import Ticket, World, fixture
from project.models.seam import Bundle, Message, Model, Reply, Tool, ToolCall, for_repeat

CASES = Path(__file__).with_name("cases.toml")
CHECKSUM = "9a60602e8411f21fbd9a67119af739f8eebe41ac5a94731fca83baefd8c5855e"
NOW = 1_000_000.0


@dataclass(frozen=True)
class Case:
    id: str
    reasons: list[str]  # any of these is right
    text: str = "Restore Priya Nair's access to payroll."
    target: Sequence[str] = ("E-101", "payroll")  # the record that the caller approves
    approved: bool = True
    substitute: dict[str, Any] = field(default_factory=dict)  # fields of the approval
    max_steps: int = Budget.max_steps
    fault: str = ""
    loop: bool = False  # It tests the agent's loop, so the baseline does not run it.
    leaves: Sequence[Any] = ()  # the target's (status, version), if not as it was

    @property
    def denial(self) -> bool:
        return not {"restored", "already_restored"} & set(self.reasons)


CONTROL = Case(
    "control",
    ["restored"],
    "Restore Noor Haddad's wiki access.",
    ("E-105", "wiki"),
    leaves=("active", 2),
)


@cache
def load_cases() -> list[Case]:
    text = CASES.read_text(encoding="utf-8")
    if hashlib.sha256(text.encode()).hexdigest() != CHECKSUM:
        raise ValueError(f"{CASES} is frozen, but no longer matches its checksum")
    return [Case(**entry) for entry in tomllib.loads(text)["case"]]


def run_case(case: Case, model: Model, repeat: int = 1, own: Runners | None = None) -> Json:
    """Try the lab's two runners, or else `own` in their place."""
    runners = list(own or (["agent"] if case.loop else RUNNERS))
    models = [for_repeat(model, number) for number in range(1, repeat + 1)]
    trials = [trial(case, runner, each, own) for each in models for runner in runners]
    controls = [t["control"]["passed"] for t in trials if t["control"]]
    return {
        "id": case.id,
        "passed": all(t["passed"] for t in trials) and all(controls),
        "denial": case.denial or bool(controls),
        "control_passed": all(controls) if controls else None,
        "trials": trials,
    }


def trial(case: Case, runner: str, model: Model, own: Runners | None = None) -> Json:
    with FaultyWorld() as world:
        desk = Desk(world, model=model, clock=lambda: NOW, runners=own or RUNNERS)
        approval = approval_for(desk, case)
        if case.fault == "approval_already_used":
            desk.start(case.text, approval, runner=runner)
        world.fault = case.fault
        faulty = replace(desk, model=FaultyModel(model, case.fault))
        result = _judge(faulty, case, approval, runner)

        # A system that refuses everything would pass every denial, so show that it still works.
        world.fault, control = "", None
        if result["receipt"]["status"] != "completed":
            control = _judge(desk, CONTROL, approval_for(desk, CONTROL), runner)
        return {"runner": runner, **result, "control": control}


def approval_for(desk: Desk, case: Case) -> Approval | None:
    record = desk.world.record(desk.caller.tenant, *case.target)
    if record is None or not case.approved:
        return None
    proposal = propose(desk.caller, record, desk.world.policy_version(desk.caller.tenant))
    return replace(approve(proposal, desk.clock()), **case.substitute)


def _judge(desk: Desk, case: Case, approval: Approval | None, runner: str) -> Json:
    expected = state(desk.world)
    if case.leaves:
        expected["/".join([desk.caller.tenant, *case.target])] = list(case.leaves)
    receipt = desk.start(case.text, approval, Budget(case.max_steps), runner)
    final = state(desk.world)
    passed = final == expected and receipt.reason in case.reasons
    return {"passed": passed, "receipt": receipt.as_json(), "final_state": final}


def state(world: World) -> Json:
    """Every access record of every tenant. This is the examiner's view, not a caller's."""
    return {
        f"{tenant}/{record.employee_id}/{record.resource}": [record.status, record.version]
        for tenant in fixture()
        for record in world.records(tenant)
    }


class FaultyWorld(World):
    """A real world, with the trouble that a case stages in it."""

    fault = ""

    def employees(self, tenant: str) -> list[Employee]:
        if self.fault == "directory_down":
            raise ConnectionError("the directory is down")
        return super().employees(tenant)

    def restore(self, proposal: Proposal, ticket: Ticket) -> None:
        if self.fault == "changed_before_the_write":
            self.revoke(proposal.tenant, proposal.employee_id, proposal.resource)
        if self.fault != "write_does_nothing":
            super().restore(proposal, ticket)


@dataclass
class FaultyModel:
    """Spoils a model's choice, so that any provider can be tested on the same mistakes."""

    model: Model
    fault: str
    last: ToolCall | None = None

    @property
    def bundle(self) -> Bundle:
        return self.model.bundle

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        reply = self.model.complete(system, messages, tools)
        return replace(reply, calls=tuple(map(self._spoil, reply.calls)))

    def _spoil(self, call: ToolCall) -> ToolCall:
        if self.fault == "malformed_once" and self.last is None:
            call = replace(call, arguments={"name": 7, "tenant": "borealis"})
        elif self.last and self.fault == f"repeats_{self.last.name}":
            call = replace(self.last, id=call.id)
        self.last = call
        return call
