"""A roster is read exactly, or refused with the flags that would read it."""

import unittest

from project.lab.classroom.roster import parse_roster

BOTH = ["Ada Okafor", "Bo Lind"]


def names(text, *flags):
    return [person.name for person in parse_roster(text, "roster", *flags)]


class ReadingTests(unittest.TestCase):
    def test_what_leaves_no_doubt_is_read(self):
        for text in [
            "Name,ID,Email,Notes\nAda Okafor,1,ada@example.edu,new\nBo Lind,2,,",
            "Name,Section,\nAda Okafor,A,\nBo Lind,B,",
            "sep=;\nAutumn, week 1\n\nID;NAME\n1;Okafor, Ada\n;\nID;NAME\n2;Lind, Bo",
            "First Name,Last Name,SID,Email,Role\nAda,Okafor,1,,Student\nCy,Dunn,,,TA\nBo,Lind,2,,",
            'Student,ID,Quiz\n,,Manual Posting\n"Okafor, Ada",1\n"Lind, Bo",2\n"Student, Test",3',
            "No.|Full name|Grade\n1|Ada Okafor|A\n2|Bo Lind|B",
            "Okafor, Ada\nLind, Bo",
            '"Okafor, Ada",\n"Lind, Bo",',
            "My class\nName\nAda Okafor\n\nBo Lind",
        ]:
            self.assertEqual(names(text), BOTH, text)

    def test_anything_else_is_refused_and_flags_read_it(self):
        for text, columns, id_ in [
            ("Name,Surname,ID\nAda,Okafor,1\nBo,Lind,2", ["Name", "Surname"], "ID"),
            ("Name;Vorname\nOkafor;Ada\nLind;Bo", ["vorname", "name"], ""),
            ("Name,,ID\nAda,Okafor,1\nBo,Lind,2", ["Name", "2"], ""),
            ("Nachname, Vorname\nOkafor, Ada\nLind, Bo", ["Vorname", "Nachname"], ""),
            ("Okafor,Ada\nLind,Bo", ["2", "1"], ""),
            ("Ada\tOkafor\nBo\tLind", ["1", "2"], ""),
            ("Ada Okafor, 1\nBo Lind, 2", ["1"], "2"),
            ("Ada Okafor,ada@example.edu\nBo Lind,bo@example.edu", ["1"], "2"),
        ]:
            with self.assertRaisesRegex(ValueError, "--roster-name", msg=text):
                names(text)
            self.assertEqual(names(text, columns, id_), BOTH, text)

    def test_a_wrong_flag_or_a_split_name_is_refused(self):
        for text, columns in [
            ("Name,ID\nAda Okafor,1", ["Nom"]),
            ("Ada,Okafor", ["3"]),
            ("Name,ID\nOkafor, Ada,1", []),
            ("\n", []),
        ]:
            self.assertRaises(ValueError, names, text, columns)

    def test_flags_name_the_columns_in_any_language(self):
        (person,) = parse_roster("Nr;Wer\n7;Ada Okafor", "roster", ["Wer"], "Nr")
        self.assertEqual((person.name, person.id), ("Ada Okafor", "7"))
        self.assertEqual(names("Teilnehmer\nOkafor, Ada\nBo Lind", ["Teilnehmer"]), BOTH)
