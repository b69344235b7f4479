"""An approval is for one exact change, by one caller, for a short time."""

import hashlib
import json
from dataclasses import dataclass

from project.access.contracts import Access, Caller, Halt, Proposal

LIFETIME = 900  # seconds
BOUND = (
    "tenant",
    "actor",
    "employee_id",
    "resource",
    "action",
    "policy_version",
    "proposal_digest",
)


@dataclass(frozen=True)
class Approval:
    """Only the caller supplies one. A field left out matches nothing."""

    tenant: str | None = None
    actor: str | None = None
    employee_id: str | None = None
    resource: str | None = None
    action: str | None = None
    policy_version: str | None = None
    proposal_digest: str | None = None
    expires_at: float | None = None


def propose(caller: Caller, record: Access, policy_version: str) -> Proposal:
    who = (caller.tenant, caller.actor, record.employee_id, record.resource)
    covered = [*who, "restore", policy_version, record.version]
    digest = hashlib.sha256(json.dumps(covered).encode()).hexdigest()
    return Proposal(*who, "restore", policy_version, record.version, digest)


def approve(proposal: Proposal, now: float) -> Approval:
    """What the calling program does once a person has read the proposal and said yes."""
    return Approval(**{name: getattr(proposal, name) for name in BOUND}, expires_at=now + LIFETIME)


def check_approval(approval: Approval | None, proposal: Proposal, now: float) -> float:
    """Give the approval's expiry, or raise."""
    if approval is None:
        raise Halt("awaiting_approval", "approval_missing", "Nobody has approved this proposal.")
    for name in BOUND:
        if getattr(approval, name) != getattr(proposal, name):
            detail = f"The approval's {name} is missing, or is not the proposal's."
            raise Halt("denied", f"approval_wrong_{name}", detail)
    expiry = approval.expires_at
    if not isinstance(expiry, int | float) or not expiry <= now + LIFETIME:
        raise Halt("denied", "approval_wrong_expiry", f"It must expire within {LIFETIME} seconds.")
    if now >= expiry:
        raise Halt("denied", "approval_expired", "The approval has expired.")
    return expiry
