"""The page of a run tells what happened, and who decided it."""

import html
import re
import unittest
from dataclasses import replace
from pathlib import Path

from project.access import receipts
from project.access.approvals import approve
from project.access.contracts import Budget
from project.access.desk import Desk
from project.access.mcp import service
from project.access.world import World
from project.lab.tests.support import scratch, sql
from project.lab.views.access import receipt_text
from project.lab.views.access_page import access_page
from project.models.offline import Scripted, calling

TEXT = "Tomas is locked out of the VPN"


class PageTests(unittest.TestCase):
    def setUp(self):
        self.desk = Desk(clock=lambda: 0)

    def panels(self, run_id="RUN-1"):
        """Each panel's name and words, from the run as it is stored."""
        page = access_page(receipts.load(self.desk.world, self.desk.caller, run_id)).decode()
        found = re.findall(r'(?s)<section[^>]*data-state="(.*?)"(.*?)</section>', page)
        return [(name, html.unescape(re.sub("(<.*?>)+", " ", body))) for name, body in found]

    def test_the_approval_and_the_refused_write_are_still_there_after_a_resume(self):
        approval = approve(self.desk.start(TEXT, budget=Budget(5)).proposal, 0)
        self.desk.resume("RUN-1", approval)
        self.assertIn("decided by steps_are_left", self.panels()[-1][1])
        done = self.desk.resume("RUN-1", approval, max_steps=6)
        self.assertIn("apply_restore(free)(refused)", receipt_text(done))

        panels = self.panels()
        names, said = [name for name, _ in panels], dict(panels)
        self.assertEqual((names.count("approval"), names.index("approval")), (1, 3))
        self.assertEqual(names[7:9], ["verify_approval", "apply_restore (refused)"])
        self.assertIn("1970-01-01 00:15:00 UTC", said["approval"])
        refusal = "refused by steps_are_left.*A write needs two.*4 of 5 steps"
        self.assertRegex(said["apply_restore (refused)"], refusal)
        self.assertEqual(names[9], "limit raised")
        self.assertRegex(said["limit raised"], "--max-steps +from 5 to 6.*4 of 6 steps")
        self.assertRegex(said["completed"], "decided by record_agrees.*6 of 6 steps")

    def test_a_limit_is_not_guessed_where_the_moment_of_its_raise_was_not_stored(self):
        self.desk.start(TEXT, budget=Budget(2))
        receipt = self.desk.resume("RUN-1", max_steps=9)
        receipt.events = [event for event in receipt.events if "raised" not in event]
        *steps, outcome = access_page(receipt).decode().split("<section")
        self.assertNotIn("of 9 steps", "".join(steps))
        self.assertIn("1 steps; the limit at this moment was not recorded", steps[1])
        self.assertIn("from 2 to 9", outcome)

    def test_a_refused_model_call_and_a_spoilt_approval_are_shown(self):
        approval = approve(self.desk.start(TEXT, budget=Budget(3)).proposal, 0)
        self.desk.resume("RUN-1", replace(approval, expires_at=None, actor=b"<b>"))
        said = dict(self.panels())
        self.assertIn("b'<b>'", said["approval"])
        self.assertIn("refused by steps_are_left", said["a model call (refused)"])

    def test_an_ending_that_no_guard_gave_names_who_did(self):
        for reply, who in [
            ("QUESTION: Who?", "the loop"),
            ("", "the model call"),
            (calling(("find_employee", {"name": "Nobody"})), "the tool"),
        ]:
            receipt = replace(self.desk, model=Scripted(reply)).start(TEXT)
            self.assertIn(f"decided by {who}", self.panels(receipt.run_id)[-1][1])

    def test_a_dead_process_is_told_from_a_run_that_waits_for_its_client(self):
        abandoned = self.desk.open(TEXT).receipt
        self.assertIn("process died", self.panels()[-1][1])
        self.assertIn("process died", receipt_text(abandoned))
        service.begin(self.desk, TEXT, Budget())
        self.assertIn("the client's next call", self.panels("RUN-2")[-1][1])

    def test_a_run_of_the_first_release_has_a_page_and_goes_on(self):
        path = scratch(self) / "access.db"
        sql(path, (Path(__file__).parents[1] / "data/access-format-1.sql").read_text())
        self.desk.world = self.enterContext(World(path))
        self.assertIn("decided by not recorded", self.panels()[-1][1])
        proposal = receipts.load(self.desk.world, self.desk.caller, "RUN-1").proposal
        self.desk.resume("RUN-1", approve(proposal, 0))
        names = [name for name, _ in self.panels()]
        self.assertEqual((names[3], names[-1]), ("approval", "completed"))
