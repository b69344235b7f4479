"""Names that mislead, attempts that disappoint, and work in odd places. No check is run."""

import unittest

from project.lab.checker.intake.trees import plain_name
from project.lab.classroom.class_list import parse_roster
from project.lab.classroom.names import page_names
from project.lab.classroom.roster import UNMATCHED, apply_roster
from project.lab.classroom.submissions import read_download
from project.lab.places import SOLUTIONS
from project.lab.tests.checker.classroom import write_folder, write_zip
from project.lab.tests.classroom.downloads import answer, zipped
from project.lab.tests.support import needs_solutions, scratch

SLOT = "module1/answers.md"
ONE, TWO, LATER = answer("one"), answer("two"), answer("later", "m2-phases")
GUESS = b"[x]\nstatus = done"
BLACKBOARD = "L_ao_attempt_2026-10-0{}-14-02-11_{}".format


class Case(unittest.TestCase):
    def read(self, files):
        """Whatever the case, every file is used for a learner or listed as not used."""
        packed = {
            name: zipped({"answers.md": data}) if name.endswith(".zip") and data else data
            for name, data in files.items()
        }
        download = read_download([write_zip(scratch(self) / "class.zip", packed)])
        known = [file.origin for file in download.unused]
        for learner in download.learners:
            known += learner.submission.origins.values()
            known += [file.origin for file in learner.submission.unused]
        for name in files.keys() - {"e/submission_metadata.yml"}:
            paths = [(f"{name}/", f"{origin}/") for origin in known]
            self.assertTrue(any(a.startswith(b) or b.startswith(a) for a, b in paths), name)
        return download

    def only(self, files):
        (learner,) = self.read(files).learners
        return learner.submission


class RowTests(Case):
    def test_two_learners_are_never_one_row(self):
        for names in [
            ("ada_2026_10_workbook.zip", "bo_2026_10_workbook.zip"),
            ("ada_2026_10_05/answers.md", "bo_2026_10_05/answers.md"),
            ("lab_1_1001_workbook.zip", "lab_1_1002_workbook.zip"),
            ("lab1_2026_1001_ada.zip", "lab1_2026_1002_bo.zip"),
            ("homework.zip", "homework(1).zip"),
            ("cy_lab1.zip", "cy_lab2.zip"),
            ("Ada.md", "Bo.md"),
            ("answers_ada.md", "answers_bo.md"),
            ("cs101_answers_ada.md", "cs101_answers_bo.md"),
            ("answers.md", "answers(1).md"),
            ("Di_answers.md", "di_answers.md"),
            ("ekbo_1002_5002_workbook.zip", "cy_dunn.zip"),
            ("Bo Ek_1_assignsubmission_file/answers.md", "Cy.md"),
            ("Submitted files/Bo/L/Version 1/answers.md", "Submitted files/Di/L/answers.md"),
            ("Abgaben/Bo/L/Version 1/answers.md", "Abgaben/Di/L/answers.md"),
        ]:
            learners = self.read(dict(zip(names, (ONE, TWO), strict=True))).learners
            self.assertCountEqual(
                [x.submission.files.get(SLOT) for x in learners], [ONE, TWO], names
            )

    def test_one_learner_is_never_two_rows(self):
        for names in [
            ("ada_lee_answers.md", "ada_lee_module2_answers.md"),
            ("Di_answers.md", "answers - di (1).md"),
            ("answers.md", "answers (1).md"),
            ("module1/answers.md", "reflection.md"),
            ("a_7_1_module-1.zip", "a_7_2_module-2.zip"),
            ("cy_module1.zip", "cy_module2.zip"),
            ("cy_workbook.zip", "cy_answers.md"),
            ("early/a_7_1_answers.md", "early/a_7_2_answers-1.md"),
            (BLACKBOARD(5, "answers.md"), BLACKBOARD(6, "answers.md")),
        ]:
            found = self.only(dict(zip(names, (ONE, LATER), strict=True)))
            self.assertEqual(found.files, {SLOT: ONE, "module2/answers.md": LATER}, names)

    def test_a_class_in_sections_gives_a_row_to_each_learner(self):
        work = [answer(word) for word in ("one", "two", "three", "four")]
        for names in [
            ("A/ada/answers.md", "A/bo/answers.md", "B/ada.zip", "B/di.zip"),
            ("w/A/a_1_1_answers.md", "w/A/b_2_2_w.zip", "w/late/c_LATE_3_3_w.zip", "w/di.zip"),
            tuple(f"Arbeiten/Abgaben/{name}/Lab 1/w.zip" for name in ("Ada", "Bo", "Cy", "Di")),
        ]:
            files = dict(zip(names, work, strict=True)) | {"notes.pdf": b"?"}
            learners = self.read(files).learners
            self.assertCountEqual([x.submission.files.get(SLOT) for x in learners], work, names)

    def test_a_folder_of_downloads_is_one_class_and_loses_no_second_copy(self):
        path = "{}_assignsubmission_file/answers.md".format
        first = zipped({path("Ada_1"): ONE, path("Bo_2"): ONE, "notes.pdf": b"?"})
        second = zipped({path("Ada_1"): TWO})
        download = read_download([write_folder(scratch(self), {"a.zip": first, "b.zip": second})])
        self.assertEqual([x.name for x in download.learners], ["Ada", "Bo"])
        self.assertIn("b.zip/Ada_1", download.learners[0].submission.overlooked[0])
        self.assertEqual([file.origin for file in download.unused], ["a.zip/notes.pdf"])

    def test_a_blank_archive_is_not_taken_for_part_of_someone_elses_work(self):
        learners = self.read({"homework.zip": ONE, "lab1_homework.zip": answer("")}).learners
        self.assertEqual(len(learners), 2)

    def test_a_learners_own_copies_are_no_sections(self):
        copies = {f"ada/{name}/{SLOT}": ONE for name in ("first", "second", "third")}
        learners = self.read(copies | {"bo.zip": ONE, "cy.zip": ONE}).learners
        self.assertEqual([x.name for x in learners], ["ada", "bo", "cy"])

    def test_nameless_files_among_a_class_are_one_more_learner(self):
        files = {"ada.zip": ONE, "bo.zip": ONE, "answers.md": TWO, "answers (1).md": LATER}
        found = [x.submission.files for x in self.read(files).learners]
        self.assertEqual((len(found), found[1]), (3, {SLOT: TWO, "module2/answers.md": LATER}))

    def test_gradescope_gives_a_row_to_everyone_it_lists(self):
        listed = "submission_{}:\n  :submitters:\n  - :name: {}\n".format
        metadata = (listed(1, "Ada") + listed(2, "Bo")).encode()
        files = {"e/submission_1/answers.md": ONE, "e/submission_metadata.yml": metadata}
        download = self.read(files | {"cy.zip": TWO})
        problems = {x.name: x.submission.problem[:7] for x in download.learners}
        self.assertEqual((problems, download.unused), ({"Ada": "", "Bo": "missing", "cy": ""}, []))

    def test_namesakes_pages_say_whose_they_are(self):
        learners = self.read({"li_7_1_answers.md": ONE, "li_8_2_answers.md": TWO}).learners
        self.assertEqual(page_names(x.label for x in learners), ["li-7.html", "li-8.html"])

    def test_an_ascii_locale_does_not_garble_a_name(self):
        self.assertEqual(plain_name("Zo\udcc3\udcab"), "Zo\u00eb")

    def test_a_rar_is_not_called_corrupt(self):
        self.assertRegex(self.only({"ada.rar": b"Rar!"}).problem, "^unsupported")


class AttemptTests(Case):
    def test_a_later_attempt_without_work_does_not_hide_an_earlier(self):
        for files in [
            {"a_7_1_workbook.zip": ONE, "a_LATE_7_2_workbook-1.zip": b""},
            {BLACKBOARD(5, "answers.md"): ONE, BLACKBOARD(6, "notes.docx"): b"?"},
            {BLACKBOARD(5, "answers.md"): ONE, BLACKBOARD(6, "answers.md"): answer("")},
        ]:
            found = self.only(files)
            self.assertEqual(found.files, {SLOT: ONE})
            self.assertIn("A later attempt", found.notes[0])

    def test_work_that_the_latest_attempt_lacks_is_named(self):
        version = "Submitted files/Ada/Lab 1/Version {}/module1/{}".format
        files = {version(2, "answers.md"): ONE, version(2, "predictions.ini"): GUESS}
        found = self.only(files | {version(10, "answers.md"): TWO})
        self.assertEqual(found.notes, ["The latest of 2 attempts was used: Version 10 of Lab 1."])
        (note,) = found.overlooked
        self.assertIn("Version 2/module1/predictions.ini", note)

    def test_someone_with_only_a_working_file_is_told_why(self):
        files = {"Submitted files/Ada/L/answers.md": ONE, "Working files/Cy/L/answers.md": TWO}
        self.assertIn("not handed in", self.read(files).learners[1].submission.overlooked[0])


class CloneTests(Case):
    def clone(self, files):
        return self.only({"project/workflow.py": b"", **files})

    def test_work_among_the_labs_files_is_read(self):
        for name, slot, data in [
            ("project/workbook/module1/answers.md", SLOT, ONE),
            ("project/answers.md", SLOT, ONE),
            ("project/tests/test_bounds.py", "module1/test_bounds.py", b"def test_x(): assert 1"),
        ]:
            self.assertEqual(self.clone({name: data}).files, {slot: data})
        self.assertEqual(self.clone({"project/answers.md": ONE, SLOT: TWO}).files, {SLOT: TWO})

    @needs_solutions
    def test_the_labs_solutions_beside_a_workbook_are_not_the_learners(self):
        files = {f"w/solutions/{SLOT}": (SOLUTIONS / SLOT).read_bytes(), f"w/workbook/{SLOT}": ONE}
        learners = self.read(files | {"bo.zip": TWO}).learners
        self.assertEqual([x.submission.files for x in learners], [{SLOT: TWO}, {SLOT: ONE}])

    def test_any_other_change_is_named_and_earns_nothing(self):
        solution = ["solutions/module1/answers.md"] if SOLUTIONS.is_dir() else []
        for name in (*solution, "project/mine.py", "project/engine.py"):
            found = self.clone({name: ONE})
            self.assertEqual((found.files, found.overlooked[0].split()[0]), ({}, name))


class MatchTests(Case):
    def match(self, roster, files):
        download = self.read(files)
        return apply_roster(
            download.learners, parse_roster(roster, "roster").people, download.unused
        )

    def test_an_id_or_a_likeness_alone_is_doubtful(self):
        for roster, name in [
            ('Student,ID,SIS User ID\n"Jones, Kim",2002,1002', "smithjo_1002_1_answers.md"),
            ('Student,ID,SIS User ID\n"Jones, Jo",2002,1002', "smithjo_1002_1_answers.md"),
            ('Student,ID\n"Jones, Kim",1002', "smithjo_1002_1_answers.md"),
            ("Minh L\u1ec7", "Minh L\u00ea/answers.md"),
            ("Cy Dunn", "cy_essay.docx"),
            ("Bo Li", "bo_answers.md"),
            ("identifier,github_username\nBo Li,xyzzy", "lab-1-xyzzy/answers.md"),
        ]:
            absent = self.match(roster, {name: ONE, "x.zip": ONE})[-1]
            self.assertEqual(absent.submission.problem, UNMATCHED, name)

    def test_a_rosters_identifier_is_a_number_on_moodle_and_a_name_on_github(self):
        (person,) = parse_roster("Identifier;Full name\nTeilnehmer/in104;Jo Li", "roster").people
        self.assertEqual(person, ("Jo Li", ["104"]))
        (person,) = parse_roster(
            "identifier,github_username,name\nJo Li,li,xX_jo_Xx", "roster"
        ).people
        self.assertEqual(person.name, "Jo Li")

    def test_the_name_as_written_beats_one_like_it(self):
        rows = self.match("Wei Li", {"Li Wei/answers.md": ONE, "Wei Li/answers.md": TWO})
        self.assertEqual(
            [(x.name, bool(x.notes)) for x in rows], [("Li Wei", True), ("Wei Li", False)]
        )
