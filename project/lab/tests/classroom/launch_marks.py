"""A person's marks are never lost, misread or given to someone else."""

import errno
import random
from pathlib import Path
from unittest import mock

from project.lab.classroom.record import RECORD
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.classroom import term
from project.lab.tests.classroom.downloads import answer
from project.lab.tests.classroom.term import (
    ADA,
    JO,
    MARKS,
    OTHER_JO,
    TOTALS,
    UPLOADS,
    ZOE,
    as_csv,
    essay,
)
from project.lab.tests.support import quay
from project.support.writing import locked

EIGHT = ["learner", "learner_id", "exercise", "out_of", "automatic", "answer", "mark", "comment"]


class Case(term.Term):
    def keep_eight_columns(self):
        rows = [{name: row[name] for name in EIGHT} for row in term.rows_of(self.sheet)]
        self.sheet.write_bytes(as_csv(rows).encode())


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
        self.assertIn("answers.docx", self.column("note", "m1-traces")[ADA])

    def test_a_learners_file_that_is_not_unicode_is_not_0(self):
        code = "def test_it(): assert 'caf\u00e9'".encode("cp1252")
        files = {UPLOADS[ADA]: essay("\u00e9").decode().encode("cp1252")}
        write_folder(self.download, files | {"okaforada_007_54_test_bounds.py": code})
        self.compare(self.download, *self.roster)
        for exercise in ("m1-truth", "m1-model", "m1-bounds"):
            self.assertEqual(self.column("automatic", exercise)[ADA], "", exercise)

    def test_a_sheet_that_is_not_unicode_is_refused_by_name(self):
        self.sheet.write_bytes(as_csv(self.marked(MARKS)).encode("cp1252"))
        self.refused('marks.csv .*"CSV UTF-8"', "marks", self.out)

    def test_whatever_a_spreadsheet_does_the_totals_are_the_same(self):
        rows, chance = self.marked(MARKS), random.Random(25)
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
            self.sheet.write_bytes(text.encode(encoding))
            self.marks()
            self.assertEqual(self.totals(), TOTALS)
            self.assertIn("- caf\u00e9, &quot;so&quot;;\nsee me", self.page("Ada-Okafor.html"))

    def test_rows_that_were_sorted_above_the_header_count(self):
        self.sheet.write_text(f"{JO},m1-truth,1\nlearner,exercise,mark\n{ADA},m1-truth,0.5")
        self.marks()
        self.assertEqual(self.totals(), TOTALS | {OTHER_JO: ""})

    def test_a_row_that_was_deleted_is_no_mark(self):
        self.mark(MARKS)
        self.marks()
        self.sheet.write_text("learner_id,exercise,mark\n7,m1-truth,7.5E-01")
        self.marks()
        self.assertEqual(self.totals(), {ADA: "0.75", JO: "", OTHER_JO: "", ZOE: ""})
        self.assertNotIn("see me", self.page("Ada-Okafor.html"))

    def test_what_cannot_be_read_rightly_is_refused(self):
        for cells, cause in [
            ({"mark": "01.05.2026"}, "'01.05.2026' is not a number"),
            ({"mark": "15"}, "not a number from 0 to 1"),
            ({"mark": "1", "learner": "Jo Li", "learner_id": ""}, "row .*'Jo Li'"),
            ({"mark": "1", "learner_id": "1002"}, "'Ada Okafor', with the ID '1002'"),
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
        self.assertIn("out of 15,", self.compare(self.download, *self.roster, *course))
        self.assertEqual(self.column("flag")[ADA], "changed since it was marked 1")
        self.mark({ADA: {"mark": "0.5", "exercise": "1.1"}}, exercise="1.10")
        self.marks()
        self.assertRegex(self.page("Ada-Okafor.html"), r"(?s)Total: 1.5 of 15.*1.10: 0.5 of 1")
        self.mark({ADA: {"mark": "1", "exercise": "Jan-01"}}, exercise="m1-bounds")
        self.marks()
        self.assertEqual(self.totals()[ADA], "2.5")

    def test_a_change_to_the_wrong_column_is_named(self):
        self.mark({ADA: {"automatic": "1"}})
        self.assertIn("the change to automatic does not count", self.marks())
        self.keep_eight_columns()
        self.assertIn("the change to automatic does not count", self.marks())

    def test_a_bonus_counts_and_is_named(self):
        self.mark({ADA: {"mark": "50"}}, exercise="m1-stretch")
        self.assertRegex(self.marks(), f"A bonus.*\n  {ADA}: m1-stretch")
        self.assertEqual(self.totals()[ADA], "50")

    def test_one_command_at_a_time_works_on_a_report(self):
        with locked(self.out):
            self.refused("another command", "marks", self.out)
            self.refused("another command", "compare", self.download, "--out", self.out)


class MarkerTests(Case):
    def setUp(self):
        super().setUp()
        self.ann, self.raj = self.home / "ann.csv", self.home / "raj.csv"

    def test_markers_must_agree_unless_the_instructor_decides(self):
        self.marks(self.mark({ADA: {"mark": "1", "comment": "One"}}, self.ann))
        self.mark({ADA: {"mark": "0"}}, self.raj)
        self.refused("disagree, 1 in .*ann.csv.* and 0 in .*raj.csv", "marks", self.out, self.raj)
        self.marks(self.mark({ADA: {"mark": "1,0", "comment": "Two"}}, self.raj))
        self.assertIn("One\nTwo", self.page("Ada-Okafor.html"))
        self.mark({ADA: {"mark": "0"}}, self.raj)
        self.mark({ADA: {"mark": "0.5"}})
        self.assertRegex(self.marks(self.raj), "and 0 in .*raj.csv.*It earns 0.5")
        self.assertEqual(self.totals()[ADA], "0.5")

    def test_the_instructors_correction_outlasts_the_same_sheet_sent_again(self):
        self.marks(self.mark({ADA: {"mark": "0", "comment": "Lazy"}}, self.ann))
        self.mark({ADA: {"mark": "1", "comment": "Say more"}})
        self.compare(self.download, *self.roster)
        self.marks(self.ann)
        page = self.page("Ada-Okafor.html")
        self.assertEqual(
            (self.totals()[ADA], "Lazy" in page, "Say more" in page), ("1", False, True)
        )

    def test_a_correction_in_the_copy_of_a_sheet_is_not_undone(self):
        self.marks(self.mark({ADA: {"mark": "0", "comment": "Lazy"}}, self.ann))
        self.mark({ADA: {"comment": "Say more"}}, self.out / "markers/ann.csv")
        self.compare(self.download, *self.roster)
        self.refused("ann.csv has been edited", "marks", self.out, self.ann)
        self.marks()
        self.assertEqual((self.totals()[ADA], "Lazy" in self.page("Ada-Okafor.html")), ("", False))

    def test_a_cell_that_a_marker_empties_is_no_mark(self):
        self.marks(self.mark({ADA: {"mark": "1"}, JO: {"mark": "1"}}, self.ann))
        self.compare(self.download, *self.roster)
        said = self.marks(self.mark({JO: {"mark": "1"}}, self.ann))
        self.assertIn(f"left out of the total:\n  {ADA}: m1-truth", said)
        self.assertRegex(said, f"no longer:\n  {ADA}, m1-truth, in markers/ann.csv\n\\S")
        self.assertEqual((self.totals()[ADA], self.totals()[JO]), ("", "1"))
        (self.out / "markers/ann.csv").unlink()
        self.marks()
        self.assertEqual(self.totals()[JO], "")

    def test_a_sheet_that_a_browser_renamed_replaces_its_earlier_version(self):
        self.marks(self.mark({ADA: {"mark": "1"}, JO: {"mark": "1"}}, self.ann))
        self.marks(self.mark({JO: {"mark": "0.5"}}, self.home / "ann (1).csv"))
        self.assertEqual((self.totals()[ADA], self.totals()[JO]), ("", "0.5"))

    def test_sheets_that_mark_the_same_work_are_named(self):
        self.marks(self.mark({ADA: {"mark": "1"}, JO: {"mark": "1"}}, self.ann))
        said = self.marks(self.mark({JO: {"mark": "1"}}, self.home / "ann-final.csv"))
        self.assertRegex(said, "m1-truth has 1 in .*ann.csv.* and 1 in .*ann-final.csv")

    def test_copies_that_kept_the_name_do_not_replace_each_other(self):
        for marker, learner in [("ann", ADA), ("raj", JO)]:
            (self.home / marker).mkdir()
            self.marks(self.mark({learner: {"mark": "1"}}, self.home / marker / "marks.csv"))
        self.assertEqual((self.totals()[ADA], self.totals()[JO]), ("1", "1"))

    def test_a_sheet_from_before_a_new_attempt_is_named(self):
        self.mark(MARKS, self.ann)
        write_folder(self.download, {UPLOADS[JO]: essay("New")})
        self.compare(self.download, *self.roster)
        self.assertIn(f"still counts:\n  {JO}: m1-truth\n", self.marks(self.ann))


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

    def test_a_new_mark_lowers_the_flag(self):
        self.compare(write_folder(self.download, {UPLOADS[ADA]: essay("New")}), *self.roster)
        self.mark({ADA: {"mark": "1"}})
        self.assertNotIn("Changed since", self.marks())

    def test_a_column_of_the_instructors_own_is_kept(self):
        rows = [row | {"Seen by": row["learner"][:2]} for row in term.rows_of(self.sheet)]
        self.sheet.write_bytes(as_csv(rows).encode())
        self.compare(self.download, *self.roster)
        self.assertEqual(self.column("Seen by", "m1-model")[ZOE], "Zo")

    def test_a_sheet_of_eight_columns_is_flagged_as_a_whole_one_is(self):
        self.mark({JO: {"mark": "1"}}, exercise="m1-bounds")
        self.keep_eight_columns()
        files = {UPLOADS[ADA]: essay("New"), "lijo_1002_55_test_bounds.py": b"def ("}
        self.compare(write_folder(self.download, files))  # With no roster, the names change.
        self.assertEqual(self.flagged(), ["okaforada"])
        flags = self.column("flag", "m1-bounds")
        self.assertEqual([name for name in flags if flags[name]], ["lijo (1002)"])

    def test_marks_outlive_a_roster_a_module_and_the_record(self):
        self.compare(self.download)
        self.assertEqual(self.column("mark")["okaforada"], "0.5")
        said = self.ok("compare", self.download, "--module", 4, "--out", self.out, *self.roster)
        self.assertIn("count for nothing", said)
        self.compare(self.download, *self.roster)
        (self.out / RECORD).unlink()
        self.compare(self.download, *self.roster)
        self.assertEqual((self.column("mark"), self.flagged()), (TOTALS, []))

    def test_a_run_that_would_drop_a_learner_with_marks_is_refused(self):
        for flags in ([], self.roster):
            call = ["compare", self.download / UPLOADS[JO], "--module", 1, "--out", self.out]
            self.refused(r"have marks:\n  Ada Okafor .*\n  Jo Li \(1003\)", *call, *flags)
        self.mark({ADA: {"mark": "", "comment": ""}})
        (self.download / UPLOADS[ADA]).unlink()
        self.assertIn(f"with no work: {ADA}", self.compare(self.download, *self.roster))

    def test_a_failed_write_leaves_the_sheet_where_it_was(self):
        before, write = self.sheet.read_bytes(), Path.write_bytes

        def nearly_full(path, content):
            if len(content) > 1000:
                raise OSError(errno.ENOSPC, "No space left on device")
            write(path, content)

        with mock.patch.object(Path, "write_bytes", nearly_full):
            self.assertEqual(quay("compare", self.download, "--out", self.out).code, 2)
        self.assertEqual(self.sheet.read_bytes(), before)
