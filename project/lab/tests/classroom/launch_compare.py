"""Finding submissions, and the instructor's two files."""

import csv
import unittest

from project.lab.checker.intake.trees import MAX_ZIP_BYTES, MAX_ZIP_MEMBERS
from project.lab.classroom.submissions import read_download
from project.lab.tests.checker.classroom import solutions, write_folder, write_zip
from project.lab.tests.support import quay, scratch

WORK = {"module1/answers.md": b"## m1-truth\n<script>alert(1)</script>"}


def under(prefix, files=WORK):
    return {f"{prefix}/{name}": data for name, data in files.items()}


def read_class(paths):
    return [learner.submission for learner in read_download(paths).learners]


class SubmissionTests(unittest.TestCase):
    def test_every_shape_of_zip_reads_alike_and_keeps_its_own_name(self):
        clone = {"lab/project/workflow.py": b"", **under("lab/solutions", solutions())}
        for files in [
            WORK,
            under("homework/workbook"),
            {**under("w"), "__MACOSX/w/module1/._answers.md": b"\0", "w/module1/._x.py": b"\0"},
            {"Module 1\\Answers.md.txt": WORK["module1/answers.md"]},
            {**under("hw"), "pictures/a.png": b""},
            {**clone, **under("lab/workbook")},
        ]:
            (found,) = read_class([write_zip(scratch(self) / "ada.zip", files)])
            self.assertEqual((found.name, found.files, found.problem), ("ada", WORK, ""))

    def test_a_helper_keeps_its_case_and_loses_a_hidden_txt_ending(self):
        (found,) = read_class([write_folder(scratch(self), {"module1/Helpers.py.txt": b"x = 1"})])
        self.assertEqual(list(found.files), ["module1/Helpers.py"])

    def test_a_folder_or_a_zip_may_hold_many(self):
        inner = write_zip(scratch(self) / "x.zip", WORK).read_bytes()
        files = {**under("ada/workbook"), **under("bo"), "bo.zip": inner, "cy/notes.txt": b""}
        folder = write_folder(scratch(self), files)
        for path in (folder, write_zip(scratch(self) / "class.zip", files, "week1/")):
            found = [(s.name, bool(s.files)) for s in read_class([path])]
            self.assertEqual(found, [("ada", True), ("bo", True), ("bo (2)", True), ("cy", False)])

    def test_nobody_is_dropped_or_named_after_an_inner_folder(self):
        inner = write_zip(scratch(self) / "x.zip", WORK).read_bytes()
        for files, expected in [
            ({**under("ada"), "bo/answers.md": b""}, {"ada": "", "bo": "empty"}),
            ({"ada/workbook.zip": inner, "bo/hw.zip": inner}, {"ada": "", "bo": ""}),
            ({**under("workbook"), **under("workbook - Copy")}, {"outer": "ambiguous"}),
            ({"workbook.zip": inner}, {"outer": ""}),
        ]:
            found = read_class([write_zip(scratch(self) / "outer.zip", files)])
            self.assertEqual({s.name: s.problem.partition(":")[0] for s in found}, expected)
        paths = [write_folder(scratch(self) / name / "workbook", WORK) for name in ("ada", "bo")]
        self.assertEqual([s.name for s in read_class(paths)], ["ada/workbook", "bo/workbook"])

    def test_a_bad_submission_gets_a_row_with_the_cause(self):
        folder = scratch(self)
        write_zip(folder / "empty.zip", {})
        write_zip(folder / "ambiguous.zip", {**under("v1"), **under("v2")})
        write_zip(folder / "unsafe.zip", under("../.."))
        write_zip(folder / "too large.zip", {"zeros": bytes(MAX_ZIP_BYTES + 1)})
        write_zip(folder / "too.zip", {str(n): b"" for n in range(MAX_ZIP_MEMBERS + 1)})
        (folder / "corrupt.zip").write_bytes(b"PK")
        whole = write_zip(folder / "corr.zip", WORK).read_bytes()  # The damage is inside a member.
        (folder / "corr.zip").write_bytes(whole[:50] + b"????" + whole[54:])
        found = read_class([folder])
        self.assertEqual(len(found), 7)
        for submission in found:
            self.assertTrue(submission.problem.startswith(submission.name), submission)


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
        for text in ("&lt;script&gt;", "2 predicted", "year-2101-accepted", "Validation asks"):
            self.assertIn(text, report)
