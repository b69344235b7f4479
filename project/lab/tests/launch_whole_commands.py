"""Whole commands that are too slow for the quick suite, and must work on every Python."""

import json
import os
import subprocess
import sys
import unittest

from project.access.world import World
from project.lab.cli.demo import DEMOS
from project.lab.cli.explore import BUGS
from project.lab.places import PACKAGE
from project.lab.tests import ROOT
from project.lab.tests.access.test_commands import TEXT
from project.lab.tests.support import python, quay, scratch


class DemoTests(unittest.TestCase):
    def test_each_demo_runs_from_any_folder_on_an_ascii_console(self):
        for number, name in DEMOS.items():
            ran = python(PACKAGE / f"{name}.py", cwd=scratch(self), PYTHONIOENCODING="ascii")
            self.assertEqual((ran.code, ran.err), (0, ""))
            self.assertLessEqual(max(map(len, ran.out.splitlines())), 80)
            if number == 5:  # Its keys are random, which is the fault that it shows.
                self.assertRegex(ran.out, "(?s)ORD-2 lands.*Rule 3")
            else:
                self.assertEqual(ran.out, quay("demo", number).out)


class ExplorerTests(unittest.TestCase):
    def test_every_planted_bug_is_found(self):
        self.assertGreaterEqual(len(BUGS), 6)
        for name in BUGS:
            ran = quay("explore", "--bug", name, "--max-attempts", 1)
            self.assertEqual(ran.code, 1, name)
            self.assertLessEqual(max(map(len, ran.out.splitlines())), 80)


class AccessTests(unittest.TestCase):
    @unittest.skipIf(os.name == "nt", "needs a POSIX pseudo-terminal")
    def test_approving_at_the_prompt(self):
        db = scratch(self) / "access.db"
        for typed, status in (("no", "revoked"), ("yes", "active")):
            ours, theirs = os.openpty()
            self.addCleanup(os.close, ours)
            self.addCleanup(os.close, theirs)
            os.write(ours, f"{typed}\n".encode())
            command = [sys.executable, "-m", "project", "access", "run", TEXT, "--db", db]
            subprocess.run(
                command, cwd=ROOT, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60
            )
            with World(db) as world:
                self.assertEqual(world.record("acme", "E-101", "payroll").status, status)

    def test_saved_results_compare_only_when_one_thing_differs(self):
        old, new = scratch(self), scratch(self)
        self.assertIn("30 of 30", quay("access", "cases", "--out", old).out)
        self.assertEqual(quay("access", "cases", "--out", old).code, 2)
        self.assertEqual(len(json.loads((old / "final_state.json").read_text())), 50)
        ran = quay("access", "cases", "--max-output-tokens", 1, "--out", new, "--json")
        self.assertEqual((ran.code, ran.json["passed_every_time"]), (1, 0))
        self.assertIn("What differs: model", quay("access", "compare", old, new).out)
        (new / "results.json").write_text(json.dumps({**ran.json, "tools_digest": "other"}))
        declined = quay("access", "compare", old, new)
        self.assertEqual((declined.code, declined.out), (1, ""))
        self.assertIn("both the tools and the model", declined.err)
