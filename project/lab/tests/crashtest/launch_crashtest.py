"""`quay crashtest` with real processes, one schedule at a time. slow_crashtest.py plays more."""

import unittest
from xml.etree import ElementTree

from project.lab.tests.crashtest.agents import FAULT, FIX, edit, example
from project.lab.tests.support import quay

KILL = "kill-landed/payments.POST.refunds-1"


class ReplayTests(unittest.TestCase):
    def test_the_example_pays_twice_until_one_line_is_mended(self):
        folder = example(self)
        ran = quay("crashtest", "--replay", KILL, "--html", "a.html", "--junit", "a.xml")
        self.assertEqual(ran.code, 1, ran.err)
        failure = ElementTree.parse("a.xml").find("testcase/failure")
        for text in (ran.out, failure.text, (folder / "a.html").read_text("utf-8")):
            self.assertRegex(text, r"(?s)refunds: 2, where.*key\s+A\s+and\s+the\s+second\s+key\s+B")
        edit(folder / "agent.py", FAULT, FIX)
        found = quay("crashtest", "--replay", KILL, "--json").json
        whole = {"status": "passed", "clean": {"refunds": 1}, "model_varied": True}
        row = {"name": KILL, "status": "passed", "effects": {"refunds": 1}}
        self.assertEqual(
            (found | whole, found["schedules"]), (found, [found["schedules"][0] | row])
        )
        self.assertEqual(found["fields"], {"refunds": ["amount", "ticket"]})

    def test_a_service_that_will_not_start_is_the_set_ups_fault(self):
        (example(self) / "fake_service.py").write_text("raise SystemExit('no database')")
        ran = quay("crashtest")
        self.assertEqual((ran.code, ran.out), (2, ""))
        self.assertRegex(ran.err, r"(?s)service payments ended, with code 1.*\| no database")
