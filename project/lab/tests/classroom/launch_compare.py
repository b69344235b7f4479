"""The instructor's report agrees with the learner's own check."""

import csv
import unittest

from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.support import quay, scratch

WORK = {"module1/answers.md": b"## m1-truth\n<script>alert(1)</script>"}


def under(prefix, files=WORK):
    return {f"{prefix}/{name}": data for name, data in files.items()}


class CompareTests(unittest.TestCase):
    def test_the_report_agrees_with_the_learners_checker_and_keeps_text_as_text(self):
        right = solutions()
        slip = right["module1/predictions.ini"].replace(b"LOOKUP -> LOOKUP", b"LOOKUP")
        weak = right["module1/test_bounds.py"].replace(b"2101", b"3000")
        work = {**WORK, "module1/predictions.ini": slip, "module1/test_bounds.py": weak}
        files = {**under("=1+1", work), **under("Zo\u00eb", work), "bad.zip": b"?"}
        folder, out = write_folder(scratch(self), files), scratch(self)
        before = sorted(folder.rglob("*"))

        self.assertEqual(quay("compare", folder, "--out", out).code, 0)
        self.assertEqual(sorted(folder.rglob("*")), before)

        with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = {row["submission"]: row for row in csv.DictReader(file)}
        self.assertEqual(list(rows), ["'=1+1", "bad", "Zo\u00eb"])
        self.assertIn("corrupt", rows["bad"]["problem"])
        for own in quay("check", folder / "Zo\u00eb", "--json").json["exercises"]:
            self.assertEqual(rows["Zo\u00eb"][own["id"]], own["status"])
        report = (out / "report.html").read_text("utf-8")
        self.assertNotIn("<script", report)
        for text in ("&lt;script&gt;", "Every cause", "year-2101-accepted", "Validation asks"):
            self.assertIn(text, report)
