"""A small fictional class on Canvas, and an instructor with a spreadsheet."""

import csv
import io
import unittest

from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.classroom.downloads import answer
from project.lab.tests.classroom.launch_again import contents
from project.lab.tests.support import quay, scratch

ROSTER = (
    "Student,ID,SIS User ID,Section,Lab 1 (77),Current Score\r\n"
    "    Points Possible,,,,10.00,(read only)\r\n"
    '"Okafor, Ada",007,=1+1,"A",,90.00\r\n'
    '"Li, Jo",1002,0042,A,3,\r\n'
    '"Li, Jo",1003,,"A\r\nand B",,\r\n'
    '"Marsh, Zo\u00eb",1004,,A,EX,\r\n'
    '"Student, Test",9,,A,,'
)
ADA, JO, OTHER_JO, ZOE = "Ada Okafor", "Jo Li (1002)", "Jo Li (1003)", "Zo\u00eb Marsh"
UPLOADS = {
    ADA: "okaforada_007_51_answers.md",
    JO: "lijo_LATE_1002_52_answers.md",
    OTHER_JO: "lijo_1003_53_answers.md",
}

MARKS = {
    ADA: {"mark": "0.5", "comment": '- caf\u00e9, "so";\nsee me'},
    JO: {"mark": "1"},
    OTHER_JO: {"mark": "0.25"},
}
TOTALS = {ADA: "0.5", JO: "1", OTHER_JO: "0.25", ZOE: ""}


def essay(opening):
    return answer(f'{opening}, "quoted";\nvalid is not true, since only the catalogue knows a year')


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_csv(rows, separator=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class Term(unittest.TestCase):
    def setUp(self):
        self.home = write_folder(scratch(self), {"export.csv": ROSTER.encode()})
        files = {upload: essay(f"=I am {who}") for who, upload in UPLOADS.items()}
        self.download = write_folder(self.home / "class", files)
        self.out, self.sheet = self.home / "report", self.home / "report/marks.csv"
        self.roster = ["--roster", self.home / "export.csv"]
        self.compare(self.download, *self.roster)

    def ok(self, *arguments):
        ran = quay(*arguments)
        self.assertEqual(ran.code, 0, ran.err)
        return ran.out

    def refused(self, pattern, *arguments):
        before = contents(self.out)
        ran = quay(*arguments)
        self.assertEqual(ran.code, 2, ran.out)
        self.assertRegex(ran.err, pattern)
        self.assertEqual(contents(self.out), before)

    def compare(self, *arguments):
        return self.ok("compare", "--module", 1, "--out", self.out, *arguments)

    def marks(self, *arguments):
        return self.ok("marks", self.out, *arguments)

    def marked(self, cells, exercise="m1-truth"):
        """The sheet's rows, with these cells typed in for each learner."""
        return [
            row | cells.get(row["learner"], {}) if row["exercise"] == exercise else row
            for row in rows_of(self.sheet)
        ]

    def mark(self, cells, path=None, exercise="m1-truth"):
        path = path or self.sheet
        path.write_bytes(as_csv(self.marked(cells, exercise)).encode())
        return path

    def column(self, name, exercise="m1-truth"):
        rows = rows_of(self.sheet)
        return {row["learner"]: row[name] for row in rows if row["exercise"] == exercise}

    def totals(self):
        return {row["learner"]: row["total"] for row in rows_of(self.out / "totals.csv")}

    def page(self, name):
        return (self.out / "feedback" / name).read_text("utf-8")
