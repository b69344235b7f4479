"""A handout works by itself, as a learner and as an instructor would use it."""

import shutil
import subprocess
import unittest

from project.lab.tests import ROOT
from project.lab.tests.checker.test_course_file import saved, table
from project.lab.tests.support import needs_solutions, python, quay, scratch


class Handout(unittest.TestCase):
    def test_the_readmes_commands_and_compare_pass_and_git_tracks_the_workbook(self):
        folder = scratch(self) / "lab"
        quay("handout", "--skip-proof", folder)
        for command in (
            "project/demo.py",
            "-m unittest discover -s project -v",
            "-m unittest discover -s project/lab",
            "-m project compare workbook --out report",
        ):
            ran = python(*command.split(), cwd=folder)
            self.assertEqual(ran.code, 0, ran.err[-3000:])
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        added = subprocess.check_output(["git", "add", "-n", "."], cwd=folder, text=True)
        self.assertIn("workbook/module1/answers.md", added)


@needs_solutions
class Proof(unittest.TestCase):
    """Over the lab's own Module 1, with a written exercise that has no answer on file."""

    def setUp(self):
        self.course, self.out = saved(self, table(), drop=["m[2-5]-*"]), scratch(self) / "out"

    def test_the_labs_answers_pass_and_a_written_exercise_needs_none(self):
        ran = quay("handout", self.out, "--course", self.course)
        self.assertEqual(ran.code, 0, ran.err)
        self.assertIn("## ethics", (self.out / "workbook/module1/answers.md").read_text("utf-8"))

    def test_a_renamed_fixture_stops_the_handout(self):
        lab = scratch(self)
        for name in ("project", "solutions"):
            shutil.copytree(ROOT / name, lab / name, ignore=shutil.ignore_patterns("tests"))
        source = lab / "project/workflow.py"
        source.write_text(source.read_text("utf-8").replace('{"EX-001":', '{"EX-009":'), "utf-8")
        ran = python("-m", "project", "handout", self.out, "--course", self.course, cwd=lab)
        self.assertEqual((ran.code, self.out.exists()), (1, False), ran.err)
        self.assertRegex(ran.err, "(?s)m1-traces: the answer .*m1-bounds: the answer")
