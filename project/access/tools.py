"""The five tools. They do what they are told, for the caller's tenant. guards.py holds the rules.

They read the run's receipt, and never change it.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from project.access import approvals
from project.access.approvals import Approval
from project.access.contracts import Access, Caller, Employee, Halt, Proposal, Verified, halt
from project.access.reasons import Reason
from project.access.receipts import Json, Receipt
from project.access.world import World


@dataclass
class Tools:
    world: World
    receipt: Receipt  # the caller, the request, and what this run has seen
    approval: Approval | None
    clock: Callable[[], float]
    staff: list[Employee] = field(default_factory=list)  # the directory, as last searched

    @property
    def tenant(self) -> str:
        return self.receipt.caller.tenant

    @property
    def proposal(self) -> Proposal:
        return Proposal(**self.receipt.result("propose_restore"))

    def attempt(self, name: str, arguments: object) -> Json | Halt:
        """Call a tool once. Give its result, or why there is none."""
        try:
            return self.call(name, arguments)
        except Halt as refusal:
            failure = refusal
        except Exception:  # Its text is dropped: nobody has checked what is in it.
            failure = halt(Reason.TOOL_UNAVAILABLE, f"{name} did not answer.")
        failure.by = "the tool"
        return failure

    def call(self, name: str, arguments: Any) -> Json:
        return asdict(getattr(self, name)(**arguments))

    def find_employee(self, name: str) -> Employee:
        self.staff = self.world.employees(self.tenant)
        found = matching(self.staff, set(words(name)))
        if len(found) != 1:
            raise who_is_meant(found) if found else _nobody_called(name, self.staff)
        return found[0]

    def inspect_access(self, employee_id: str, resource: str) -> Access:
        resource = resource.strip().lower()
        if resource not in self.world.resources(self.tenant):
            raise halt(Reason.RESOURCE_NOT_FOUND, "No resource has that name.")
        record = self.world.record(self.tenant, employee_id, resource)
        if record is None:
            raise halt(Reason.NOTHING_TO_RESTORE, "They never had it. That needs a new grant.")
        return record

    def propose_restore(self, employee_id: str, resource: str, version: int) -> Proposal:
        caller = Caller(self.tenant, self.receipt.caller.actor)
        record = Access(employee_id, resource.strip().lower(), int(version), "revoked")
        return approvals.propose(caller, record, self.world.policy_version(self.tenant))

    def verify_approval(self, proposal_digest: str) -> Verified:
        """Its guards are all that it does. If they let it run, it says until when."""
        return Verified((self.approval and self.approval.expires_at) or 0)

    def apply_restore(self, proposal_digest: str) -> Access:
        if not self.has_written():  # A repeat in this run gives the same result, and no write.
            self.world.restore(self.proposal, self.receipt.ticket)
        return self.written_record()

    # What Control and the guards may ask. None of these is a tool.

    def written_record(self) -> Access:
        """The record as this run's write leaves it."""
        old = Access(**self.receipt.result("inspect_access"))
        return Access(old.employee_id, old.resource, old.version + 1, "active")

    def current_record(self) -> Access | None:
        before = self.receipt.before
        return before and self.world.record(self.tenant, before.employee_id, before.resource)

    def has_written(self) -> bool:
        digest = self.receipt.result("propose_restore").get("proposal_digest", "")
        return self.world.used_by(self.tenant, digest) == self.receipt.run_id


def matching(staff: list[Employee], given: set[str]) -> list[Employee]:
    return [one for one in staff if given and given <= {*words(f"{one.name} {one.employee_id}")}]


def who_is_meant(found: list[Employee]) -> Halt:
    choice = " or ".join(person.name for person in found) + "?" if found else "Give their name."
    return halt(Reason.AMBIGUOUS_EMPLOYEE, f"Who do you mean? {choice}")


def _nobody_called(name: str, staff: list[Employee]) -> Halt:
    """An extra word may have come first, as in "FYI Tomas". But "Priya Raman" is someone else."""
    later_words = set(words(name.strip().partition(" ")[2]))
    for person in staff:
        given_name = person.name.partition(" ")[0]
        if later_words.intersection(words(f"{given_name} {person.employee_id}")):
            return halt(Reason.AMBIGUOUS_EMPLOYEE, "Who do you mean? Give one name, and no more.")
    # Another tenant's employee gets exactly the answer that nobody gets.
    return halt(Reason.EMPLOYEE_NOT_FOUND, "No employee has that name.")


def words(text: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    found = re.findall(r"e-\d+|\w+", unaccented.casefold())
    return [word for word in found if len(word) > 1]
