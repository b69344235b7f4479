"""The explorer passes the real engine and fails each planted one."""

import unittest

from project.cli.explore import BUGS
from project.tests.support import quay


class ExplorerTests(unittest.TestCase):
    def test_the_real_engine_breaks_no_rule_and_reaches_every_ending(self):
        ran = quay("explore", "--max-attempts", 1, "--json")
        self.assertEqual((ran.code, ran.json["violations"]), (0, []))
        self.assertEqual(
            ran.json["untaken_edges"],
            ["ACTIVE -> ACTIVE", "RESERVED -> STOPPED", "REVIEW -> STOPPED"],
        )

    def test_every_planted_bug_is_found(self):
        self.assertGreaterEqual(len(BUGS), 6)
        for name in BUGS:
            ran = quay("explore", "--bug", name, "--max-attempts", 1)
            self.assertEqual(ran.code, 1, name)
            self.assertLessEqual(max(map(len, ran.out.splitlines())), 80)

    def test_a_race_is_told_by_its_shortest_schedule(self):
        schedule = quay("explore", "--bug", "stale-write-accepted", "--json").json["schedule"]
        self.assertEqual([event["who"] for event in schedule], ["A", "B", "A", "B"])
