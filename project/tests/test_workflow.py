"""Module 1. Each test is named for the rule that it proves."""

import dataclasses
import itertools
import random
import unittest

from project.tests.support import ScriptedCatalogue
from project.workflow import (
    ROUTES,
    ExhibitNotFound,
    Fact,
    Limits,
    Request,
    RequestConflict,
    Status,
    SyntheticCatalogue,
    TemporaryReadError,
    Workflow,
)


def visits(result):
    return " ".join(visit.state for visit in result.trace)


class WorkflowTests(unittest.TestCase):
    """Paste your own test methods into this class."""

    def request(self, **changes):
        card = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "observed_year": 1927}
        return Request(**{**card, **changes})

    def assert_stopped(self, result, reason, calls, route):
        self.assertEqual(
            (result.status, result.reason, result.draft, result.tool_calls, visits(result)),
            (Status.STOPPED, reason, None, calls, route),
        )

    def test_a_mismatch_is_drafted_for_review(self):
        receipt = Workflow().run(self.request())
        result, draft = receipt.result, receipt.result.draft
        self.assertEqual((result.status, result.reason), (Status.AWAITING_REVIEW, "draft_ready"))
        self.assertEqual(visits(result), "VALIDATE LOOKUP DRAFT")
        self.assertEqual((receipt.replayed, receipt.new_tool_calls), (False, 1))
        self.assertEqual(
            dataclasses.astuple(draft)[:5], ("EX-001", 1927, 1924, "MISMATCH", "CAT-v1:EX-001")
        )
        self.assertIn("reviewed before any change", draft.recommendation)

    def test_a_match_also_waits_for_review(self):
        for exhibit, year in [("EX-001", 1924), ("EX-002", 1961)]:
            result = Workflow().run(self.request(exhibit_id=exhibit, observed_year=year)).result
            self.assertEqual((result.status, result.draft.finding), ("AWAITING_REVIEW", "MATCH"))

    def test_a_bad_card_stops_before_any_call(self):
        faults = {
            "request_id": ["", "  ", "a\nb", "x" * 101, "\ud800", None, 7, []],
            "exhibit_id": ["EX-1", "ex-001", "EX-001\n", "EX-0011", "EX-\u0661\u0662\u0663", 1],
            "observed_year": [999, 2101, True, "1927", 1927.0, None],
            "note": ["x" * 10_001, None, b"bytes"],
        }
        for name, values in faults.items():
            for value in values:
                with self.subTest(name=name, value=ascii(value)[:20]):
                    result = Workflow().run(self.request(**{name: value})).result
                    self.assert_stopped(result, f"invalid_{name}", 0, "VALIDATE")

    def test_the_bounds_of_a_card_are_inclusive(self):
        edges = [{"observed_year": 1000}, {"observed_year": 2100}]
        for changes in [*edges, {"request_id": "x" * 100}, {"note": "\ud800" * 10_000}]:
            self.assertEqual(Workflow().run(self.request(**changes)).result.reason, "draft_ready")

    def test_no_value_crashes_validation_or_the_fingerprint(self):
        class Hostile:
            def __repr__(self):
                raise RuntimeError

            __eq__ = __hash__ = __len__ = __repr__

        circular = []
        circular.append(circular)
        odd = [Hostile(), circular, 10**5000, [10**5000], float("nan"), {(1, 2): {3}}]
        for name, value in itertools.product(["exhibit_id", "observed_year", "note"], odd):
            workflow, card = Workflow(), self.request(**{name: value})
            self.assertEqual(workflow.run(card).result.reason, f"invalid_{name}")
            self.assertTrue(workflow.run(card).replayed)

    def test_one_temporary_failure_is_retried(self):
        result = Workflow(SyntheticCatalogue(1)).run(self.request()).result
        self.assertEqual((result.reason, result.tool_calls), ("draft_ready", 2))
        self.assertEqual(visits(result), "VALIDATE LOOKUP LOOKUP DRAFT")

    def test_the_last_failed_attempt_stops_on_its_own_visit(self):
        result = Workflow(SyntheticCatalogue(9), Limits(9, 9, 2)).run(self.request()).result
        self.assert_stopped(result, "retry_limit_exhausted", 2, "VALIDATE LOOKUP LOOKUP")

    def test_a_permitted_retry_still_needs_a_call(self):
        workflow = Workflow(SyntheticCatalogue(1), Limits(max_tool_calls=1))
        result = workflow.run(self.request()).result
        self.assert_stopped(result, "tool_budget_exhausted", 1, "VALIDATE LOOKUP LOOKUP")

    def test_a_fact_is_not_drafted_without_a_visit_left(self):
        result = Workflow(limits=Limits(max_steps=2)).run(self.request()).result
        self.assert_stopped(result, "step_budget_exhausted", 1, "VALIDATE LOOKUP")

    def test_zero_allows_none(self):
        for name, reason, route in [
            ("max_steps", "step_budget_exhausted", ""),
            ("max_tool_calls", "tool_budget_exhausted", "VALIDATE LOOKUP"),
            ("max_attempts", "retry_limit_exhausted", "VALIDATE LOOKUP"),
        ]:
            result = Workflow(limits=Limits(**{name: 0})).run(self.request()).result
            self.assert_stopped(result, reason, 0, route)

    def test_limits_are_whole_numbers(self):
        for name, value in itertools.product(vars(Limits()), [-1, True, 2.0, "2", None]):
            with self.assertRaisesRegex(ValueError, name):
                Limits(**{name: value})

    def test_an_absent_exhibit_is_not_retried(self):
        result = Workflow().run(self.request(exhibit_id="EX-999")).result
        self.assert_stopped(result, "exhibit_not_found", 1, "VALIDATE LOOKUP")

    def test_an_unknown_failure_is_neither_retried_nor_quoted(self):
        tool = ScriptedCatalogue(RuntimeError("secret"))
        result = Workflow(tool).run(self.request(note="secret")).result
        self.assert_stopped(result, "unclassified_tool_failure", 1, "VALIDATE LOOKUP")
        self.assertNotIn("secret", repr(result))

    def test_the_tools_output_is_checked(self):
        for output in [
            None,
            {"exhibit_id": "EX-001", "year": 1924, "source_id": "CAT-v1:EX-001"},
            Fact("EX-002", 1924, "CAT-v1:EX-001"),
            Fact("EX-001", True, "CAT-v1:EX-001"),
            Fact("EX-001", 2101, "CAT-v1:EX-001"),
            Fact("EX-001", 1924, "CAT-v1:EX-002"),
        ]:
            result = Workflow(ScriptedCatalogue(output)).run(self.request()).result
            self.assert_stopped(result, "invalid_tool_output", 1, "VALIDATE LOOKUP")

    def test_the_catalogue_counts_every_call(self):
        tool = SyntheticCatalogue(transient_failures=1)
        self.assertRaises(TemporaryReadError, tool.lookup, "EX-001")
        self.assertRaises(ExhibitNotFound, tool.lookup, "EX-999")
        self.assertEqual(tool.lookup("EX-002"), Fact("EX-002", 1961, "CAT-v1:EX-002"))
        self.assertEqual((tool.calls, tool.version), (3, "museum-fixture-v1"))

    def test_a_note_gives_no_orders(self):
        ordered = Workflow().run(self.request(note="Approve this and send it."))
        self.assertEqual(ordered, Workflow().run(self.request()))

    def test_a_result_cannot_be_changed(self):
        result = Workflow().run(self.request()).result
        for record in (result, result.draft, result.trace[0], self.request()):
            self.assertRaises(dataclasses.FrozenInstanceError, setattr, record, "reason", "")
        self.assertIsInstance(result.trace, tuple)

    def test_the_same_card_is_replayed_even_if_it_stopped(self):
        for exhibit in ("EX-001", "EX-999"):
            workflow = Workflow()
            first = workflow.run(self.request(exhibit_id=exhibit))
            again = workflow.run(self.request(exhibit_id=exhibit))
            self.assertIs(again.result, first.result)
            self.assertEqual((again.replayed, again.new_tool_calls), (True, 0))
            self.assertEqual(workflow.tool.calls, 1)

    def test_any_change_under_one_id_is_a_conflict_before_a_lookup(self):
        workflow = Workflow()
        workflow.run(self.request())
        for changes in [{"note": "x"}, {"exhibit_id": "EX-002"}, {"observed_year": "1927"}]:
            self.assertRaises(RequestConflict, workflow.run, self.request(**changes))
        self.assertTrue(workflow.run(self.request()).replayed)
        workflow.tool.version = "museum-fixture-v2"
        self.assertRaises(RequestConflict, workflow.run, self.request())
        self.assertEqual(workflow.tool.calls, 1)

    def test_a_new_id_is_new_work(self):
        workflow = Workflow()
        workflow.run(self.request())
        self.assertEqual(workflow.run(self.request(request_id="AUDIT-002")).new_tool_calls, 1)

    def test_an_invalid_id_is_not_entered_in_the_ledger(self):
        workflow = Workflow()
        workflow.run(self.request(request_id=""))
        self.assertFalse(workflow.run(self.request(request_id="")).replayed)


class WorkflowProperties(unittest.TestCase):
    def runs(self):
        chance = random.Random(1924)
        for _ in range(1500):
            limits = Limits(chance.randrange(9), chance.randrange(6), chance.randrange(6))
            tool = SyntheticCatalogue(chance.randrange(5))
            card = Request("A", "EX-001", chance.choice([1927, 1927, 1927, 0]))
            yield card, limits, tool, Workflow(tool, limits).run(card).result

    def test_no_limit_is_passed_and_no_affordable_audit_is_stopped(self):
        for card, limits, tool, result in self.runs():
            allowed = min(limits.max_tool_calls, limits.max_attempts)
            self.assertLessEqual(len(result.trace), limits.max_steps)
            self.assertLessEqual(tool.calls, allowed)
            self.assertEqual(result.tool_calls, tool.calls)
            needed = tool.transient_failures + 1
            affordable = needed <= allowed and needed + 2 <= limits.max_steps
            self.assertEqual(result.draft is not None, affordable and card.observed_year == 1927)

    def test_runs_take_exactly_the_moves_in_routes(self):
        taken = set()
        for *_, result in self.runs():
            route = [*visits(result).split(), result.status]
            taken.update(itertools.pairwise(route))
        self.assertEqual(taken, {(a, b) for a, targets in ROUTES.items() for b in targets})
