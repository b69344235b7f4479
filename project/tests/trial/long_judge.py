"""The judge is fair: it fails no controller too early, or for load. `.ci/trial` runs this."""

import os
import shutil
import subprocess
import sys
import unittest

from project.tests.support import quay
from project.tests.trial.mutants import FAULTS, REFERENCE
from project.tests.trial.slow_judge import stage_names, try_fault


class Fair(unittest.TestCase):
    def test_each_fault_passes_the_stages_before_its_own(self):
        stages = stage_names(self)
        for name, fault in FAULTS.items():
            earlier = stages[: stages.index(fault["fails"][0])]
            if earlier:
                with self.subTest(name):
                    ran = try_fault(self, name, earlier)
                    self.assertEqual(ran.code, 0, ran.out)

    def test_two_designs_pass_while_every_core_is_busy(self):
        self.assertTrue(shutil.which("node"), "this proof needs Node 20 or newer")
        all_passed = ["passed" for _ in stage_names(self)]
        spin = "import time\nend = time.time() + 900\nwhile time.time() < end: pass"
        for _ in range(2 * os.cpu_count()):
            hog = self.enterContext(subprocess.Popen([sys.executable, "-c", spin]))
            self.addCleanup(hog.kill)
        for program in ([REFERENCE], ["--", "node", REFERENCE.with_suffix(".js")]):
            ran = quay("trial", "--json", *program)
            self.assertEqual([row["status"] for row in ran.json["stages"]], all_passed, ran.out)
            self.assertEqual(ran.code, 0)
