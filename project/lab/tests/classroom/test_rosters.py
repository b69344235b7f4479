"""A roster is read exactly, or refused with its columns shown."""

import unittest

from project.lab.classroom.class_list import parse_roster

BOTH = ["Ada Okafor", "Bo Lind"]


def names(text, *flags):
    return [person.name for person in parse_roster(text, "roster", *flags).people]


class ReadingTests(unittest.TestCase):
    def test_what_leaves_no_doubt_is_read(self):
        for text in [
            "Name,ID\nAda Okafor,1\nBo Lind,2",
            "Name,Section,\nAda Okafor,A,\nBo Lind,B,",
            "Autumn, week 1\n\nID;NAME\n1;Okafor, Ada\n;\nID;NAME\n2;Lind, Bo",
            "First Name,Last Name,SID,Email,Role\nAda,Okafor,1,,Student\nCy,Dunn,,,TA\nBo,Lind,2,,",
            'Student,ID,Quiz\n,,Manual Posting\n"Okafor, Ada",1\n"Lind, Bo",2\n"Student, Test",3',
            "No.,Full name,Grade\n1,Ada Okafor,A\n2,Bo Lind,B",
            "Okafor, Ada\nLind, Bo",
            '"Okafor, Ada",\n"Lind, Bo",',
            "My class\nName\n- Ada Okafor\n- Bo Lind",
            "# Autumn, week 1\nAda Okafor <ada@example.edu>\nBo Lind,bo@example.edu",
        ]:
            self.assertEqual(names(text), BOTH, text)

    def test_anything_else_is_refused_and_flags_read_it(self):
        for text, columns, id_ in [
            ("Name,Surname,ID\nAda,Okafor,1\nBo,Lind,2", ["Name", "Surname"], "ID"),
            ("Name;Vorname\nOkafor;Ada\nLind;Bo", ["vorname", "name"], ""),
            ("Name,,ID\nAda,Okafor,1\nBo,Lind,2", ["Name", "2"], ""),
            (
                "Student First Name,Student Last Name\nAda,Okafor\nBo,Lind",
                ["Student First Name", "2"],
                "",
            ),
            ("Nachname, Vorname\nOkafor, Ada\nLind, Bo", ["Vorname", "Nachname"], ""),
            ("Okafor,Ada\nLind,Bo", ["2", "1"], ""),
            ("Ada\tOkafor\nBo\tLind", ["1", "2"], ""),
            ("Ada Okafor, 1\nBo Lind, 2", ["1"], "2"),
            ("s1001, Ada Okafor\ns1002, Bo Lind", ["2"], "1"),
            ("Ada Okafor, Tuesday\nBo Lind, Friday", ["1"], ""),
            ("aokafor, Ada Okafor\nblind, Bo Lind", ["2"], "1"),
            ("Tuesday, Ada Okafor\nFriday, Bo Lind", ["2"], ""),
            ("Teilnehmer\nOkafor, Ada\nBo Lind", ["Teilnehmer"], ""),
        ]:
            with self.assertRaisesRegex(ValueError, "columns are: 1 '.*--roster-name", msg=text):
                names(text)
            self.assertEqual(names(text, columns, id_), BOTH, text)

    def test_a_wrong_flag_or_a_split_name_is_refused(self):
        for text, columns in [
            ("Vorname;Nachname\nAda;Okafor", ["1", "2"]),
            ("Nom;Matricule\nAda Okafor;1\nBo Lind;2", ["1"]),
            ("Name,ID\nAda Okafor,1", ["Nom"]),
            ("Ada,Okafor", ["3"]),
            ("Name,ID\nOkafor, Ada,1", []),
            ("", ["1"]),
        ]:
            self.assertRaises(ValueError, names, text, columns)

    def test_a_person_who_looks_like_a_heading_can_still_be_read(self):
        for first in ("Cher", "Ann List", "Student 1"):
            self.assertRaisesRegex(ValueError, "may be a heading", names, f"{first}\nBo Lind")
            self.assertEqual(names(f"{first}\nBo Lind", ["1"]), [first, "Bo Lind"])

    def test_it_says_how_it_read(self):
        roster = parse_roster("Nr;Wer\n7;Ada Okafor", "roster", ["Wer"], "Nr")
        self.assertEqual(roster, ([("Ada Okafor", ["7"])], "names from Wer, IDs from Nr"))
