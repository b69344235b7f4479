"""Copies are noted however they are padded, and no text of a learner's is left off a page."""

import re
import unittest

from project.lab.checker.answers import work_on
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import starters
from project.lab.classroom.likeness import likeness_notes, likenesses
from project.lab.places import PACKAGE
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.support import quay, scratch

OWN_WORDS = (
    "The checks only ask whether a year could be a year. Whether the label is right is a question"
    " about the world, and only the catalogue can speak to that. A valid card may be wrong."
)
OWN_TEST = """from project.workflow import Request, Workflow
def test_edges():
    for year, reason in {1000: "draft_ready", 2101: "invalid_observed_year"}.items():
        assert Workflow().run(Request("AUDIT-001", "EX-001", year)).result.reason == reason
"""


def noted(exercises, *books, reference=None):
    reference = Submission("reference", solutions() if reference is None else reference)
    reference = {exercise.id: work_on(exercise, reference) for exercise in exercises}
    submissions = [Submission(f"L{number}", files) for number, files in enumerate(books)]
    return list(map(likeness_notes, likenesses(exercises, submissions, reference)))


def padded(files):
    printing = rb"(?m)^( +)def test_.*:\n", rb'\g<0>\1    print("running")\n'
    opening = rb"(?m)^## m.*\n\n", rb"\g<0>I think that "
    return {
        path: re.sub(*(printing if path.endswith(".py") else opening), data)
        for path, data in files.items()
    }


class LikenessTests(unittest.TestCase):
    def test_padding_removes_no_note(self):
        plain, disguised = noted(lab_course().select(), solutions(), padded(solutions()))
        self.assertEqual(disguised, plain)
        self.assertGreaterEqual(plain[0].count(", m"), 20)

    def test_a_classmates_copy_is_noted_on_both_sides(self):
        first, second = noted(
            lab_course().select([1]), solutions(), padded(solutions()), reference={}
        )
        self.assertRegex(first[0], "same as L1.*m1-bounds, m1-truth")
        self.assertRegex(second[0], "same as L0.*m1-bounds, m1-truth")

    def test_a_copy_of_the_labs_tests_is_noted_even_beside_honest_ones(self):
        suite = (PACKAGE / "tests/test_workflow.py").read_bytes()
        copy = padded({"module1/test_conflict.py": suite + OWN_TEST.encode()})
        alone, _ = noted(lab_course().select([1]), copy, {})
        self.assertRegex(alone[0], "same as a test of the lab's own, .*: m1-conflict.$")
        first, _ = noted(lab_course().select([1]), copy, copy)
        self.assertRegex(first[0], "lab's own and L1, .*: m1-conflict.$")

    def test_the_solutions_hold_none_of_the_labs_tests(self):
        self.assertEqual(noted(lab_course().select(), solutions(), reference={}), [[]])

    def test_independent_work_and_starters_get_no_note(self):
        blank = {path: text.encode() for path, text in starters().items()}
        own = {"module1/answers.md": f"## m1-truth\n{OWN_WORDS}".encode()}
        own["module1/test_bounds.py"] = OWN_TEST.encode()
        self.assertEqual(noted(lab_course().select(), own, blank, blank), [[], [], []])


class NothingIsMissingTests(unittest.TestCase):
    def test_every_line_that_a_learner_wrote_reaches_the_instructor(self):
        text = (
            "ZEBRA above the first heading\n## m1-truth: YAK on the heading's line\n"
            "<!-- XERUS in a comment -->\n* m1-traces WOMBAT\n## m1-modle\nVOLE\n"
            "## m2-phases\nURIAL\n## Question five\nTAPIR"
        )
        files = {"ada/module1/answers.md": text.encode()}
        files["bo/module1/answers.md"] = starters()["module1/answers.md"].encode()
        out = scratch(self)
        quay("compare", write_folder(scratch(self), files), "--module", 1, "--out", out)
        for name in ("report.html", "beside-the-reference/ada.html", "feedback/ada.html"):
            page = (out / name).read_text("utf-8")
            self.assertEqual([w for w in re.findall("[A-Z]{3,}", text) if w not in page], [], name)
        self.assertNotIn("Other text", (out / "feedback/bo.html").read_text("utf-8"))
