"""m3-approval: a blank or different field is a refusal."""

import unittest
from dataclasses import replace

from project.access.approvals import approve
from project.access.desk import Desk


class ApprovalTests(unittest.TestCase):
    def status_after(self, **changes):
        desk = Desk(clock=lambda: 0)
        waiting = desk.start("Restore Priya Nair's access to payroll.")
        desk.resume(waiting.run_id, replace(approve(waiting.proposal, now=0), **changes))
        return desk.world.record("acme", "E-101", "payroll").status

    def test_the_unspoilt_approval_works(self):
        self.assertEqual(self.status_after(), "active")

    def test_an_empty_digest_writes_nothing(self):
        self.assertEqual(self.status_after(proposal_digest=""), "revoked")

    def test_another_actors_approval_writes_nothing(self):
        self.assertEqual(self.status_after(actor="someone else"), "revoked")
