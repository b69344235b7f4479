import unittest

from project.workflow import Request, card_problem


class NoteTests(unittest.TestCase):
    def problem(self, length):
        return card_problem(Request("AUDIT-001", "EX-001", 1927, "x" * length))

    def test_the_longest_note_is_accepted(self):
        self.assertIsNone(self.problem(10_000))

    def test_a_longer_one_is_refused(self):
        self.assertEqual(self.problem(10_001), "invalid_note")
