"""m1-bounds: both ends of the year range are inside it, and the next year is not."""

import unittest

from project.workflow import Request, Status, Workflow


class BoundsTests(unittest.TestCase):
    def request(self, **changes):
        card = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927}
        return Request(**{**card, **changes})

    def test_1000_and_2100_are_accepted_yet_disagree_with_the_catalogue(self):
        for year in (1000, 2100):
            result = Workflow().run(self.request(observed_year=year)).result
            self.assertEqual(result.status, Status.AWAITING_REVIEW)
            self.assertEqual(result.draft.finding, "MISMATCH")

    def test_2101_stops_before_any_call(self):
        result = Workflow().run(self.request(observed_year=2101)).result
        self.assertEqual((result.reason, result.tool_calls), ("invalid_observed_year", 0))
