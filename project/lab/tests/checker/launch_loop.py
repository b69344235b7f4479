"""The learner's loop: what is run again, what is shown, and what earns a 0."""

import shutil
import unittest
from dataclasses import replace
from unittest import mock

from project.lab.checker.checking.cache import FILE, IN_A_WORKBOOK, Cache
from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course, load_course
from project.lab.checker.intake.workbook import Submission, read_workbook
from project.lab.checker.starters import starters
from project.lab.places import EXAMPLE
from project.lab.tests.checker.agents import solution
from project.lab.tests.checker.classroom import checked, solutions, write_folder
from project.lab.tests.support import needs_solutions, quay, scratch

BOUNDS, CONFLICT = "module1/test_bounds.py", "module1/test_conflict.py"
WEAK = b"def test_it(): assert True\n"
BOTH = ["m1-bounds", "m1-conflict"]


def chosen(*ids):
    return [exercise for exercise in lab_course().exercises if exercise.id in ids]


class CacheTests(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def ran(self, files, exercises=None, fresh=False, **how):
        """The IDs of what had to be run."""
        ran = []
        how |= {"cache": Cache(self.folder, fresh), "progress": lambda e: ran.append(e.id)}
        self.verdicts = checked(exercises or chosen(*BOTH), Submission("x", files), **how)
        return sorted(ran)

    def test_work_is_run_again_only_if_a_file_that_it_can_see_has_changed(self):
        files = {BOUNDS: WEAK, CONFLICT: WEAK + b"import test_bounds, helper"}
        self.assertEqual(self.ran(files), BOTH)
        first = self.verdicts
        self.assertEqual((self.ran(files), self.verdicts), ([], first))
        for path, again in [
            ("module1/answers.md", []),
            ("module1/test_stretch.py", []),
            ("module2/cases.csv", []),
            ("module1/scratch.py", []),
            ("module1/helper.py", ["m1-conflict"]),
            (CONFLICT, ["m1-conflict"]),
            (BOUNDS, BOTH),
            ("module1/cases.csv", BOTH),
        ]:
            files[path] = files.get(path, b"") + b"\nx = 1"
            self.assertEqual(self.ran(files), again, path)

    def test_a_verdict_depends_on_the_exercise_the_lab_and_the_python(self):
        files, (exercise,) = {BOUNDS: WEAK}, chosen("m1-bounds")
        self.ran(files)
        self.assertTrue(self.ran(files, [replace(exercise, bugs=exercise.bugs[:1])]))
        self.assertTrue(self.ran(files, seconds=11))
        self.assertTrue(self.ran(files, fresh=True))
        with mock.patch("sys.version", "another"):
            self.assertTrue(self.ran(files))
        lab = scratch(self)
        with mock.patch("project.lab.checker.checking.cache.PACKAGE", lab):
            for data, is_run in [(b"1", True), (b"1", False), (b"2", True)]:
                write_folder(lab, {"access/__init__.py": b"", "access/data/people.json": data})
                self.assertEqual(bool(self.ran(files)), is_run)

    @unittest.skipUnless(EXAMPLE.is_dir(), "a handout has no example course")
    def test_a_change_to_an_instructors_folder_runs_their_tests_again(self):
        course = load_course(shutil.copytree(EXAMPLE, scratch(self) / "course"))
        files = read_workbook(course.answers, course).files
        backoff = course.select(exercise_id="backoff")
        self.folder = backoff[0].folder / "report/.cache"
        self.assertTrue(self.ran(files, backoff))
        write_folder(backoff[0].folder, {"report/marks.csv": b""})
        self.assertFalse(self.ran(files, backoff))
        write_folder(backoff[0].folder, {"data/cases.csv": b""})
        self.assertTrue(self.ran(files, backoff))

    def test_a_stop_or_a_fault_of_the_machine_is_not_kept(self):
        for _ in range(2):
            self.assertTrue(self.ran({BOUNDS: b"while True: pass"}, seconds=0.3))
        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=0)):
            self.ran({BOUNDS: WEAK})
        self.assertTrue(self.ran({BOUNDS: WEAK}))

    def test_a_damaged_or_unwritable_cache_changes_no_verdict(self):
        self.ran({BOUNDS: WEAK})
        first, file = self.verdicts, self.folder / FILE
        whole = file.read_bytes()
        for damaged in (whole[:-9], b"\xff[]\n7\n[[], 1]", whole.replace(b'"failed"', b"7")):
            file.write_bytes(damaged)
            self.assertEqual((self.ran({BOUNDS: WEAK}), self.verdicts), (["m1-bounds"], first))
            self.assertFalse(self.ran({BOUNDS: WEAK}))
        self.folder = file / "inside a file"
        self.assertEqual((self.ran({BOUNDS: WEAK}), self.verdicts), (["m1-bounds"], first))

    def test_identical_work_in_a_class_runs_once(self):
        ran, everyone = [], [Submission(name, {BOUNDS: WEAK}) for name in "abc"]
        rows = list(check_all(chosen("m1-bounds"), everyone, progress=ran.append))
        self.assertEqual((len(ran), rows), (1, rows[:1] * 3))

    @needs_solutions
    def test_compare_never_believes_a_learners_cache(self):
        workbook = write_folder(self.folder / "class/ada", {BOUNDS: WEAK})
        check = ("check", workbook, "--exercise", "m1-bounds")
        self.assertIn("Checking m1-bounds", quay(*check).err)
        kept = workbook / IN_A_WORKBOOK / FILE
        kept.write_bytes(kept.read_bytes().replace(b'"failed"', b'"passed"'))
        ran = quay(*check)
        self.assertEqual((ran.code, ran.err, "Files" in ran.out), (0, "", False))
        quay("compare", workbook.parent, "--module", 1, "--out", self.folder / "report")
        self.assertIn(",failed,", (self.folder / "report/results.csv").read_text("utf-8"))
        self.assertEqual(quay(*check, "--fresh").code, 1)


class EvidenceTests(unittest.TestCase):
    def marks(self, files):
        work = read_workbook(write_folder(scratch(self), files))
        return [verdict.mark(1) for verdict in checked(chosen(*BOTH), work)]

    def test_an_unread_file_holds_back_only_a_mark_that_it_might_change(self):
        self.assertEqual(self.marks({BOUNDS: WEAK}), [0, 0])
        self.assertEqual(self.marks({BOUNDS: WEAK, "module2/work.docx": b"PK"}), [0, 0])
        self.assertEqual(self.marks({BOUNDS: WEAK, "module1/work.docx": b"PK"}), [0, None])
        self.assertEqual(self.marks({BOUNDS: WEAK, "module1/test_mine.py": WEAK}), [None, None])
        self.assertEqual(
            self.marks({BOUNDS: WEAK, "module1/test_bounds.pdf": b"%PDF"}), [None, None]
        )

    def test_a_file_that_cannot_be_decoded_earns_no_mark(self):
        for data in (WEAK.decode().encode("utf-16"), WEAK + b"# caf\xe9"):
            self.assertEqual(self.marks({BOUNDS: data}), [None, 0])

    def test_a_deleted_file_is_not_started(self):
        folder = scratch(self)
        quay("init", folder)
        (folder / "module3/agent.py").unlink()
        ran = quay("check", folder, "--exercise", "m3-build-loop")
        self.assertEqual(ran.code, 1)
        self.assertIn("There is no module3/agent.py. The init command adds it.", ran.out)


@needs_solutions
class ShownTests(unittest.TestCase):
    def test_only_the_first_failed_stage_is_shown_in_full(self):
        agent = solution(("found := problems(SCHEMAS[name], arguments)", "found := 1 / 0"))
        folder = write_folder(scratch(self), {"module3/agent.py": agent.encode()})
        shown = quay("check", folder, "--module", 3).out
        self.assertEqual((shown.count("\nfailed "), shown.count("tests pass.")), (6, 1))

    def test_required_work_comes_before_a_failed_stretch(self):
        files = {path: data for path, data in solutions().items() if path.startswith("module1/")}
        files |= {"module1/test_stretch.py": WEAK, BOUNDS: starters()[BOUNDS].encode()}
        shown = quay("check", write_folder(scratch(self), files), "--module", 1).out
        self.assertIn("Module 1: 2 passed, 7 to review, 1 to do", shown)
        self.assertIn("Next: m1-bounds", shown)

    def test_stages_after_a_runaway_are_not_tried_and_earn_no_mark(self):
        work = Submission("x", {"module5/controller.py": b"import time; time.sleep(99)"})
        first, second = checked(chosen("m5-draft", "m5-replay"), work, seconds=0.2)
        self.assertEqual((first.survivors, first.mark(1), second.mark(1)), (["hang"], 0, None))
