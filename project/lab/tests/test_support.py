"""The plumbing: reading a person's file, checking its tables, and writing."""

import datetime
import unittest

from project.lab.tests.support import quay, scratch
from project.support.tables import closed, described, mistakes, suggestion
from project.support.textfiles import decode, files_matching
from project.support.writing import locked, put_all

TEXTS = described("a list of texts", type="array", items={"type": "string"})
SERVICE = closed({"start": TEXTS, "port": {"type": "integer", "minimum": 1}}, "start")
FILE = closed(
    {
        "title": {"type": "string"},
        "services": {"type": "object", "additionalProperties": SERVICE},
        "spare": {"type": "array", "items": SERVICE},
    }
)


class TableTests(unittest.TestCase):
    def test_a_right_table_has_no_mistakes(self):
        self.assertEqual(mistakes(FILE, {"title": "a", "services": {"x": {"start": []}}}), [])

    def test_every_mistake_is_named_by_its_key(self):
        table = {
            "Tilte": "a",
            "title": datetime.date(2027, 1, 1),
            "services": {"x": {"start": "go", "port": 0}, "y": 1},
            "spare": [{}],
        }
        self.assertEqual(
            mistakes(FILE, table),
            [
                "Tilte is not a key here; try title",
                "title must be of type string",
                "services.x.start must be a list of texts, and not 'go'",
                "services.x.port must be at least 1",
                "services.y must be of type object",
                "spare[0].start is missing; it must be a list of texts",
            ],
        )

    def test_with_no_near_name_all_are_suggested(self):
        self.assertEqual(suggestion("zzz", ["Ada", "Bo"]), "try Ada, Bo")


class TextTests(unittest.TestCase):
    def test_unicode_is_read_however_it_was_saved(self):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
            self.assertEqual(decode("a,Żółć\r\nb".encode(encoding), "f"), "a,Żółć\nb", encoding)

    def test_any_other_encoding_is_refused_by_name_with_how_to_save_it(self):
        saved = {"cp1250": "Świetnie", "cp1251": "Хорошо", "mac_roman": "Très", "cp1252": "Très"}
        for encoding, comment in saved.items():
            with self.assertRaisesRegex(ValueError, r"marks\.csv .*line 2.*CSV UTF-8"):
                decode(f"comment\n{comment}".encode(encoding), "marks.csv")

    def test_a_digest_never_quietly_misses_a_file_that_has_moved(self):
        with self.assertRaisesRegex(FileNotFoundError, r"prompts\.py is missing"):
            files_matching(scratch(self), "prompts.py")


class WritingTests(unittest.TestCase):
    def test_no_command_adds_anything_to_a_frozen_pack(self):
        pack = scratch(self) / "pack"
        quay("incident", "benchmark", "--out", pack)
        before = sorted(pack.rglob("*"))
        for place in (pack, pack / "new" / "deeper"):
            for command in (["init"], ["crashtest", "--example"], ["handout", "--skip-proof"]):
                self.assertEqual(quay(*command, place).code, 2, command)
            self.assertEqual(quay("job", "start", "A", "--db", place / "jobs.db").code, 2)
            self.assertEqual(quay("access", "cases", "--out", place).code, 2)
            with self.assertRaisesRegex(ValueError, "frozen pack"):
                put_all({pack.parent / "beside": b"", place / "inside": b""})
        self.assertEqual((sorted(pack.rglob("*")), list(pack.parent.iterdir())), (before, [pack]))

    def test_a_folder_has_one_writer_at_a_time(self):
        folder = scratch(self)
        with locked(folder), self.assertRaisesRegex(ValueError, "another command"), locked(folder):
            pass
        with locked(folder):
            put_all({folder / "after": b"1"})
        self.assertEqual((folder / "after").read_bytes(), b"1")
