"""What a handout holds, and above all what it does not."""

import shutil
import subprocess
import tomllib
import unittest
from unittest import mock

from project.lab.checker.course_file import load_course
from project.lab.checker.lessons import differences, with_note
from project.lab.checker.packing import as_toml, pack
from project.lab.classroom import handout
from project.lab.places import DOCS
from project.lab.tests import ROOT
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.checker.test_course_file import BUG, CODE, TESTS, saved, table
from project.lab.tests.support import needs_solutions, quay, scratch

SHOWN = TESTS.encode() + b"# This comment stays.\nimport shared\nopen('secret.csv')\n"
HIDDEN = b"import checks\nclass SecretGroup(checks.Shown):\n    def test_secret(self): pass\n"
SECRET = {"name": "SecretGroup", "hidden": True, "tests": "secret.py", "needs": ["secret.csv"]}


def course_with(test, *groups, more=(), **keys):
    code = table(**{**CODE, "groups": list(groups), "starter": "start.py", **keys})
    files = {"checks.py": SHOWN, "secret.py": HIDDEN, "shared.py": b""}
    files |= dict.fromkeys(["secret.csv", "marks.csv", "answers/module1/sums.py"], b"secret")
    return write_folder(saved(test, code, *more), files)


class PackingTests(unittest.TestCase):
    def test_learners_get_the_listed_files_whole_and_nothing_that_those_mention(self):
        bugs = [BUG, {**BUG, "name": "secret", "hidden": True}]
        more = [table(id="t", kind="tests", bugs=bugs)]
        folder = course_with(self, {"name": "Shown"}, SECRET, more=more, needs=["shared.py"])
        files = pack(load_course(folder))
        self.assertEqual(set(files), {"course.toml", "checks.py", "start.py", "shared.py"})
        self.assertEqual(files["checks.py"], SHOWN)
        self.assertNotIn(b"secret", files["course.toml"].lower())
        packed = load_course(write_folder(scratch(self), files))
        self.assertEqual([exercise.hidden_checks for exercise in packed.added], [1, 1])
        for_staff = pack(load_course(folder), with_hidden=True)
        self.assertEqual(for_staff.keys() - files.keys(), {"secret.py", "secret.csv"})

    def test_a_tests_file_with_only_hidden_classes_stays_behind(self):
        folder = course_with(self, {"name": "Shown", "hidden": True})
        files = pack(load_course(folder))
        self.assertEqual(set(files), {"course.toml", "start.py"})
        self.assertEqual(load_course(write_folder(scratch(self), files)).added[0].groups, [])

    def test_a_mixed_file_is_refused_with_what_to_move(self):
        folder = course_with(self, {"name": "Shown"}, {"name": "SecretGroup", "hidden": True})
        write_folder(folder, {"checks.py": SHOWN + HIDDEN})
        out = scratch(self) / "lab"
        ran = quay("handout", out, "--course", folder)
        self.assertEqual((ran.code, out.exists()), (2, False))
        self.assertRegex(ran.err, r"hidden class SecretGroup is in checks.py.*\sMove it")

    def test_what_is_hidden_or_private_cannot_be_listed_for_learners(self):
        for name in ("secret.py", "./secret.csv", "answers/module1/sums.py", "course.toml"):
            course = load_course(course_with(self, {"name": "Shown"}, SECRET, needs=[name]))
            with self.assertRaisesRegex(ValueError, name.rpartition("/")[2]):
                pack(course)

    def test_one_exercise_cannot_show_the_file_that_another_hides(self):
        other = table(**{**CODE, "file": "other.py"}, id="other")
        course = load_course(course_with(self, {"name": "Shown", "hidden": True}, more=[other]))
        with self.assertRaisesRegex(ValueError, "Shown is in checks.py"):
            pack(course)

    def test_toml_is_read_back_as_it_was_written(self):
        data = {"a b": {"\u00e9": ['"\\\n\x7f\U0001f600', 1.5, True]}, "exercise": [{"x": []}]}
        self.assertEqual(tomllib.loads(as_toml(data)), data)


class LabFilesTests(unittest.TestCase):
    @needs_solutions
    @unittest.skipUnless((ROOT / ".git").is_dir() and shutil.which("git"), "this is not a clone")
    def test_the_list_names_the_labs_files(self):
        tracked = subprocess.run(
            ["git", "ls-files", "project", "docs"], cwd=ROOT, capture_output=True, check=True
        )
        listed = handout.LAB_FILES.read_bytes()
        self.assertEqual(set(listed.split()), set(tracked.stdout.split()), handout.__doc__)

    def test_a_file_that_was_saved_among_the_labs_is_left_out(self):
        saved_there = ["docs/report/marks.csv", "docs/notes.md", "project/access/mine.py"]
        own = ["README.md", "docs/lesson-1.md", "project/workflow.py"]
        lab = write_folder(scratch(self), dict.fromkeys(own + saved_there, b""))
        with mock.patch.multiple(handout, PACKAGE=lab / "project", DOCS=lab / "docs"):
            self.assertEqual(sorted(handout.lab_files()), own)

    def test_no_answers_are_among_the_files(self):
        names = handout.lab_files()
        self.assertIn("project/workflow.py", names)
        self.assertEqual([name for name in names if "answers/" in name or ".zip" in name], [])


class LessonTests(unittest.TestCase):
    def setUp(self):
        self.folder = saved(self, table(), drop=["m1-contract", "m1-truth", "m[2-5]-*"])

    def test_a_lesson_gets_a_note_at_its_top_and_no_other_change(self):
        out = scratch(self)
        self.assertEqual(quay("handout", out, "--course", self.folder, "--skip-proof").code, 0)
        notes = []
        for name in ("lesson-1.md", "lesson-2.md"):
            note, _, lesson = (out / "docs" / name).read_text("utf-8").partition("\n\n")
            self.assertTrue((DOCS / name).read_text("utf-8").endswith(lesson))
            self.assertTrue(lesson.startswith("# "))
            notes.append(note)
        self.assertRegex(notes[0], r"Not set.*`m1-contract`, `m1-truth`\.\n.*Added: `ethics`")
        self.assertIn("This module is not set", notes[1])
        self.assertNotIn("bundled/solutions", (out / "pyproject.toml").read_text("utf-8"))

    def test_a_new_note_takes_the_place_of_the_old(self):
        lines = differences(load_course(self.folder), 1)
        once = with_note("# Lesson\n\nText.\n", lines)
        self.assertEqual(with_note(once, lines), once)
        self.assertEqual(with_note(once, []), "# Lesson\n\nText.\n")
        self.assertIn(lines[0], quay("lesson", 1, "--course", self.folder).out)
