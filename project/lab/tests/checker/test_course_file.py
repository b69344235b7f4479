"""An instructor's course file: its errors, and its IDs."""

import unittest
from unittest import mock

from project.lab.checker.course_file import lab_course, load_course
from project.lab.checker.intake.workbook import Submission, read_workbook
from project.lab.checker.packing import as_toml
from project.lab.checker.starters import starters
from project.lab.tests.checker.classroom import checked, write_folder
from project.lab.tests.support import quay, scratch

TESTS = """
import unittest
class Base(unittest.TestCase):
    def test_it(self): self.assertTrue(True)
class Shown(Base): pass
"""
BESIDE = {"checks.py": TESTS, "start.py": ""}
CODE = {"kind": "code", "file": "sums.py", "tests": "checks.py", "groups": [{"name": "Shown"}]}
BUG = {"name": "b", "file": "workflow.py", "within": "is_year", "find": "2100", "replace": "9"}
ORACLE = {"kind": "prediction", "oracle": "workflow", "fields": ["calls"], "cases": [{"name": "c"}]}
PRINTED = {"kind": "prediction", "cases": [{"name": "c", "command": "echo a"}]}
OUTPUT_OF = "project.lab.checker.checking.predictions.output_of"


def table(**changes):
    keys = {"id": "ethics", "module": 1, "kind": "written", "task": "Who answers?", **changes}
    return {key: value for key, value in keys.items() if value is not None}


def saved(test, *tables, **top):
    files = {**BESIDE, "course.toml": as_toml({**top, "exercise": list(tables)})}
    return write_folder(scratch(test), {name: text.encode() for name, text in files.items()})


class LoadingTests(unittest.TestCase):
    def test_the_labs_own_tables_have_no_error(self):
        self.assertEqual({exercise.fault for exercise in lab_course().exercises}, {""})

    def test_drops_and_points(self):
        points = {"M1-Bounds": 4, "q1": {"2": 0.5}}
        course = load_course(saved(self, table(id="Q1.2"), drop=["m[2-5]-*"], points=points))
        worth = {exercise.id: course.points(exercise) for exercise in course.exercises}
        named = [worth[name] for name in ("m1-bounds", "Q1.2", "m1-truth", "m1-stretch")]
        self.assertEqual(named, [4, 0.5, 1, 0])
        self.assertEqual({exercise.module for exercise in course.exercises}, {1})

    def test_an_error_names_the_exercise_and_the_key_and_costs_only_that_exercise(self):
        for key, changes in [
            ("task", {"task": None}),
            ("tilte", {"tilte": "x"}),
            ("hints", {"hints": "x"}),
            ("words", {"words": [9, 1]}),
            ("oracle", {**ORACLE, "oracle": "workflo"}),
            ("fields", {**ORACLE, "fields": ["cals"]}),
            ("given", {**ORACLE, "cases": [{"name": "c", "given": {"yeer": 1}}]}),
            ("name", {**ORACLE, "cases": [{"name": "two-steps"}]}),
            ("command", {"kind": "prediction", "cases": [{"name": "c"}]}),
            ("fields.n.patern", {**PRINTED, "fields": {"n": {"patern": "a"}}}),
            ("hiden", {**CODE, "groups": [{"name": "Shown", "hiden": True}]}),
            ("bad", {"kind": "schema", "good": [{}], "bad": []}),
            ("bugs", {"kind": "tests"}),
            ("the bug b cannot be planted", {"kind": "tests", "bugs": [{**BUG, "find": "2999"}]}),
            ("file", {"kind": "tests", "bugs": [{**BUG, "file": "nowhere.py"}]}),
            ("file", {"kind": "tests", "file": "tool.json"}),
            ("good", {"kind": "schema", "bad": [{}]}),
            ("needs", {"needs": ["nowhere.csv"]}),
            ("needs", {**CODE, "groups": [{"name": "Shown", "needs": ["../start.py"]}]}),
            ("tests", {**CODE, "tests": None}),
            ("tests", {**CODE, "groups": [{"name": "Shown", "tests": "nowhere.py"}]}),
            ("file", {**CODE, "file": None}),
            ("name", {**PRINTED, "cases": [{"name": "a]", "command": "echo a"}]}),
            ("fields", {**ORACLE, "fields": None}),
            ("stage", {"kind": "build", "stage": "drat"}),
            ("tests", {**CODE, "tests": "../checks.py"}),
            ("file", {**CODE, "file": "queue.py"}),
            ("file", {**CODE, "file": "test_bounds.py"}),
            ("name", {**CODE, "groups": [{"name": "Shwon"}]}),
        ]:
            folder = saved(self, table(**changes))
            with self.assertRaisesRegex(ValueError, rf"exercise 'ethics': (.*: |.*\]\.)?{key} "):
                load_course(folder)
            course = load_course(folder, despite_errors=True)
            work = {path: text.encode() for path, text in starters(course).items()}
            chosen = [course.by_word["m1_truth"], *course.added]
            verdicts = checked(chosen, Submission("x", work, course=course))
            self.assertEqual([v.status for v in verdicts], ["not_started", "not_checked"], key)

    def test_an_error_that_would_change_the_marks_is_never_passed_over(self):
        for top, told in [
            ({"drop": ["m1-question"]}, "try m1-questions"),
            ({"points": {"ethic": 2}}, "try ethics"),
            ({"points": {"ethics": "2"}}, "must be a number"),
            ({"format": 2}, "newer"),
        ]:
            with self.assertRaisesRegex(ValueError, told):
                load_course(saved(self, table(), **top), despite_errors=True)

    def test_an_exercise_with_no_place_or_name_of_its_own_stops_every_command(self):
        for changes, told in [
            ({"module": "one"}, "exercise 'ethics': module must be"),
            ({"kind": "essay"}, "exercise 'ethics': kind must be"),
            ({"id": None}, "exercise 1: id is missing"),
            ({"id": "??"}, "id must have a letter"),
            ({"id": "M1 truth"}, "id is too like m1-truth"),
        ]:
            with self.assertRaisesRegex(ValueError, told):
                load_course(saved(self, table(**changes)), despite_errors=True)

    def test_an_error_in_a_command_or_its_pattern_is_named_when_it_is_run(self):
        for changes, told in [
            ({"cases": [{"name": "c", "command": "echo 'a"}]}, "'c': command No closing quotation"),
            ({"fields": {"output": {"pattern": "("}}}, "pattern '(' is no regular expression"),
        ]:
            course = load_course(saved(self, table(**PRINTED | changes)))
            work = Submission("x", {"module1/predictions.ini": b"[c]\noutput = a"}, course=course)
            with mock.patch(OUTPUT_OF, return_value=("a", "")):
                (verdict,) = checked(course.added, work)
            self.assertEqual(verdict.status, "not_checked")
            self.assertIn(told, verdict.message)

    def test_an_exercise_with_an_error_costs_nothing_to_one_that_shares_its_files(self):
        shared = {**CODE, "starter": "start.py", "id": "second", "groups": [{"name": "Extra"}]}
        folder = saved(self, table(**CODE, starter="start.py", tilte="x"), table(**shared))
        write_folder(folder, {"checks.py": f"{TESTS}class Extra(Base): pass".encode()})
        course = load_course(folder, despite_errors=True)
        self.assertEqual([bool(exercise.fault) for exercise in course.added], [True, False])

    def test_an_error_says_what_was_meant_and_one_reading_finds_them_all(self):
        changes = {"tilte": "x", "hints": "x", "groups": [{"name": "Shown", "hiden": True}]}
        with self.assertRaises(ValueError) as raised:
            load_course(saved(self, table(**{**CODE, **changes})))
        self.assertEqual(
            [line.partition("'ethics': ")[2] for line in str(raised.exception).splitlines()],
            [
                "groups['Shown'].hiden is not a key here; try hidden, hint",
                "tilte is not a key here; try title, file",
                """hints must be a list of texts, such as ["one", "two"], and not 'x'""",
            ],
        )

    def test_a_date_is_refused_however_deep_it_lies(self):
        folder = saved(self, table(kind="schema", good=[{"a": ["DATE"]}], bad=[{}]))
        path = folder / "course.toml"
        path.write_bytes(path.read_bytes().replace(b'"DATE"', b"1999-01-01"))
        with self.assertRaisesRegex(ValueError, r"good\[0\].a\[0\] must be a value that JSON"):
            load_course(folder)

    def test_a_test_class_that_no_group_lists_is_an_error(self):
        for more in (
            "class Extra(unittest.TestCase):\n def test_it(self): pass",
            "class Extra(Base): limit = 5",
        ):
            files = {"checks.py": f"{TESTS}class Helper: pass\n{more}".encode()}
            with self.assertRaisesRegex(ValueError, r"^[^\n]*test class Extra of checks.py[^\n]*$"):
                load_course(write_folder(saved(self, table(**CODE)), files))
            second = table(**{**CODE, "groups": [{"name": "Extra"}]}, id="second")
            course = load_course(write_folder(saved(self, table(**CODE), second), files))
            self.assertEqual(course.errors, [])

    def test_a_hidden_class_that_was_copied_and_not_moved_is_an_error(self):
        extra = b"class Extra(unittest.TestCase):\n def test_it(self): pass"
        groups = [{"name": "Shown"}, {"name": "Extra", "hidden": True, "tests": "hidden.py"}]
        folder = saved(self, table(**{**CODE, "groups": groups}))
        write_folder(folder, {"checks.py": TESTS.encode() + extra, "hidden.py": extra})
        with self.assertRaisesRegex(ValueError, "test class Extra of checks.py"):
            load_course(folder)

    def test_a_printed_answer_keeps_its_signs_and_brackets(self):
        course = load_course(saved(self, table(**PRINTED)))
        for printed, right, wrong in [
            ("[-1, 2]", "-1,2  # my reason", "[1, -2]"),
            ("[1.5, 2]", "[1.5,2]", "[1, 5.2]"),
            ("[1, [2, 3]]", "[1,[2,3]]", "[[1, 2], 3]"),
            ("x == 1", "X==1", "x != 1"),
            ("[]", "[]", "{}"),
            ("run #2 ok", "run #2 ok", "run #3 ok"),
            ("#1 ok", '"#1 ok"', "1 ok"),
            ("['check', 'awaiting_review']", "CHECK -> Awaiting review.", "check"),
        ]:
            statuses = []
            for answer in (right, wrong):
                files = {"module1/predictions.ini": f"[c]\noutput = {answer}".encode()}
                with mock.patch(OUTPUT_OF, return_value=(printed, "")):
                    (verdict,) = checked(course.added, Submission("x", files, course=course))
                statuses.append(verdict.status)
            self.assertEqual(statuses, ["passed", "failed"], printed)

    def test_the_task_stands_in_for_a_hint_in_the_report(self):
        (exercise,) = load_course(saved(self, table(kind="tests", bugs=[BUG]))).added
        self.assertEqual(exercise.hint_for("b"), "Who answers?")

    def test_an_empty_file_is_not_taken_for_the_labs_course(self):
        with self.assertRaisesRegex(ValueError, "is empty"):
            load_course(write_folder(scratch(self), {"course.toml": b"\n"}))

    def test_a_checker_that_breaks_costs_one_verdict(self):
        course = load_course(saved(self, table(**ORACLE)))
        work = Submission("x", {"module1/predictions.ini": b"[c]\ncalls = 1"}, course=course)
        chosen = [course.by_word["m1_traces"], *course.added]
        with mock.patch(
            "project.lab.checker.checking.predictions.real_answer", side_effect=KeyError
        ):
            statuses = [verdict.status for verdict in checked(chosen, work)]
        self.assertEqual(statuses, ["not_started", "not_checked"])


class WorkbookTests(unittest.TestCase):
    def test_any_id_is_answered_in_an_old_workbook_that_loses_nothing(self):
        ids = ["ethics", "1", "Q1", "Q1.2", "(b)", "m1", "m1-truth 2", "week 3/\u502b\u7406"]
        tables = [table(id=name, title=f"Title {n}") for n, name in enumerate(ids)]
        folder, workbook = saved(self, *tables, drop=["m1-questions"]), scratch(self)
        path = write_folder(workbook, {"module1/answers.md": b"## m1-questions\nmine\n"})
        path /= "module1/answers.md"
        quay("init", workbook, "--course", folder)
        text = path.read_text("utf-8")
        self.assertTrue(text.startswith("## m1-questions\nmine\n"))
        answer = "I say so.\n### Ethics\n1. One\n## 1\nethics: yes"
        path.write_text(text.replace("comment.\n-->", f"comment.\n-->\n{answer}"), "utf-8")
        course = load_course(folder)
        verdicts = checked(course.added, read_workbook(workbook, course))
        self.assertEqual({(v.status, v.answer) for v in verdicts}, {("self_review", answer)})

    def test_a_retyped_heading_is_found(self):
        course = load_course(saved(self, table(title="Blame")))
        for heading in ("# Ethics", "**ethics**", "ethics:", "## Ethics, mine"):
            text = f"## m1-truth\nOther.\n{heading}\nThe keeper."
            work = Submission("x", {"module1/answers.md": text.encode()}, course=course)
            self.assertEqual(checked(course.added, work)[0].answer, "The keeper.", heading)

    def test_an_answer_under_a_mistyped_id_has_no_mark_and_is_pointed_out(self):
        course = load_course(saved(self, table(title="Blame")))
        files = {"module1/answers.md": b"## m1-truth\nOther.\n## ethcs: Blame\nThe keeper."}
        (verdict,) = checked(course.added, Submission("x", files, course=course))
        self.assertIn("'## ethcs: Blame'", verdict.doubt)

    def test_an_answer_typed_at_the_end_is_not_taken_for_the_last_questions(self):
        course = load_course(saved(self, table(), table(id="last")))
        text = starters(course)["module1/answers.md"] + "## ethics\nThe keeper.\n## last\nYes."
        work = Submission("x", {"module1/answers.md": text.encode()}, course=course)
        answers = [verdict.answer for verdict in checked(course.added, work)]
        self.assertEqual(answers, ["The keeper.", "Yes."])

    def test_neither_a_helper_nor_a_courses_own_file_is_taken_for_the_work(self):
        files = {
            "workbook/module1/sums.py": b"import sums_help",
            "workbook/module1/sums_help.py": b"x = 1",
            "project/workflow.py": b"",
            "project/lab/checker/carried/sums.py": b"x = 2",
            "project/lab/checker/example/answers/module1/answers.md": b"## m1-truth\nNot mine.",
        }
        course = load_course(saved(self, table(**CODE)))
        work = read_workbook(write_folder(scratch(self), files), course)
        self.assertEqual(set(work.files), {"module1/sums.py", "module1/sums_help.py"})
        self.assertEqual(work.overlooked, [])
