"""A late attempt is a file in report/late/, and is checked with the rest of the class."""

import shutil

from project.lab.places import EXAMPLE
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.classroom import term
from project.lab.tests.classroom.downloads import answer, zipped
from project.lab.tests.classroom.term import ADA, JO, MARKS, OTHER_JO, TOTALS, UPLOADS, ZOE, essay
from project.lab.tests.support import needs_solutions


class LateTests(term.Term):
    def attempt(self, who, name, data):
        path = write_folder(self.home / "email", {name: data}) / name
        return self.ok("compare", path, "--learner", who, "--out", self.out)

    def test_it_is_laid_over_the_download_until_it_is_deleted(self):
        self.mark(MARKS)
        work = zipped({"predictions.ini": solutions()["module1/predictions.ini"]})
        for who in ("7", "zoe marsh"):
            self.attempt(who, "fixed.zip", work)
        folder = self.out / "late/Ada Okafor (007)"
        self.assertEqual((folder / "attempt-1/fixed.zip").read_bytes(), work)
        self.compare(self.download, *self.roster)
        scores = {ADA: "1", JO: "0", OTHER_JO: "0", ZOE: "1"}
        self.assertEqual(
            (self.column("automatic", "m1-traces"), self.column("mark")), (scores, TOTALS)
        )
        late = {ADA: "yes", JO: "yes", OTHER_JO: "no", ZOE: "yes"}
        self.marks()
        totals = {row["learner"]: row["late"] for row in term.rows_of(self.out / "totals.csv")}
        self.assertEqual((self.column("late"), totals), (late, late))

        shutil.rmtree(folder)
        self.refused("late has changed", "marks", self.out)
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("automatic", "m1-traces")[ADA], "0")

    def test_the_latest_attempt_wins_and_the_notes_say_so(self):
        self.attempt(JO, "answers.md", essay("Second"))
        self.assertIn("Second", self.column("answer")[JO])
        self.attempt("1002", "answers.md", answer("Only this", "m1-model"))
        self.assertIn("Second", self.column("answer")[JO])
        self.assertIn("Only this", self.column("answer", "m1-model")[JO])
        notes = {row["learner"]: row["notes"] for row in term.rows_of(self.out / "results.csv")}
        self.assertIn("attempt-2/answers.md was read in place of an earlier", notes[JO])

    def test_a_predicted_case_that_a_later_attempt_leaves_out_stands(self):
        before, heading, last = solutions()["module1/predictions.ini"].rpartition(b"[two-steps]")
        self.attempt(ADA, "predictions.ini", before + heading + b"\ncalls = 7")
        self.assertEqual(self.column("automatic", "m1-traces")[ADA], "0.75")
        self.attempt(ADA, "predictions.ini", heading + last)
        self.assertEqual(self.column("automatic", "m1-traces")[ADA], "1")

    def test_a_later_prediction_under_no_case_is_not_passed_over(self):
        self.attempt(ADA, "predictions.ini", b"[two-steps]\ncalls = 7")
        self.attempt(ADA, "predictions.ini", b"calls = 1")
        self.assertEqual(self.column("automatic", "m1-traces")[ADA], "")

    def test_text_under_no_heading_is_not_passed_over_in_either_attempt(self):
        self.attempt(ADA, "answers.md", b"## Truth, again\n" + b"My second thoughts. " * 9)
        self.assertIn("I am Ada", self.column("answer")[ADA])
        self.assertRegex(self.column("note")[ADA], "earlier attempt's.*no exercise's heading")
        self.attempt(ADA, "answers.md", answer("Only this", "m1-model"))
        self.assertEqual(self.column("automatic", "m1-new-id")[ADA], "")
        self.assertIn("My second thoughts", self.page("Ada-Okafor.html"))

    def test_an_unreadable_attempt_costs_only_the_answers_that_it_may_hold(self):
        self.attempt(ZOE, "answers.md", essay("Mine") + b"caf\xe9")
        self.attempt(ZOE, "answers.md", essay("Again"))
        self.assertIn("Again", self.column("answer")[ZOE])
        self.assertEqual(self.column("automatic", "m1-model")[ZOE], "")

    def test_a_folder_that_the_instructor_made_counts_if_it_names_someone(self):
        files = {f"late/{who}/answers.md": essay(who) for who in ("Marsh, Zo\u00eb", "Jo Li")}
        write_folder(self.out, files)
        self.assertIn("any gradebook:\n  Jo Li\n", self.compare(self.download, *self.roster))
        self.assertIn("Marsh, Zo", self.column("answer")[ZOE])

    def test_an_attempt_that_may_be_someone_elses_is_refused(self):
        for name, who, cause in [
            ("lijo_1003_99_answers.md", ADA, "the ID of Jo Li"),
            ("1004 fixed.zip", ADA, "the ID of Zo"),
            ("answers.md", "Jo Li", r"try Jo Li \(100.\), Jo Li \(100.\)$"),
        ]:
            path = write_folder(self.home, {name: essay("Mine")}) / name
            self.refused(cause, "compare", path, "--learner", who, "--out", self.out)
        self.attempt(ADA, "okaforada_007_1003_answers-1.md", essay("Hers"))
        self.assertIn("Hers", self.column("answer")[ADA])

    def test_it_needs_the_download_where_it_was(self):
        moved = self.download.rename(self.home / "moved")
        call = ["compare", moved / UPLOADS[ADA], "--learner", ADA, "--out", self.out]
        self.refused("class, which is gone", *call)

    def test_unmatched_work_can_be_given_to_its_learner(self):
        write_folder(self.download, {"zm_1009_59_answers.md": essay("Mine")})
        self.compare(self.download, *self.roster)
        self.compare(self.download / "zm_1009_59_answers.md", "--learner", ZOE)
        self.assertNotIn("Not matched", self.compare(self.download, *self.roster))
        self.assertEqual(
            ("Mine" in self.column("answer")[ZOE], self.column("late")[ZOE]), (True, "no")
        )
        self.assertNotIn("Not in return.zip", self.marks())

    def test_unmatched_work_that_cannot_be_read_can_be_given_to_its_learner(self):
        work = {f"{who}.zip": zipped({"essay.docx": who.encode()}) for who in ("zm", "other")}
        self.compare(write_folder(self.download, work), *self.roster)
        said = self.compare(self.download / "zm.zip", "--learner", ZOE)
        self.assertIn("any gradebook:\n  other\nCorrect", said)
        self.assertNotEqual(self.column("late")[ZOE], "yes")

    def test_unmatched_work_can_be_given_to_a_learner_who_has_other_work(self):
        write_folder(self.download, {"ao_answers.md": answer("My other file", "m1-model")})
        self.compare(self.download, *self.roster)
        said = self.compare(self.download / "ao_answers.md", "--learner", ADA)
        self.assertNotRegex(said, "Not matched|No longer")
        self.assertIn("I am Ada", self.column("answer")[ADA])
        self.assertIn("My other file", self.column("answer", "m1-model")[ADA])
        self.assertNotEqual(self.column("late")[ADA], "yes")

    def test_a_run_that_leaves_out_a_flag_says_what_the_report_has_lost(self):
        self.compare(self.download, *self.roster, "--course", EXAMPLE / "course.toml")
        said = " ".join(self.compare(self.download).split())
        self.assertIn(f"No longer in the report: {ZOE} ethics outages", said)

    def test_a_loose_file_that_begins_with_a_name_is_read_as_in_a_download(self):
        write_folder(self.download, {"zm_answers.md": essay("Mine")})
        self.compare(self.download, *self.roster)
        said = self.compare(self.download / "zm_answers.md", "--learner", ZOE)
        self.assertNotRegex(said, "Not matched|Not read")
        self.assertIn("Mine", self.column("answer")[ZOE])
        self.attempt(ADA, "ada_module2_answers.md", essay("Not for Module 1"))
        self.assertIn("I am Ada", self.column("answer")[ADA])

    @needs_solutions
    def test_the_same_code_earns_the_same_after_a_test_is_mended(self):
        course = shutil.copytree(EXAMPLE, self.home / "course")
        code = (course / "answers/module1/backoff.py").read_bytes()
        flags = [*self.roster, "--course", course / "course.toml"]
        self.compare(write_folder(self.download, {"okaforada_007_60_backoff.py": code}), *flags)
        self.attempt(ZOE, "backoff.py", code)
        self.assertEqual(self.column("automatic", "backoff")[ZOE], "5")
        (tests,) = [path for path in course.glob("*.py") if "class Edges" in path.read_text()]
        tests.write_text(f"{tests.read_text()}\n\nEdges.test_new = lambda self: self.fail()\n")
        self.compare(write_folder(self.download, {"lijo_1003_61_backoff.py": code}), *flags)
        earned = self.column("automatic", "backoff")
        (same,) = {earned[who] for who in (ADA, ZOE, OTHER_JO)}
        self.assertLess(float(same), 5)
