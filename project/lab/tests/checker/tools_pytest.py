"""With pytest installed: its tests are judged, and it runs ours from the top of a clone."""

import shutil
import subprocess
import sysconfig
import unittest

from project.lab.tests import ROOT
from project.lab.tests.checker.launch_fairness import BOUNDS, RUN, judge
from project.lab.tests.support import quay, scratch

TABLE = """import pytest
@pytest.mark.parametrize("year, stops", [(1000, False), (2100, False), ({}, True)])
def test_edges(year, stops, run, tmp_path): assert (run(year).draft is None) == stops
"""
CONFTEST = f"import pytest\n{RUN}@pytest.fixture(name='run')\ndef runner(): return run"
RAISES = """from pytest import raises
from workflow import *
def test_it():
    w = Workflow(); w.run(Request("A", "EX-001", 1927))
    with raises(RequestConflict): w.run(Request("A", "EX-001", 1927, "x"))
    assert w.tool.calls == 1 and w.run(Request("B", "EX-001", 1927, "x"))
"""


class WithPytest(unittest.TestCase):
    def test_marks_fixtures_and_raises_are_judged_on_their_merits(self):
        cases = [
            ("m1-bounds", {BOUNDS: TABLE.format(2101), "conftest.py": CONFTEST}, "catch 3 of 3"),
            (
                "m1-bounds",
                {BOUNDS: TABLE.format(3000), "module1/conftest.py": CONFTEST},
                "catch 2 of 3",
            ),
            (
                "m1-bounds",
                {BOUNDS: TABLE.format(2000), "conftest.py": CONFTEST},
                "fails on the real code",
            ),
            ("m1-bounds", {BOUNDS: TABLE.format(2101)}, "fixture 'run' not found"),
            ("m1-conflict", {"module1/test_conflict.py": RAISES}, "catch 3 of 3"),
        ]
        for case, verdict in zip(cases, judge(self, [case[:2] for case in cases]), strict=True):
            self.assertIn(case[2], verdict.message)

    def test_bare_pytest_runs_a_workbook_the_solutions_and_the_suite(self):
        clone = scratch(self) / "clone"
        shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "workbook", "__pycache__"))
        quay("init", clone / "workbook")
        (clone / "workbook/module1/test_conflict.py").write_text(RAISES)
        for where in (["workbook"], ["solutions"], []):
            command = [shutil.which("pytest", path=sysconfig.get_path("scripts")), "-q", *where]
            ran = subprocess.run(command, cwd=clone, capture_output=True, text=True)
            self.assertEqual(ran.returncode, 0, ran.stdout[-3000:])
