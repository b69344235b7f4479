"""A person's marks are never lost, misread or given to someone else."""

import errno
import random
import shutil
import zipfile
from pathlib import Path
from unittest import mock

from project.lab.checker.course_file import lab_course
from project.lab.classroom.stored import STORE, read_stored, verdicts_of
from project.lab.tests import ROOT
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.classroom import term
from project.lab.tests.classroom.downloads import answer, zipped
from project.lab.tests.classroom.launch_again import contents
from project.lab.tests.classroom.term import ADA, JO, OTHER_JO, ROSTER, UPLOADS, ZOE, as_csv, essay
from project.lab.tests.support import quay

MARKS = {
    ADA: {"mark": "0.5", "comment": '- caf\u00e9, "so";\nsee me'},
    JO: {"mark": "1"},
    OTHER_JO: {"mark": "0.25"},
}
EIGHT = ["learner", "learner_id", "exercise", "out_of", "automatic", "answer", "mark", "comment"]
TOTALS = {ADA: "0.5", JO: "1", OTHER_JO: "0.25", ZOE: ""}


class Case(term.Term):
    def refused(self, pattern, *arguments):
        before = contents(self.out)
        ran = quay(*arguments)
        self.assertEqual(ran.code, 2, ran.out)
        self.assertRegex(ran.err, pattern)
        self.assertEqual(contents(self.out), before)

    def keep_eight_columns(self):
        rows = [{name: row[name] for name in EIGHT} for row in term.rows_of(self.sheet)]
        self.sheet.write_bytes(as_csv(rows).encode("ascii", "replace"))


class SheetTests(Case):
    def test_part_marks_are_a_share_of_the_points(self):
        weak = solutions()["module1/test_bounds.py"].replace(b"2101", b"3000")
        write_folder(self.download, {"okaforada_007_54_test_bounds.py": weak})
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("note", "m1-bounds")[ADA][-20:], "2 of 3 planted bugs.")
        self.assertEqual(self.column("automatic", "m1-bounds")[ADA], "0.67")

    def test_work_that_was_not_read_is_not_0(self):
        write_folder(self.download, {"okaforada_007_54_answers.docx": b"?"})
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("automatic", "m1-model")[ADA], "")
        self.assertEqual(self.column("automatic", "m1-traces")[ADA], "")

    def test_whatever_a_spreadsheet_does_the_totals_are_the_same(self):
        rows, chance, known = self.marked(MARKS), random.Random(25), contents(self.out)[STORE]
        for _ in range(12):
            separator, point = chance.choice(",;\t"), chance.choice(".,")
            ids = chance.choice([lambda n: n.lstrip("0"), "{}.0".format, lambda n: "1,2E+11"])
            columns = chance.sample(list(rows[0]), len(rows[0]))
            saved = []
            for row in chance.sample(rows, len(rows)):
                changes = {"mark": row["mark"].replace(".", point)}
                changes["learner_id"] = ids(row["learner_id"])
                saved.append({name.title(): (row | changes)[name] for name in columns})
            text = f"Week 1\n\n{as_csv(saved, separator)}{separator * 11}\n"
            encoding = chance.choice(["utf-8", "utf-16"])
            write_folder(self.out, {"marks.csv": text.encode(encoding), STORE: known})
            self.marks()
            self.assertEqual(self.totals(), TOTALS)
            self.assertIn("- caf\u00e9, &quot;so&quot;;\nsee me", self.page("Ada-Okafor.html"))

    def test_rows_that_were_sorted_above_the_header_count(self):
        self.sheet.write_text(f"{JO},m1-truth,1\nlearner,exercise,mark\n{ADA},m1-truth,0.5")
        self.marks()
        self.assertEqual(self.totals(), TOTALS | {OTHER_JO: ""})

    def test_rows_and_columns_that_were_deleted_change_nothing(self):
        self.mark(MARKS)
        self.marks()
        self.sheet.write_text("learner_id,exercise,mark\n7,m1-truth,7.5E-01")
        self.marks()
        self.assertEqual(self.totals(), TOTALS | {ADA: "0.75"})
        self.assertIn("see me", self.page("Ada-Okafor.html"))

    def test_what_cannot_be_read_rightly_is_refused(self):
        for cells, cause in [
            ({"mark": "01.05.2026"}, "'01.05.2026' is not a number"),
            ({"mark": "15"}, "more than the 1"),
            ({"mark": "1", "learner": "Jo Li", "learner_id": ""}, "row .*'Jo Li'"),
            ({"mark": "1", "learner_id": "1002"}, "'Ada Okafor', ID '1002'"),
            ({"mark": "1", "exercise": "m1-truht", "work": ""}, "m1-truht"),
            ({"format": "2"}, "newer"),
        ]:
            self.refused(cause, "marks", self.out, self.mark({ADA: cells}, self.home / "a.csv"))
        for text, cause in [
            (f"learner,exercise,mark\n{ADA},m1-truth,0,5", "row 2 has more cells"),
            (f'learner,exercise,mark\n{ADA},m1-truth,"1\n{JO},m1-truth,1', "quotation mark"),
            ("learner,exercise,mark,Mark", "2 columns headed mark"),
            ("my own marks", "no marks sheet"),
        ]:
            self.sheet.write_text(text)
            self.refused(cause, "marks", self.out)
            self.refused(cause, "compare", self.download, "--out", self.out)

    def test_a_course_sets_the_points_and_its_ids_may_look_like_numbers(self):
        table = '[[exercise]]\nmodule = 1\nid = "{}"\nkind = "written"\ntask = "Why?"\n'
        text = "[points]\nm1-truth = 4\n" + table.format("1.1") + table.format("1.10")
        course = ["--course", write_folder(self.home, {"c.toml": text.encode()}) / "c.toml"]
        self.mark({ADA: {"mark": "1"}})
        self.compare(self.download, *self.roster, *course)
        self.assertEqual(self.column("flag")[ADA], "changed since it was marked")
        self.mark({ADA: {"mark": "0.5", "exercise": "1.1"}}, exercise="1.10")
        self.marks()
        self.assertRegex(self.page("Ada-Okafor.html"), r"(?s)Total: 1.5 of 15.*1.10: 0.5 of 1")
        self.refused("same --course", "compare", self.download / UPLOADS[JO], "--out", self.out)

    def test_a_report_in_format_1_still_opens(self):
        store = (ROOT / "project/lab/tests/data/class-format-1.json").read_bytes()
        shutil.rmtree(self.out)
        stored = read_stored(write_folder(self.out, {STORE: store}))
        (verdict,) = verdicts_of(stored.entries[0], lab_course().select([1], "m1-traces"))
        self.assertEqual((verdict.score, verdict.misses[0].given), ((0, 4), "7"))
        same = stored.learners[0].submission.files["module1/answers.md"]
        self.compare(write_folder(self.download, {UPLOADS[ADA]: same}))
        self.assertEqual([self.column(name)["okaforada"] for name in ("mark", "flag")], ["0.5", ""])

    def test_a_change_to_the_wrong_column_is_named(self):
        self.mark({ADA: {"automatic": "1"}})
        self.assertIn("the change to automatic does not count", self.marks())
        self.keep_eight_columns()
        self.assertIn("the change to automatic does not count", self.marks())

    def test_a_bonus_counts_and_is_named(self):
        self.mark({ADA: {"mark": "50"}}, exercise="m1-stretch")
        self.assertRegex(self.marks(), f"A bonus.*\n  {ADA}: m1-stretch")
        self.assertEqual(self.totals()[ADA], "50")

    def test_markers_sheets_are_merged_and_must_agree(self):
        first = self.mark({ADA: {"mark": "1", "comment": "One"}}, self.home / "a.csv")
        second = self.home / "b.csv"
        agreeing = self.marked({ADA: {"mark": "1,0", "comment": "Two"}, JO: {"mark": "1"}})
        self.mark({ADA: {"mark": "0"}}, second)
        self.refused("m1-truth: 1 in .*a.csv and 0 in .*b.csv", "marks", self.out, first, second)

        second.write_bytes(as_csv(agreeing).encode())
        self.marks(first, second)
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("comment")[ADA], "One\nTwo")
        self.mark({JO: {"mark": "0.5"}}, second)
        self.assertIn("no longer says '1'", self.marks(second))
        self.assertEqual(self.totals(), {ADA: "1", JO: "0.5", OTHER_JO: "", ZOE: ""})

    def test_sheets_that_are_named_together_must_agree_whatever_was_merged_before(self):
        first, second = self.home / "a.csv", self.home / "b.csv"
        self.marks(self.mark({ADA: {"mark": "1"}}, first))
        self.mark({ADA: {"mark": "0"}}, first)
        self.mark({ADA: {"mark": "1"}}, second)
        for sheets in ([first, second], [second, first]):
            self.refused("marks disagree", "marks", self.out, *sheets)


class AgainTests(Case):
    def setUp(self):
        super().setUp()
        self.mark(MARKS)

    def flagged(self):
        return [learner for learner, flag in self.column("flag").items() if flag]

    def test_marks_are_kept_and_flagged_until_someone_looks_again(self):
        more = essay(f"=I am {JO}") + b"\n" + answer("Another question", "m1-model")
        write_folder(self.download, {UPLOADS[ADA]: essay("New"), UPLOADS[JO]: more})
        for _ in range(2):
            self.compare(self.download, *self.roster)
            self.assertEqual((self.column("mark"), self.flagged()), (TOTALS, [ADA]))
        self.assertEqual(self.column("comment")[ADA], f"'{MARKS[ADA]['comment']}")
        self.assertRegex(self.marks(), f"Changed since.*\n  {ADA}: m1-truth")
        self.mark({ADA: {"flag": ""}})
        self.compare(self.download, *self.roster)
        self.assertEqual((self.totals(), self.flagged()), (TOTALS, []))

    def test_a_sheet_from_before_a_new_attempt_is_flagged(self):
        theirs = self.sheet.rename(self.home / "a.csv")
        write_folder(self.download, {UPLOADS[JO]: essay("New")})
        self.compare(self.download, *self.roster)
        self.marks(theirs)
        self.assertEqual(self.flagged(), [JO])

    def test_a_sheet_of_eight_columns_is_flagged_as_a_whole_one_is(self):
        self.mark({JO: {"mark": "1"}}, exercise="m1-bounds")
        self.keep_eight_columns()
        files = {UPLOADS[ADA]: essay("New"), "lijo_1002_55_test_bounds.py": b"def ("}
        self.compare(write_folder(self.download, files))  # With no roster, the names change.
        self.assertEqual(self.flagged(), ["okaforada"])
        flags = self.column("flag", "m1-bounds")
        self.assertEqual([name for name in flags if flags[name]], ["lijo (1002)"])

    def test_a_markers_eight_columns_are_dated_by_their_answers(self):
        write_folder(self.download, {UPLOADS[ADA]: essay("Caf\u00e9")})
        self.compare(self.download, *self.roster)
        self.keep_eight_columns()
        theirs = self.sheet.rename(self.home / "a.csv")
        shutil.rmtree(self.out)
        self.compare(write_folder(self.download, {UPLOADS[JO]: essay("New")}), *self.roster)
        self.marks(theirs)
        self.assertEqual(self.flagged(), [JO])

    def test_marks_outlive_a_roster_a_learner_a_module_and_the_store(self):
        self.compare(self.download)
        self.assertEqual(self.column("mark")["okaforada"], "0.5")
        (self.download / UPLOADS[JO]).rename(self.home / UPLOADS[JO])
        self.compare(self.download)
        self.assertIn("count for nothing", self.marks())
        (self.home / UPLOADS[JO]).rename(self.download / UPLOADS[JO])
        self.ok("compare", self.download, "--module", 4, "--out", self.out, *self.roster)
        self.compare(self.download, *self.roster)
        (self.out / STORE).unlink()
        self.compare(self.download, *self.roster)
        self.assertEqual((self.column("mark"), self.flagged()), (TOTALS, []))

    def test_a_failed_write_leaves_the_sheet_where_it_was(self):
        before, write = self.sheet.read_bytes(), Path.write_bytes

        def nearly_full(path, content):
            if len(content) > 1000:
                raise OSError(errno.ENOSPC, "No space left on device")
            write(path, content)

        with mock.patch.object(Path, "write_bytes", nearly_full):
            self.assertEqual(quay("compare", self.download, "--out", self.out).code, 2)
        self.assertEqual(self.sheet.read_bytes(), before)

    def test_one_learner_is_updated_alone(self):
        self.marks()
        pages = contents(self.out / "feedback")
        for number, flags in enumerate([self.roster, []]):
            write_folder(self.download, dict.fromkeys(UPLOADS.values(), essay(f"Try {number}")))
            self.ok("compare", self.download / UPLOADS[OTHER_JO], "--out", self.out, *flags)
            now = contents(self.out / "feedback")
            self.assertEqual(
                [name for name in now if now[name] != pages[name]], ["Jo-Li-1003.html"]
            )
            self.assertIn(f"Try {number}", self.column("answer")[OTHER_JO])
            self.assertEqual((self.totals(), self.flagged()), (TOTALS, [OTHER_JO]))
        self.assertFalse((self.out / "return.zip").exists())
        one = self.download / UPLOADS[ADA]
        self.refused("only module 1", "compare", one, "--module", 2, "--out", self.out)

    def test_a_late_namesake_is_someone_else(self):
        late = write_folder(self.home, {"okaforada_1005_60_answers.md": essay("Late")})
        self.compare(late / "okaforada_1005_60_answers.md")
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("mark"), TOTALS | {"okaforada": ""})

    def test_a_doubtful_row_can_be_given_to_its_learner_for_good(self):
        write_folder(self.download, {"zm_1009_59_answers.md": essay("Mine")})
        self.compare(self.download, *self.roster)
        self.mark({"zm": {"mark": "1"}})
        self.compare(self.download / "zm_1009_59_answers.md", "--learner", ZOE)
        self.compare(self.download, *self.roster)
        self.assertEqual((self.column("mark"), self.flagged()), (TOTALS | {ZOE: "1"}, []))
        self.assertNotIn("Not in return.zip", self.marks())

    def test_an_answer_that_a_new_attempt_lacks_is_named(self):
        email = write_folder(self.home / "email", {"answers.md": answer("Only this", "m1-model")})
        said = self.compare(email, "--learner", ADA)
        self.assertIn(f"no longer answered:\n  {ADA}: m1-truth\n", said)

    def test_an_emailed_attempt_stands_until_the_download_has_a_newer_one(self):
        work = zipped({"predictions.ini": solutions()["module1/predictions.ini"]})
        email = write_folder(self.home, {"fixed.zip": work}) / "fixed.zip"
        self.refused("try Jo Li", "compare", email, "--learner", "Jo Li", "--out", self.out)
        self.assertIn("--learner", self.compare(email))
        for who in ("7", ZOE):
            self.compare(email, "--learner", who)
        self.compare(self.download, *self.roster)
        scores = {ADA: "1", JO: "0", OTHER_JO: "0", ZOE: "1"}
        self.assertEqual(self.column("automatic", "m1-traces"), scores)
        self.assertEqual((self.column("mark"), self.flagged()), (TOTALS, []))

        write_folder(self.download, {UPLOADS[ADA]: essay("Newest")})
        self.assertIn("replaces an attempt", self.compare(self.download, *self.roster))
        self.assertIn("Newest", self.column("answer")[ADA])


class PlatformTests(Case):
    def filled(self, export, column, *flags):
        write_folder(self.home, {"book.csv": export})
        said = self.marks("--gradebook", self.home / "book.csv", "--column", column, *flags)
        return (self.out / "gradebook.csv").read_bytes(), said

    def returned(self):
        with zipfile.ZipFile(self.out / "return.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def test_canvas_gets_its_own_bytes_back_with_one_column_filled(self):
        self.mark(MARKS)
        expected = ROSTER.replace('"A",,', '"A",0.5,').replace("A,3,", "A,1,")
        expected = expected.replace('B",,', 'B",0.25,')
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            book, said = self.filled(ROSTER.encode(encoding), "lab 1")
            self.assertEqual(book, expected.encode(encoding))
        self.assertRegex(said, f"1 replaces 3\n.*{ZOE}: left as it was")
        book, _ = self.filled(ROSTER.encode(), "Lab 1 (77)", "--unmarked-as-zero")
        self.assertEqual(book, expected.replace("EX", "0").encode())
        pages = self.returned()
        names = [upload.replace("answers.md", "feedback.html") for upload in UPLOADS.values()]
        self.assertEqual(sorted(pages), sorted(names))
        self.assertIn("Total: 0.25", pages["lijo_1003_53_feedback.html"])

    def test_a_wrong_column_is_refused_and_a_namesake_gets_nothing(self):
        self.mark(MARKS)
        flags = ["marks", self.out, "--gradebook", self.home / "export.csv", "--column"]
        self.refused("columns are: Student, ID", *flags, "Lab 2")
        for column in ("ID", "Current Score"):
            self.refused("does not take marks", *flags, column)
        book, said = self.filled(ROSTER.replace("007", "8").encode(), "Lab 1")
        self.assertIn(b'8,=1+1,"A",,', book)
        self.assertIn(f"{ADA}: no row is theirs", said)

    def test_moodle(self):
        shutil.rmtree(self.out)
        folders = [f"Jo Li_{number}_assignsubmission_file" for number in (11, 12)]
        files = {f"{folder}/answers.md": essay(folder) for folder in folders}
        download = write_folder(self.home / "moodle", files)
        self.compare(download)
        self.mark({"Jo Li (11)": {"mark": "1"}, "Jo Li (12)": {"mark": "0.5"}})
        write_folder(download, {f"{folders[1]}/answers.md": essay("Again")})
        self.compare((download / folders[1]).rename(self.home / folders[1]))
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
        self.assertIn("Again", self.returned()[f"{folders[1]}_feedback.html"])
