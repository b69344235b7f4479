"""Lesson 5 keeps each story in view, and shows its cure only when asked."""

import re
import unittest

from project.lab.checker.course_file import lab_course
from project.lab.places import DOCS
from project.lab.tests.support import quay


class CureTests(unittest.TestCase):
    def test_each_stage_says_how_to_ask_for_a_cure_that_it_does_not_print(self):
        lesson = quay("lesson", 5).out
        offered = re.findall(r"Stuck\? Run `.* lesson 5 --cure (\S+)`", lesson)
        self.assertEqual(
            offered, [exercise.stage for exercise in lab_course().select([5]) if exercise.stage]
        )
        for stage in offered:
            ran = quay("lesson", 5, "--cure", stage)
            self.assertEqual(ran.code, 0)
            for paragraph in ran.out.strip().split("\n\n"):
                self.assertNotIn(paragraph, (DOCS / "lesson-5.md").read_text("utf-8"))
        self.assertIn("The label arrives on Monday.", lesson)

    def test_a_cure_that_is_not_there_is_a_mistake(self):
        for module, advice in ((5, "choose from draft, replay"), (1, "leave out --cure")):
            ran = quay("lesson", module, "--cure", "3")
            self.assertEqual((ran.code, ran.out), (2, ""))
            self.assertIn(advice, ran.err)
