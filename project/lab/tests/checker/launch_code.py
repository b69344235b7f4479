"""A learner's code, judged by an author's groups of tests."""

import unittest
from dataclasses import replace

from project.lab.checker.exercises import Exercise, Group
from project.lab.checker.intake.workbook import Submission
from project.lab.tests.checker.classroom import checked, write_folder
from project.lab.tests.support import scratch

TESTS = """
import unittest
from helpers import TWO
from sums import half

class Even(unittest.TestCase):
    def test_two(self):
        self.assertEqual(half(TWO), 1)
    def test_zero(self):
        if half(0) != 0:
            self.fail("half(0)\\n  was called\\nand was not 0")
    def test_four(self):
        for number in (4, 8):
            with self.subTest(number=number):
                self.assertEqual(half(number), number / 2)

class Odd(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.found = half(3)
    def test_three(self):
        self.assertEqual(self.found, 1.5, "secret")
"""
STARTER = "def half(number):\n    raise NotImplementedError\n"


def unless(number, statement):
    return f"def half(n):\n    if n == {number}:\n        {statement}\n    return n / 2\n"


class CodeTests(unittest.TestCase):
    def judged(self, code, tests=TESTS, seconds=10, **helpers):
        files = {"checks.py": tests, "sums.py": STARTER, "helpers.py": "TWO = 2"}
        folder = write_folder(scratch(self), {name: text.encode() for name, text in files.items()})
        even = Exercise("even", 1, "code", "", "", [], "sums.py", starter="sums.py")
        even = replace(
            even,
            tests="checks.py",
            groups=[Group("Even", "Divide.", tests="checks.py")],
            folder=folder,
        )
        odd = replace(even, id="odd", groups=[Group("Odd", hidden=True, tests="checks.py")])
        work = {f"module1/{name}.py": text.encode() for name, text in helpers.items()}
        work["module1/sums.py"] = code.encode()
        return checked([even, odd], Submission("x", work), seconds=seconds)

    def test_right_code_passes_with_a_helper_named_as_the_authors_is(self):
        even, odd = self.judged("from helpers import half", helpers=unless(9, "pass"))
        self.assertEqual((even.status, even.score, odd.score), ("passed", (3, 3), (1, 1)))

    def test_the_starter_is_not_started(self):
        self.assertEqual({v.status for v in self.judged(f"# hm\n{STARTER}")}, {"not_started"})

    def test_one_bad_case_costs_one_test_and_says_why(self):
        for number, statement, told in [
            (0, "return 1", "test_zero fails:\nhalf(0)\n  was called\nand was not 0\nDivide."),
            (0, "1 / n", "At sums.py line 3: 1 / n"),
            (0, "assert n", "At sums.py line 3: assert n"),
            (0, "input()", "nobody to answer"),
            (0, "raise SystemExit(0)", "sys.exit()"),
            (0, "raise __import__('unittest').SkipTest('no')", "skipped"),
            (0, "__import__('os')._exit(0)", "ended early"),
            (0, "print('x' * 2_000_000)", "Too much output"),
            (8, "return 0", "(number=8) 0 != 4.0"),
        ]:
            even, odd = self.judged(unless(number, statement))
            self.assertEqual((even.status, even.score, odd.status), ("failed", (2, 3), "passed"))
            self.assertIn(told, even.message)

    def test_an_endless_loop_leaves_the_other_exercise_alone(self):
        even, odd = self.judged(unless(0, "while True: pass"), seconds=4)
        self.assertIn("an endless loop?) while running test_zero", even.message)
        self.assertEqual((even.score, odd.status), ((2, 3), "passed"))

    def test_two_stops_fail_the_rest_of_a_group(self):
        even, _ = self.judged("import os\ndef half(n): return n / 2 if n > 2 else os._exit(0)")
        self.assertEqual((even.score, even.repeatable), ((0, 3), False))
        self.assertIn("Also failing in Even: test_zero, test_four.", even.message)

    def test_a_failed_tear_down_costs_one_test(self):
        tests = TESTS.replace("class Odd", "    def tearDownClass(): half(None)\nclass Odd")
        even, _ = self.judged(unless(9, "pass"), tests)
        self.assertEqual((even.status, even.score), ("failed", (2, 3)))

    def test_a_file_that_cannot_be_imported_fails_everything(self):
        for code, told in [
            ("x = 1\ndef half(:", "At sums.py line 2"),
            ("import os\nos._exit(3)", "while importing sums.py"),
        ]:
            for verdict in self.judged(code):
                self.assertEqual(verdict.status, "failed")
                self.assertIn(told, verdict.message)

    def test_a_hidden_group_keeps_its_reasons_from_the_learner(self):
        for statement, reason in [("return 1", "secret"), ("{}[n]", "KeyError")]:
            _, odd = self.judged(unless(3, statement))
            self.assertEqual(odd.score, (0, 1))
            self.assertNotIn(reason, odd.message)
            self.assertIn(reason, odd.withheld)

    def test_a_missing_name_is_told_unless_only_a_hidden_group_asks_for_it(self):
        even, odd = self.judged("def halve(n): pass")
        self.assertIn("cannot import name 'half'", even.message)
        self.assertEqual(
            (odd.mark(1), "half" in odd.message, "half" in odd.withheld), (0, False, True)
        )

    def test_the_authors_mistake_is_not_the_learners_failure(self):
        right = unless(9, "pass")
        for tests, statuses in [
            (f"import nowhere\n{TESTS}", ["not_checked", "not_checked"]),
            (TESTS.replace("class Odd", "class Other"), ["passed", "not_checked"]),
        ]:
            self.assertEqual([v.status for v in self.judged(right, tests)], statuses)
