"""From the marks sheet to the totals and the pages. launch_marks.py has the rest of the term."""

from unittest import mock

from project.lab.tests.classroom import term
from project.lab.tests.classroom.term import ADA, JO, OTHER_JO, ZOE


class MarksTests(term.Term):
    def test_marks_add_up_and_what_has_none_is_named(self):
        self.assertEqual(set(self.column("automatic").values()), {""})
        self.assertEqual(self.column("automatic", "m1-model")[ADA], "0")
        self.assertTrue(self.column("answer")[ADA].startswith("'=I am Ada"))
        self.mark({ADA: {"mark": "0.5", "comment": "<b>Good</b>"}, JO: {"mark": "0"}})
        self.mark({ADA: {"mark": "1"}}, exercise="m1-bounds")
        with mock.patch("subprocess.Popen", side_effect=AssertionError):
            said = self.marks()

        self.assertEqual(self.totals(), {ADA: "1.5", JO: "0", OTHER_JO: "", ZOE: ""})
        self.assertIn(f"{OTHER_JO}: m1-truth\n", said)
        self.assertIn(f"{ZOE}: everything (nothing was handed in)", said)
        for text in ("Total: 1.5 of 10", "Mark: 0.5 of 1", "m1-bounds: 1 of 1", "&lt;b&gt;Good"):
            self.assertIn(text, self.page("Ada-Okafor.html"))
        self.assertIn("Not marked yet: m1-truth", self.page("Jo-Li-1003.html"))
