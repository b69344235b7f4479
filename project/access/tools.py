"""The five tools. Each makes its own checks, because a model may call them in any order."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from project.access import approvals
from project.access.approvals import Approval
from project.access.contracts import (
    CONTRACTS,
    TOOLS,
    Access,
    Employee,
    Halt,
    Proposal,
    Repairable,
    Verified,
)
from project.access.receipts import Json, Receipt
from project.access.world import World
from project.models.schemas import problems, schema_of


@dataclass
class Tools:
    world: World
    receipt: Receipt  # the caller, the request, and what this run has seen
    approval: Approval | None
    clock: Callable[[], float]

    @property
    def tenant(self) -> str:
        return self.receipt.caller.tenant

    def call(self, name: str, arguments: Any) -> Json:
        """The only way in. No business code runs on arguments that break the schema."""
        if name not in TOOLS:
            raise Halt("denied", "unknown_tool", f"There is no tool {name[:40]!r}.")
        if found := problems(TOOLS[name].input_schema, arguments):
            raise Repairable("malformed_arguments", "; ".join(found[:5]))
        result = dict(vars(getattr(self, name)(**arguments)))
        if problems(schema_of(CONTRACTS[name][1]), result):
            raise Halt("failed", "invalid_tool_output", f"{name} broke its own output schema.")
        return result

    def find_employee(self, name: str) -> Employee:
        staff = self.world.employees(self.tenant)

        def matching(given: set[str]) -> list[Employee]:
            return [person for person in staff if given and given <= _known_as(person)]

        found = matching(_words(name))
        if not found:  # Another tenant's employee gets exactly the answer that nobody gets.
            raise Halt("denied", "employee_not_found", "No employee has that name.")
        if len(found) == 1:  # Only the requester's words may single someone out, not the model's.
            found = matching(_known_as(found[0]) & _words(self.receipt.request))
        if len(found) != 1:
            options = " or ".join(person.name for person in found) or "Give their name"
            raise Halt("needs_clarification", "ambiguous_employee", f"Who do you mean? {options}?")
        return found[0]

    def inspect_access(self, employee_id: str, resource: str) -> Access:
        self._require("find_employee", employee_id=employee_id)
        resource = resource.strip().lower()
        if resource not in self.world.resources(self.tenant):
            raise Halt("denied", "resource_not_found", "No resource has that name.")
        record = self.world.record(self.tenant, employee_id, resource)
        if record is None:
            raise Halt("denied", "nothing_to_restore", "They never had it. That needs a new grant.")
        return record

    def propose_restore(self, employee_id: str, resource: str, version: int) -> Proposal:
        record = Access(employee_id, resource.strip().lower(), version, "revoked")
        self._require("inspect_access", **vars(record))
        return approvals.propose(
            self.receipt.caller, record, self.world.policy_version(self.tenant)
        )

    def verify_approval(self, proposal_digest: str) -> Verified:
        return Verified(self._authorise(self._proposal(proposal_digest)))

    def apply_restore(self, proposal_digest: str) -> Access:
        proposal = self._proposal(proposal_digest)
        if not self.has_written():  # A repeat in this run gives the same result, and no write.
            self._authorise(proposal)  # whether or not verify_approval was called
            self.world.restore(proposal, self.receipt.run_id)
        return Access(
            proposal.employee_id, proposal.resource, proposal.record_version + 1, "active"
        )

    def has_written(self) -> bool:
        digest = self.receipt.result("propose_restore").get("proposal_digest", "")
        return self.world.used_by(self.tenant, digest) == self.receipt.run_id

    def refuse_a_used_approval(self) -> None:
        if self.approval and self.world.used_by(self.tenant, str(self.approval.proposal_digest)):
            raise Halt("denied", "approval_used", "That approval was used by another run.")

    def _authorise(self, proposal: Proposal) -> float:
        self.refuse_a_used_approval()
        return approvals.check_approval(self.approval, proposal, self.clock())

    def _proposal(self, digest: str) -> Proposal:
        return Proposal(**self._require("propose_restore", proposal_digest=digest))

    def _require(self, tool: str, **values: object) -> Json:
        """An ID, a version or a digest counts only if this run was given it by a tool."""
        result = self.receipt.result(tool)
        if not values.items() <= result.items():
            raise Repairable("out_of_order", f"Call {tool} first, and use the values it returns.")
        return result


def _known_as(person: Employee) -> set[str]:
    return _words(f"{person.name} {person.employee_id}")


def _words(text: str) -> set[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return set(re.findall(r"e-\d+|\w\w+", unaccented.casefold()))
