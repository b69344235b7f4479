"""From a platform's download to one row a learner. Nobody, and no file, vanishes."""

import os
import random
import unittest
from unittest import mock

from project.lab.classroom.class_list import parse_roster
from project.lab.classroom.roster import apply_roster
from project.lab.classroom.submissions import read_download
from project.lab.tests.checker.classroom import write_folder, write_zip
from project.lab.tests.classroom.downloads import PATHS, PEOPLE, SHAPES, answer, zipped
from project.lab.tests.support import scratch

SLOT = "module1/answers.md"
OLD, NEW = answer("old"), answer("new")
METADATA = b"""submission_1:
  :created_at: 2026-10-05 14:02:11
  :results:
    :tests:
    - :name: not a person
  :submitters:
  - :sid: '1001'
    :name: "Ada Okafor"
  - :name: 'Bo O''Lind'
    :email: bo@example.edu
"""


class DownloadTests(unittest.TestCase):
    def read(self, files):
        return read_download([write_zip(scratch(self) / "class.zip", files)])

    def rows(self, files):
        return {
            x.name: (x.submission.files.get(SLOT), x.id, x.late) for x in self.read(files).learners
        }

    def test_every_file_is_in_one_submission_or_is_named(self):
        for seed in range(48):
            chance, (layout, path) = random.Random(seed), list(PATHS.items())[seed % len(PATHS)]
            files, works = {"stray notes.pdf": b"?"}, []
            if layout in ("Gradescope", "GitHub Classroom", "Teams"):
                files = {path("", "", 0, "").partition("/")[0] + "/stray notes.pdf": b"?"}
            for number, (first, last) in enumerate(PEOPLE, start=1001):
                works.append(answer(f"by {first}"))
                uploads = chance.choice(SHAPES)(works[-1])
                uploads |= dict.fromkeys(chance.sample(["a.docx", "photo.png", "bad.zip"], 2), b"?")
                files |= {path(first, last, number, name): data for name, data in uploads.items()}
            place = (
                write_zip(scratch(self) / "d.zip", files)
                if seed % 3
                else write_folder(scratch(self), files)
            )
            download = read_download([place])

            self.assertIn(layout.removesuffix(" flat"), download.layout)
            submissions = [learner.submission for learner in download.learners]
            self.assertCountEqual([s.files.get(SLOT) for s in submissions], works, layout)
            owners = [[u.origin for u in download.unused]]
            owners += [[*s.origins.values(), *(u.origin for u in s.unused)] for s in submissions]
            for name in files:
                holders = [o for o in owners if any(f"{x}/".startswith(f"{name}/") for x in o)]
                self.assertEqual(len(holders), 1, (layout, name))

    def test_attempts_lateness_and_extras(self):
        inner = [zipped({SLOT: OLD}), zipped({SLOT: NEW})]
        for files, expected in [
            (
                {
                    "okaforada_7_1_workbook.zip": inner[0],
                    "okaforada_LATE_7_2_workbook-1.zip": inner[1],
                    "anon_aB3_9_answers-1.md": NEW,
                    "lindbo_8_text.html": b"<p>hi",
                },
                {
                    "okaforada": (NEW, "7", True),
                    "anon aB3": (NEW, "aB3", False),
                    "lindbo": (None, "8", False),
                },
            ),
            (
                {
                    "Participant_5_assignsubmission_file_/answers.md": NEW,
                    "Participant_5_assignsubmission_onlinetext_/onlinetext.html": b"<p>",
                },
                {"Participant 5": (NEW, "5", None)},
            ),
            (
                {
                    "L_ao_attempt_2026-10-05-14-02-11_a.zip": inner[0],
                    "L_ao_attempt_2026-10-06-09-00-00_b.zip": inner[1],
                    "L_ao_attempt_2026-10-06-09-00-00.txt": b"Name: Ada Okafor (ao)",
                },
                {"Ada Okafor": (NEW, "ao", None)},
            ),
            (
                {"e/submission_1/answers.md": NEW, "e/submission_metadata.yml": METADATA},
                {"Ada Okafor": (NEW, "1001", None), "Bo O'Lind": (NEW, "bo@example.edu", None)},
            ),
            (
                {
                    "Eingereicht/Ada/Lab 1/Version 9/answers.md": OLD,
                    "Eingereicht/Ada/Lab 1/Version 10/answers.md": NEW,
                    "Arbeitsdateien/Bo/Lab 1/answers.md": OLD,
                },
                {"Ada": (NEW, "", None), "Bo": (None, "", None)},
            ),
            (
                {"workbook_ada.zip": inner[0], "workbook_bo.zip": inner[1], "cy_answers.md": NEW},
                {
                    "workbook_ada": (OLD, "", None),
                    "workbook_bo": (NEW, "", None),
                    "cy": (NEW, "", None),
                },
            ),
            (
                {"workbook.zip": inner[0], "workbook(1).zip": inner[1]},
                {"workbook": (OLD, "", None), "workbook(1)": (NEW, "", None)},
            ),
        ]:
            self.assertEqual(self.rows(files), expected)

    def test_two_uploads_of_one_name_may_be_two_modules(self):
        files = {"a_7_1_answers.md": NEW, "a_7_2_answers-1.md": answer("x", "m2-phases")}
        (learner,) = self.read(files).learners
        self.assertEqual(sorted(learner.submission.files), [SLOT, "module2/answers.md"])

    def test_names_in_old_code_pages_neither_split_nor_merge(self):
        data = zipped({"AAx/answers.md": OLD, "BBx/answers.md": NEW})
        for ascii_name, name in ((b"AAx", "\u8868x"), (b"BBx", "\u80fdx")):  # Each ends in "\".
            data = data.replace(ascii_name, name.encode("cp932"))
        download = read_download([write_folder(scratch(self), {"d.zip": data}) / "d.zip"])
        self.assertCountEqual([x.submission.files[SLOT] for x in download.learners], [OLD, NEW])

    def test_limits_and_trouble_are_each_learners_own(self):
        self.enterContext(mock.patch("project.lab.checker.intake.trees.MAX_ZIP_MEMBERS", 5))
        many = {f"{number}.py": b"" for number in range(9)}
        files = {f"{who}/{SLOT}": NEW for who in ("ada", "bo", "cy")} | {"ada/env/pyvenv.cfg": b""}
        files |= {f"{top}/{name}": b"" for top in ("ada/.venv", "ada/env", "bo") for name in many}
        folder, listdir = write_folder(scratch(self), files), os.listdir

        def locked(path):
            if path.name == "cy":
                raise PermissionError(13, "Permission denied")
            return listdir(path)

        with mock.patch("os.listdir", locked):
            problems = [
                x.submission.problem.partition(":")[0] for x in read_download([folder]).learners
            ]
        self.assertEqual(problems, ["", "too large", "unreadable"])


class RosterTests(unittest.TestCase):
    def match(self, roster, *names):
        download = read_download([write_folder(scratch(self), dict.fromkeys(names, NEW))])
        learners = apply_roster(download.learners, parse_roster(roster, "roster").people)
        return [(x.name, bool(x.submission.files), "".join(x.notes)[:8]) for x in learners]

    def test_each_export_gives_real_names_and_a_row_for_the_absent(self):
        for roster, name in [
            (
                'Student,ID,SIS User ID\n    Points Possible,,\n"Okafor, Ada",7,x\n"Lind, Bo",8,y',
                "o_7_1_answers.md",
            ),
            ("My class\n\nStudent;ID\nOkafor, Ada;7.0\n;\nLind, Bo;8", "o_7_1_answers.md"),
            (
                'Identifier,"Full name"\nParticipant 7,Ada Okafor\nParticipant 8,Bo Lind',
                "Participant_7_assignsubmission_file/answers.md",
            ),
            (
                "Last Name\tFirst Name\tUsername\nOkafor\tAda\tao\nLind\tBo\tbl",
                "L_ao_attempt_2026-10-05-14-02-11_answers.md",
            ),
            (
                "identifier,github_username,github_id,name\nAda Okafor,ao,1,\nBo Lind,,,",
                "l-submissions/l-ao/answers.md",
            ),
            ("Name\n1. Ada Okafor\nLind, Bo\n", "okaforada_7_1_answers.md"),
        ]:
            self.assertEqual(
                self.match(roster, name), [("Ada Okafor", True, ""), ("Bo Lind", False, "")]
            )

    def test_a_doubtful_match_is_reported_and_not_made(self):
        for roster, name in [
            ("Ada Okafor\nAda Okafor", "okaforada_7_1_answers.md"),
            ("Ada Okafor\nAda Lind", "ada_7_1_answers.md"),
            ('Student,ID\n"Okafor, Ada",9', "okaforada_7_1_answers.md"),
            (
                "Identifier,Full name\nParticipant 7,Bo Lind",
                "Ada Okafor_7_assignsubmission_file/answers.md",
            ),
        ]:
            rows = self.match(roster, name)
            self.assertEqual({note for _, _, note in rows}, {"Doubtful"}, roster)
        self.assertRaisesRegex(ValueError, "names nobody", parse_roster, "\n", "roster")
