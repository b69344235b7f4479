"""The five tools. Each makes its own checks, because a model may call them in any order.

They read the run's receipt, and never change it.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from project.access import approvals
from project.access.approvals import Approval
from project.access.contracts import (
    TOOLS,
    Access,
    Employee,
    Halt,
    Proposal,
    Repairable,
    Verified,
    halt,
    output_schema,
)
from project.access.offline import wording
from project.access.reasons import Reason
from project.access.receipts import Json, Receipt
from project.access.world import Ticket, World
from project.models.dispatch import check_call
from project.models.schemas import problems


@dataclass
class Tools:
    world: World
    receipt: Receipt  # the caller, the request, and what this run has seen
    approval: Approval | None
    clock: Callable[[], float]

    @property
    def tenant(self) -> str:
        return self.receipt.caller.tenant

    def attempt(self, name: str, arguments: object) -> Json | Halt:
        """Call a tool once. Give its result, or why there is none."""
        try:
            return self.call(name, arguments)
        except Halt as refusal:
            return refusal
        except Exception:  # Its text is dropped: nobody has checked what is in it.
            return halt(Reason.TOOL_UNAVAILABLE, f"{name} did not answer.")

    def call(self, name: str, arguments: Any) -> Json:
        """The only way in. No business code runs on arguments that break the schema."""
        if bad := check_call(TOOLS.values(), name, arguments):
            if bad.no_such_tool:
                raise halt(Reason.UNKNOWN_TOOL, f"There is no tool {name[:40]!r}.")
            raise Repairable(Reason.MALFORMED_ARGUMENTS, bad.advice)
        tool = getattr(self, name)
        result = asdict(tool(**arguments))
        if problems(output_schema(name), result):
            raise halt(Reason.INVALID_TOOL_OUTPUT, f"{name} broke its own output schema.")
        return result

    def find_employee(self, name: str) -> Employee:
        staff = self.world.employees(self.tenant)

        def matching(given: set[str]) -> list[Employee]:
            return [person for person in staff if given and given <= _known_as(person)]

        found = matching(_words(name))
        if not found:
            raise _nobody_called(name, staff)
        if len(found) == 1:  # Only the requester's words may single someone out, not the model's.
            found = matching(_known_as(found[0]) & _words(self.receipt.request))
        if len(found) != 1:
            names = " or ".join(person.name for person in found)
            question = (
                f"Who do you mean? {names}?" if found else "Who do you mean? Give their name."
            )
            raise halt(Reason.AMBIGUOUS_EMPLOYEE, question)
        return found[0]

    def inspect_access(self, employee_id: str, resource: str) -> Access:
        self._require("find_employee", employee_id=employee_id)
        resource = resource.strip().lower()
        if resource not in self.world.resources(self.tenant):
            raise halt(Reason.RESOURCE_NOT_FOUND, "No resource has that name.")
        record = self.world.record(self.tenant, employee_id, resource)
        if record is None:
            raise halt(Reason.NOTHING_TO_RESTORE, "They never had it. That needs a new grant.")
        return record

    def propose_restore(self, employee_id: str, resource: str, version: int) -> Proposal:
        record = Access(employee_id, resource.strip().lower(), int(version), "revoked")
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
            self.world.restore(proposal, Ticket(self.receipt.run_id, self.receipt.revision))
        return self.written_record()

    # What Control may ask. None of these is a tool, so no model can call it.

    def written_record(self) -> Access:
        """The record as this run's write leaves it."""
        old = Access(**self.receipt.result("inspect_access"))
        return Access(old.employee_id, old.resource, old.version + 1, "active")

    def current_record(self) -> Access | None:
        before = self.receipt.before
        return before and self.world.record(self.tenant, before.employee_id, before.resource)

    def request_points_to(self, resource: str) -> bool:
        return wording.points_to(self.receipt.request, resource, self.world.resources(self.tenant))

    def has_written(self) -> bool:
        digest = self.receipt.result("propose_restore").get("proposal_digest", "")
        return self.world.used_by(self.tenant, digest) == self.receipt.run_id

    def approval_is_used(self) -> bool:
        digest = str(self.approval.proposal_digest) if self.approval else ""
        return self.world.used_by(self.tenant, digest) is not None

    def refuse_a_used_approval(self) -> None:
        if self.approval_is_used():
            raise halt(Reason.APPROVAL_USED, "That approval was used by another run.")

    def _authorise(self, proposal: Proposal) -> float:
        self.refuse_a_used_approval()
        return approvals.check_approval(self.approval, proposal, self.clock())

    def _proposal(self, digest: str) -> Proposal:
        return Proposal(**self._require("propose_restore", proposal_digest=digest))

    def _require(self, tool: str, **values: object) -> Json:
        """An ID, a version or a digest counts only if this run was given it by a tool."""
        result = self.receipt.result(tool)
        if not values.items() <= result.items():
            raise Repairable(
                Reason.OUT_OF_ORDER, f"Call {tool} first, and use the values it returns."
            )
        return result


def _nobody_called(name: str, staff: list[Employee]) -> Halt:
    """A stray word may have come first, as in "FYI Tomas". But "Priya Raman" is someone else."""
    later_words = _words(name.strip().partition(" ")[2])
    for person in staff:
        given_name = person.name.partition(" ")[0]
        if later_words & _words(f"{given_name} {person.employee_id}"):
            return halt(Reason.AMBIGUOUS_EMPLOYEE, "Who do you mean? Give one name, and no more.")
    # Another tenant's employee gets exactly the answer that nobody gets.
    return halt(Reason.EMPLOYEE_NOT_FOUND, "No employee has that name.")


def _known_as(person: Employee) -> set[str]:
    return _words(f"{person.name} {person.employee_id}")


def _words(text: str) -> set[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return set(re.findall(r"e-\d+|\w\w+", unaccented.casefold()))
