"""The reference and the project's own suite catch every planted bug."""

import unittest
from unittest import mock

from project.course.exercises import all_exercises
from project.support.places import SOLUTIONS
from project.tests.course.classroom import write_class
from project.tests.support import quay, scratch, suite_catches
from project.trial.museum.trial import SEARCH

SUITES = {1: "test_workflow", 2: "test_engine", 3: "access.test_rules"}
SUITES |= {"m4-overrule": "incidents.test_evaluation", "m4-stretch": "incidents.test_patterns"}


class PlantedBugs(unittest.TestCase):
    def setUp(self):
        # The reference meets the whole search in slow_docs.py, and again in .ci/installed.
        self.enterContext(mock.patch.dict(vars(SEARCH), count=5))

    def test_the_solutions_are_a_finished_workbook(self):
        ran = quay("check", SOLUTIONS, "--json")
        statuses = {row["status"] for row in ran.json["exercises"]}
        self.assertEqual((ran.code, statuses), (0, {"passed", "self_review"}), ran.out)

    def test_the_projects_own_suite_catches_every_bug(self):
        for exercise in all_exercises():
            for bug in exercise.bugs:
                with self.subTest(bug=bug.name):
                    self.assertTrue(
                        suite_catches(bug, SUITES.get(exercise.id) or SUITES[exercise.module])
                    )

    def test_a_class_of_thirty(self):
        folder = write_class(scratch(self) / "class", 30)
        ran = quay("compare", folder, "--out", folder.parent / "report")
        self.assertIn("Checked 29 of 30", ran.out)
