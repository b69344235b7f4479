"""m1-stretch: the rest of the controller's rules."""

import unittest

from project.workflow import Fact, Limits, Request, SyntheticCatalogue, Workflow


class BrokenCatalogue(SyntheticCatalogue):
    def lookup(self, exhibit_id):
        raise RuntimeError("nobody planned for this")


class RumourCatalogue(SyntheticCatalogue):
    def lookup(self, exhibit_id):
        return Fact(exhibit_id, 1924, "a visitor said so")


class StretchTests(unittest.TestCase):
    def request(self, **changes):
        card = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927}
        return Request(**{**card, **changes})

    def test_a_bool_and_999_are_no_years(self):
        for year in (True, 999):
            result = Workflow().run(self.request(observed_year=year)).result
            self.assertEqual(result.reason, "invalid_observed_year")

    def test_a_failed_call_is_charged(self):
        result = Workflow(SyntheticCatalogue(1)).run(self.request()).result
        self.assertEqual((result.reason, result.tool_calls), ("draft_ready", 2))

    def test_two_visits_means_two(self):
        result = Workflow(limits=Limits(max_steps=2)).run(self.request()).result
        self.assertEqual((result.reason, len(result.trace)), ("step_budget_exhausted", 2))

    def test_an_unknown_failure_is_not_retried(self):
        result = Workflow(BrokenCatalogue()).run(self.request()).result
        self.assertEqual((result.reason, result.tool_calls), ("unclassified_tool_failure", 1))

    def test_a_fact_from_another_source_is_refused(self):
        result = Workflow(RumourCatalogue()).run(self.request()).result
        self.assertEqual(result.reason, "invalid_tool_output")

    def test_a_replay_reports_no_new_calls(self):
        workflow = Workflow()
        workflow.run(self.request())
        self.assertEqual(workflow.run(self.request()).new_tool_calls, 0)
