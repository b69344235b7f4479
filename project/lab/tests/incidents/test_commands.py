"""Module 4 from the command line."""

import unittest

from project.incidents.evaluation.layers import MAX_CHARACTERS
from project.lab.tests.support import quay, scratch


class CommandTests(unittest.TestCase):
    def test_a_file_is_read_however_it_was_saved_and_refused_past_the_limit(self):
        path = scratch(self) / "answer.md"
        for encoding in ("utf-8-sig", "utf-16"):
            path.write_text(
                "# Root cause\nCheckout\u2019s release.\nCPU hit 4.8%.", encoding, newline="\r\n"
            )
            result = quay("incident", "evaluate", "INC-001", path, "--json").json
            self.assertEqual((result["stance"], result["grounding"]["score"]), ("overclaimed", 0))
        shown = quay("incident", "evaluate", "INC-001", path, "--escalate").out
        self.assertIn("4.8% is misattached", shown)
        self.assertIn("stand-in", shown)
        path.write_text("x" * (MAX_CHARACTERS + 1))
        ran = quay("incident", "evaluate", "INC-001", path)
        self.assertEqual((ran.code, "100,000" in ran.err), (2, True))

    def test_the_command_says_that_it_used_the_stand_in(self):
        self.assertIn("stand-in", quay("incident", "run", "inc-002").out)
        ran = quay("incident", "run", "INC-002", "--max-output-tokens", 5, "--json")
        self.assertEqual((ran.code, ran.json["status"]), (1, "truncated"))
        self.assertIn("stand-in", ran.json["notice"])
        self.assertEqual(quay("incident", "show", "INC-009").code, 2)
