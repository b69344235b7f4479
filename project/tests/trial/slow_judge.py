"""The judge is sharp: each faulty controller fails its own stage. long_judge.py has the rest."""

import contextlib
import sys
import tomllib
import unittest

from project.support.places import PACKAGE
from project.tests.support import quay, scratch
from project.tests.trial.mutants import FAULTS, write_mutant

BREACHES = tomllib.loads((PACKAGE / "trial/museum/breaches.toml").read_text("utf-8"))["breach"]


def stage_names(test):
    """In order. A controller that does nothing fails the first, and the rest are only listed."""
    silent = scratch(test) / "silent.py"
    silent.touch()
    return [row["name"] for row in quay("trial", silent, "--json").json["stages"]]


def try_fault(test, name, stages):
    flags = [word for stage in stages for word in ("--stage", stage)]
    test.enterContext(contextlib.chdir(scratch(test)))  # A search saves its failure there.
    # -S saves time at each of some thousands of launches.
    return quay("trial", *flags, "--", sys.executable, "-S", write_mutant(scratch(test), name))


def unwrapped(text):
    return "".join(text.split())


class Sharp(unittest.TestCase):
    def test_every_stage_has_a_fault(self):
        self.assertGreaterEqual(len(FAULTS), 20)
        self.assertEqual({fault["fails"][0] for fault in FAULTS.values()}, set(stage_names(self)))

    def test_each_fault_fails_its_own_stage_with_its_own_breach(self):
        for name, fault in FAULTS.items():
            with self.subTest(name):
                stage, breach = fault["fails"]
                ran = try_fault(self, name, [stage])
                shown = unwrapped(ran.out)
                hinted = [key for key, (_, hint) in BREACHES.items() if unwrapped(hint) in shown]
                self.assertEqual((ran.code, hinted), (1, [breach]), ran.out)
