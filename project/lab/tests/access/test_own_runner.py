"""A learner's own loop, and the page that steps through a run."""

import re
import sys
import unittest
from unittest import mock

from project.lab.places import DOCS
from project.lab.tests.documents import blocks
from project.lab.tests.support import quay, scratch

REQUEST = "Tomas is locked out of the VPN"


class OwnRunnerTests(unittest.TestCase):
    def setUp(self):
        self.enterContext(mock.patch.object(sys, "path", sys.path[:]))
        self.folder = scratch(self)
        self.loop = self.folder / "my_loop.py"
        self.loop.write_text(blocks(DOCS / "own-agent.md", "python")[0])

    def access(self, *arguments):
        return quay("access", *arguments, "--db", self.folder / "access.db")

    def test_the_documented_loop_passes_the_cases_and_an_idle_one_fails_them(self):
        self.assertIn("30 of 30", quay("access", "cases", "--runner", self.loop).out)
        self.loop.write_text("def run(control): pass")
        ran = quay("access", "cases", "--runner", self.loop)
        self.assertEqual((ran.code, "\n0 of 30" in ran.out, "returned" in ran.out), (1, True, True))

    def test_a_resume_must_be_given_the_file_again(self):
        waiting = self.access("run", REQUEST, "--runner", self.loop, "--json").json
        resume = ["resume", "RUN-1", "--approve", waiting["proposal"]["proposal_digest"]]
        for wrong in ([], ["--runner", "agent"], ["--runner", self.folder / "other.py"]):
            ran = self.access(*resume, *wrong)
            self.assertEqual((ran.code, "my_loop.py" in ran.err), (2, True))
        self.assertEqual(
            self.access(*resume, "--runner", self.loop, "--json").json["reason"], "restored"
        )

        self.access("show", "RUN-1", "--html", self.folder / "run.html")
        page = (self.folder / "run.html").read_text("utf-8")
        choosers = re.findall(r"chosen by</dt><dd>(\w+)", page)
        self.assertEqual(choosers, ["your"] * 3 + ["code"] * 3 + ["your"] * 2 + ["code"])
        self.assertEqual(re.findall(r"(\d) of 10 steps", page), list("12333334566"))
        self.assertEqual(*re.findall(r"(\d+) of 4000 bytes", page)[-2:])

    def test_a_broken_file_is_explained(self):
        for text, said in {"def run(:": "SyntaxError", "x = 1": "run(control)"}.items():
            self.loop.write_text(text)
            ran = self.access("run", REQUEST, "--runner", self.loop)
            self.assertEqual((ran.code, said in ran.err), (2, True))
        self.assertFalse((self.folder / "access.db").exists())
        self.loop.write_text("def run(control):\n    print('hello')\n    1 / 0")
        receipt = self.access("run", REQUEST, "--runner", self.loop, "--json").json
        self.assertIn("line 3 raised ZeroDivisionError", receipt["detail"])
