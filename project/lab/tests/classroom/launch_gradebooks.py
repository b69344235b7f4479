"""What goes back to a platform: one column of its export, and the pages under its own names."""

import io
import shutil
import zipfile

from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.classroom import term
from project.lab.tests.classroom.downloads import zipped
from project.lab.tests.classroom.term import ADA, MARKS, ROSTER, UPLOADS, ZOE, essay


class Case(term.Term):
    def filled(self, export, column, *flags):
        write_folder(self.home, {"book.csv": export})
        said = self.marks("--gradebook", self.home / "book.csv", "--column", column, *flags)
        return (self.out / "gradebook.csv").read_bytes(), said

    def returned(self):
        with zipfile.ZipFile(self.out / "return.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}


class CanvasTests(Case):
    def test_it_gets_its_own_bytes_back_with_one_column_filled(self):
        self.mark(MARKS)
        expected = ROSTER.replace('"A",,', '"A",0.5,').replace("A,3,", "A,1,")
        expected = expected.replace('B",,', 'B",0.25,')
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            book, said = self.filled(ROSTER.encode(encoding), "lab 1")
            self.assertEqual(book, expected.encode(encoding))
        self.assertRegex(said, f"1 replaces 3\n.*{ZOE}: left as it was")
        for was, now in [("EX", "EX"), ("N/A", "N/A"), ("", "0")]:
            book, _ = self.filled(
                ROSTER.replace("EX", was).encode(), "Lab 1 (77)", "--unmarked-as-zero"
            )
            self.assertEqual(book, expected.replace("EX", now).encode())
        pages = self.returned()
        names = [upload.replace("answers.md", "feedback.html") for upload in UPLOADS.values()]
        self.assertEqual(sorted(pages), sorted(names))
        self.assertIn(b"Total: 0.25", pages["lijo_1003_53_feedback.html"])

    def test_a_zip_is_answered_with_a_zip(self):
        upload = {"marshzoe_1004_60_workbook.zip": zipped({"answers.md": essay("Zipped")})}
        self.compare(write_folder(self.download, upload), *self.roster)
        self.marks()
        with zipfile.ZipFile(io.BytesIO(self.returned()["marshzoe_1004_60_feedback.zip"])) as reply:
            self.assertIn(b"Zipped", reply.read("feedback.html"))

    def test_a_wrong_column_is_refused_and_a_namesake_gets_nothing(self):
        self.mark(MARKS)
        flags = ["marks", self.out, "--gradebook", self.home / "export.csv", "--column"]
        self.refused("columns are: Student, ID", *flags, "Lab 2")
        for column in ("ID", "Current Score"):
            self.refused("does not take marks", *flags, column)
        book, said = self.filled(ROSTER.replace("007", "8").encode(), "Lab 1")
        self.assertIn(b'8,=1+1,"A",,', book)
        self.assertIn(f"{ADA}: no row is theirs", said)

    def test_unmatched_work_puts_no_number_in_a_gradebook(self):
        self.compare(
            write_folder(self.download, {"zm_1009_59_answers.md": essay("?")}), *self.roster
        )
        export = ROSTER.replace("EX", "") + "\r\nZ M,1009,,A,,"
        book, _ = self.filled(export.encode(), "Lab 1", "--unmarked-as-zero")
        self.assertTrue(book.decode().endswith(export[export.index('"Marsh') :]))
        self.assertIn(b'"A",0,', book)


class MoodleTests(Case):
    def collect(self, *owners, roster=""):
        shutil.rmtree(self.out)
        files = {f"{who}_assignsubmission_file/answers.md": essay(who) for who in owners}
        flags = (
            ["--roster", write_folder(self.home, {"r": roster.encode()}) / "r"] if roster else []
        )
        self.compare(write_folder(self.home / "moodle", files), *flags)

    def test_namesakes_and_decimal_commas(self):
        self.collect("Jo Li_11", "Jo Li_12")
        self.mark({"Jo Li (11)": {"mark": "1"}, "Jo Li (12)": {"mark": "0.5"}})
        export = (
            'Identifier,"Full name",Grade,"Maximum Grade","Feedback comments"\n'
            '"Participant 12","Jo Li",{},"20,00",\n"Participant 11","Jo Li",{},"20,00","a, b"\n'
        )
        book, said = self.filled(export.format("", "").encode(), "Grade")
        self.assertEqual(book.decode(), export.format('"0,5"', "1"))
        self.assertIn("out of 20,00, but totals are out of 10", said)
        flags = ["marks", self.out, "--gradebook", self.home / "book.csv", "--column"]
        for column in ("Maximum Grade", "Feedback comments"):
            self.refused("does not take marks", *flags, column)
        self.assertIn(
            b"Total: 0.5", self.returned()["Jo Li_12_assignsubmission_file_feedback.html"]
        )

    def test_a_late_attempt_is_given_by_its_participants_number(self):
        self.collect("Jo Li_11", "Jo Li_12")
        path = write_folder(self.home, {"answers.md": essay("Again")}) / "answers.md"
        self.compare(path, "--learner", 12)
        self.assertEqual(self.column("late"), {"Jo Li (11)": "", "Jo Li (12)": "yes"})

    def test_an_anonymous_worksheet_is_filled_by_identifier(self):
        export = (
            "Identifier,Status,Grade\nParticipant 12,Submitted,{}\nParticipant 11,Submitted,{}\n"
        )
        for roster in ("", export.format("", "")):
            self.collect("Participant_11", "Participant_12", roster=roster)
            self.mark({"Participant 11": {"mark": "1"}, "Participant 12": {"mark": "0.5"}})
            book, _ = self.filled(export.format("", "").encode(), "Grade")
            self.assertEqual(book.decode(), export.format("0.5", "1"))

    def test_each_member_gets_the_teams_total_and_its_number_is_no_ones(self):
        export = (
            "Identifier,Full name,Group,Grade\nP 1,Ada,Blue,{}\nP 2,Bo,Blue,{}\nP 7,Cy,Red,{}\n"
        )
        blank = export.format("", "", "")
        for roster, marked in [("", ["Blue"]), (blank, ["Ada", "Bo"])]:
            self.collect("Blue_7", "Red_1", roster=roster)
            self.mark({who: {"mark": "1"} for who in marked})
            book, _ = self.filled(blank.encode(), "Grade", "--unmarked-as-zero")
            self.assertEqual(book.decode(), export.format(1, 1, 0))
            self.assertIn(
                b"Total: 1 ", self.returned()["Blue_7_assignsubmission_file_feedback.html"]
            )
        self.assertNotIn("Much the same as Bo", (self.out / "results.csv").read_text("utf-8"))
        self.mark({"Bo": {"comment": "For Bo alone"}})
        self.assertIn("its marks differ", self.marks())
        self.assertEqual(list(self.returned()), ["Red_1_assignsubmission_file_feedback.html"])
