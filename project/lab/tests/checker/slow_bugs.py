"""The reference and the project's own suite catch every planted bug."""

import csv
import unittest

from project.lab.checker.course_file import lab_course
from project.lab.tests.checker.classroom import solutions, write_class, write_folder
from project.lab.tests.support import quay, scratch, suite_catches

SUITES = {1: "tests.test_workflow", 2: "tests.test_engine", 3: "tests.access.test_rules"}
SUITES |= {
    "m4-overrule": "tests.incidents.test_evaluation",
    "m4-stretch": "tests.incidents.test_patterns",
}


class PlantedBugs(unittest.TestCase):
    def test_the_projects_own_suite_catches_every_bug(self):
        for exercise in lab_course().select():
            for bug in exercise.bugs:
                with self.subTest(bug=bug.name):
                    self.assertTrue(
                        suite_catches(bug, SUITES.get(exercise.id) or SUITES[exercise.module])
                    )

    def test_in_a_class_of_thirty_the_solutions_are_a_finished_workbook(self):
        folder = write_class(scratch(self) / "class", 29)
        write_folder(folder / "finished", solutions())
        ran = quay("compare", folder, "--out", folder.parent / "report")
        self.assertIn("Checked 29 of 30", ran.out)

        with open(folder.parent / "report/results.csv", encoding="utf-8-sig", newline="") as file:
            (row,) = [row for row in csv.DictReader(file) if row["submission"] == "finished"]
        statuses = {row[exercise.id] for exercise in lab_course().select()}
        self.assertEqual(statuses, {"passed", "self_review"}, row)
