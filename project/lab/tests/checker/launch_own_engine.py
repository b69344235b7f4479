"""The explorer cannot be fooled by the engine that it is judging."""

import ast
import signal
import unittest

from project.lab.checker.anchors import edit
from project.lab.checker.explorer.own_engine import advice_on
from project.lab.checker.starters import starters
from project.lab.places import PACKAGE, SOLUTIONS
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.support import needs_solutions, quay, scratch

SOLUTION = SOLUTIONS / "module2" / "my_engine.py"
SUBCLASS = "from project.engine import *\nclass Mine(Engine):\n"
REFUSE = "(self, *_, **__): raise IllegalTransition"


class OwnEngineTests(unittest.TestCase):
    def explore(self, source, *flags):
        path = scratch(self) / "mine.py"
        path.write_text(source, encoding="utf-8")
        return quay("explore", "--engine", path, "--max-attempts", 1, *flags)

    def test_an_edited_copy_of_the_lesson_is_judged_by_the_explorers_own_table(self):
        source = (PACKAGE / "engine.py").read_text("utf-8")
        self.assertEqual(self.explore(source).code, 0)
        loosened = source + "\nPHASES['STOPPED'] = {'ACTIVE'}\n"
        loosened += "Engine.recover = lambda self, i: self.transition(self.store.get(i), 'ACTIVE')"
        self.assertEqual(self.explore(loosened).code, 1)

    def test_an_engine_that_does_too_little_or_crashes_fails(self):
        for body, broken in [
            (f"def plan{REFUSE}\n def invoke{REFUSE}\n def recover{REFUSE}", "reaches REVIEW"),
            (f"def simulate{REFUSE}", "reaches SIMULATED"),
            (f"def start{REFUSE}", "start stores a job"),
            ("def plan(self, i): 1 / 0", "mine.py line 3 raised ZeroDivisionError"),
            ("def plan(self, i):\n  while True: self.store.get(i)", "within 20 accesses"),
            (
                "def plan(self, i): self.store.save({'request_id': i, 'phase': 'ACTIVE'}, 0)",
                "keeps the keys",
            ),
        ]:
            ran = self.explore(f"{SUBCLASS} {body}", "--json")
            self.assertEqual(ran.code, 1)
            self.assertRegex("\n".join(ran.json["violations"]), broken)
        self.assertEqual([self.explore(source).code for source in ("(", "x = 1")], [2, 2])

    def test_the_time_limit_holds_whether_or_not_ctrl_c_is_ignored(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        spin = f"{SUBCLASS} def plan(self, i):\n  for _ in range(10**9): pass"
        for handler in (signal.SIG_IGN, signal.default_int_handler):
            signal.signal(signal.SIGINT, handler)
            ran = self.explore(spin, "--timeout", 0.05)
            self.assertEqual((ran.code, "endless loop" in ran.err), (1, True))
            self.assertIs(signal.getsignal(signal.SIGINT), handler)

    @needs_solutions
    def test_each_mistake_in_the_exercise_is_found(self):
        for within, find, replace, broken in [
            ("plan", 'job["steps"] + 1', 'job["steps"]', "costs 1 step"),
            (
                "plan",
                "self._ask_planner(job)",
                '"draft" if job["fact"] else "lookup"',
                "never moves",
            ),
            ("invoke", 'job["steps"] + 2', 'job["steps"] + 1', "steps <= the limit"),
            ("invoke", 'job["steps"] + 2', 'job["steps"] + 4', "some schedule reaches"),
            ("invoke", 'outcome == "temporary_failure"', "True", "exhibit_not_found"),
            ("invoke", "try_lookup(..., ...)", 'Fact("EX-001", 1924, "CAT-v1:EX-001")', "no fact"),
        ]:
            tree = ast.parse(SOLUTION.read_bytes())
            edit(tree, f"MyEngine.{within}", find, replace)
            violations = self.explore(ast.unparse(tree), "--json").json["violations"]
            self.assertIn(broken, str(violations))
            self.assertTrue(advice_on(violations[0]), violations)

    def test_the_exercise_wants_methods_of_the_learners_own(self):
        for source, status in [
            (starters()["module2/my_engine.py"], "not_started"),
            (SUBCLASS + " def plan(self, i): return super().plan(i)", "failed"),
        ]:
            folder = write_folder(scratch(self), {"module2/my_engine.py": source.encode()})
            (row,) = quay("check", folder, "--exercise", "m2-engine", "--json").json["exercises"]
            self.assertEqual(row["status"], status, row)
