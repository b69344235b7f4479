"""Running a command again: into the same place, with a code page, or after a full disk."""

import csv
import errno
import unittest
from pathlib import Path
from unittest import mock

from project.lab.checker.intake.trees import REPORT_RECORD as RECORD
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.classroom.downloads import answer, zipped
from project.lab.tests.support import quay, scratch
from project.support.writing import LOCK

WORK = answer("one")


def contents(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and ".cache" not in p.parts]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if path.name != LOCK
    }


class Case(unittest.TestCase):
    def setUp(self):
        self.group = write_folder(scratch(self), {"Ada/answers.md": WORK, "Bo/essay.docx": b"?"})
        self.out = scratch(self) / "report"

    def rows(self, out, *arguments):
        ran = quay("compare", *(arguments or [self.group]), "--module", 1, "--out", out)
        self.assertEqual(ran.code, 0, ran.err)
        with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["learner"]: row for row in csv.DictReader(file)}


class SecondRunTests(Case):
    def test_an_untouched_report_is_replaced_and_a_stale_page_goes(self):
        self.rows(self.out)
        before = contents(self.out)
        (self.group / "Bo").rename(self.group / "Cy")
        self.rows(self.out)
        self.assertEqual(set(contents(self.out)), {name.replace("Bo", "Cy") for name in before})

    def test_nothing_that_a_person_changed_is_lost(self):
        self.rows(self.out)
        page = (self.out / "feedback/Bo.html").read_bytes()
        changed = {"results.csv": b"mark;submission", "feedback/Bo.html": page + b"Good"}
        write_folder(self.out, changed | {"feedback/Bo-commented.html": page + b"Fine"})
        (self.group / "Bo").rename(self.group / "Cy")
        self.rows(self.out)
        self.assertEqual(contents(self.out / "kept-1"), changed)
        pages = set(contents(self.out / "feedback"))
        self.assertEqual(pages, {"Ada.html", "Bo-commented.html", "Cy.html"})

    def test_a_report_with_no_record_loses_nothing(self):
        self.rows(self.out)
        (self.out / RECORD).unlink()
        before = contents(self.out)
        (self.group / "Bo").rename(self.group / "Cy")
        self.rows(self.out)
        self.assertLessEqual(set(before.values()), set(contents(self.out).values()))
        self.assertEqual(set(contents(self.out / "feedback")), {"Ada.html", "Cy.html"})

    def test_a_newer_releases_report_is_left_untouched(self):
        self.rows(self.out)
        (self.out / RECORD).write_bytes(b'{"format": 2}')
        before = contents(self.out)
        ran = quay("compare", self.group, "--out", self.out)
        self.assertEqual((ran.code, "newer release" in ran.err), (2, True))
        self.assertEqual(contents(self.out), before)

    def test_a_single_page_is_kept_only_if_it_was_edited(self):
        page = self.out / "run.html"
        for year in (1927, 1928):
            quay("audit", "--year", year, "--html", page)
        edited = page.read_bytes().replace(b"</h1>", b"</h1>Look here")
        page.write_bytes(edited)
        quay("audit", "--html", page)
        self.assertEqual(set(contents(self.out)), {"run.html", "run.kept-1.html"})
        self.assertEqual(contents(self.out)["run.kept-1.html"], edited)

    def test_a_report_is_never_a_submission_and_never_hides_one(self):
        for name in ("report", "report", "reports/week1", "Bo/report"):
            self.assertEqual(list(self.rows(self.group / name)), ["Ada", "Bo"], name)
            write_folder(self.group, {"report/marks.xlsx": b"?"})
        paths = [self.group / name for name in ("Ada", "Bo", "report")]
        self.assertEqual(list(self.rows(self.out, *paths)), ["Ada", "Bo"])
        for name in ("Ada", "Bo", "."):
            self.assertEqual(quay("compare", self.group, "--out", self.group / name).code, 2)


class CodePageTests(Case):
    NAME = "\u0410\u043d\u043d\u0430"

    def download(self):
        data = zipped({"XXXX/answers.md": WORK, "Bo/answers.md": WORK})
        data = data.replace(b"XXXX", self.NAME.encode("cp866"))
        return write_folder(scratch(self), {"class.zip": data}) / "class.zip"

    def test_the_note_names_the_flag_and_nobody_is_called_absent(self):
        roster = write_folder(scratch(self), {"r": f"Bo\n{self.NAME}".encode()}) / "r"
        said = quay("compare", self.download(), "--roster", roster, "--out", self.out).out
        self.assertIn("--zip-encoding", said)
        rows = self.rows(self.out, self.download(), "--roster", roster)
        self.assertIn("matched to no one", rows[self.NAME]["problem"])

    def test_the_flag_reaches_a_zip_inside_a_zip(self):
        inner = zipped({"XXXX/answers.md": WORK}).replace(b"XXXX", self.NAME.encode("cp866"))
        outer = zipped({"ada.zip": inner.replace(b"answers.md", b"answer.doc"), "bo.zip": inner})
        path = write_folder(scratch(self), {"class.zip": outer}) / "class.zip"
        self.assertIn(
            self.NAME, self.rows(self.out, path, "--zip-encoding", "cp866")["ada"]["notes"]
        )
        self.assertIn(self.NAME, self.rows(self.out, self.download(), "--zip-encoding", "cp866"))

    def test_an_unknown_or_wrong_code_page_is_an_error(self):
        for name in ("nonsense", "utf-16", "hex", "ascii"):
            ran = quay("compare", self.download(), "--out", self.out, "--zip-encoding", name)
            self.assertEqual((ran.code, "--zip-encoding" in ran.err), (2, True), name)


class FullDiskTests(Case):
    def test_the_file_is_named_nothing_is_left_and_trying_again_works(self):
        write = Path.write_bytes

        def nearly_full(path, content):
            write(path, content[:1000])
            if len(content) > 1000:
                raise OSError(errno.ENOSPC, "No space left on device")

        for call in (
            ["handout", "--skip-proof"],
            ["init"],
            ["audit", "--html"],
            ["diagram", "phases", "--svg"],
            ["compare", self.group, "--module", 1, "--out"],
        ):
            folder = scratch(self)
            with mock.patch.object(Path, "write_bytes", nearly_full):
                ran = quay(*call, folder / "new")
            self.assertRegex(ran.err, r"error: .*new.*: No space left on device\n$")
            self.assertLessEqual(set(contents(folder)), {f"new/{RECORD}"})
            self.assertEqual(quay(*call, folder / "new").code, 0)
