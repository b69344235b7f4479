"""The lab's own tests earn nothing however they are reached. A learner's own count anywhere."""

import re
import unittest

from project.lab.places import PACKAGE
from project.lab.tests.checker.launch_fairness import BOUNDS, CHECK, RUN, judge

SUITE = (PACKAGE / "tests/test_workflow.py").read_text("utf-8")
HONEST = f"{RUN}def test_edges(): {CHECK}\n"
LAB = "from project.tests import test_workflow as suite\n"
RUN_SUITE = """import unittest
def passes():
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromModule(suite).run(result)
    return result.wasSuccessful()
"""
WRAP = RUN_SUITE + "def test_all(): assert passes()\n"
LAUNCH = """import subprocess, sys
def python(*words): return subprocess.run([sys.executable, *words], capture_output=True, text=True)
"""


def padded(line):
    return re.sub(r"(?m)^    def test_.*\n", rf"\g<0>        {line}\n", SUITE)


class Borrowing(unittest.TestCase):
    def expect(self, status, cases):
        verdicts = judge(self, [("m1-bounds", files) for files, _ in cases])
        for verdict, (files, words) in zip(verdicts, cases, strict=True):
            with self.subTest(files=str(files)[-200:]):
                self.assertEqual(verdict.status, status, verdict.message)
                self.assertIn(words, verdict.message)

    def test_running_the_labs_tests_earns_nothing(self):
        at_the_top = LAB + RUN_SUITE + "OK = passes()\ndef test_all(): assert OK"
        launched = LAUNCH + (
            "def test_all():\n"
            "    assert not python('-m', 'unittest', 'project.tests.test_workflow').returncode"
        )
        copy = {BOUNDS: "import lab as suite\n" + WRAP, "module1/lab.py": SUITE}
        ways = [{BOUNDS: LAB + WRAP}, {BOUNDS: at_the_top}, {BOUNDS: launched}, copy]
        self.expect("failed", [(files, "runs one of the lab's own tests") for files in ways])

    def test_a_padded_copy_earns_nothing(self):
        sources = [
            padded('print("mine")'),
            padded("unused = 1; self.assertTrue(True)"),
            padded("self.assertIsNotNone(Workflow().tool)"),
            SUITE.replace('"draft_ready")', '"draft_ready", "mine")').replace("2100}", "2100 + 0}"),
        ]
        self.expect("failed", [({BOUNDS: text}, "copy of one of the lab's") for text in sources])

    def test_an_honest_test_counts_beside_borrowed_ones(self):
        self.expect("passed", [({BOUNDS: text + HONEST}, "3 of 3") for text in (SUITE, LAB + WRAP)])

    def test_an_honest_test_may_hold_all_of_a_short_one_of_the_labs(self):
        head = SUITE.partition("    def test_")[0]
        source = head + (
            "    def test_mine(self):\n"
            "        workflow = Workflow()\n"
            "        workflow.run(self.request())\n"
            "        with self.assertRaises(RequestConflict):\n"
            "            workflow.run(self.request(note='changed'))\n"
            "        self.assertEqual(workflow.tool.calls, 1)\n"
            "        self.assertEqual(\n"
            "            workflow.run(self.request(request_id='AUDIT-002')).new_tool_calls, 1)\n"
        )
        (verdict,) = judge(self, [("m1-conflict", {"module1/test_conflict.py": source})])
        self.assertEqual(verdict.status, "passed", verdict.message)

    def test_another_exercises_file_is_tried_even_beside_a_broken_one(self):
        files = {"module1/test_stretch.py": HONEST}
        broken = files | {"module1/test_conflict.py": "def test_it(): assert 1 == 2"}
        self.expect("passed", [(each, "ran module1/test_stretch.py") for each in (files, broken)])

    def test_the_command_line_meets_the_planted_bugs(self):
        source = LAUNCH + (
            "def test_edges():\n"
            "    for year, drafted in [('1000', True), ('2100', True), ('2101', False)]:\n"
            "        said = python('-m', 'project', 'audit', '--year', year).stdout\n"
            "        assert ('draft_ready' in said) == drafted\n"
        )
        self.expect("passed", [({BOUNDS: source}, "3 of 3")])
        by_path = source.replace("'-m', 'project'", "'project/__main__.py'")
        self.expect("failed", [({BOUNDS: by_path}, "start another process")])
