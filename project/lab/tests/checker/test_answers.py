"""Predictions and written answers, however they were saved or typed."""

import unittest

from project.lab.checker.checking.written import other_text
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import is_as_given, starter, starters
from project.lab.places import SOLUTIONS
from project.lab.tests.checker.classroom import checked, solutions, write_folder
from project.lab.tests.support import needs_solutions, quay, scratch

INI = solutions()["module1/predictions.ini"].decode() if SOLUTIONS.is_dir() else ""

NONSENSE = "Colourless green ideas sleep furiously, and the moon is made of cheese."


def verdict(text, exercise_id="m1-traces", encoding="utf-8"):
    (exercise,) = lab_course().select(exercise_id=exercise_id)
    return checked([exercise], Submission("x", {exercise.path: text.encode(encoding)}))[0]


@needs_solutions
class PredictionTests(unittest.TestCase):
    def test_any_usual_encoding_and_line_ending(self):
        text = "# caf\u00e9\n" + INI
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
            for ending in ("\r\n", "\r"):
                found = verdict(text.replace("\n", ending), encoding=encoding)
                self.assertEqual(found.status, "passed", (encoding, found.message))

    def test_any_usual_way_of_typing(self):
        for old, new in [
            (INI, INI.upper()),
            (INI, "My answers: week 1\n" + INI),
            ("\n", "  \n\t"),
            (" = ", ":\u00a0"),
            ("STOPPED", "Status.STOPPED"),
            ("draft_ready", '"draft ready"  ; I think'),
            ("calls = 1", "calls = \u20181\u2019 # one"),
            (" -> ", "\u2192"),
            (" -> ", ", State."),
            (" -> ", " "),
            ("calls = 1", "calls = One"),
            ("[one-call]", "[ One Call ]"),
        ]:
            self.assertEqual(verdict(INI.replace(old, new)).status, "passed", new[:30])

    def test_every_reference_prediction_agrees_with_the_real_code(self):
        for exercise in lab_course().select():
            if exercise.kind == "prediction":
                text = solutions()[exercise.path].decode().replace("= yes", "= True")
                self.assertEqual(verdict(text, exercise.id).status, "passed")

    def test_feedback_names_only_the_first_difference(self):
        wrong = INI.replace("LOOKUP -> LOOKUP", "LOOKUP").replace("step_budget", "x")
        found = verdict(wrong)
        self.assertIn("[one-call]: step 3 of visits differs", found.message)
        self.assertNotRegex(found.message, "LOOKUP|two-steps|step_budget")
        self.assertEqual(list(found.wrong), ["one-call", "two-steps"])

    def test_what_is_ambiguous_gets_its_file_and_line(self):
        for new, line in [
            ("calls = 1 or 2", 7),
            ("calls = -1", 7),
            ("calls = 1\ncalls = 2", 8),
            ("cals = 1", 7),
            ("calls 1", 7),
        ]:
            found = verdict(INI.replace("calls = 1", new, 1))
            self.assertEqual((found.status, found.mark(1)), ("failed", None))
            self.assertIn(f"module1/predictions.ini line {line}:", found.message)

    def test_a_mistyped_section_leaves_the_other_cases_right_and_earns_no_mark(self):
        for old, new in [
            ("year-1924", "year-1942"),
            ("[year-1924]", "[year-1924"),
            ("[year-1924]", ""),
        ]:
            found = verdict(INI.replace(old, new))
            self.assertEqual((found.score, found.mark(4)), ((3, 4), None))
            self.assertRegex(found.doubt, r"line [35]: [\w ']+: \[year-1924\]")

    def test_a_case_that_is_answered_on_one_line_earns_no_mark(self):
        found = verdict("year-1924: awaiting review, after one call")
        self.assertEqual((found.status, found.mark(4)), ("not_started", None))
        self.assertIn("line 1: write a case's name as in: [year-1924]", found.doubt)

    def test_answers_in_a_file_that_names_no_case_earn_no_mark(self):
        for text in ("1. awaiting review, draft ready, 1 call", "[run 1]\nIt stops after a call"):
            found = verdict(text)
            self.assertEqual((found.status, found.mark(4)), ("not_started", None))
            self.assertIn("line 1: name a case from: [year-1924]", found.doubt)
        self.assertEqual(verdict("Ada, week 1\n[year-1924]\nstatus =").mark(4), 0)

    def test_a_wrong_or_blank_case_loses_its_share(self):
        for new in ("calls = 2", "calls ="):
            self.assertEqual(verdict(INI.replace("calls = 1", new, 1)).mark(4), 3)

    def test_a_newer_format_or_a_binary_file_is_named(self):
        self.assertIn("newer", verdict(INI.replace("format 1", "format 2")).message)
        self.assertIn("not plain text", verdict("PK\x03\x04").message)


class WrittenTests(unittest.TestCase):
    def test_prose_is_counted_and_never_scored(self):
        for heading in ("## m1-truth: A title", "**M1-Truth**", "  m1_truth:"):
            text = f"{heading}\n<!-- the task -->\n{NONSENSE}\n## m1-model\nother"
            found = verdict(text, "m1-truth")
            self.assertEqual((found.status, found.answer), ("self_review", NONSENSE))
            self.assertIn("Words: 12 (aim for 30 to 100)", found.message)

    def test_an_answer_that_is_far_too_short_is_not_done_and_has_no_automatic_mark(self):
        found = verdict("## m1-truth\nI will do this later.", "m1-truth")
        self.assertEqual((found.status, found.mark(1)), ("not_started", None))

    def test_text_that_might_be_the_answer_earns_no_mark_and_is_pointed_out(self):
        blank, heading = starters()["module1/answers.md"], "## m1-truth: Valid is not true"
        answered = blank.replace("-->\n\n\n## m1-truth", f"-->\n{NONSENSE}\n## m1-truth")
        for text, cause in [
            (answered.replace(heading, "## m1-truht"), "'## m1-truht'"),
            (answered.replace(heading, "**Why valid is not true**"), "no heading for it"),
            (f"## m1-contract\n{NONSENSE}\n\n{NONSENSE}", "no heading for it"),
            (f"{blank}### In my own words\n{NONSENSE}", "'### In my own words'"),
            (blank.replace(heading, f"{heading}\n<!-- {NONSENSE} -->"), "between <!--"),
            (blank.replace(heading, f"{heading} {NONSENSE}"), "line of its heading"),
            (NONSENSE + blank, "under no exercise's heading"),
        ]:
            found = verdict(text, "m1-truth")
            self.assertEqual((found.status, found.mark(1)), ("not_started", None), cause)
            self.assertIn(cause, found.doubt)
        for text in ("", blank, answered, f"Ada Okafor, week 1\n{answered}"):
            self.assertEqual(verdict(text, "m1-truth").mark(1), 0)

    def test_a_heading_of_ones_own_ends_an_answer_only_if_a_question_has_none(self):
        own = f"## Evidence statement\n{NONSENSE}"
        blank = starters()["module1/answers.md"]
        before = blank.partition("## m1-evidence")[0] + "Mine.\n### Part\nMore.\n"
        self.assertEqual(verdict(before + own, "m1-questions").answer, "Mine.\n### Part\nMore.")
        self.assertIn("'## Evidence statement'", verdict(before + own, "m1-evidence").doubt)
        work = Submission("x", {"module1/answers.md": (before + own).encode()})
        self.assertEqual(other_text(work, "module1/answers.md"), own)
        self.assertEqual(verdict(blank + own, "m1-evidence").answer, own)

    def test_work_in_another_modules_file_earns_no_mark(self):
        files = {"module1/answers.md": f"## m2-phases\n{NONSENSE}"}
        files["module1/predictions.ini"] = "[revision-0]\nphase = ACTIVE"
        work = Submission("x", {path: text.encode() for path, text in files.items()})
        marks = {v.exercise.id: v.mark(1) for v in checked(lab_course().select([2]), work)}
        unmarked = [name for name, mark in marks.items() if mark is None]
        self.assertEqual(unmarked, ["m2-revisions", "m2-phases"])

    def test_a_line_that_only_mentions_an_exercise_is_part_of_the_answer(self):
        for line in (
            "* m1-traces passed.",
            "**m1-bounds** caught both",
            "m1-bounds: 3 of 3",
            "### m1-conflict",
            "_m1-model_ is where I say more",
            "- m1-model: see below",
            "m1-model: see below",
            "m1-style: tests",
        ):
            answer = f"{NONSENSE}\n{line}\nThe end."
            found = verdict(f"## m1-truth\n{answer}\n## m1-model\nother", "m1-truth")
            self.assertEqual(found.answer, answer)

    def test_an_answer_may_begin_on_the_line_of_its_label(self):
        for label in ("m1-truth:", "**m1-truth**:", "**m1-truth:**"):
            self.assertEqual(verdict(f"{label} {NONSENSE}", "m1-truth").answer, NONSENSE)


class WorkbookTests(unittest.TestCase):
    def test_starters_and_absent_modules_are_not_started(self):
        empty, folder = scratch(self), scratch(self)
        quay("init", folder)
        for path in folder.glob("*/*.*"):  # Saving again, the Windows way, is not starting.
            encoding = "utf-8-sig" if path.suffix == ".py" else "utf-16"
            path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
        for workbook in (empty, folder):
            ran = quay("check", workbook, "--json")
            self.assertEqual(ran.code, 1)
            self.assertEqual({row["status"] for row in ran.json["exercises"]}, {"not_started"})
        self.assertIn("Next: m1-contract", quay("check", folder).out)
        self.assertEqual(quay("check", folder, "--exercise", "m1-stretch").code, 0)

    def test_work_is_its_starter_until_its_code_changes(self):
        (exercise,) = lab_course().select(exercise_id="m3-build-loop")
        given = starter(exercise)
        for text in ("", "# later", given.replace("    ", "\t"), f"{given}\n\n  # later"):
            self.assertTrue(is_as_given(exercise, text), text[-40:])
        for text in (f"{given}\nx = 1", given.replace("\n        ", "\n    ")):
            self.assertFalse(is_as_given(exercise, text), text[-40:])

    def test_init_adds_what_is_missing_and_overwrites_nothing(self):
        folder = scratch(self)
        quay("init", folder)
        (folder / "module1/answers.md").write_text("mine")
        (folder / "module2/answers.md").unlink()
        self.assertIn("Wrote 1 ", quay("init", folder).out)
        self.assertEqual((folder / "module1/answers.md").read_text(), "mine")

    @needs_solutions
    def test_a_lost_section_is_named_and_init_restores_it(self):
        kept = INI.partition("[two-steps]")[0]
        self.assertIn("has no [two-steps] section. The init command", verdict(kept).message)
        folder = write_folder(scratch(self), {"module1/predictions.ini": kept.encode()})
        self.assertIn("added [two-steps]", quay("init", folder).out)
        text = (folder / "module1/predictions.ini").read_text("utf-8")
        self.assertTrue(text.startswith(kept))
        self.assertIn("[two-steps]: status has no answer yet", verdict(text).message)

    def test_a_wrong_call_exits_two(self):
        folder = scratch(self)
        for call in ([folder / "nope"], [folder, "--module", 9], [folder, "--exercise", "x"]):
            ran = quay("check", *call)
            self.assertEqual((ran.code, ran.out), (2, ""))

    @needs_solutions
    def test_only_the_last_hint_points_at_the_solution(self):
        for exercise in lab_course().select():
            self.assertNotIn("The solution", quay("hint", exercise.id).out)
            self.assertIn(exercise.file, quay("hint", exercise.id, "--stage", 9).out)
