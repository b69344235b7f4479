"""m3-read-back: "done" with an unchanged record is a failure."""

import unittest

from project.access.approvals import approve
from project.access.desk import Desk
from project.access.world import World


class IdleWorld(World):
    def restore(self, proposal, ticket):
        pass


class ReadBackTests(unittest.TestCase):
    def test_a_write_that_did_nothing_is_reported_as_such(self):
        desk = Desk(IdleWorld(), clock=lambda: 0)
        waiting = desk.start("Restore Priya Nair's access to payroll.")
        receipt = desk.resume(waiting.run_id, approve(waiting.proposal, now=0))
        self.assertEqual((receipt.status, receipt.reason), ("failed", "false_success"))
