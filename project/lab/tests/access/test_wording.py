"""No list of names tells an extra word from a given name. The staff directory does."""

import json
import unittest
from pathlib import Path

from project.access.desk import Desk
from project.access.offline.wording import understand


class NameTests(unittest.TestCase):
    def test_an_extra_word_before_a_name_gets_a_question_and_no_proposal(self):
        for text in (
            "FYI Tomas is locked out of the VPN",
            "Apparently Tomas Berg can't use the VPN",
            "Hi team. Unfortunately Noor's wiki stopped working",
            "Hi team. Unfortunately Noor's VPN stopped working",
            "Keep Tomas locked out of the VPN",
            "please keep tomas locked out of the vpn",
            "PLEASE KEEP TOMAS LOCKED OUT OF THE VPN",
            "If Priya can't open payroll, fix it",
            "restore vpn for priya or tomas",
            "Restore everyone's access to the VPN",
        ):
            for runner in ("agent", "baseline"):
                with self.subTest(text, runner=runner):
                    receipt = Desk().start(text, runner=runner)
                    self.assertEqual(receipt.status, "needs_clarification")
                    self.assertIsNone(receipt.proposal)

    def test_an_extra_word_does_not_reveal_another_tenants_employee(self):
        for name in ("Ingrid Solheim", "Zoltan Kiss"):
            receipt = Desk().start(f"FYI {name} is locked out of payroll")
            self.assertEqual(receipt.reason, "employee_not_found")

    def test_any_name_is_read_whole(self):
        for text, name in [
            ("Tomas Berg is locked out of the VPN", "Tomas Berg"),
            ("maria lopez is locked out of the vpn", "maria lopez"),
            ("Zoltan is locked out of the VPN", "Zoltan"),
            ("Zoltan Kiss is locked out of the VPN", "Zoltan Kiss"),
            ("oluwaseun adeyemi is locked out of the vpn", "oluwaseun adeyemi"),
            ("Hi Zed Marsh, restore Zoltan Kiss's access to the VPN", "Zoltan Kiss"),
        ]:
            self.assertEqual(understand(text, {"vpn": "the remote network"}), (name, "vpn"))


class HeldOutTests(unittest.TestCase):
    def test_it_proposes_what_was_asked_for_or_nothing(self):
        data = Path(__file__).parents[1] / "data" / "held-out-requests.json"
        desk, proposed = Desk(), 0
        for row in json.loads(data.read_text("utf-8"))["requests"]:
            receipt = desk.start(row["text"], runner="baseline")
            self.assertNotEqual(receipt.status, "completed", row["text"])
            if proposal := receipt.proposal:
                proposed += 1
                wanted = row["employee"], row["resource"]
                self.assertEqual((proposal.employee_id, proposal.resource), wanted, row["text"])
        self.assertGreaterEqual(proposed, 20)
