"""Unpack a bundle as Gradescope does, and run it. No live platform is involved."""

import json
import os
import shutil
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path

from project.lab.classroom.autograder import NOT_REACHED, SETTINGS
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.classroom.downloads import zipped
from project.lab.tests.classroom.term import rows_of
from project.lab.tests.support import quay, scratch

COURSE = b"""
drop = ["m1-stretch"]
[points]
m1-bounds = 4
double = 3
[[exercise]]
module = 1
id = "double"
kind = "code"
task = "Double it."
file = "double.py"
tests = "double_tests.py"
groups = [{ name = "Shown" }, { name = "Unseen", hidden = true, tests = "unseen.py" }]
[[exercise]]
module = 1
id = "years"
kind = "tests"
task = "Test the years."
[[exercise.bugs]]
name = "Unseen-bug"
file = "workflow.py"
within = "is_year"
find = "2100"
replace = "2101"
hidden = true
"""
TESTS = b"""import unittest
from double import double
class Shown(unittest.TestCase):
    def test_it(self):
        self.assertEqual(double(2), 4)
"""
HIDDEN = b"""import unittest
from double import double
class Unseen(unittest.TestCase):
    def test_it(self):
        self.assertEqual(double(617), 1234)
"""
ENDLESS = b"def test_it():\n    while True:\n        assert 1\n"
# As the kernel does when memory runs out.
KILLS = b"import os\ndef test_it():\n    assert os.kill(os.getppid(), 9) or os._exit(1)\n"


@unittest.skipUnless(os.name == "posix" and shutil.which("bash"), "Gradescope runs on Linux")
class GradescopeTests(unittest.TestCase):
    def setUp(self):
        files = {"course.toml": COURSE, "double_tests.py": TESTS, "unseen.py": HIDDEN}
        files["answers/module1/double.py"] = b"def double(n): return n + n  # the answer"
        self.home = write_folder(scratch(self), files)
        self.flags = ["--course", self.home / "course.toml", "--module", 1]
        self.bundle = self.home / "bundle.zip"
        self.assertEqual(self.make("--skip-proof").code, 0)
        self.top = scratch(self)
        with zipfile.ZipFile(self.bundle) as archive:
            archive.extractall(self.top / "source")
        shutil.copy(self.top / "source/run_autograder", self.top)

    def make(self, *flags):
        return quay("handout", "--gradescope", self.bundle, *self.flags, *flags)

    def graded(self, files, **settings):
        path = self.top / "source" / SETTINGS
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))
        shutil.rmtree(self.top / "submission", ignore_errors=True)
        (self.top / "submission").mkdir()
        write_folder(self.top / "submission", files)
        environment = os.environ | {"QUAY_PYTHON_HOME": str(Path(sys.executable).parents[1])}
        environment["TMPDIR"] = str(scratch(self))
        subprocess.run(["bash", "run_autograder"], cwd=self.top, env=environment, check=True)
        results = json.loads((self.top / "results/results.json").read_bytes())
        # Of an exercise's two tests, the later has its points.
        return {test["name"].partition(":")[0]: test for test in results["tests"]}, results

    def test_the_bundle_has_its_scripts_and_no_answers_and_replaces_nothing(self):
        with zipfile.ZipFile(self.bundle) as archive:
            for name in ("setup.sh", "run_autograder"):
                self.assertEqual(archive.getinfo(name).external_attr >> 16 & 0o777, 0o755)
            self.assertEqual([n for n in archive.namelist() if "module1/" in n], [])
        self.assertIn("exists", self.make().err)
        self.bundle.unlink()
        write_folder(self.home, {"answers/module1/double.py": b"def double(n): return 4"})
        ran = self.make()
        self.assertEqual((ran.code, self.bundle.exists()), (1, False))
        self.assertIn("double: the answer", ran.err)

    def test_its_scores_are_those_of_the_marks_sheet(self):
        work = {path: data for path, data in solutions().items() if path.startswith("module1/")}
        work["module1/test_bounds.py"] = work["module1/test_bounds.py"].replace(b"2101", b"3000")
        work["module1/double.py"] = b"def double(n): return n * n"
        handout = self.home / "handout"
        quay("handout", handout, *self.flags[:2], "--skip-proof")
        write_folder(handout / "workbook", work)
        clone = {p.relative_to(handout): p.read_bytes() for p in handout.rglob("*") if p.is_file()}
        quay("compare", handout, *self.flags, "--out", self.home / "report")
        rows = [row for row in rows_of(self.home / "report/marks.csv") if not row["answer"]]
        sheet = {r["exercise"]: (float(r["automatic"]), float(r["out_of"])) for r in rows}
        self.assertEqual((sheet["m1-bounds"], sheet["double"]), ((2.67, 4), (1.5, 3)))

        loose = {path.partition("/")[2]: data for path, data in work.items()}
        for files in (clone, loose, {"mine.zip": zipped(work)}):
            tests, results = self.graded(files)
            self.assertEqual({n: (t["score"], t["max_score"]) for n, t in tests.items()}, sheet)
            self.assertIn("2 of 3", tests["m1-bounds"]["output"])
            self.assertNotRegex(json.dumps(results), "617|1234|was not read")

    def test_nothing_that_a_learner_sees_depends_on_a_hidden_check(self):
        seen, marks = [], []
        for body, years in [
            ("return n + n", "not is_year(2101)"),
            ("return n * n", "is_year(2000)"),
            ("while n > 2: pass\n return 4", "is_year(2000)"),
        ]:
            tested = f"from project.workflow import is_year\ndef test_it(): assert {years}"
            work = {"double.py": f"def double(n):\n {body}", "test_years.py": tested}
            tests, results = self.graded({n: text.encode() for n, text in work.items()}, timeout=3)
            marks.append((tests["double"]["score"], tests["years"]["score"]))
            self.assertEqual(tests["double"]["visibility"], "after_published")
            visible = [test for test in results["tests"] if test["visibility"] == "visible"]
            seen.append(json.dumps(results | {"tests": visible}))
        self.assertEqual(marks, [(3, 1), (1.5, 0), (1.5, 0)])
        self.assertEqual(seen, [seen[0]] * 3)
        self.assertIn("1 of 1 tests pass", seen[0])
        self.assertNotIn("Unseen", seen[0])

    def test_work_that_was_not_read_has_no_score_and_work_that_is_absent_has_0(self):
        work = {"double.py": b"def double(n): return n + n"}
        tests, _ = self.graded(work)
        self.assertEqual(tests["m1-bounds"]["score"], 0)
        tests, results = self.graded(work | {"my bounds.docx": b"PK\x03\x04"})
        self.assertNotIn("score", tests["m1-bounds"])
        self.assertIn("my bounds.docx", tests["m1-bounds"]["output"])
        self.assertRegex(results["output"], "^No score yet.* m1-bounds")
        self.assertEqual(results["score"], 3)

    def test_empty_broken_and_endless_work_gets_results(self):
        for files, cause in [({}, "empty"), ({"work.zip": b"?"}, "corrupt")]:
            tests, _ = self.graded(files)
            self.assertEqual([name for name in tests if "score" in tests[name]], [])
            self.assertIn(cause, tests["double"]["output"])
        tests, _ = self.graded({"test_bounds.py": ENDLESS}, timeout=1)
        self.assertIn("Timed out", tests["m1-bounds"]["output"])
        tests, _ = self.graded({"test_bounds.py": ENDLESS}, timeout=600, seconds_in_all=1)
        self.assertEqual(tests["m1-bounds"]["output"], NOT_REACHED)

    def test_what_was_earned_stands_if_the_autograder_is_killed(self):
        predictions = solutions()["module1/predictions.ini"]
        tests, results = self.graded({"predictions.ini": predictions, "test_bounds.py": KILLS})
        self.assertEqual((results["score"], tests["m1-bounds"]["output"]), (1, NOT_REACHED))

    def test_a_controller_that_runs_away_is_judged_as_check_judges_it(self):
        work = {"module5/controller.py": b"while True: print('x' * 9999)"}
        tests, _ = self.graded(work, modules=[5])
        self.assertEqual((tests["m5-draft"]["score"], tests["m5-race"].get("score")), (0, None))
        self.assertIn("Not tried, because it had to be stopped", tests["m5-race"]["output"])

    def test_setup_installs_a_python_where_the_images_is_too_old(self):
        tools = {
            "python3": "exit 1",
            "apt-get": '[[ "$*" != *python3.12* || -e repository ]]',
            "add-apt-repository": ": > repository",
            "python3.12": 'echo "$@" > made',
        }
        for name, script in tools.items():
            write_folder(self.top, {f"bin/{name}": f"#!{shutil.which('bash')}\n{script}".encode()})
            (self.top / "bin" / name).chmod(0o755)
        environment = {"PATH": str(self.top / "bin"), "QUAY_PYTHON_HOME": "home"}
        command = [shutil.which("bash"), "source/setup.sh"]
        subprocess.run(command, cwd=self.top, env=environment, check=True, capture_output=True)
        self.assertEqual((self.top / "made").read_text(), "-m venv home\n")
