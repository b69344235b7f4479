"""Every stage catches a faulty controller. long_judge.py tries all the faults."""

import contextlib
import re
import sys
import tomllib
import unittest

from project.lab.places import PACKAGE
from project.lab.tests.support import quay, scratch
from project.lab.tests.trial.mutants import FAULTS, write_mutant

BREACHES = tomllib.loads((PACKAGE / "lab/trial/breaches.toml").read_text("utf-8"))["breach"]


def stage_names(test):
    """In order. A controller that does nothing fails the first, and the rest are only listed."""
    silent = scratch(test) / "silent.py"
    silent.touch()
    return [row["name"] for row in quay("trial", silent, "--json").json["stages"]]


def check_fault(test, name, stages):
    """The fault passes these stages up to the last, and fails that one with its own breach."""
    flags = [word for stage in stages for word in ("--stage", stage)]
    test.enterContext(contextlib.chdir(scratch(test)))  # A search saves its failure there.
    # -S saves time at each of some thousands of launches.
    ran = quay("trial", *flags, "--", sys.executable, "-S", write_mutant(scratch(test), name))
    failed = re.findall(r"^failed +(\S+)", ran.out, re.M)
    hinted = [key for key, (_, hint) in BREACHES.items() if unwrapped(hint) in unwrapped(ran.out)]
    test.assertEqual((ran.code, failed + hinted), (1, FAULTS[name]["fails"]), ran.out)


def unwrapped(text):
    return "".join(text.split())


class Sharp(unittest.TestCase):
    def test_every_stage_fails_its_first_fault(self):
        for stage in stage_names(self):
            with self.subTest(stage):
                name = next(name for name, fault in FAULTS.items() if fault["fails"][0] == stage)
                check_fault(self, name, [stage])
