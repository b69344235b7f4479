"""Learners' tests, run in real child processes."""

import ast
import sys
import textwrap
import unittest
from unittest import mock

from project import engine
from project.lab.checker.anchors import edit
from project.lab.checker.bugs import planted
from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import Submission
from project.lab.places import PACKAGE
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.support import quay, scratch

HEAD = "import os, sys, unittest\nfrom workflow import Request, Workflow\n"
CORRECT = """
reasons = [Workflow().run(Request("A", "EX-001", y)).result.reason for y in (1000, 2100, 2101)]
assert reasons == ["draft_ready", "draft_ready", "invalid_observed_year"]
"""


def one_test(body, before="", decorator=""):
    method = f"    {decorator}\n    def test_it(self):\n{textwrap.indent(body, ' ' * 8)}\n"
    return f"{HEAD}{before}\nclass T(unittest.TestCase):\n{method}"


def judge(*sources, exercise="m1-bounds", path="module1/test_bounds.py", seconds=10):
    submissions = [Submission("x", {path: source.encode()}) for source in sources]
    return [
        row[0] for row in check_all(lab_course().select(exercise_id=exercise), submissions, seconds)
    ]


BUGS = {bug.name: bug for exercise in lab_course().select() for bug in exercise.bugs}


class LearnerTests(unittest.TestCase):
    def test_correct_tests_pass_in_any_style_or_spelling(self):
        helper = f"def verify():{textwrap.indent(CORRECT, '    ')}"
        dotted = CORRECT.replace("Workflow", "project.workflow.Workflow")
        sources = [one_test("verify()", helper), one_test(dotted, "import project.workflow")]
        for place in (PACKAGE, PACKAGE.parent):  # A path to the real lab does not hide the bugs.
            sources.append(f"import sys\nsys.path.insert(0, {str(place)!r})\n{one_test(CORRECT)}")
        found = judge(*sources)
        self.assertEqual([verdict.status for verdict in found], ["passed"] * 4, found)

    def test_helpers_decorators_and_a_copy_of_the_lesson_do_no_harm(self):
        wrap = b"def wrap(test):\n    return lambda self: test(self)"
        source = one_test(CORRECT, "from Helpers import wrap", "@wrap").encode()
        files = {"test_bounds.py": source, "Helpers.py": wrap, "workflow.py": b"old = 1"}
        folder = write_folder(scratch(self) / "module1", files).parent
        ran = quay("check", folder, "--exercise", "m1-bounds")
        self.assertEqual(ran.code, 0, ran.out)

    def test_tests_that_a_factory_made_count(self):
        check = (
            "def check(case, year, drafted):\n"
            "    result = Workflow().run(Request('A', 'EX-001', year)).result\n"
            "    assert bool(result.draft) == drafted\n"
            "class T(unittest.TestCase): pass\n"
        )
        fill = (
            "for y, d in [(1000, True), (2100, True), (2101, False)]:\n"
            "    setattr(T, f'test_{y}', MAKE(y, d))\n"
        )
        factory = "def {0}(y, d):\n def test({1}): check({1}, y, d)\n return test\nMAKE = {0}\n"
        makers = [
            factory.format("make", "self"),
            factory.format("test_for", "case"),
            "MAKE = lambda y, d: lambda self: check(self, y, d)\n",
            "from functools import partialmethod\nMAKE = lambda *a: partialmethod(check, *a)\n",
        ]
        for found in judge(*(HEAD + check + maker + fill for maker in makers)):
            self.assertEqual(found.message, "Your tests pass, and catch 3 of 3 planted bugs.")

    def test_code_and_its_data_are_read_as_python_reads_them(self):
        invisible = "assert list(map(ord, '\u200b\u00a0\ufeff')) == [0x200B, 0xA0, 0xFEFF]"
        data = "assert len(open(os.path.dirname(__file__) + '/note.txt').read()) == 1"
        sources = [f"{HEAD}{line}\n{one_test(CORRECT)}".encode() for line in (invisible, data)]
        russian = f"# coding: koi8-r\nassert ord('\u0436') == 0x436\n{one_test(CORRECT)}"
        note = {"module1/note.txt": "\u200b".encode()}
        books = [
            Submission("x", {"module1/test_bounds.py": source, **note})
            for source in (*sources, russian.encode("koi8-r"))
        ]
        for (found,) in check_all(lab_course().select(exercise_id="m1-bounds"), books):
            self.assertEqual(found.status, "passed", found.message)

    def test_a_folder_of_helpers_is_imported_afresh_for_each_bug(self):
        files = {"module1/lib/tools.py": f"{HEAD}def verify():{textwrap.indent(CORRECT, ' ')}"}
        files["module1/test_bounds.py"] = one_test("tools.verify()", "from lib import tools")
        work = Submission("x", {path: text.encode() for path, text in files.items()})
        ((found,),) = check_all(lab_course().select(exercise_id="m1-bounds"), [work])
        self.assertEqual(found.status, "passed", found.message)

    def test_a_store_bug_reaches_an_engine_imported_by_its_bare_name(self):
        source = solutions()["module2/test_stale.py"].decode().replace("project.engine", "engine")
        (found,) = judge(source, exercise="m2-stale", path="module2/test_stale.py")
        self.assertEqual(found.status, "passed", found.message)

    def test_a_surviving_bug_gets_its_hint(self):
        (found,) = judge(one_test(CORRECT.replace("2101", "3000")))
        self.assertEqual((found.status, found.survivors), ("failed", ["year-2101-accepted"]))
        self.assertIn(BUGS["year-2101-accepted"].hint, found.message)

    def test_accidents_never_pass_and_are_named(self):
        cases = [
            (one_test("assert True").replace("(self)", "()"), r"needs \(self\)"),
            (one_test("assert True\ndef test_in(self): assert 1"), r"Tests that ran: test_it\."),
            (one_test("assert input()"), r"input\(\)"),
            (one_test("assert os._exit(0)"), "os._exit.*test_it"),
            (one_test("assert sys.exit(0)"), "SystemExit"),
            (one_test("raise KeyboardInterrupt"), "test_it fails on the real code: Keyboard"),
            (one_test("assert ("), "(?s)SyntaxError.*line 7"),
            (one_test("while True: assert not print('x' * 9999)"), "Too much output"),
            (one_test(CORRECT, decorator="@unittest.skip('later')"), "No test ran"),
            (one_test(f"self.skipTest('later'){CORRECT}"), "No test ran"),
            (one_test("Workflow().run(Request('A', 'EX-001', 1000))"), "catch 0 of 3"),
            (one_test("self.assertEqual(1, 2)"), "(?s)fails on the real code.*line 7: self.assert"),
            (one_test(CORRECT) + "    def tearDownClass(): 1 / 0", "tearDownClass fails.*ZeroDiv"),
            (one_test(CORRECT) + "    def setUpClass(): 1 / 0", "setUpClass fails.*ZeroDivision"),
            ("from project.tests.test_workflow import *", "own tests are not here"),
            (one_test("assert not hasattr(sys, 'x')\nsys.x = 1"), "when it is run again"),
        ]
        for found, (_, pattern) in zip(judge(*(source for source, _ in cases)), cases, strict=True):
            self.assertEqual((found.status, found.mark(3)), ("failed", 0), pattern)
            self.assertRegex(found.message, pattern)

    def test_each_run_has_fresh_folders(self):
        untidy = "import tempfile\nos.mkdir('made')\nos.mkdir(tempfile.gettempdir() + '/too')"
        weak, right = judge(one_test(untidy), one_test(untidy + CORRECT))
        self.assertEqual((weak.score, right.score), ((0, 3), (3, 3)))

    def test_a_bug_reaches_a_python_that_a_test_starts(self):
        audit = "[sys.executable, '-m', 'project', 'audit', '--year', '2101']"
        body = f"assert b'invalid_obs' in subprocess.run({audit}, capture_output=True).stdout"
        (found,) = judge(one_test(body, "import subprocess"))
        self.assertEqual(found.score, (1, 3), found.message)
        self.assertNotIn("year-2101-accepted", found.survivors)

    def test_a_test_that_a_bug_crashes_has_caught_it(self):
        (found,) = judge(
            one_test(
                CORRECT.replace("assert reasons ==", "0 if reasons ==")[:-1] + " else os._exit(1)"
            )
        )
        self.assertEqual((found.status, found.repeatable), ("passed", False), found.message)

    def test_a_stop_that_does_not_happen_again_is_no_catch(self):
        runs = str(scratch(self) / "runs")
        body = f"with open({runs!r}, 'a') as file: file.write('x')\n"
        body += f"if os.path.getsize({runs!r}) == 3: os._exit(1)"  # with the first bug
        (found,) = judge(one_test(body))
        self.assertEqual((found.score, found.repeatable), ((0, 3), True), found.message)

    def test_each_bug_reaches_the_command_line_in_the_tests_own_process(self):
        body = (
            "for year, drafts in [(1000, True), (2100, True), (2101, False)]:\n"
            "    with contextlib.redirect_stdout(io.StringIO()) as out:\n"
            "        main(['audit', '--year', str(year)])\n"
            "    assert ('invalid_obs' not in out.getvalue()) == drafts"
        )
        imports = "import contextlib, io\nfrom project.lab.cli.main import main"
        (found,) = judge(one_test(body, imports))
        self.assertEqual(found.status, "passed", found.message)

    @unittest.skipUnless(sys.platform == "linux", "other systems lack some of these limits")
    def test_memory_and_files_are_limited_as_they_grow(self):
        log = "with open('log', 'wb') as log:\n    while True: log.write(bytes(10**6))"
        many = (
            "for n in range(99):\n    with open(str(n), 'wb') as f: f.truncate(10**7)\nwhile 1: 0"
        )
        for body, told in [
            ("bytearray(2 * 10**9)", "limit on memory is 1,000,000,000"),
            (log, "limit on a file is 50,000,000"),
            (many, "Too much was written .* while running test_it"),
        ]:
            (found,) = judge(one_test(body))
            self.assertEqual((found.status, found.mark(1)), ("failed", 0))
            self.assertRegex(found.message, told)

    def test_a_fault_of_the_machine_earns_no_mark(self):
        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=4096)):
            found = judge(one_test(CORRECT))
        found += judge(one_test("raise OSError(__import__('errno').ENOSPC, 'full')"))
        for verdict in found:
            self.assertEqual((verdict.status, verdict.mark(1)), ("not_checked", None))
            self.assertIn("full", verdict.doubt)

    def test_one_exercises_accident_leaves_the_next_alone(self):
        patching = CORRECT + "import workflow; workflow.fingerprint = lambda *_: ''"
        sources = [(one_test("assert os._exit(0)"), "failed"), (one_test(patching), "passed")]
        for source, status in sources:
            work = Submission("x", {**solutions(), "module1/test_bounds.py": source.encode()})
            (row,) = check_all(
                [e for e in lab_course().select([1]) if e.bugs and not e.stretch], [work]
            )
            self.assertEqual([verdict.status for verdict in row], [status, "passed"])

    def test_an_endless_loop_meets_the_time_limit(self):
        (found,) = judge(one_test("while True: assert True"), seconds=0.5)
        self.assertEqual(found.status, "failed")
        self.assertIn("endless loop", found.message)


class PlantingTests(unittest.TestCase):
    def test_every_bug_applies_to_the_current_source(self):
        for bug in BUGS.values():
            self.assertTrue(compile(bug.source(), bug.name, "exec"))

    def test_a_planted_bug_leaves_nothing_behind(self):
        with planted(BUGS["shortcut-in-phases"]):
            from project import engine as buggy
        from project import engine as afterwards

        self.assertIn("APPROVED_FOR_SIMULATION", buggy.PHASES["ACTIVE"])
        self.assertIs(afterwards, engine)
        self.assertNotIn("APPROVED_FOR_SIMULATION", engine.PHASES["ACTIVE"])

    def test_a_bug_survives_new_comments_and_layout(self):
        for bug in BUGS.values():
            text = (PACKAGE / bug.file).read_text("utf-8")
            tree = ast.parse(ast.unparse(ast.parse(text)))  # no comments, and other quotes
            edit(tree, bug.within, bug.find, bug.replace)
            self.assertEqual(ast.unparse(tree), bug.source())
