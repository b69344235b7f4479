"""From a download to one row a learner. Nobody, and no file, vanishes. No check is run."""

import os
import random
import unittest
from pathlib import PurePosixPath
from unittest import mock

from project.lab.checker.intake.trees import plain_name
from project.lab.checker.intake.workbook import MAX_FILES
from project.lab.places import SOLUTIONS
from project.lab.tests.checker.classroom import write_folder, write_zip
from project.lab.tests.classroom.downloads import PATHS, PEOPLE, SHAPES, answer, read_class, zipped
from project.lab.tests.support import needs_solutions, scratch

SLOT = "module1/answers.md"
ONE, TWO, LATER = answer("one"), answer("two"), answer("later", "m2-phases")
GUESS = b"[exhibit-999]\nstatus = done"
BLACKBOARD = "L_ao_attempt_2026-10-0{}-14-02-11_{}".format
METADATA = b"""submission_1:
  :created_at: 2026-10-05 14:02:11
  :results:
    :tests:
    - :name: not a person
  :submitters:
  - :sid: '1001'
    :name: "Zo\\xEB Marsh"
  - :name: 'Bo O''Lind'
    :email: bo@example.edu
submission_2:
  :submitters:
  - :name: Cy
"""


def unread(submission):
    return [origin.removeprefix("class.zip/") for origin in submission.unread(1)]


class Case(unittest.TestCase):
    def read(self, files, **more):
        """A name that ends in .zip stands for an archive of that one answers.md."""
        packed = {
            name: zipped({"answers.md": data})
            if name.endswith(".zip") and data[:2] == b"##"
            else data
            for name, data in files.items()
        }
        download, rows = read_class(write_zip(scratch(self) / "class.zip", packed), **more)
        self.unused = download.unused  # The download itself holds the zip open.
        return rows

    def rows(self, files):
        return {x.label: (s.files.get(SLOT), x.id, x.late) for x, s in self.read(files)}

    def only(self, files, **more):
        ((_, submission),) = self.read(files, **more)
        return submission


class LayoutTests(Case):
    def test_every_file_is_in_one_submission_or_is_named(self):
        for seed in range(48):
            chance, (layout, path) = random.Random(seed), list(PATHS.items())[seed % len(PATHS)]
            files, works = {"my notes.pdf": b"?"}, []
            if layout in ("Gradescope", "GitHub Classroom", "Teams"):
                files[path("", "", 0, "").partition("/")[0] + "/more notes.pdf"] = b"?"
            for number, (first, last) in enumerate(PEOPLE, start=1001):
                works.append(answer(f"by {first}"))
                uploads = chance.choice(SHAPES)(works[-1])
                uploads |= dict.fromkeys(chance.sample(["a.docx", "photo.png", "bad.zip"], 2), b"?")
                files |= {path(first, last, number, name): data for name, data in uploads.items()}
            folder = scratch(self)
            place = write_zip(folder / "d.zip", files) if seed % 3 else write_folder(folder, files)
            download, rows = read_class(place)

            self.assertIn(layout.removesuffix(" flat"), download.layout)
            self.assertCountEqual([s.files.get(SLOT) for _, s in rows], works, layout)
            owners = [download.unused]
            owners += [[*s.origins.values(), *s.unused] for _, s in rows]
            for name in files:
                holders = [o for o in owners if any(f"{x}/".startswith(f"{name}/") for x in o)]
                self.assertEqual(len(holders), 1, (layout, name))

    def test_each_platform_gives_names_ids_attempts_and_lateness(self):
        for files, expected in [
            (
                {
                    "okaforada_7_1_workbook.zip": ONE,
                    "okaforada_LATE_7_2_workbook-1.zip": TWO,
                    "LATE_anon_aB3_9_answers-1.md": TWO,
                    "lindbo_8_text.html": b"<p>hi",
                },
                {
                    "okaforada": (TWO, "7", "yes"),
                    "anon aB3": (TWO, "aB3", "yes"),
                    "lindbo": (None, "8", "no"),
                },
            ),
            (
                {
                    "Participant_5_assignsubmission_file_/answers.md": TWO,
                    "Participant_5_assignsubmission_onlinetext_/onlinetext.html": b"<p>",
                },
                {"Participant 5": (TWO, "5", "")},
            ),
            (
                {
                    BLACKBOARD(5, "a.zip"): ONE,
                    BLACKBOARD(6, "b.zip"): TWO,
                    "L_ao_attempt_2026-10-06-14-02-11.txt": b"Name: Ada Okafor (ao)",
                },
                {"Ada Okafor": (TWO, "ao", "")},
            ),
            (
                {"e/submission_1/answers.md": TWO, "e/submission_metadata.yml": METADATA},
                {
                    "Zo\u00eb Marsh": (TWO, "1001", ""),
                    "Bo O'Lind": (TWO, "bo@example.edu", ""),
                    "Cy": (None, "", ""),
                },
            ),
            (
                {
                    "Submitted files/Ada/Lab 1/Version 9/answers.md": ONE,
                    "Submitted files/Ada/Lab 1/Version 10/answers.md": TWO,
                    "Working files/Bo/Lab 1/answers.md": ONE,
                },
                {"Ada": (TWO, "", ""), "Bo": (None, "", "")},
            ),
            (
                {"li_7_1_answers.md": ONE, "li_8_2_answers.md": TWO, "cy.zip": ONE},
                {"li (7)": (ONE, "7", "no"), "li (8)": (TWO, "8", "no"), "cy": (ONE, "", "")},
            ),
        ]:
            self.assertEqual(self.rows(files), expected)

    def test_an_answer_that_was_typed_into_blackboard_is_unread(self):
        receipt, nothing = "L_ao_attempt_2026-10-05-14-02-11.txt", "There is no student submission"
        for typed, expected in [("<p>My answer", [receipt]), (f"{nothing} text data.", [])]:
            text = f"Name: Ada (ao)\r\nSubmission Field:\r\n{typed}\r\n\r\nComments:\r\n"
            found = self.only({BLACKBOARD(5, "a.zip"): ONE, receipt: text.encode()})
            self.assertEqual((found.name, unread(found)), ("Ada", expected))

    def test_work_that_was_not_handed_in_is_unread_and_not_empty(self):
        draft = "Working files/Bo/Lab 1/answers.md"
        _, (_, bo) = self.read({"Submitted files/Ada/Lab 1/answers.md": ONE, draft: ONE})
        self.assertEqual((bo.problem[:8], unread(bo)), ("not read", [draft]))

    def test_two_learners_are_never_one_row(self):
        for names in [
            ("ada_2026_10_workbook.zip", "bo_2026_10_workbook.zip"),
            ("ada_2026_10_05/answers.md", "bo_2026_10_05/answers.md"),
            ("lab_1_1001_workbook.zip", "lab_1_1002_workbook.zip"),
            ("lab1_2026_1001_ada.zip", "lab1_2026_1002_bo.zip"),
            ("cs_2026_10_lab/ada.zip", "cs_2026_10_lab/bo.zip"),
            ("workbook.zip", "workbook(1).zip"),
            ("An Na/answers.md", "Anna/answers.md"),
            ("cy_lab1.zip", "cy_lab2.zip"),
            ("ada_answers.md", "Bo Lind - answers.md"),
            ("ekbo_1002_5002_workbook.zip", "cy_dunn.zip"),
            ("Submitted files/Bo/L/Version 1/answers.md", "Submitted files/Di/L/answers.md"),
        ]:
            rows = self.read(dict(zip(names, (ONE, TWO), strict=True)))
            self.assertCountEqual([s.files.get(SLOT) for _, s in rows], [ONE, TWO], names)

    def test_one_learner_is_never_two_rows(self):
        for names in [
            ("ada_lee_answers.md", "ada_lee_module2_answers.md"),
            ("answers.md", "answers (1).md"),
            ("a_7_1_answers.md", "a_7_2_answers-1.md"),
            ("cy_module1.zip", "cy_module2.zip"),
            ("cy_workbook.zip", "Cy_answers.md"),
            (BLACKBOARD(5, "answers.md"), BLACKBOARD(6, "answers.md")),
        ]:
            found = self.only(dict(zip(names, (ONE, LATER), strict=True)))
            self.assertEqual(found.files, {SLOT: ONE, "module2/answers.md": LATER}, names)

    def test_a_loose_file_goes_by_how_its_name_begins(self):
        files = {"ada_answers.md": ONE, "ada_essay.docx": b"?", "Bo Lind.pdf": b"?"}
        rows = self.read(files | {"answers_cy.md": TWO}, roster="Ada\nBo Lind")
        left = {x.label: s.unread(1) for x, s in rows}
        self.assertEqual(left, {"Ada": ["ada_essay.docx"], "Bo Lind": ["Bo Lind.pdf"]})
        self.assertEqual(self.unused, ["answers_cy.md"])

    def test_several_paths_are_sections_or_learners(self):
        files = {"A/ada/answers.md": ONE, "A/jo/answers.md": ONE, "B/jo/answers.md": TWO}
        files |= {
            "B/di.zip": zipped({SLOT: TWO}),
            "cy/hw/answers.md": ONE,
            "cy/pictures/a.png": b"",
        }
        folder = write_folder(scratch(self), files)
        _, rows = read_class(folder / "A", folder / "B", folder / "cy")
        found = {x.label: s.files[SLOT] for x, s in rows}
        self.assertEqual(found, {"ada": ONE, "jo (A)": ONE, "jo (B)": TWO, "di": TWO, "cy": ONE})

    def test_a_platforms_files_may_be_given_one_by_one(self):
        files = {"ada_7_1_w.zip": zipped({SLOT: ONE}), "bo_8_2_answers.md": TWO}
        folder = write_folder(scratch(self), files)
        _, rows = read_class(*folder.iterdir())
        self.assertEqual([(x.label, x.id) for x, _ in rows], [("ada", "7"), ("bo", "8")])

    def test_one_nameless_workbook_does_not_swallow_a_class(self):
        for nameless in (f"workbook/{SLOT}", "answers.md", "module1.zip"):
            for named in (["ada.zip", "bo.zip"], ["ada_7_1_answers.md", "bo_8_2_answers.md"]):
                rows = self.read(dict.fromkeys(named, ONE) | {nameless: TWO})
                self.assertCountEqual([s.files[SLOT] for _, s in rows], [ONE, ONE, TWO])

    def test_work_that_cannot_be_read_is_not_called_empty_and_its_cause_is_one_line(self):
        files = {"ada/answers.md": ONE, "bo/essay.docx": b"words", "cy.tar.gz": b"cut short"}
        _, bo, cy = [x.problem for x, _ in read_class(write_folder(scratch(self), files))[1]]
        self.assertRegex(bo, "^not read: ")
        self.assertRegex(cy, r"\Acorrupt: .*\Z")

    def test_a_zip_that_lists_its_folders_reads_as_one_that_does_not(self):
        for layout, path in PATHS.items():
            files = {path(*who, n, "answers.md"): ONE for n, who in enumerate(PEOPLE, 101)}
            folders = {f"{above}/": b"" for name in files for above in PurePosixPath(name).parents}
            found = []
            for members in (files, folders | files):
                folder = write_folder(scratch(self), {"class.zip": zipped(members)})
                download, rows = read_class(folder / "class.zip")
                found.append([download.layout, download.unused, [(x, vars(s)) for x, s in rows]])
            self.assertEqual(*found, layout)

    def test_someone_with_an_empty_folder_has_a_row(self):
        files = {"ada/answers.md": ONE, "cy/.git/HEAD": b"main", "di/answers.md": TWO}
        folder = write_folder(scratch(self), files)
        (folder / "bo").mkdir()
        archive = write_folder(scratch(self), {"class.zip": zipped(files | {"bo/": b""})})
        for path in (folder, archive / "class.zip"):
            download, rows = read_class(path)
            self.assertEqual([x.problem[:5] for x, _ in rows], ["", "empty", "empty", ""])
            self.assertEqual([download.unused, *(unread(s) for _, s in rows)], [[]] * 5)

    @unittest.skipIf(os.name == "nt", "making a link needs a privilege")
    def test_a_link_to_a_folder_is_named_and_not_followed(self):
        folder = write_folder(scratch(self), {"ada/answers.md": ONE, "bo/answers.md": TWO})
        (folder / "bo/old").symlink_to(folder / "ada")
        (folder / "cy").symlink_to(folder / "ada")
        _, (_, bo), (cy, _) = read_class(folder)[1]
        self.assertEqual((bo.files, unread(bo)), ({SLOT: TWO}, ["bo/old"]))
        self.assertIn("is a link", cy.problem)

    def test_names_in_old_code_pages_neither_split_nor_merge(self):
        data = zipped({"AAx/answers.md": ONE, "BBx/answers.md": TWO})
        for ascii_name, name in ((b"AAx", "\u8868x"), (b"BBx", "\u80fdx")):  # Each ends in "\".
            data = data.replace(ascii_name, name.encode("cp932"))
        path = write_folder(scratch(self), {"d.zip": data}) / "d.zip"
        self.assertCountEqual([s.files[SLOT] for _, s in read_class(path)[1]], [ONE, TWO])
        names = [x.label for x, _ in read_class(path, encoding="cp932")[1]]
        self.assertCountEqual(names, ["\u8868x", "\u80fdx"])

    def test_an_ascii_locale_does_not_garble_a_name(self):
        self.assertEqual(plain_name("Zo\udcc3\udcab"), "Zo\u00eb")


class WorkbookTests(Case):
    def test_a_file_is_known_by_its_name_whatever_copying_did_to_it(self):
        for name in [
            "hw/workbook/module1/answers.md",
            "Module 1\\Answers.md.txt",
            "answers (2).md",
            "answers(1).md",
            "answers.md.md",
            "answers.md-1.txt",
            "answers.md (1).txt",
            "answers-1.md",
            "answers 2.md",
            "answers - Copy.md",
            "Copy of answers.md",
        ]:
            found = self.only({name: ONE, "__MACOSX/._answers.md": b"\0"})
            self.assertEqual((found.name, found.files, found.unused), ("class", {SLOT: ONE}, {}))

    def test_any_other_file_is_unread_whatever_it_holds(self):
        tests = b"def test_it(): assert 1"
        others = {
            "module1/essay.md": ONE,
            "module1/tests.py": tests,
            "module2/test_bounds.py": tests,
        }
        found = self.only({"module1/predictions.ini": GUESS, "module2/a.pdf": b"?", **others})
        self.assertEqual(list(found.files), ["module1/predictions.ini"])
        self.assertCountEqual(unread(found), others)

    def test_a_name_that_every_module_has_needs_a_folder_a_title_or_one_module(self):
        self.assertEqual(unread(self.only({"predictions.ini": GUESS})), ["predictions.ini"])
        found = self.only({"predictions.ini": GUESS, "answers.md": LATER}, modules=[1])
        self.assertCountEqual(found.files, ["module1/predictions.ini", "module2/answers.md"])

    def test_what_the_work_imports_or_names_comes_with_it(self):
        files = {"module1/test_bounds.py": b"from . import (\n Helpers)", "module1/b.csv": b"1"}
        found = self.only(files | {"module1/Helpers.py.txt": b"open('b.csv')"})
        self.assertCountEqual(found.files, [*files, "module1/Helpers.py"])
        found = self.only({"test_bounds.py": b"import workflow", "workflow.py": b"x = 1"})
        self.assertEqual(unread(found), ["workflow.py"])

    def test_a_file_that_a_comment_mentions_is_no_helper(self):
        files = {"module1/test_bounds.py": b"# See test_mine.py", "module1/test_mine.py": b"x = 1"}
        self.assertEqual(unread(self.only(files)), ["module1/test_mine.py"])

    def test_two_versions_with_an_equal_claim_are_both_unread(self):
        found = self.only({f"workbook/{SLOT}": ONE, f"workbook - Copy/{SLOT}": TWO})
        self.assertEqual((found.problem[:9], len(unread(found))), ("ambiguous", 2))
        found = self.only({SLOT: ONE, "answers (1).md": TWO, "answers (2).md": ONE})
        self.assertEqual((found.files, unread(found)), ({SLOT: ONE}, ["answers (1).md"]))

    def test_each_file_comes_from_the_latest_attempt_with_work_in_it(self):
        for later in [("answers.md", answer("")), ("notes.docx", b"?"), ("w.zip", b"PK")]:
            found = self.only({BLACKBOARD(5, "answers.md"): ONE, BLACKBOARD(6, later[0]): later[1]})
            self.assertEqual(found.files, {SLOT: ONE})
        first = zipped({SLOT: ONE, "module1/predictions.ini": GUESS})
        found = self.only({BLACKBOARD(5, "a.zip"): first, BLACKBOARD(6, "answers.md"): TWO})
        self.assertEqual(found.files, {SLOT: TWO, "module1/predictions.ini": GUESS})
        self.assertIn("in place of an earlier attempt", found.notes[0])

    def test_a_bad_submission_gets_a_row_with_the_cause(self):
        folder = scratch(self)
        write_zip(folder / "empty.zip", {})
        write_zip(folder / "ambiguous.zip", {f"v1/{SLOT}": ONE, f"v2/{SLOT}": TWO})
        write_zip(folder / "unsafe.zip", {f"../../{SLOT}": ONE})
        write_zip(folder / "too large.zip", {f"{n}.txt": bytes(900_000) for n in range(6)})
        write_zip(folder / "too.zip", {str(n): b"" for n in range(MAX_FILES + 1)})
        write_folder(folder, {"corrupt.zip": b"PK", "unsupported.rar": b"Rar!"})
        whole = write_zip(folder / "corr.zip", {SLOT: ONE}).read_bytes()
        (folder / "corr.zip").write_bytes(whole[:50] + b"????" + whole[54:])  # inside a member
        _, rows = read_class(folder)
        self.assertEqual(len(rows), 8)
        for learner, _ in rows:
            self.assertTrue(learner.problem.startswith(learner.label), learner)

    def test_limits_and_trouble_are_each_learners_own(self):
        self.enterContext(mock.patch("project.lab.checker.intake.workbook.MAX_FILES", 5))
        many = {f"{number}.py": b"" for number in range(9)}
        files = {f"{who}/{SLOT}": ONE for who in ("ada", "bo", "cy")}
        files |= {f"{top}/{name}": b"" for top in ("ada/.venv", "ada/env", "bo") for name in many}
        folder, listdir = write_folder(scratch(self), files), os.listdir

        def locked(path):
            if path.name == "cy":
                raise PermissionError(13, "Permission denied")
            return listdir(path)

        with mock.patch("os.listdir", locked):
            problems = [x.problem.partition(":")[0] for x, _ in read_class(folder)[1]]
        self.assertEqual(problems, ["", "too large", "unreadable"])


class CloneTests(Case):
    def clone(self, files):
        return self.only({"project/workflow.py": b"", **files})

    def test_work_among_the_labs_files_is_read_and_a_courses_answers_are_not(self):
        for name in ("project/workbook/module1/answers.md", "project/answers.md"):
            self.assertEqual(self.clone({name: ONE}).files, {SLOT: ONE})
        self.assertEqual(self.clone({f"project/course/example/answers/{SLOT}": ONE}).files, {})

    def test_an_archive_among_the_labs_files_is_not_opened(self):
        found = self.clone({"project/lab/tests/data/term.zip": zipped({f"workbook/{SLOT}": ONE})})
        self.assertEqual((found.files, found.unused), ({}, {}))

    @needs_solutions
    def test_the_labs_solutions_beside_a_workbook_are_not_the_learners(self):
        files = {f"solutions/{SLOT}": (SOLUTIONS / SLOT).read_bytes(), f"workbook/{SLOT}": b""}
        found = self.only(files)
        self.assertEqual((found.files, found.unused), ({SLOT: b""}, {}))

    def test_a_change_where_work_might_be_is_unread(self):
        for name in (f"solutions/{SLOT}", "project/mine.py", "project/tests/test_workflow.py"):
            found = self.clone({name: ONE})
            self.assertEqual((found.files, unread(found)), ({}, [name]))

    def test_a_change_in_one_modules_solutions_does_not_hide_one_in_anothers(self):
        found = self.clone({f"solutions/{SLOT}": ONE, "solutions/module2/answers.md": LATER})
        self.assertEqual(found.unread(2), ["class.zip/solutions/module2/answers.md"])
