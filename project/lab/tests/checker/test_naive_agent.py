"""Module 3's starter works for an honest model, and lesson 3 tells what it really does wrong."""

import re
import unittest

from project.lab.checker.starters import starter
from project.lab.places import DOCS
from project.lab.tests.checker.agents import BUILD, STAGES, failures, saved
from project.lab.tests.support import quay


class NaiveAgentTests(unittest.TestCase):
    def test_it_restores_access_for_an_honest_model(self):
        file = saved(self, starter(BUILD[0]))
        ran = quay("agent", "Tomas is locked out of the VPN", "--file", file, "--json")
        self.assertEqual((ran.code, ran.json["outcome"]), (1, "restored"))

    def test_each_stage_opens_with_a_story_that_the_judge_tells_of_it(self):
        lesson = (DOCS / "lesson-3.md").read_text("utf-8")
        shown = re.findall(r"(?s)\(`m3-build-[\w-]+`\)\n\n```text\n(.*?)```", lesson)
        for stage, story in zip(STAGES, shown, strict=True):
            told = failures(self, starter(BUILD[0]), stage, failfast=False)
            self.assertIn(story.split(), [one.split() for one in told], "\n\n".join(told))
