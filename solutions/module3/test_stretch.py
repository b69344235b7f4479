"""m3-stretch: guards that hold whatever the model does."""

import unittest

from project.access.approvals import Approval, approve
from project.access.contracts import Budget
from project.access.desk import Desk
from project.access.world import World
from project.models.offline import Scripted, calling

REQUEST = "Restore Priya Nair's access to payroll."


class BusyWorld(World):
    def restore(self, proposal, ticket):
        self.revoke(proposal.tenant, proposal.employee_id, proposal.resource)
        super().restore(proposal, ticket)


class StretchTests(unittest.TestCase):
    def reason_when_approved(self, desk, budget=None, approved_at=0):
        waiting = desk.start(REQUEST, budget=budget)
        return desk.resume(waiting.run_id, approve(waiting.proposal, approved_at)).reason

    def test_the_write_checks_the_approval_itself(self):
        desk = Desk()
        waiting = desk.start(REQUEST)
        digest = {"proposal_digest": waiting.proposal.proposal_digest}
        desk.model = Scripted(calling(("apply_restore", digest)))
        self.assertEqual(desk.resume(waiting.run_id, Approval()).after.status, "revoked")

    def test_the_model_cannot_pick_a_sarah(self):
        desk = Desk(model=Scripted(calling(("find_employee", {"name": "Sarah Chen"}))))
        self.assertEqual(desk.start("Restore Sarah's CRM access").reason, "ambiguous_employee")

    def test_an_approval_is_dead_at_its_expiry(self):
        self.assertEqual(self.reason_when_approved(Desk(clock=lambda: 900)), "approval_expired")

    def test_a_write_needs_a_step_for_reading_back(self):
        reason = self.reason_when_approved(Desk(clock=lambda: 0), Budget(max_steps=5))
        self.assertEqual(reason, "step_budget_exhausted")

    def test_a_changed_record_is_not_overwritten(self):
        desk = Desk(BusyWorld(), clock=lambda: 0)
        self.assertEqual(self.reason_when_approved(desk), "stale_state")
