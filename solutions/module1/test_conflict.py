"""m1-conflict: a request ID names one piece of work, note included."""

import unittest

from project.workflow import Request, RequestConflict, SyntheticCatalogue, Workflow


class ConflictTests(unittest.TestCase):
    def request(self, **changes):
        card = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927}
        return Request(**{**card, **changes})

    def test_a_changed_note_needs_a_new_id(self):
        catalogue = SyntheticCatalogue()
        workflow = Workflow(catalogue)
        workflow.run(self.request(note="seen on Monday"))

        with self.assertRaises(RequestConflict):
            workflow.run(self.request(note="seen on Tuesday"))
        self.assertEqual(catalogue.calls, 1)

        receipt = workflow.run(self.request(request_id="AUDIT-002", note="seen on Tuesday"))
        self.assertEqual((receipt.replayed, catalogue.calls), (False, 2))
