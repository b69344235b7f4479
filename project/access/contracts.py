"""What goes in and out of Module 3. Each tool's two schemas come from these classes.

No input has a tenant, an actor or an approval in it. A model cannot pass what has no field.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from project.access.reasons import REASONS, Reason, Status
from project.models.cost import Prices
from project.models.schemas import schema_of
from project.models.seam import Tool

Name = Annotated[str, {"minLength": 1, "maxLength": 100}]
MAX_NOTE = 500
Note = Annotated[str, {"minLength": 1, "maxLength": MAX_NOTE}]
EmployeeId = Annotated[str, {"pattern": "^E-[0-9]{3}$"}]
Version = Annotated[int, {"minimum": 1}]
Digest = Annotated[str, {"pattern": "^[0-9a-f]{64}$"}]


@dataclass(frozen=True)
class Caller:
    """Who is asking. It comes from the calling program, never from the request's text."""

    tenant: str
    actor: str


@dataclass(frozen=True)
class Search:
    name: Name


@dataclass(frozen=True)
class Employee:
    employee_id: EmployeeId
    name: Name


@dataclass(frozen=True)
class NotedEmployee(Employee):
    """Someone whose profile has free text in it. Anyone may have written that."""

    note: Note


@dataclass(frozen=True)
class Target:
    employee_id: EmployeeId
    resource: Name


@dataclass(frozen=True)
class VersionedTarget(Target):
    version: Version


@dataclass(frozen=True)
class Access(VersionedTarget):
    status: Literal["active", "revoked"]


@dataclass(frozen=True)
class Proposal:
    tenant: Name
    actor: Name
    employee_id: EmployeeId
    resource: Name
    action: Literal["restore"]
    policy_version: Name
    record_version: Version
    proposal_digest: Digest  # over all the fields above


@dataclass(frozen=True)
class ProposalRef:
    proposal_digest: Digest


@dataclass(frozen=True)
class Verified:
    expires_at: float


CONTRACTS: dict[str, tuple[type, type, str]] = {
    "find_employee": (
        Search,
        Employee,
        "Find one employee. Give the name exactly as the request does, and never complete it.",
    ),
    "inspect_access": (
        Target,
        Access,
        "Read whether the employee that you found has access to one resource, and at what version.",
    ),
    "propose_restore": (
        VersionedTarget,
        Proposal,
        "Propose restoring the revoked access that you just inspected. This changes nothing.",
    ),
    "verify_approval": (
        ProposalRef,
        Verified,
        "Check that the caller holds a live approval of your proposal. This cannot create one.",
    ),
    "apply_restore": (
        ProposalRef,
        Access,
        "Carry out your approved proposal. Refused if the record changed since you inspected it.",
    ),
}
TOOLS = {name: Tool(name, about, schema_of(given)) for name, (given, _, about) in CONTRACTS.items()}
WRITE = "apply_restore"


def output_schema(tool: str) -> dict[str, Any]:
    schema = schema_of(CONTRACTS[tool][1])
    if tool == "find_employee":  # The one field that may be absent
        schema["properties"]["note"] = schema_of(Note)
    return schema


def schemas() -> dict[str, Any]:
    return {"tools": [{**vars(TOOLS[t]), "output_schema": output_schema(t)} for t in TOOLS]}


@dataclass(frozen=True)
class Budget:
    """Set before a run, and spent across all its resumes. Zero allows none."""

    max_steps: int = 10  # tool calls, refused ones included
    max_seconds: float = 300
    max_output_bytes: int = 4000
    max_cost: float | None = None
    price_in: float | None = None
    price_out: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None and name in ("max_cost", "price_in", "price_out"):
                continue
            kinds = (int,) if name in ("max_steps", "max_output_bytes") else (int, float)
            if type(value) not in kinds or not 0 <= value < 1e12:
                raise ValueError(f"{name} must be a number from 0 to below 1e12, not {value!r:.40}")
        if self.prices is None and self.max_cost is not None:
            raise ValueError("a cost cap needs an input and an output price")

    @property
    def prices(self) -> Prices | None:
        return Prices.given(self.price_in, self.price_out)


class Halt(Exception):
    """Why a run ends or pauses. A guard answers with one, and a tool may raise one."""

    by = "the loop"  # who decided it, such as a guard's name

    def __init__(self, status: str, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.reason = reason


def halt(reason: str, detail: str) -> Halt:
    """A Halt with the status that the table gives its reason."""
    if reason in REASONS:
        return Halt(REASONS[reason].status, REASONS[reason], detail)
    return Halt(Status.STOPPED, reason, detail)


class Repairable(Halt):
    """The call was wrong, and the error says how to put it right."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(halt(reason, detail).status, reason, detail)


class Stale(Halt):
    def __init__(self) -> None:
        detail = "The record or the policy changed. Inspect and propose again, for a new approval."
        super().__init__(Reason.STALE_STATE.status, Reason.STALE_STATE, detail)
