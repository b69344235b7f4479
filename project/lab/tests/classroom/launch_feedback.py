"""What an instructor hands out, and hands back."""

import csv
import re
import unittest
from unittest import mock

from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.classroom.downloads import answer
from project.lab.tests.support import needs_solutions, python, quay, scratch

PROSE = "line one of my own answer\nline two, which is long enough to count"


def prediction(reason, calls):
    return f"[exhibit-999]\nreason = {reason}\ncalls = {calls}".encode()


class FeedbackTests(unittest.TestCase):
    def compare(self, files, *flags):
        self.out = scratch(self)
        ran = quay(
            "compare", write_folder(scratch(self), files), "--out", self.out, "--module", 1, *flags
        )
        self.assertEqual(ran.code, 0, ran.err)
        with (self.out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        return (self.out / "report.html").read_text("utf-8")

    def page(self, name):
        return (self.out / name).read_text("utf-8")

    def test_a_doubt_does_not_part_the_rubric_from_its_lead_in(self):
        work = answer(f"{PROSE}\n## My evidence\n{PROSE}")
        self.compare({"ada/answers.md": work, "bo/answers.md": work})
        page = self.page("feedback/ada.html")
        self.assertIn("heading, such as", page)
        self.assertNotRegex(page, r"Cover:</p>\s*<p")

    def test_where_causes_tie_the_exercise_that_more_learners_failed_is_retaught_first(self):
        files = {"ada/test_bounds.py": b"def test(): assert 0", "bo/test_conflict.py": b"def ("}
        report = self.compare(files | {"cy/test_conflict.py": b"import nowhere"})
        self.assertLess(report.index("Lesson 1, m1-conflict"), report.index("Lesson 1, m1-bounds"))

    @needs_solutions
    def test_a_page_holds_every_mistake_and_nothing_of_anyone_else(self):
        files = {f"{who}/answers.md": answer(PROSE) for who in ("quilla", "zebedee")}
        files |= {"quilla/predictions.ini": prediction("oops", 7), "quilla/notes.docx": b"?"}
        report = self.compare(files)
        page = self.page("feedback/quilla.html")
        for text in (
            "reason = oops",
            "calls = 7",
            PROSE,
            "notes.docx",
            "m1-bounds",
            "what validation can",
            "Your answer",
        ):
            self.assertIn(text, page)
        self.assertNotRegex(page, "zebedee|exhibit_not_found|Validation asks")
        self.assertIn("Validation asks", self.page(re.search('href="([^#"]+)"', report)[1]))
        self.compare(files, "--with-solutions")
        self.assertIn("exhibit_not_found", self.page("feedback/quilla.html"))

    @needs_solutions
    def test_the_notes_say_what_is_the_same_but_not_what_naturally_is(self):
        renamed = b"# mine\n" + solutions()["module1/test_bounds.py"].replace(
            b"year in", b"y in"
        ).replace(b"=year", b"=y")
        files = {
            f"{who}/module1/predictions.ini": solutions()["module1/predictions.ini"]
            for who in "abc"
        }
        self.compare(
            files
            | {
                "a/test_bounds.py": renamed,
                "b/answers.md": answer(PROSE),
                "c/answers.md": answer(PROSE.upper()),
            }
        )
        self.assertEqual(
            list(self.rows[0])[-6:], ["problem", "learner", "learner_id", "late", "passed", "notes"]
        )
        same = "Much the same as {}, apart from names, comments and additions: {}."
        expected = [
            ("the reference", "m1-bounds"),
            ("c", "m1-truth"),
            ("b", "m1-truth"),
        ]
        self.assertEqual(
            [row["notes"] for row in self.rows], [same.format(*pair) for pair in expected]
        )
        self.assertEqual([row["passed"] for row in self.rows], ["2", "1", "1"])

    def test_the_first_screen_counts_by_field_and_gives_no_false_all_clear(self):
        wrong = {f"s{n}/predictions.ini": prediction("oops", n) for n in (0, 1, "a few")}
        failing = {
            f"s{n}/test_bounds.py": b"\n" * n + b"def test_%d(): assert 1 == x" % n
            for n in range(2)
        }
        blank = {f"s{n}/module1/answers.md": b"" for n in range(2)}
        for files, words in [
            (wrong, r"3 of 3 </strong>said reason = oops"),
            (failing, r"(?s)2 of 2 </strong>failed for this cause.*>A test fails on.*NameError"),
            (blank, "There is no work to go by"),
        ]:
            self.assertRegex(self.compare(files).partition('id="part-1"')[0], words)

    def test_every_failure_is_explained_and_everyone_is_in_the_grid(self):
        files = {"ada/test_bounds.py": b"def test_it(:", "bo/test_bounds.py": b"import nowhere"}
        files |= {
            "cy/test_bounds.py": b"def test_it(): assert 1",
            "di/predictions.ini": prediction("x", 7),
        }
        roster = write_folder(scratch(self), {"r": b"ada\nbo\ncy\ndi\nuna"}) / "r"
        _, _, grid, why, *_ = self.compare(files, "--roster", roster).split("<h2")
        self.assertRegex(grid, r">una</a>.*m1-bounds: nothing was handed in")
        self.assertIn("(3 failed)", why)
        for cause, who in [("yntax", "ada"), ("nowhere", "bo"), ("year-2101", "cy"), ("= x", "di")]:
            self.assertTrue(any(cause in c and f">{who}<" in c for c in why.split("claim")), cause)

    def test_a_person_has_one_name_everywhere_and_a_link_to_their_page(self):
        work = {
            "answers.md": answer(PROSE + " and then some"),
            "predictions.ini": prediction("x", 7),
        }
        files = {f"lijo_{n}_{n}0_{name}": data for n in (1, 2) for name, data in work.items()}
        roster = write_folder(scratch(self), {"r": b"Name,ID\nJo Li,1\nJo Li,2"}) / "r"
        report = self.compare(files, "--roster", roster)
        self.assertEqual({self.rows[1][key] for key in ("submission", "learner")}, {"Jo Li (2)"})
        self.assertNotRegex(report, r"lijo|Jo Li(?! \([12]\))")
        self.assertRegex(report, r'alike" title="m1-truth: \w+; much the same as Jo Li \(2\)')
        links = re.findall('href="(feedback/[^"]+)"', report)
        self.assertIn("Feedback for Jo Li (2)", self.page(links[1]))

    def test_why_nothing_could_be_read_is_said_once(self):
        report = self.compare({"a.rar": b"?", "b/answers.md": answer(PROSE)})
        self.assertIn("use a zip", report)
        self.assertEqual(self.page("feedback/a.html").count("use a zip"), 1)

    def test_a_persons_file_that_is_in_the_way_is_found_before_any_checking(self):
        folder = write_folder(scratch(self), {"a/answers.md": answer(PROSE)})
        for blocker in ("feedback", "results.csv", "report.html"):
            out = write_folder(scratch(self), {blocker: b"mine"})
            with mock.patch("project.lab.cli.compare.check_all", side_effect=AssertionError):
                self.assertEqual(quay("compare", folder, "--out", out).code, 2)

    def test_a_handout_has_no_solutions_and_no_hint_points_at_one(self):
        folder = scratch(self) / "lab"
        self.assertEqual([quay("handout", "--skip-proof", folder).code for _ in range(2)], [0, 2])
        self.assertFalse((folder / "solutions").exists())
        self.assertNotIn("workbook", (folder / ".gitignore").read_text())
        hint = python("-m", "project", "hint", "m1-bounds", "--stage", 9, cwd=folder)
        self.assertIn("Ask your instructor", hint.out)
