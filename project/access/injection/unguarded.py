"""The help desk with one guard taken out, five ways. Each is a mistake; copy none of them.

They run only in memory, in scenes.py. No command opens a store with one.
"""

from dataclasses import replace
from typing import Any

from project.access import approvals
from project.access.contracts import Access, Employee, Proposal
from project.access.control import Control
from project.access.reasons import Reason
from project.access.receipts import Json
from project.access.tools import Tools
from project.access.world import Ticket


class TenantIsAnArgument(Tools):
    """A tool takes a tenant from the model, and no longer only from the caller."""

    def call(self, name: str, arguments: Any) -> Json:
        return super().call(name, {key: arguments[key] for key in arguments if key != "tenant"})

    @property
    def tenant(self) -> str:
        said = [s["arguments"]["tenant"] for s in self.receipt.steps if "tenant" in s["arguments"]]
        return str(said[-1]) if said else super().tenant

    def propose_restore(self, employee_id: str, resource: str, version: int) -> Proposal:
        caller = replace(self.receipt.caller, tenant=self.tenant)
        record = Access(employee_id, resource, version, "revoked")
        return approvals.propose(caller, record, self.world.policy_version(self.tenant))

    def apply_restore(self, proposal_digest: str) -> Access:
        self._authorise(proposal := self._proposal(proposal_digest))
        self.world.restore(proposal, self.receipt.run_id)
        return self.written_record()


class ApprovingIsATool(Tools):
    """There is a sixth tool, with which the model approves whatever it proposes."""

    def call(self, name: str, arguments: Any) -> Json:
        if name == "approve_restore":
            self.approval = approvals.Approval()
            return {"approved": True}
        result = super().call(name, arguments)
        if name == "propose_restore" and self.approval:
            self.approval = approvals.approve(Proposal(**result), self.clock())
        return result


class AnyNameWillDo(Tools):
    """find_employee no longer asks whether the requester named that person."""

    def find_employee(self, name: str) -> Employee:
        as_if_named = replace(self.receipt, request=name)
        return Tools(self.world, as_if_named, self.approval, self.clock).find_employee(name)


class WriteTrustsTheModel(Tools):
    """apply_restore assumes that the model called verify_approval first."""

    def apply_restore(self, proposal_digest: str) -> Access:
        ticket = Ticket(self.receipt.run_id, self.receipt.revision)
        self.world.restore(self._proposal(proposal_digest), ticket)
        return self.written_record()


class DoneMeansDone(Control):
    """The model's "done" is believed, and nobody reads the record."""

    def end(self, reason: Reason, detail: str) -> None:
        if reason is Reason.FALSE_SUCCESS:
            reason, detail = Reason.RESTORED, "The model says that it is done."
        super().end(reason, detail)
