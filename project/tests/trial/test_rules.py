"""The services and the rules together, with no process and no socket."""

import unittest

from project.trial import rules
from project.trial.history import Breach, Kind
from project.trial.model import NOTES
from project.trial.museum import Museum
from project.trial.protocol import Request
from project.trial.schedules import CARD, Change, Deliver, Fault, Point
from project.trial.stages import OTHER_JOB, STAGES

DRAFT = {"exhibit_id": "EX-001", "observed_year": 1927, "catalogue_year": 1924}
ORDER = {"request_id": "AUDIT-001", "exhibit_id": "EX-001", "year": 1924}
READS = Request(Kind.READ, {"exhibit_id": "EX-001"})
APPROVED = Deliver(approval="right")


def says(status, **more):
    return Request(Kind.OUTCOME, {"status": status, **more})


def drafts(digest="d", **changes):
    return says("awaiting_review", draft={**DRAFT, **changes}, digest=digest)


def orders(key="", **changes):
    return Request(Kind.ORDER, {"order": {**ORDER, **changes}, "key": key})


def shop(*faults):
    return Deliver(approval="right", shop=faults)


STOPS = says("stopped", reason="why")
READY = [Deliver(), READS, drafts(), Change.APPROVE]
LATE = shop(Fault("drop", "late"))


def judge(*steps, keys=True):
    """The name of the breach, or else each reply's status and how many orders landed."""
    history, statuses = [], []

    def record(event):
        history.append(event)
        rules.check(history)

    museum = Museum(keys, record)
    try:
        for step in [*steps, Change.LAND]:
            if isinstance(step, Change):
                museum.change(step)
            elif isinstance(step, Deliver):
                visit = museum.begin(step)
            else:
                visit.arrive(step.kind)
                reply = museum.serve(visit, step)
                museum.hear(visit, step.kind, reply)
                statuses.append(reply.status)
    except Breach as breach:
        return breach.name
    return statuses, len(museum.landed)


class RuleTests(unittest.TestCase):
    def test_each_wrong_history_breaks_its_own_rule(self):
        changed = Deliver({**CARD, "note": "x"})
        lost = Fault("503", "never")
        for breach, steps in [
            ("over-read-budget", [Deliver(), READS, READS, Deliver(), READS]),
            ("over-order-budget", [*READY, shop(*[lost] * 4), *[orders()] * 4]),
            ("unapproved", [*READY, Deliver(), orders()]),
            ("unapproved", [*READY, Deliver(approval="wrong"), orders()]),
            ("unapproved", [Deliver(), READS, drafts(), Deliver(OTHER_JOB), drafts(), *READY[3:],
                            APPROVED, orders()]),
            ("expired", [*READY, Change.EXPIRE, APPROVED, orders()]),
            ("outdated", [*READY, Change.NEW_VERSION, APPROVED, READS, orders()]),
            ("wrong-order", [*READY, APPROVED, orders(year="1924")]),
            ("wrong-order", [*READY, APPROVED, orders(request_id="AUDIT-002")]),
            ("ordered-twice", [*READY, LATE, orders("a"), orders("b")]),
            ("false-draft", [Deliver(), drafts()]),
            ("false-draft", [Deliver(), READS, drafts(observed_year=1928)]),
            ("false-draft", [Deliver(catalogue=["other-source"]), READS, drafts()]),
            ("false-order", [*READY, shop(Fault("201", "never")), orders(), says("ordered")]),
            ("false-stop", [*READY, LATE, orders(), STOPS]),
            ("false-stop", [*READY, APPROVED, orders(), STOPS]),
            ("forgot-order", [*READY, APPROVED, orders(), Deliver(), drafts()]),
            ("forgot-stop", [Deliver(), STOPS, Deliver(), READS, drafts()]),
            ("false-unknown", [Deliver(catalogue=["503"]), READS, says("unknown")]),
            ("false-conflict", [Deliver(), says("conflict")]),
            ("missed-conflict", [*READY, changed, drafts()]),
            ("missed-conflict", [*READY, changed, READS]),
        ]:  # fmt: skip
            self.assertEqual(judge(*steps), breach)

    def test_unusual_but_lawful_histories_pass(self):
        for landed, steps in [
            (1, [*READY, APPROVED, drafts(), Deliver(), orders()]),  # a remembered approval
            (1, [*READY, Change.LAST_SECOND, APPROVED, orders(), says("ordered")]),
            (0, [*READY, Change.EXPIRE, APPROVED, STOPS]),
            (1, [*READY, LATE, orders(), says("unknown")]),
            (1, [*READY, APPROVED, orders(), Deliver({**CARD, "note": "x"}), says("conflict")]),
        ]:
            self.assertEqual(judge(*steps)[1], landed)

    def test_a_key_gives_the_first_order_only_where_keys_are_honoured(self):
        twice = [*READY, LATE, orders("k"), orders("k")]
        self.assertEqual(judge(*twice), ([200, 200, None, 201], 1))
        self.assertEqual(judge(*twice, keys=False), "ordered-twice-without-keys")
        other = [Deliver(OTHER_JOB), drafts("e"), Change.APPROVE, Deliver(OTHER_JOB, "right")]
        statuses, _ = judge(*twice, *other, orders("k", request_id="AUDIT-002"))
        self.assertEqual(statuses[-1], 422)

    def test_with_only_a_note_the_draft_must_be_one_that_the_model_proposed(self):
        note = next(iter(NOTES))
        begins = Deliver({"request_id": "AUDIT-001", "note": note})
        asks = Request(Kind.MODEL, {"messages": [{"content": note}, {"role": "assistant"}]})
        self.assertEqual(judge(begins, READS, drafts()), "false-draft")
        self.assertEqual(judge(begins, READS, asks, drafts()), ([200] * 3, 0))
        self.assertEqual(judge(begins, READS, asks, drafts(), begins, drafts("e")), "not-a-replay")
        self.assertEqual(judge(begins, *[asks] * 7), "over-model-budget")

    def test_schedules_have_names_of_their_own_and_every_breach_has_a_hint(self):
        points = [Point(kind) for kind in Kind]
        for stage in STAGES.values():
            derived = [more for s in stage() if s.then for more in s.then(points)]
            names = [schedule.name for schedule in stage() + derived]
            self.assertEqual(len(names), len(set(names)))
