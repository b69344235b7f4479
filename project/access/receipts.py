"""A run's record. The stored one is the truth; a receipt is a copy, and grants nothing."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

from project.access.contracts import Access, Budget, Caller, Proposal
from project.access.world import REVOKE, World
from project.database import StoreError
from project.models.seam import Bundle

RECEIPT_FORMAT = 1
Json = dict[str, Any]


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
    status: str = "running"
    reason: str = "interrupted"  # This is what a crash leaves behind.
    detail: str = "The run did not finish. Resume it."
    spent: Spending = field(default_factory=Spending)
    steps: list[Json] = field(default_factory=list)  # tool, arguments, result or error, free
    seen: dict[str, Json] = field(default_factory=dict)  # each tool's last step that still holds
    raised: list[Json] = field(default_factory=list)  # limit, from, to
    reading: Json | None = None  # the baseline's one reading of the request
    before: Access | None = None
    after: Access | None = None
    revision: int = 0

    def end(self, status: str, reason: str, detail: str) -> None:
        self.status, self.reason, self.detail = status, reason, detail

    def result(self, tool: str) -> Json:
        """What a tool last returned. Empty if it has not run, or that no longer holds."""
        result: Json = self.seen.get(tool, {}).get("result", {})
        return result

    @property
    def proposal(self) -> Proposal | None:
        return (
            Proposal(**self.result("propose_restore")) if "propose_restore" in self.seen else None
        )

    @property
    def resumable(self) -> bool:
        waiting = self.status in ("running", "stopped", "awaiting_approval")
        return waiting or self.reason.startswith("approval_")

    def as_json(self) -> Json:
        notice = self.bundle.notice
        proposal = self.result("propose_restore") or None
        return {"format": RECEIPT_FORMAT, **asdict(self), "proposal": proposal, "notice": notice}


def new_run_id(world: World, tenant: str) -> str:
    """Counted by tenant, so that an ID reveals nothing of another's, and never reused."""
    with world.db as sql:
        sql.execute("UPDATE tenants SET runs_begun = runs_begun + 1 WHERE tenant = ?", (tenant,))
        return (
            f"RUN-{world.db.read('SELECT runs_begun FROM tenants WHERE tenant = ?', tenant)[0][0]}"
        )


def save(world: World, receipt: Receipt) -> None:
    """As in Module 2, the save is conditional, so two resumes cannot both spend one budget."""
    text = json.dumps({**vars(receipt), "revision": receipt.revision + 1}, default=vars)
    row = (text, zlib.crc32(text.encode()), receipt.caller.tenant, receipt.run_id)
    with world.db as sql:
        if receipt.revision == 0:
            sql.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, 1)", (*row, receipt.caller.actor))
        elif not sql.execute(
            "UPDATE runs SET record = ?, checksum = ?, revision = revision + 1"
            " WHERE tenant = ? AND run_id = ? AND revision = ?",
            (*row, receipt.revision),
        ).rowcount:
            raise StoreError(f"{world.db.path}: another process has taken over {receipt.run_id}")
    receipt.revision += 1


def load(world: World, caller: Caller, run_id: str) -> Receipt:
    """Another caller's run is as absent as one that never existed."""
    query = "SELECT record, checksum FROM runs WHERE tenant = ? AND actor = ? AND run_id = ?"
    rows = world.db.read(query, caller.tenant, caller.actor, run_id)
    if not rows:
        mine = ", ".join(run_ids(world, caller)[-5:]) or "none"
        raise ValueError(f"{caller.actor} of {caller.tenant} has no run {run_id!r}; latest: {mine}")
    text, checksum = rows[0]
    if not isinstance(text, str) or zlib.crc32(text.encode()) != checksum:
        raise StoreError(f"{world.db.path}: the record of {run_id} is damaged; start a new run")
    record = json.loads(text)
    kinds = {"caller": Caller, "bundle": Bundle, "budget": Budget, "spent": Spending}
    for name, kind in {**kinds, "before": Access, "after": Access}.items():
        record[name] = record[name] and kind(**record[name])
    return Receipt(**record)


def run_ids(world: World, caller: Caller) -> list[str]:
    query = "SELECT run_id FROM runs WHERE tenant = ? AND actor = ? ORDER BY rowid"
    return [row[0] for row in world.db.read(query, caller.tenant, caller.actor)]


def clean_up(world: World, caller: Caller, run_id: str) -> bool:
    """Remove one run. If its write still stands, revoke that access again and say so.

    The version moves on and the approval stays used, so cleaning up revives no old approval.
    """
    proposal, undone = load(world, caller, run_id).proposal, False
    with world.db as sql:
        sql.execute("DELETE FROM runs WHERE tenant = ? AND run_id = ?", (caller.tenant, run_id))
        if proposal and world.used_by(caller.tenant, proposal.proposal_digest) == run_id:
            key = (caller.tenant, proposal.employee_id, proposal.resource)
            update = sql.execute(f"{REVOKE} AND version = ?", (*key, proposal.record_version + 1))
            undone = update.rowcount == 1
    return undone
