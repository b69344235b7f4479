"""The judge is fair and sharp: right controllers pass under load, and each fault is caught."""

import os
import shutil
import subprocess
import sys
import unittest

from project.tests.support import quay, scratch
from project.tests.trial.mutants import FAULTS, REFERENCE, write_mutant
from project.trial.judge import run_stages
from project.trial.launch import python_file
from project.trial.stages import STAGES


class FairAndSharp(unittest.TestCase):
    def test_each_fault_passes_the_earlier_stages_and_fails_its_own(self):
        self.assertGreaterEqual(len(FAULTS), 20)
        self.assertEqual({fault["fails"][0] for fault in FAULTS.values()}, set(STAGES))
        for name, fault in FAULTS.items():
            with self.subTest(name):
                program = python_file(write_mutant(scratch(self), name))
                failed = [r for r in run_stages(program, list(STAGES)) if r.failures]
                found = [[r.name, r.failures[0].breach.name] for r in failed]
                self.assertEqual(found, [fault["fails"]])

    def test_two_designs_pass_while_every_core_is_busy(self):
        self.assertTrue(shutil.which("node"), "this proof needs Node 20 or newer")
        spin = "import time\nend = time.time() + 900\nwhile time.time() < end: pass"
        for _ in range(2 * os.cpu_count()):
            hog = self.enterContext(subprocess.Popen([sys.executable, "-c", spin]))
            self.addCleanup(hog.kill)
        for program in ([REFERENCE], ["--", "node", REFERENCE.with_suffix(".js")]):
            ran = quay("trial", *program)
            self.assertEqual((ran.code, ran.out.count("passed")), (0, len(STAGES)), ran.out)
