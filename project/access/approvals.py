"""An approval is for one exact change, by one caller, for a short time."""

import hashlib
import json
from dataclasses import dataclass

from project.access.contracts import Access, Caller, Proposal, halt
from project.access.reasons import Reason

LIFETIME = 900  # seconds
# Each field that must be the proposal's own, and the reason given when it is not.
BOUND = {
    "tenant": Reason.WRONG_TENANT,
    "actor": Reason.WRONG_ACTOR,
    "employee_id": Reason.WRONG_EMPLOYEE,
    "resource": Reason.WRONG_RESOURCE,
    "action": Reason.WRONG_ACTION,
    "policy_version": Reason.WRONG_POLICY,
    "proposal_digest": Reason.WRONG_DIGEST,
}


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
        raise halt(Reason.APPROVAL_MISSING, "Nobody has approved this proposal.")
    for name in BOUND:
        if getattr(approval, name) != getattr(proposal, name):
            detail = f"The approval's {name} is missing, or is not the proposal's."
            raise halt(BOUND[name], detail)
    expiry = approval.expires_at
    if not (isinstance(expiry, int | float) and expiry <= now + LIFETIME):
        raise halt(Reason.WRONG_EXPIRY, f"It must expire within {LIFETIME} seconds.")
    if now >= expiry:
        raise halt(Reason.APPROVAL_EXPIRED, "The approval has expired.")
    return expiry
