"""A report that release 1.1.0 wrote opens whole. Its class is fictional, and its files frozen."""

import contextlib
import shutil
import zipfile
from pathlib import Path

from project.lab.tests import ROOT
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.classroom import term
from project.lab.tests.classroom.launch_again import contents
from project.lab.tests.support import needs_solutions, scratch

DATA = ROOT / "project/lab/tests/data"
ADA, BO, IVO, ZOE = "Ada Okafor", "Bo Lind", "Ivo Quill", "Zo\u00eb Marsh"
TOTALS = {ADA: "16", BO: "8.5", IVO: "4", ZOE: "0.5", "Una Tern": ""}
COMMENTS = {
    "Ada-Okafor.html": ["Good.", "Clear, and fair to the reviewer."],
    "Bo-Lind.html": ["One point off: late.", "Name the source."],
    "Zo\u00eb-Marsh.html": ["This does not parse.", "Tr\u00e8s bien, but say who decides."],
}
THE_CLASS = ["submissions.zip", "--roster", "roster.csv", "--course", "course/course.toml"]


@needs_solutions
class MigrationTests(term.Term):
    def setUp(self):
        self.enterContext(contextlib.chdir(scratch(self)))
        with zipfile.ZipFile(DATA / "stored-by-f981b5f.zip") as stored:
            stored.extractall()
        self.out, self.sheet = Path("report"), Path("report/marks.csv")
        shutil.move("report/totals.csv", "totals.csv")

    def assert_whole(self):
        self.assertNotIn("Changed since", self.marks())
        self.assertEqual(self.totals(), TOTALS)
        for page, comments in COMMENTS.items():
            for comment in comments:
                self.assertEqual(self.page(page).count(comment), 1, comment)

    def test_marks_needs_no_download(self):
        Path("submissions.zip").unlink()
        self.assertEqual(
            {r["learner"]: r["total"] for r in term.rows_of(Path("totals.csv"))}, TOTALS
        )
        self.assert_whole()
        self.assertEqual((self.column("late")[ADA], self.column("late")[BO]), ("no", "yes"))
        with zipfile.ZipFile("report/return.zip") as returned:
            self.assertIn("okaforada_101_9001_feedback.zip", returned.namelist())

    def test_late_attempts_become_files_and_outlast_a_fresh_run(self):
        self.compare(*THE_CLASS)
        self.assert_whole()
        late = [
            "Bo Lind (102)/attempt-1/module1/backoff.py",
            "Ivo Quill (104)/attempt-1/module1/test_bounds.py",
        ]
        self.assertCountEqual(contents(self.out / "late"), late)

    def test_a_marker_can_still_correct_their_sheet(self):
        self.marks("ann.csv")
        self.assert_whole()
        rows = [
            row | {"mark": ""} if row["learner"] == ZOE else row
            for row in term.rows_of(Path("ann.csv"))
        ]
        Path("ann.csv").write_bytes(term.as_csv(rows).encode())
        self.marks("ann.csv")
        self.assertEqual(self.totals(), TOTALS | {ZOE: ""})

    def test_edits_that_the_old_release_had_not_read_count(self):
        self.mark({ADA: {"mark": "0.5"}}, exercise="ethics")
        self.marks("ann.csv")
        self.assertEqual(self.totals(), TOTALS | {ADA: "15.5"})

    def test_marks_whose_rows_were_deleted_come_back_as_they_did(self):
        self.sheet.unlink()
        self.assert_whole()

    def test_comments_whose_column_was_deleted_come_back_too(self):
        kept = ["learner", "exercise", "mark"]
        rows = [{name: row[name] for name in kept} for row in term.rows_of(self.sheet)]
        self.sheet.write_bytes(term.as_csv(rows).encode())
        self.assert_whole()

    def test_a_new_attempt_waits_for_one_run_of_the_class(self):
        self.marks()
        self.refused("whole class once", "compare", "fixed.zip", "--learner", BO, "--out", self.out)
        self.compare(*THE_CLASS)
        self.ok("compare", "fixed.zip", "--learner", BO, "--out", self.out)
        self.assert_whole()

    def test_a_record_alone_keeps_its_marks(self):
        shutil.rmtree(self.out)
        write_folder(self.out, {".quay-class.json": (DATA / "class-format-1.json").read_bytes()})
        self.compare(write_folder(Path("class"), {"okaforada_007_51_answers.md": term.essay("A")}))
        self.assertEqual(self.column("mark"), {"okaforada": "0.5"})
