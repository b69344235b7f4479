"""A handout works by itself, as a learner and as an instructor would use it."""

import subprocess
import unittest

from project.tests.support import python, quay, scratch


class Handout(unittest.TestCase):
    def test_the_readmes_commands_and_compare_pass_and_git_tracks_the_workbook(self):
        folder = scratch(self) / "lab"
        quay("handout", "--skip-proof", folder)
        for command in (
            "project/demo.py",
            "-m unittest discover -s project -v",
            "-m project compare workbook --out report",
        ):
            ran = python(*command.split(), cwd=folder)
            self.assertEqual(ran.code, 0, ran.err[-3000:])
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        added = subprocess.check_output(["git", "add", "-n", "."], cwd=folder, text=True)
        self.assertIn("workbook/module1/answers.md", added)
