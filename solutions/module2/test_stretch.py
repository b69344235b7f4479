"""m2-stretch: budgets, evidence and approvals."""

import unittest

from project.engine import ApprovalError, Engine, Policy, Proposal
from project.workflow import Request, RequestConflict, SyntheticCatalogue

JOB = "AUDIT-001"


def started(**parts):
    engine = Engine(clock=lambda: 0, **parts)
    engine.start(Request(JOB, "EX-001", 1927))
    return engine


def approved():
    engine = started()
    engine.review(JOB, approve=True, reviewer="R", draft_digest=engine.run(JOB)["draft_digest"])
    return engine


class StretchTests(unittest.TestCase):
    def test_recovery_keeps_the_attempt(self):
        engine = started()
        engine.transition(engine.plan(JOB), "IN_FLIGHT")
        self.assertEqual(engine.recover(JOB)["attempts"], 1)

    def test_in_flight_is_stored_before_the_tool_is_called(self):
        seen = []

        class Watcher(SyntheticCatalogue):
            def lookup(self, exhibit_id):
                seen.append(engine.store.get(JOB)["phase"])
                return super().lookup(exhibit_id)

        engine = started(tool=Watcher())
        engine.run(JOB)
        self.assertEqual(seen, ["IN_FLIGHT"])

    def test_a_call_needs_two_steps(self):
        engine = started(policy=Policy(max_steps=2))
        self.assertEqual(engine.run(JOB)["reason"], "step_budget_exhausted")
        self.assertEqual(engine.tool.calls, 0)

    def test_a_draft_needs_a_fact(self):
        engine = started(planner=lambda snapshot: Proposal("draft", {}))
        self.assertEqual(engine.run(JOB)["reason"], "invalid_proposal")

    def test_an_id_cannot_take_another_card(self):
        with self.assertRaises(RequestConflict):
            started().start(Request(JOB, "EX-001", 1928))

    def test_a_wrong_digest_is_refused(self):
        engine = started()
        engine.run(JOB)
        with self.assertRaises(ApprovalError):
            engine.review(JOB, approve=True, reviewer="R", draft_digest="another draft")

    def test_an_approval_has_expired_at_900_seconds(self):
        engine = approved()
        engine.clock = lambda: 900
        self.assertEqual(engine.simulate(JOB)["reason"], "approval_expired")

    def test_a_changed_source_stops_the_simulation(self):
        engine = approved()
        engine.tool.version = "museum-fixture-v2"
        self.assertEqual(engine.simulate(JOB)["reason"], "source_changed")
