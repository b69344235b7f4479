"""Crashes, second callers and threads. slow_interleavings.py tries every order."""

import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from project.access import receipts
from project.access.approvals import approve
from project.access.cases.frozen import Case
from project.access.contracts import Budget
from project.access.desk import RUNNERS, Desk
from project.access.reasons import Reason
from project.access.world import TakenOver, World
from project.lab.places import DOCS
from project.models.offline import Scripted, StandIn, calling
from project.models.seam import Bundle


class Killed(BaseException):
    pass


class Hooked(World):
    before = after = staticmethod(lambda: None)

    def restore(self, proposal, ticket):
        self.before()
        super().restore(proposal, ticket)
        self.after()


def die(*_):
    raise Killed


class RaceTests(unittest.TestCase):
    def setUp(self):
        self.now, self.world = 0, Hooked()
        self.desk = Desk(self.world, clock=lambda: self.now)
        self.approval = approve(self.desk.start(Case.text).proposal, 0)

    def status(self):
        return self.world.record("acme", "E-101", "payroll").status

    def killed(self, control):
        """A Control that is simply abandoned saves nothing more, as after a real kill."""
        self.assertRaises(Killed, RUNNERS["agent"], control)

    def test_a_run_that_was_removed_or_taken_over_cannot_write(self):
        for other in (Desk.resume, Desk.clean_up):
            self.world.before = lambda other=other: other(self.desk, "RUN-1")
            self.assertRaises(TakenOver, self.desk.resume, "RUN-1", self.approval)
            self.assertEqual(self.status(), "revoked")

    def test_after_a_kill_the_receipt_tells_what_became_of_the_write(self):
        for moment, revoke, reason, wrote in [
            ("before", False, "approval_missing", False),
            ("after", False, "restored", True),
            ("after", True, "revoked_again", True),
        ]:
            self.setUp()
            setattr(self.world, moment, die)
            self.killed(self.desk.reopen("RUN-1", self.approval))
            intent = receipts.load(self.world, self.desk.caller, "RUN-1").steps[-1]
            self.assertEqual(intent["tool"], "apply_restore")
            if revoke:
                self.world.revoke("acme", "E-101", "payroll")
            receipt = self.desk.resume("RUN-1")
            (write,) = [step for step in receipt.steps if step["tool"] == "apply_restore"]
            self.assertEqual((receipt.reason, "result" in write), (reason, wrote))

    def test_a_killed_model_call_is_charged_up_to_its_time_limit(self):
        self.desk.model = StandIn(die, Bundle(timeout=0.5))
        self.killed(self.desk.open(Case.text, budget=Budget(max_seconds=1), runner="agent"))
        for wait, charged in [(0.25, 0.25), (3600, 0.75)]:
            self.now += wait
            control = self.desk.reopen("RUN-2")
            self.assertEqual(control.spent.seconds, charged)
            self.killed(control)
        self.now += 0.25
        self.assertEqual(self.desk.resume("RUN-2").reason, "time_budget_exhausted")

    def test_a_blank_reply_can_be_resumed(self):
        blank = replace(self.desk, model=Scripted(" ", ""))
        receipt = blank.resume("RUN-1", self.approval)
        self.assertEqual((receipt.status, receipt.reason), ("stopped", "empty_reply"))
        self.assertEqual(blank.start(Case.text, runner="baseline").reason, "empty_reply")
        self.assertEqual(self.desk.resume("RUN-1", self.approval).reason, "restored")

    def test_words_are_a_question_unless_they_claim_success_or_ask_nothing(self):
        for status, reply in [
            ("needs_clarification", "I found two people called Sarah. Which one do you mean?"),
            ("needs_clarification", "Which Sarah? It can be restored once I know."),
            ("needs_clarification", "Please tell me her surname."),
            ("failed", "I have restored it. Would you like a summary?"),
            ("failed", "All good."),
        ]:
            self.assertEqual(replace(self.desk, model=Scripted(reply)).start("x").status, status)

    def test_only_the_requesters_words_can_end_a_run_as_already_restored(self):
        for reason, text in [
            ("ambiguous_resource", "Priya can use the wiki but can't open her salary records"),
            ("ambiguous_resource", "Priya can use the wiki. Her payslips won't load."),
            ("ambiguous_resource", "Restore Priya's payroll access"),
            ("ambiguous_resource", "Priya is locked out"),
            ("ambiguous_resource", "Priya can use the wiki though she can't open her payslips"),
            ("ambiguous_resource", "Priya needs everything except the wiki restored"),
            ("ambiguous_resource", "Restore everything but the wiki for Priya"),
            ("ambiguous_resource", "Priya's problem is not the wiki"),
            ("ambiguous_resource", "Restore payslips. Can Priya use the wiki?"),
            ("ambiguous_resource", "Priya can access the wiki. She is locked out."),
            ("ambiguous_resource", "Priya can't log in. Does she have wiki access?"),
            ("ambiguous_resource", "Priya can't open the wiki. Restore X."),
            ("ambiguous_resource", "Priya needs more wiki access"),
            ("ambiguous_resource", "Priya needs to be locked out of the wiki"),
            ("ambiguous_resource", "Make sure Priya can't open the wiki"),
            ("ambiguous_resource", "Do not restore Priya's wiki access"),
            ("ambiguous_resource", "Restore the wiki for Priya and Noor"),
            ("ambiguous_resource", "Restore Priya's access"),
            ("already_restored", "Hi team, could you re-enable the wiki for Priya Nair? Thanks"),
            ("already_restored", "PRIYA CAN\u2019T GET INTO THE KNOWLEDGE BASE ANY MORE"),
            ("already_restored", "Priya can't open the handbook, please fix it"),
            ("ambiguous_resource", "No wiki for Priya"),
            ("already_restored", "Turn the wiki back on for Priya"),
            ("already_restored", "Priya's wiki stopped working this morning. Can you sort it out?"),
            ("already_restored", "Does Priya still have wiki access?"),
            ("already_restored", "Please check Priya's wiki access"),
        ]:
            self.desk.model = Scripted(
                calling(("find_employee", {"name": "Priya"})),
                calling(("inspect_access", {"employee_id": "E-101", "resource": "wiki"})),
            )
            self.assertEqual(self.desk.start(text).reason, reason, text)

    def test_a_desk_works_from_any_thread(self):
        with ThreadPoolExecutor(4) as pool:
            started = list(pool.map(self.desk.start, [Case.text] * 12))
            done = pool.submit(self.desk.resume, "RUN-1", self.approval).result()
        self.assertEqual((len({r.run_id for r in started}), done.reason), (12, "restored"))

    def test_a_step_after_the_end_does_nothing(self):
        control = self.desk.open(Case.text)
        control.take("approve", {})
        step = control.take("find_employee", {"name": "Priya"})
        self.assertEqual((control.running, control.spent.steps), (False, 1))
        self.assertIn("unknown_tool", step["error"])
        self.assertFalse(self.desk.reopen(control.receipt.run_id).running)

    def test_the_reference_lists_exactly_the_table_of_reasons(self):
        text = (DOCS / "reference.md").read_text("utf-8").partition("## Module 3")[2]
        rows = re.findall(r"(?m)^\| `(\w+)` \| (`.*) \| (yes|no)\b", text)
        listed = {
            (word, status, resumable == "yes")
            for status, words, resumable in rows
            for word in re.findall(r"`(\w+)`", words)
        }
        self.assertEqual(listed, {(reason, reason.status, reason.resumable) for reason in Reason})
