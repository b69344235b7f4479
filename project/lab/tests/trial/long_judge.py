"""Each fault is caught, and no controller fails too early or for load. `.ci/trial` runs this."""

import os
import shutil
import subprocess
import sys
import unittest

from project.lab.tests.support import quay
from project.lab.tests.trial.mutants import FAULTS, REFERENCE
from project.lab.tests.trial.slow_judge import check_fault, stage_names


class Fair(unittest.TestCase):
    def test_each_fault_first_fails_in_its_own_stage_with_its_own_breach(self):
        self.assertGreaterEqual(len(FAULTS), 20)
        stages = stage_names(self)
        for name, fault in FAULTS.items():
            with self.subTest(name):
                check_fault(self, name, stages[: stages.index(fault["fails"][0]) + 1])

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
