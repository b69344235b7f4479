"""The example course, from the instructor's proof to the class's report."""

import csv
import shutil
import unittest

from project.lab.checker.answers import obstacles
from project.lab.checker.course_file import load_course
from project.lab.places import EXAMPLE
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.checker.test_course_file import CODE, saved, table
from project.lab.tests.support import python, quay, scratch

HIDDEN_TESTS = "backoff_hidden_tests.py"


@unittest.skipUnless(EXAMPLE.is_dir(), "a handout has no example course")
class ExampleTests(unittest.TestCase):
    def copy(self, name="course.toml", old="", new=""):
        """Without the lab's own exercises, whose proof takes minutes."""
        folder = shutil.copytree(EXAMPLE, scratch(self) / "course")
        for file, before, after in [("course.toml", '"m2-engine"', '"m*"'), (name, old, new)]:
            text = (folder / file).read_text("utf-8")
            self.assertIn(before, text)
            (folder / file).write_text(text.replace(before, after), "utf-8")
        return folder

    def test_a_learner_passes_what_is_shown_and_compare_counts_what_was_hidden(self):
        course, group, out = self.copy(), scratch(self), scratch(self)
        lab = group / "ada"
        ran = quay("handout", lab, "--course", course / "course.toml")
        self.assertEqual(ran.code, 0, ran.err)
        handed_out = b"".join(path.read_bytes() for path in lab.rglob("*") if path.is_file())
        answer = (course / "answers/module1/backoff.py").read_bytes()
        hidden = load_course(course).by_word["notes"].bugs[1]
        last_test = (course / HIDDEN_TESTS).read_bytes().split(b"def ")[-1].partition(b"(")[0]
        for secret in (answer, hidden.hint.encode(), last_test):
            self.assertFalse(secret in handed_out, secret)

        def check():
            ran = python("-m", "project", "check", "--json", cwd=lab, QUAY_LAB_COURSE="")
            return {row["id"]: row for row in ran.json["exercises"]}

        self.assertEqual({row["status"] for row in check().values()}, {"not_started"})
        shutil.copytree(course / "answers", lab / "workbook", dirs_exist_ok=True)
        write_folder(lab, {"workbook/module1/backoff.py": answer.replace(b" > ", b" >= ")})
        rows = check()
        self.assertEqual({row["status"] for row in rows.values()}, {"passed", "self_review"})
        self.assertIn("hidden checks", rows["backoff"]["message"])

        write_folder(group, {"bo_backoff.py": answer})
        self.assertEqual(quay("compare", group, "--course", course, "--out", out).code, 0)
        sheet = csv.DictReader((out / "marks.csv").read_text("utf-8-sig").splitlines(True))
        marks = {r["learner"]: r["automatic"] for r in sheet if r["exercise"] == "backoff"}
        self.assertEqual(marks, {"ada": "4", "bo": "5"})
        self.assertNotIn(last_test, (out / "feedback/ada.html").read_bytes())
        report = (out / "report.html").read_text("utf-8")
        self.assertIn("failed Edges", report.rpartition("Why work failed")[2])

    def test_a_course_that_cannot_be_done_is_not_handed_out(self):
        lab = scratch(self) / "lab"
        ran = quay("handout", lab, "--course", self.copy(HIDDEN_TESTS, "budget=7", "limit=7"))
        self.assertEqual((ran.code, lab.exists()), (1, False))
        self.assertRegex(ran.err, "(?s)backoff: the answer .*limit")

    def test_each_obstacle_is_named(self):
        right = (EXAMPLE / "answers/module1/backoff.py").read_text("utf-8")
        given = (EXAMPLE / "backoff.py").read_text("utf-8")
        unseen = "import unittest\nimport helper\n"
        for name, change, told in [
            ("backoff", ("backoff.py", given, right.replace("found", "f")), "already passes"),
            ("backoff", ("backoff_tests.py", "import unittest\n", unseen), "`needs`"),
            ("notes", ("answers/module1/test_notes.py", "10_000", "5"), "catch 1 of 2"),
            ("bad-card", ("course.toml", "--json", "--jsno"), "unrecognized arguments"),
            ("reprint", ("course.toml", "copies = 3", "copies = 9"), "refuses the good"),
        ]:
            course = load_course(write_folder(self.copy(*change), {"helper.py": b""}))
            (obstacle,) = obstacles(course, course.select(exercise_id=name))
            self.assertRegex(obstacle, f"(?s)^{name}: .*{told}")

    def test_an_autograder_is_proved_with_the_files_that_its_hidden_checks_get(self):
        tests = HIDDEN_TESTS
        folder = self.copy()
        unseen = "\n    def test_unseen(self):\n        import helper\n"
        more = {tests: (folder / tests).read_bytes() + unseen.encode(), "helper.py": b""}
        bundle = scratch(self) / "bundle.zip"
        ran = quay("handout", "--gradescope", bundle, "--course", write_folder(folder, more))
        self.assertEqual((ran.code, bundle.exists()), (1, False))
        self.assertRegex(ran.err, "(?s)backoff: the answer with only the files.*helper")

    def test_a_broken_exercise_does_not_cost_the_report(self):
        course, out = self.copy("course.toml", 'oracle = "workflow"', 'oracle = "x"'), scratch(self)
        ran = quay("compare", course / "answers", "--course", course, "--out", out)
        self.assertIn("exercise 'outages': oracle", ran.err)
        self.assertIn("self_review,not_checked,passed", (out / "results.csv").read_text("utf-8"))


class OtherKindsTests(unittest.TestCase):
    def statuses(self, folder, work):
        workbook = write_folder(scratch(self), work)
        rows = quay("check", workbook, "--course", folder, "--json").json["exercises"]
        return [(row["status"], row["message"]) for row in rows]

    def test_bugs_in_the_instructors_own_code_whatever_became_of_the_learners_copy(self):
        bug = {"name": "adds", "file": "till.py", "find": "a - b", "replace": "a + b"}
        folder = saved(self, table(kind="tests", bugs=[bug]), drop=["*"])
        write_folder(folder, {"till.py": b"def change(a, b): return a - b"})
        for sums, told in [
            (["(3, 1) == 2"], "catch 1 of 1"),
            (["(3, 0) == 3"], "Survived: adds"),
            (
                ["(3, 1) == 9", "(4, 1) == 9"],
                "(?s)test_0 fails on the real.*test_1 fails on the real",
            ),
        ]:
            tests = "".join(f"def test_{n}(): assert change{s}\n" for n, s in enumerate(sums))
            work = {"module1/test_ethics.py": f"from till import change\n{tests}".encode()}
            ((_, message),) = self.statuses(folder, {**work, "module1/till.py": b"broken("})
            self.assertRegex(message, told)

    def test_a_long_line_of_a_story_hangs(self):
        tests = "import unittest\nclass Shown(unittest.TestCase):\n"
        tests += "    def test_it(self): self.fail('call ' * 20 + '\\nnext')"
        folder = write_folder(saved(self, table(**CODE), drop=["*"]), {"checks.py": tests.encode()})
        workbook = write_folder(scratch(self), {"module1/sums.py": b"x = 1"})
        shown = quay("check", workbook, "--course", folder).out
        self.assertRegex(shown, r"\n {13}call.*\n {17}call.*\n {13}next")

    def test_printed_numbers_are_compared_as_numbers(self):
        cases = [{"name": "c", "command": "python3 -c 'print(\"took -1.50 s\")'"}]
        fields = {"time": {"pattern": r"took (\S+)"}}
        folder = saved(self, table(kind="prediction", cases=cases, fields=fields), drop=["*"])
        for given, status in [("-1.5", "passed"), ("-1,5", "passed"), ("1.5", "failed")]:
            work = {"module1/predictions.ini": f"[c]\ntime = {given}".encode()}
            self.assertEqual(self.statuses(folder, work)[0][0], status, given)

    def test_a_schema_whose_starter_passes_is_an_obstacle(self):
        keys = {"kind": "schema", "starter": "start.json", "good": [{}], "bad": [1]}
        files = {"start.json": b'{"type": "object"}'}
        files["answers/module1/schema_ethics.json"] = b'{"type": ["object", "null"]}'
        course = load_course(write_folder(saved(self, table(**keys)), files))
        self.assertEqual(obstacles(course, course.added), ["ethics: its starter already passes."])

    def test_each_engine_in_a_module_gets_its_own_verdict(self):
        builds = [table(id=name, kind="build", file=f"{name}.py") for name in ("one", "two")]
        found = self.statuses(saved(self, *builds, drop=["*"]), {"module1/two.py": b"x = 1"})
        self.assertEqual([status for status, _ in found], ["not_started", "failed"])
