"""The explorer passes the real engine and fails each planted one."""

import unittest

from project.lab.tests.support import quay


class ExplorerTests(unittest.TestCase):
    def test_the_real_engine_breaks_no_rule_and_reaches_every_ending(self):
        ran = quay("explore", "--max-attempts", 1, "--json")
        self.assertEqual((ran.code, ran.json["violations"]), (0, []))
        self.assertEqual(
            ran.json["untaken_edges"],
            ["ACTIVE -> ACTIVE", "RESERVED -> STOPPED", "REVIEW -> STOPPED"],
        )

    def test_a_race_is_told_by_its_shortest_schedule(self):
        schedule = quay("explore", "--bug", "stale-write-accepted", "--json").json["schedule"]
        self.assertEqual([event["who"] for event in schedule], ["A", "B", "A", "B"])
