"""The full-size race and the full exploration."""

import unittest

from project.lab.tests import test_file_store
from project.lab.tests.support import quay


class RaceTests(test_file_store.FaultCase):
    def test_six_processes_over_a_hundred_jobs(self):
        for _ in range(5):
            self.setUp()
            self.race(jobs=100)


class ExplorationTests(unittest.TestCase):
    def test_no_rule_breaks_under_any_tight_or_default_policy(self):
        for steps, attempts in [*((n, 2) for n in range(13)), (12, 0), (12, 1), (12, 3)]:
            ran = quay("explore", "--max-steps", steps, "--max-attempts", attempts, "--json")
            self.assertEqual((ran.code, ran.json["violations"]), (0, []))
