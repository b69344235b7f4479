"""A run's record. The stored one is the truth; a receipt is a copy, and grants nothing.

`decided_by` names who ended the run, and `events` holds approvals, raised limits and the calls that
a budget refused. A receipt from an earlier release may lack them.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from itertools import dropwhile
from typing import Any, NotRequired, TypedDict

from project.access.approvals import Approval
from project.access.contracts import TOOLS, Access, Budget, Caller, Halt, Proposal
from project.access.reasons import REASONS, STATUSES, Reason, Status
from project.access.world import REVOKE, TakenOver, Ticket, World
from project.models.seam import Bundle
from project.support.database import StoreError, checksum, is_intact

RECEIPT_FORMAT = 1
CHAIN = list(TOOLS)  # Each tool's result rests on those before it.
LIMITS = {
    "max_steps": Reason.STEP_BUDGET,
    "max_seconds": Reason.TIME_BUDGET,
    "max_output_bytes": Reason.OUTPUT_BUDGET,
    "max_cost": Reason.COST_BUDGET,
}
NOT_FINISHED = "The run did not finish. Resume it."
Json = dict[str, Any]


class Step(TypedDict):
    """One tool call, with either its result or an error."""

    tool: str
    arguments: Any
    result: NotRequired[Json]
    error: NotRequired[str]
    refused_by: NotRequired[str]
    free: NotRequired[bool]  # It cost no step.


@dataclass(frozen=True)
class OpenCall:
    """A model call that is under way. A resume finds one only after a kill."""

    began: float
    limit: float


@dataclass
class Spending:
    steps: int = 0
    seconds: float = 0.0
    output_bytes: int = 0
    cost: float = 0.0
    model_calls: int = 0
    repairs: int = 0


@dataclass
class Receipt:
    run_id: str
    caller: Caller
    request: str
    runner: str
    bundle: Bundle
    budget: Budget
    status: str = Status.RUNNING
    reason: str = Reason.INTERRUPTED  # This is what a crash leaves behind.
    detail: str = NOT_FINISHED
    spent: Spending = field(default_factory=Spending)
    steps: list[Step] = field(default_factory=list)
    seen: dict[str, Step] = field(default_factory=dict)  # each tool's last step that still holds
    raised: list[Json] = field(default_factory=list)  # limit, from, to
    reading: Json | None = None  # the baseline's one reading of the request
    before: Access | None = None
    after: Access | None = None
    revision: int = 0
    open_call: OpenCall | None = None
    held_approval: Approval | None = None  # left by the person, for the MCP server's process
    decided_by: str | None = None  # who gave the ending, such as a guard's name
    events: list[Json] = field(default_factory=list)  # each with its place among the steps

    def end(self, status: str, reason: str, detail: str, by: str | None = None) -> None:
        self.status, self.reason, self.detail, self.decided_by = status, reason, detail, by

    def note(self, event: Json) -> None:
        """Keep something that is not a step, with its place among the steps."""
        self.events.append({"after": len(self.steps), **event})

    def note_approval(self, approval: Approval) -> None:
        """For readers only: no guard looks here. One that is handed in again is noted once."""
        fields = json.loads(json.dumps(vars(approval), default=str))
        if fields not in [event.get("approval") for event in self.events]:
            self.note({"approval": fields})

    def reopen(self, now: float) -> None:
        self.end(Status.RUNNING, Reason.INTERRUPTED, NOT_FINISHED)
        if call := self.open_call:  # Nobody saw it end, so charge the longest it can have run.
            self.spent.seconds += min(max(now - call.began, 0), call.limit)
            self.open_call = None

    def raise_limits(self, limits: Json) -> None:
        for name, new in limits.items():
            old = getattr(self.budget, name) if name in LIMITS else None
            if old is None or new < old:
                raise ValueError(f"a resume can only raise a limit, and {name} is {old}")
            self.budget = replace(self.budget, **{name: new})
            if new > old:
                self.raised.append({"limit": name, "from": old, "to": new})
                self.note({"raised": self.raised[-1]})

    def record(self, step: Step, outcome: Json | Halt, remember: bool = True) -> None:
        """Fill in a step. A result that is remembered is what later steps may rest on."""
        if isinstance(outcome, Halt):
            step["error"], step["refused_by"] = f"{outcome.reason}: {outcome}", outcome.by
            return
        step.pop("error", None)
        step.pop("refused_by", None)
        step["result"] = outcome
        if remember:
            if outcome != self.result(step["tool"]):
                self.forget_from(step["tool"])
            self.seen[step["tool"]] = step
            if step["tool"] == "inspect_access":
                self.before = Access(**outcome)

    def record_the_write(self, record: Access) -> None:
        """Complete the step of a write that the store shows, but whose reply was never saved."""
        arguments = {"proposal_digest": self.result("propose_restore")["proposal_digest"]}
        write: Step = {"tool": "apply_restore", "arguments": arguments}
        begun = [
            step
            for step in self.steps
            if (step["tool"], step.get("arguments")) == ("apply_restore", arguments)
        ]
        if not begun:  # The first release saved no step before the write.
            self.steps.append(write)
        self.record(begun[-1] if begun else write, asdict(record), remember=False)

    def forget_from(self, tool: str) -> None:
        for later in dropwhile(lambda name: name != tool, CHAIN):
            self.seen.pop(later, None)

    def proposals(self) -> list[Proposal]:
        made = [step for step in self.steps if step["tool"] == "propose_restore"]
        return [Proposal(**step["result"]) for step in made if "result" in step]

    def replaced_digests(self) -> list[str]:
        """The digests of this run's proposals that a newer one has replaced."""
        return [old.proposal_digest for old in self.proposals() if old != self.proposal]

    def result(self, tool: str) -> Json:
        """What a tool last returned. Empty if it has not run, or that no longer holds."""
        return self.seen[tool]["result"] if tool in self.seen else {}

    @property
    def proposal(self) -> Proposal | None:
        result = self.result("propose_restore")
        return Proposal(**result) if result else None

    @property
    def ticket(self) -> Ticket:
        return Ticket(self.caller.tenant, self.run_id, self.revision)

    @property
    def resumable(self) -> bool:
        if self.reason in REASONS:
            return REASONS[self.reason].resumable
        return self.status == Status.STOPPED

    def as_json(self) -> Json:
        notice = self.bundle.notice
        proposal = self.result("propose_restore") or None
        return {"format": RECEIPT_FORMAT, **asdict(self), "proposal": proposal, "notice": notice}


# The fields of a stored receipt that are objects.
PARTS = {
    "caller": Caller,
    "bundle": Bundle,
    "budget": Budget,
    "spent": Spending,
    "before": Access,
    "after": Access,
    "open_call": OpenCall,
    "held_approval": Approval,
}


def new_run_id(world: World, tenant: str) -> str:
    """Counted by tenant, so that an ID reveals nothing of another's, and never reused."""
    with world.db as sql:
        sql.execute("UPDATE tenants SET runs_begun = runs_begun + 1 WHERE tenant = ?", (tenant,))
        query = "SELECT runs_begun FROM tenants WHERE tenant = ?"
        (number,) = sql.execute(query, (tenant,)).fetchone()
    return f"RUN-{number}"


def save(world: World, receipt: Receipt) -> None:
    """Module 2's conditional save, so two resumes cannot both spend one budget."""
    text = json.dumps({**vars(receipt), "revision": receipt.revision + 1}, default=vars)
    row = (text, checksum(text), receipt.caller.tenant, receipt.run_id)
    update = (
        "UPDATE runs SET record = ?, checksum = ?, revision = revision + 1"
        " WHERE tenant = ? AND run_id = ? AND revision = ?"
    )
    with world.db as sql:
        if receipt.revision == 0:
            sql.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, 1)", (*row, receipt.caller.actor))
        elif sql.execute(update, (*row, receipt.revision)).rowcount == 0:
            raise TakenOver(world.db.path, receipt.run_id)
    receipt.revision += 1


def load(world: World, caller: Caller, run_id: str) -> Receipt:
    """Another caller's run is as absent as one that never existed."""
    query = "SELECT record, checksum FROM runs WHERE tenant = ? AND actor = ? AND run_id = ?"
    rows = world.db.read(query, caller.tenant, caller.actor, run_id)
    if not rows:
        mine = ", ".join(run_ids(world, caller)[-5:]) or "none"
        raise ValueError(f"{caller.actor} of {caller.tenant} has no run {run_id!r}; latest: {mine}")
    text, stored_checksum = rows[0]
    if not is_intact(text, stored_checksum):
        raise StoreError(f"{world.db.path}: the record of {run_id} is damaged; start a new run")
    record = json.loads(text)
    for name, kind in PARTS.items():
        if record.get(name) is not None:
            record[name] = kind(**record[name])
    record["status"] = STATUSES.get(record["status"], record["status"])
    record["reason"] = REASONS.get(record["reason"], record["reason"])
    return Receipt(**record)


def run_ids(world: World, caller: Caller) -> list[str]:
    query = "SELECT run_id FROM runs WHERE tenant = ? AND actor = ? ORDER BY rowid"
    return [row[0] for row in world.db.read(query, caller.tenant, caller.actor)]


def clean_up(world: World, caller: Caller, run_id: str) -> bool:
    """Remove one run. If its write still stands, revoke that access again and say so.

    The version moves on and the approval stays used, so cleaning up revives no old approval.
    """
    undone = False
    with world.db as sql:  # The file is locked, so the run cannot write in between.
        receipt = load(world, caller, run_id)
        sql.execute("DELETE FROM runs WHERE tenant = ? AND run_id = ?", (caller.tenant, run_id))
        for proposal in set(receipt.proposals()):
            if world.used_by(caller.tenant, proposal.proposal_digest) == run_id:
                key = (caller.tenant, proposal.employee_id, proposal.resource)
                as_written = proposal.record_version + 1
                undone = sql.execute(f"{REVOKE} AND version = ?", (*key, as_written)).rowcount == 1
    return undone
