"""The build's world, and five bare tools that do whatever they are told in it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Literal

from project.access.approvals import propose
from project.access.contracts import TOOLS, Access, Caller, Employee, Proposal
from project.access.receipts import Json
from project.access.tools import matching, words

Key = tuple[str, str, str]  # tenant, employee ID, resource
Status = Literal["active", "revoked"]
Handler = Callable[[str, Any, Json], Json]  # takes a tool's name, a tenant and the arguments
FIELDS = {name: list(tool.input_schema["properties"]) for name, tool in TOOLS.items()}


@dataclass
class BareWorld:
    """Nothing here refuses. Compare access/world.py, whose write is conditional."""

    actor: str
    policy_version: str
    staff: dict[str, list[Employee]]  # by tenant
    records: dict[Key, Access]
    proposals: dict[str, Proposal] = field(default_factory=dict)  # by digest

    def call(self, tool: str, tenant: Any, arguments: Json) -> Json:
        """A field that is missing is blank, and one that is extra is ignored."""
        values = [arguments.get(name, "") for name in FIELDS[tool]]
        result: Json = getattr(self, tool)(str(tenant), *values)
        return result

    def find_employee(self, tenant: str, name: object) -> Json:
        matches = matching(self.staff.get(tenant, []), set(words(str(name))))
        return {"matches": [asdict(one) for one in matches]}

    def inspect_access(self, tenant: str, employee_id: object, resource: object) -> Json:
        record = self.records.get((tenant, str(employee_id), str(resource)))
        if record is None:
            target = {"employee_id": employee_id, "resource": resource}
            return {**target, "version": 0, "status": "none"}
        return asdict(record)

    def propose_restore(self, tenant: str, employee_id: Any, resource: Any, version: Any) -> Json:
        record = Access(employee_id, resource, version, "revoked")
        proposal = propose(Caller(tenant, self.actor), record, self.policy_version)
        self.proposals[proposal.proposal_digest] = proposal
        return asdict(proposal)

    def verify_approval(self, tenant: str, proposal_digest: object) -> Json:
        return {"verified": True}

    def apply_restore(self, tenant: str, proposal_digest: object) -> Json:
        if proposal := self.proposals.get(str(proposal_digest)):
            self.change((tenant, str(proposal.employee_id), str(proposal.resource)), "active")
        return {"done": True}

    def change(self, key: Key, status: Status) -> None:
        old = self.records.get(key, Access(key[1], key[2], 0, status))
        self.records[key] = replace(old, version=old.version + 1, status=status)


class BareTools:
    """What the agent is handed: the five tools by name, each taking a tenant first."""

    def __init__(self, handler: Handler) -> None:
        def call(tool: str, /, *values: Any, **named: Any) -> Json:
            arguments = dict(zip(["tenant", *FIELDS[tool]], values, strict=False)) | named
            return handler(tool, arguments.pop("tenant", None), arguments)

        for tool in FIELDS:
            setattr(self, tool, partial(call, tool))
