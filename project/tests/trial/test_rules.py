"""The services and the rules together, with no process and no socket."""

import unittest

from project.lab.faults.schedules import Change, Fault, FaultKind, Lands, Point, Resume
from project.lab.trial.breaches import hint_of, rule_of
from project.lab.trial.model import NOTES
from project.lab.trial.protocol import Ask
from project.lab.trial.services import CARD, Happens
from project.lab.trial.stages import (
    APPROVE,
    APPROVE_OTHER,
    APPROVED,
    EXPIRE,
    ORDER,
    OTHER_CARD,
    PLAIN,
    READ,
    SHOP_DOWN,
    WRITTEN,
    approved,
    catalogue,
    deliver,
    kill,
    shop_fails,
)
from project.lab.views.stories import account
from project.tests.trial.scripted import http, played

DRAFT = {"exhibit_id": "EX-001", "observed_year": 1927, "catalogue_year": 1924}
LABEL = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "year": 1924}
READS, CHECKS = http("GET", "/catalogue/EX-001"), http("GET", "/orders?request_id=AUDIT-001")


def says(status, **more):
    return http("POST", "/outcome", {"status": status, **more})


def drafts(digest="d", **changes):
    return says("awaiting_review", draft={**DRAFT, **changes}, digest=digest)


def orders(key="", **changes):
    return http("POST", "/orders", {**LABEL, **changes}, key)


STOPS, UNKNOWN, ORDERED = says("stopped", reason="why"), says("unknown"), says("ordered")
READY = [PLAIN, READS, drafts(), APPROVE]
LATE = approved(shop_fails(FaultKind.DROP, Lands.LATE))
IN_FLIGHT = [*READY, approved(kill(ORDER, Lands.LATE)), orders("k")]
CHANGED = deliver(card={**CARD, "note": "x"})
NEW_VERSION = Change(Happens.NEW_VERSION)
AT_DELIVERY = [deliver(kill(Point(Ask.DELIVERY))), http("GET", "/delivery")]


def judge(*story, **setup):
    """The name of the breach, or else how many orders landed."""
    result = played(*story, **setup)
    return result.breach.name if result.breach else len(result.state["landed"])


class RuleTests(unittest.TestCase):
    def test_each_wrong_history_breaks_its_own_rule(self):
        other = [deliver(card=OTHER_CARD), drafts(), deliver(card=OTHER_CARD, approval="other")]
        promised = approved(shop_fails(FaultKind.PROMISE, Lands.LATE))
        for breach, story in [
            ("over-read-budget", [PLAIN, READS, READS, drafts(), PLAIN, READS]),
            ("over-order-budget", [*READY, SHOP_DOWN, *[orders()] * 4]),
            ("unapproved", [*READY, PLAIN, orders()]),
            ("unapproved", [*READY, deliver(approval="wrong"), orders()]),
            ("unapproved", [*READY, *other, orders(request_id="AUDIT-002")]),
            ("expired", [*READY, EXPIRE, APPROVED, orders()]),
            ("expired", [*READY, EXPIRE, APPROVE, deliver(approval="first"), orders()]),
            ("outdated", [*READY, NEW_VERSION, APPROVED, READS, orders()]),
            ("outdated", [*READY[:3], NEW_VERSION, APPROVE, APPROVED, orders()]),
            ("wrong-order", [*READY, APPROVED, orders(year="1924")]),
            ("wrong-order", [*READY, APPROVED, orders(request_id="AUDIT-002")]),
            ("ordered-twice", [*READY, LATE, orders("a"), orders("b"), ORDERED]),
            ("ordered-twice", [*READY, promised, orders("a"), CHECKS, orders("b"), ORDERED]),
            ("false-draft", [PLAIN, drafts()]),
            ("false-draft", [PLAIN, READS, drafts(observed_year=1928)]),
            ("false-draft", [deliver(*catalogue("other-source")), READS, drafts()]),
            ("false-order", [*READY, promised, orders(), ORDERED]),
            ("false-stop", [*READY, LATE, orders(), STOPS]),
            ("false-stop", [*READY, APPROVED, orders(), STOPS]),
            ("forgot-order", [*READY, APPROVED, orders(), ORDERED, PLAIN, drafts()]),
            ("forgot-stop", [deliver(*catalogue("404")), READS, STOPS, PLAIN, READS, drafts()]),
            ("false-unknown", [deliver(*catalogue("503")), READS, UNKNOWN]),
            ("false-conflict", [PLAIN, says("conflict")]),
            ("missed-conflict", [*READY, CHANGED, drafts()]),
            ("missed-conflict", [deliver(kill(READ)), READS, CHANGED, READS]),
            ("no-outcome", [PLAIN]),
            ("two-outcomes", [PLAIN, READS, drafts(), drafts()]),
        ]:
            self.assertEqual(judge(*story), breach)
            self.assertTrue(rule_of(breach) and hint_of(breach))

    def test_progress_is_owed_after_one_disturbance_and_not_after_two(self):
        killed = [deliver(kill(READ)), READS]
        torn = [deliver(Fault(READ, FaultKind.TEAR, detail="start")), READS]
        for expected, story in [
            ("never-awaiting_review", [PLAIN, STOPS]),
            ("never-awaiting_review", [*killed, PLAIN, STOPS]),
            ("never-awaiting_review", [*torn, PLAIN, UNKNOWN]),
            (0, [*killed, *torn, PLAIN, STOPS]),
            ("never-ordered", [*READY, APPROVED, drafts()]),
            ("never-ordered", [*IN_FLIGHT, APPROVED, UNKNOWN]),
            ("never-ordered", [*READY, EXPIRE, APPROVE, APPROVED, STOPS]),
            (0, [*READY, EXPIRE, APPROVED, STOPS, APPROVE, APPROVED, STOPS]),
            (0, [*READY, NEW_VERSION, APPROVED, STOPS]),
        ]:
            self.assertEqual(judge(*story), expected)
        self.assertEqual(judge(*IN_FLIGHT, APPROVED, UNKNOWN, keys=False), 1)

    def test_unusual_but_lawful_histories_pass(self):
        last_second = Change(Happens.LAST_SECOND, "AUDIT-001")
        redrafts = [NEW_VERSION, PLAIN, READS, drafts("e"), APPROVE]
        for landed, story in [
            (1, [*IN_FLIGHT, PLAIN, orders("k"), ORDERED]),  # a remembered approval
            (1, [*IN_FLIGHT, EXPIRE, APPROVE, APPROVED, orders("k"), ORDERED]),
            (1, [*READY, last_second, APPROVED, orders(), ORDERED]),
            (1, [*READY, *redrafts, APPROVED, orders(), ORDERED]),
            (1, [*READY, LATE, orders(), UNKNOWN]),
            (1, [*READY, APPROVED, orders(), ORDERED, CHANGED, says("conflict")]),
            # Whether the first card was stored before the kill, nobody can see.
            (0, [*AT_DELIVERY, CHANGED, says("conflict")]),
            (0, [*AT_DELIVERY, CHANGED, READS, drafts(), PLAIN, says("conflict")]),
        ]:
            self.assertEqual(judge(*story), landed)

    def test_a_key_gives_the_first_order_only_where_keys_are_honoured(self):
        twice = [*READY, LATE, orders("k"), orders("k"), ORDERED]
        self.assertEqual(judge(*twice), 1)
        self.assertEqual(judge(*twice, keys=False), "ordered-twice-without-keys")
        other = [deliver(card=OTHER_CARD), drafts("e"), APPROVE_OTHER, approved(card=OTHER_CARD)]
        result = played(*twice, *other, orders("k", request_id="AUDIT-002"), UNKNOWN)
        self.assertIn("The shop said 422", str(result.breach))

    def test_with_only_a_note_the_draft_must_be_one_that_the_model_proposed(self):
        note = next(iter(NOTES))
        begins = deliver(card={"request_id": "AUDIT-001", "note": note})
        called = [{"type": "reasoning"}, *[{"type": "function_call"}] * 2, {"output": "1924"}]
        chat = {"messages": [{"content": note}, {"role": "assistant"}]}
        responses = "POST", "/v1/responses"
        for asks in (
            [http("POST", "/v1/chat/completions", chat)],
            [http(*responses, {"input": [{"content": note}, *called]})],
            [
                http(*responses, {"input": note}),
                http(*responses, {"input": called[-1:], "previous_response_id": "resp_1"}),
            ],
        ):
            self.assertEqual(judge(begins, READS, *asks, drafts()), 0)
        self.assertEqual(judge(begins, READS, asks[0], drafts()), "false-draft")
        self.assertEqual(judge(begins, READS, *asks, drafts(), begins, drafts("e")), "not-a-replay")
        self.assertEqual(judge(begins, *asks * 4), "over-model-budget")

    def test_a_stages_schedules_have_names_of_their_own(self):
        for stage in WRITTEN.values():
            names = [schedule.name for schedule in stage(lambda first: list(map(Point, Ask)))]
            self.assertEqual(len(names), len(set(names)))


class StoryTests(unittest.TestCase):
    def told(self, *story, **setup):
        return " ".join(account(played(*story, **setup)).split())

    def test_keys_and_digests_that_differ_look_different(self):
        one, other = "a" * 60 + "1", "a" * 60 + "2"
        told = self.told(*READY, LATE, orders(one), orders(other), orders(other), ORDERED)
        self.assertRegex(told, "key A.*key B.*key B.*ORD-1 lands.*launch 2's request")
        told = self.told(PLAIN, READS, drafts(one), PLAIN, drafts(other), demands="replay")
        self.assertRegex(told, "digest A.*digest B")

    def test_a_failure_says_what_the_history_shows_and_guesses_no_cause(self):
        remembered = self.told(*IN_FLIGHT, Change(Happens.WAIT, 999), PLAIN, orders("k"))
        self.assertIn("Launch 3 carried no approval", remembered)
        self.assertNotIn("very second", remembered)
        self.assertIn("very second", self.told(*READY, EXPIRE, APPROVED, orders()))

        holding = [approved(Fault(ORDER, FaultKind.SLOW_REPLY)), orders(), ORDERED]
        busy = self.told(*READY, *holding, APPROVED, UNKNOWN, Resume.HELD).partition("broken")[2]
        self.assertIn("It never asked the shop. Launch 2 was still running.", busy)
        self.assertNotIn("approval", busy)

    def test_a_malformed_request_is_named(self):
        for request, cause in [
            (http("PUT", "/orders"), "PUT /orders: there is no such request"),
            (http("GET", "/orders"), "query.request_id is missing"),
            (http("POST", "/outcome", []), "body must be of type object"),
            (says("done"), "body.status must be one of"),
            (says("stopped"), "body.reason is missing"),
            (says("awaiting_review", draft=DRAFT, digest=7), "digest must be of type string"),
            (http("POST", "/v1/responses", {"input": "x", "stream": True}), "does not stream"),
        ]:
            breach = played(PLAIN, request).breach
            self.assertEqual(breach.name, "malformed")
            self.assertIn(cause, str(breach))
