"""Module 2. Each test is named for the rule that it proves."""

import itertools
import random
import unittest

from project.engine import (
    PHASES,
    ApprovalError,
    Checkpoints,
    Engine,
    IllegalTransition,
    InvalidRequest,
    Policy,
    Proposal,
    StaleRevision,
    UnknownRequest,
    draft_for,
)
from project.tests.support import ScriptedCatalogue
from project.workflow import ExhibitNotFound, Fact, Request, RequestConflict, SyntheticCatalogue

JOB = "AUDIT-001"
CARD = Request(JOB, "EX-001", 1927)


def started(**parts):
    engine = Engine(**{"clock": lambda: 0.0, **parts})
    engine.start(CARD)
    return engine


def decide(engine, **changes):
    decision = {"approve": True, "reviewer": "R", "draft_digest": engine.run(JOB)["draft_digest"]}
    return engine.review(JOB, **{**decision, **changes})


def summary(job):
    return job["phase"], job["reason"], job["steps"], job["attempts"]


class EngineTests(unittest.TestCase):
    def test_illegal_transition_is_rejected(self):
        engine = started()
        before = engine.store.get(JOB)
        with self.assertRaises(IllegalTransition):
            engine.transition(before, "APPROVED_FOR_SIMULATION")
        self.assertEqual(engine.store.history(JOB), [before])

    def test_save_refuses_an_illegal_transition_too(self):
        engine = started()
        with self.assertRaises(IllegalTransition):
            engine._save(engine.store.get(JOB), "APPROVED_FOR_SIMULATION")

    def test_the_table_is_the_published_one(self):
        self.assertEqual(
            {phase: " ".join(sorted(targets)) for phase, targets in PHASES.items()},
            {
                "ACTIVE": "ACTIVE RESERVED REVIEW STOPPED",
                "RESERVED": "IN_FLIGHT STOPPED",
                "IN_FLIGHT": "ACTIVE STOPPED",
                "REVIEW": "APPROVED_FOR_SIMULATION REJECTED STOPPED",
                "APPROVED_FOR_SIMULATION": "SIMULATED STOPPED",
                **dict.fromkeys(["REJECTED", "SIMULATED", "STOPPED"], ""),
            },
        )

    def test_a_method_in_the_wrong_phase_changes_nothing(self):
        needs = {"plan": "ACTIVE", "invoke": "RESERVED", "recover": "IN_FLIGHT"}
        needs |= {"review": "REVIEW", "simulate": "APPROVED_FOR_SIMULATION"}
        decision = {"approve": True, "reviewer": "R", "draft_digest": ""}
        for phase, method in itertools.product(PHASES, needs):
            if phase != needs[method]:
                engine = started()
                before = engine.store.save({**engine.store.get(JOB), "phase": phase}, 0)
                with self.assertRaises(IllegalTransition):
                    getattr(engine, method)(JOB, **(decision if method == "review" else {}))
                self.assertEqual((engine.store.get(JOB), engine.tool.calls), (before, 0))

    def test_the_baseline_has_five_revisions(self):
        engine = started()
        job = engine.run(JOB)
        history = engine.store.history(JOB)
        self.assertEqual(
            [(s["revision"], s["phase"], s["steps"], s["attempts"]) for s in history],
            [
                (0, "ACTIVE", 0, 0),
                (1, "RESERVED", 1, 1),
                (2, "IN_FLIGHT", 2, 1),
                (3, "ACTIVE", 3, 1),
                (4, "REVIEW", 4, 1),
            ],
        )
        self.assertEqual(history[-1], job)
        self.assertEqual({history[0][k] for k in ("fact", "draft", "draft_digest")}, {None})
        self.assertEqual(
            list(job["fact"].values()), ["EX-001", 1924, "CAT-v1:EX-001", "museum-fixture-v1"]
        )
        self.assertEqual((job["draft"]["finding"], job["request"]), ("MISMATCH", vars(CARD)))

    def test_a_bad_card_is_not_stored(self):
        engine = Engine()
        with self.assertRaisesRegex(InvalidRequest, "invalid_observed_year"):
            engine.start(Request(JOB, "EX-001", True))
        self.assertRaises(UnknownRequest, engine.store.get, JOB)

    def test_a_policy_is_whole_numbers(self):
        for name, value in itertools.product(vars(Policy()), [-1, True, 1.5]):
            self.assertRaises(ValueError, Policy, **{name: value})

    def test_starting_again_gives_the_current_snapshot(self):
        engine = started()
        job = engine.run(JOB)
        self.assertEqual(engine.start(CARD), job)

    def test_identity_covers_card_policy_and_source(self):
        store, newer = started().store, SyntheticCatalogue()
        newer.version = "museum-fixture-v2"
        self.assertRaises(RequestConflict, Engine(store).start, Request(JOB, "EX-001", 1927, "x"))
        self.assertRaises(RequestConflict, Engine(store, policy=Policy(13)).start, CARD)
        self.assertRaises(RequestConflict, Engine(store, newer).start, CARD)
        self.assertEqual(len(store.history(JOB)), 1)

    def test_a_job_obeys_the_policy_it_started_with(self):
        store = started(policy=Policy(max_attempts=1)).store
        job = Engine(store, SyntheticCatalogue(1), Policy(max_attempts=9)).run(JOB)
        self.assertEqual(summary(job), ("STOPPED", "retry_limit_exhausted", 3, 1))

    def test_a_bad_proposal_stops_the_job(self):
        for proposal in [
            Proposal("approve", {}),
            Proposal(["lookup"], {}),
            Proposal("lookup", {}),
            Proposal("lookup", {"exhibit_id": "EX-002"}),
            Proposal("lookup", {"exhibit_id": "EX-001", "force": True}),
            Proposal("draft", {}),
            Proposal("stop", {"why": "x"}),
            "lookup",
        ]:
            job = started(planner=lambda _, proposal=proposal: proposal).run(JOB)
            self.assertEqual(summary(job), ("STOPPED", "invalid_proposal", 0, 0), proposal)

    def test_a_failing_planner_stops_the_job(self):
        self.assertEqual(started(planner=lambda _: 1 / 0).run(JOB)["reason"], "invalid_proposal")

    def test_a_planner_may_stop(self):
        job = started(planner=lambda _: Proposal("stop", {})).run(JOB)
        self.assertEqual(summary(job), ("STOPPED", "planner_stopped", 0, 0))

    def test_a_planner_changes_only_its_own_copy(self):
        def scribble(snapshot):
            snapshot["policy"]["max_attempts"] = snapshot["request"]["observed_year"] = 99
            return Proposal("lookup", {"exhibit_id": "EX-001"})

        job = started(planner=scribble).run(JOB)
        self.assertEqual((job["reason"], job["attempts"]), ("retry_limit_exhausted", 2))
        self.assertEqual(job["request"], vars(CARD))

    def test_tool_outcomes_are_module_ones(self):
        for outcome, reason in [
            (ExhibitNotFound(), "exhibit_not_found"),
            (Fact("EX-002", 1961, "CAT-v1:EX-002"), "invalid_tool_output"),
            (OSError("secret"), "unclassified_tool_failure"),
        ]:
            job = started(tool=ScriptedCatalogue(outcome)).run(JOB)
            self.assertEqual(summary(job), ("STOPPED", reason, 2, 1))

    def test_a_temporary_failure_always_returns_to_active(self):
        engine = started(tool=SyntheticCatalogue(1), policy=Policy(max_attempts=1))
        engine.plan(JOB)
        self.assertEqual(summary(engine.invoke(JOB)), ("ACTIVE", None, 3, 1))

    def test_a_call_needs_two_steps(self):
        engine = started(policy=Policy(max_steps=2))
        self.assertEqual(summary(engine.run(JOB)), ("STOPPED", "step_budget_exhausted", 1, 1))
        self.assertEqual(engine.tool.calls, 0)

    def test_stops_and_decisions_are_free(self):
        job = started(policy=Policy(max_steps=3)).run(JOB)
        self.assertEqual((job["reason"], job["revision"]), ("step_budget_exhausted", 4))
        engine = started(policy=Policy(max_steps=4))
        decide(engine)
        self.assertEqual(summary(engine.simulate(JOB)), ("SIMULATED", None, 4, 1))

    def test_a_crash_inside_the_tool_keeps_its_attempt(self):
        engine = started(tool=ScriptedCatalogue(SystemExit(), SystemExit()))
        for attempt in (1, 2):
            self.assertRaises(SystemExit, engine.run, JOB)
            self.assertEqual(engine.run(JOB)["phase"], "IN_FLIGHT")  # run never recovers
            self.assertEqual(summary(engine.recover(JOB)), ("ACTIVE", None, 2 * attempt, attempt))
        self.assertEqual(engine.run(JOB)["reason"], "retry_limit_exhausted")
        self.assertEqual(engine.tool.calls, 2)

    def test_a_late_reply_is_stale_even_if_the_job_is_in_flight_again(self):
        def slow_reply():
            engine.recover(JOB)
            engine._work(engine.plan(JOB), "IN_FLIGHT")
            return Fact("EX-001", 1924, "CAT-v1:EX-001")

        engine = started(tool=ScriptedCatalogue(slow_reply))
        self.assertRaises(StaleRevision, engine.run, JOB)
        self.assertIsNone(engine.store.get(JOB)["fact"])

    def test_a_bad_decision_changes_nothing(self):
        engine = started()
        before = engine.run(JOB)
        for bad in [{"draft_digest": "0"}, {"draft_digest": ""}, {"reviewer": " "}, {"approve": 1}]:
            self.assertRaises(ApprovalError, decide, engine, **bad)
        self.assertEqual(engine.store.get(JOB), before)

    def test_a_digest_fits_one_job_only(self):
        engine = started()
        engine.start(Request("AUDIT-002", "EX-001", 1927))
        twin = engine.run("AUDIT-002")
        self.assertEqual(twin["draft"], engine.run(JOB)["draft"])
        self.assertRaises(ApprovalError, decide, engine, draft_digest=twin["draft_digest"])

    def test_a_rejection_is_final(self):
        engine = started()
        self.assertEqual(decide(engine, approve=False)["phase"], "REJECTED")
        self.assertRaises(IllegalTransition, engine.simulate, JOB)

    def test_simulation_changes_the_snapshot_only(self):
        engine = started()
        decide(engine)
        job = engine.simulate(JOB)
        self.assertEqual(job["simulation"], {"label_from": 1927, "label_to": 1924})
        self.assertEqual((job["request"], engine.tool.calls), (vars(CARD), 1))

    def test_an_approval_expires_on_the_second(self):
        for now, reason in [(899.9, None), (900, "approval_expired")]:
            engine = started()
            decide(engine)
            engine.clock = lambda now=now: now
            self.assertEqual(engine.simulate(JOB)["reason"], reason)

    def test_a_changed_source_stops_the_simulation(self):
        engine = started()
        decide(engine)
        engine.tool.version = "museum-fixture-v2"
        self.assertEqual(engine.simulate(JOB)["reason"], "source_changed")

    def test_so_does_a_fact_that_was_read_while_the_source_was_changed(self):
        engine = started()
        engine.tool.version = "museum-fixture-v2"
        decide(engine)
        engine.tool.version = "museum-fixture-v1"
        self.assertEqual(engine.simulate(JOB)["reason"], "source_changed")

    def test_the_approved_phase_alone_is_no_approval(self):
        engine = started()
        engine.transition(engine.run(JOB), "APPROVED_FOR_SIMULATION")
        self.assertRaises(ApprovalError, engine.simulate, JOB)

    def test_no_limit_is_passed_and_no_affordable_audit_is_stopped(self):
        chance = random.Random(1927)
        for _ in range(300):
            policy = Policy(chance.randrange(14), chance.randrange(5))
            tool = SyntheticCatalogue(chance.randrange(4))
            job = started(tool=tool, policy=policy).run(JOB)
            self.assertLessEqual(job["steps"], policy.max_steps)
            self.assertTrue(tool.calls <= job["attempts"] <= policy.max_attempts)
            needed = tool.transient_failures + 1
            affordable = needed <= policy.max_attempts and 3 * needed + 1 <= policy.max_steps
            self.assertEqual(job["phase"], "REVIEW" if affordable else "STOPPED")


class CheckpointTests(unittest.TestCase):
    def test_a_fetched_copy_is_not_the_record(self):
        store = started().store
        store.get(JOB)["request"]["observed_year"] = 1
        self.assertEqual(store.get(JOB)["request"]["observed_year"], 1927)

    def test_a_stale_save_changes_nothing(self):
        store = started().store
        first, second = store.get(JOB), store.get(JOB)
        newer = store.save({**first, "reason": "newer"}, 0)
        with self.assertRaisesRegex(StaleRevision, "revision 1, not 0"):
            store.save({**second, "reason": "older"}, 0)
        self.assertEqual((store.get(JOB), store.history(JOB)), (newer, [first, newer]))

    def test_an_unknown_id_is_named(self):
        with Checkpoints() as store:
            self.assertRaisesRegex(UnknownRequest, "NOPE", store.get, "NOPE")
            self.assertRaises(UnknownRequest, store.history, "NOPE")
            self.assertRaises(UnknownRequest, store.save, {"request_id": "NOPE"}, 0)
        self.assertRaisesRegex(OSError, "closed", store.get, "NOPE")

    def test_there_is_no_draft_without_a_fact(self):
        self.assertRaisesRegex(ValueError, "no fact", draft_for, started().store.get(JOB))

    def test_an_id_is_data_not_sql(self):
        engine, name = started(), "'; DROP TABLE jobs; --"
        engine.start(Request(name, "EX-001", 1927))
        self.assertEqual(engine.store.request_ids(), [name, JOB])
