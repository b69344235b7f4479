"""Right work passes, wrong work fails, and no work is overlooked. Each table is run for real."""

import json
import re
import unittest
from unittest import mock

from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import read_workbook
from project.lab.checker.starters import starters
from project.lab.tests.checker.classroom import solutions, write_folder
from project.lab.tests.support import needs_solutions, quay, scratch

BOUNDS = "module1/test_bounds.py"
RUN = """from project.workflow import Request, Workflow
def run(year): return Workflow().run(Request("A", "EX-001", year)).result
"""
CHECK = "assert [run(y).draft is None for y in (1000, 2100, 2101)] == [False, False, True]"
ANSWER = "## m1-truth\nA plausible number can still be wrong, as only our catalogue knows better."


def judge(test, cases):
    """Each case is an exercise and its files. Give the verdicts."""
    verdicts = {}
    for exercise in dict.fromkeys(exercise for exercise, _ in cases):
        places = [place for place, case in enumerate(cases) if case[0] == exercise]
        books = [workbook(test, cases[place][1]) for place in places]
        rows = check_all(
            lab_course().select(exercise_id=exercise), [read_workbook(book) for book in books]
        )
        verdicts |= {place: row[0] for place, row in zip(places, rows, strict=True)}
    return [verdicts[place] for place in range(len(cases))]


def workbook(test, files):
    return write_folder(scratch(test), {name: text.encode() for name, text in files.items()})


def solution(path, old="", new=""):
    text = solutions()[path].decode()
    assert not old or re.search(old, text), old
    return {path: re.sub(old, new, text) if old else text}


def schema(**changes):
    whole = json.loads(solutions()["module3/suspend_access.json"])
    whole["properties"] |= {
        name: changes.pop(name) for name in list(changes) if name in whole["properties"]
    }
    return "m3-schema", {"module3/suspend_access.json": json.dumps(whole | changes)}


@needs_solutions
class FairnessTests(unittest.TestCase):
    def test_right_work_passes(self):
        test = f"def test_edges(): {CHECK}"
        cases = [
            ("m1-bounds", {BOUNDS: RUN + test}),
            (
                "m1-bounds",
                {
                    BOUNDS: f"{RUN}class TestIt:\n def setup_method(self): self.x = 1\n"
                    f" def test_it(self): assert self.x; {CHECK}"
                },
            ),
            (
                "m1-bounds",
                {
                    BOUNDS: f"from workbook.module1.tools import run\n{test}",
                    "module1/tools.py": RUN,
                },
            ),
            (
                "m1-bounds",
                {
                    BOUNDS: f"from my.hw.module1.tools import run\n"
                    f"from workbook import top\n{test}",
                    "module1/tools.py": RUN,
                    "top.py": "x = 1",
                },
            ),
            (
                "m1-bounds",
                {
                    BOUNDS: f"{RUN}A, B = run(1000).draft.finding, run(2100).draft.finding\n"
                    "C = run(2101)\n"
                    "def test_it(): assert A == B == 'MISMATCH' and not C.draft"
                },
            ),
            ("m1-bounds", {"module1/test_bounds (1).py": RUN + test, BOUNDS: starters()[BOUNDS]}),
            schema(
                days={
                    "type": ["integer"],
                    "exclusiveMinimum": 0,
                    "exclusiveMaximum": 31,
                    "default": 7,
                }
            ),
            schema(
                days={"type": "number", "multipleOf": 1, "minimum": 1, "maximum": 30},
                **{"$id": "x"},
            ),
            schema(
                resource={
                    "oneOf": [{"const": c} for c in ("payroll", "crm", "wiki", "vpn")],
                    "examples": [],
                }
            ),
            schema(resource={"type": "string", "pattern": "^(payroll|crm|wiki|vpn)$"}),
        ]
        for case, verdict in zip(cases, judge(self, cases), strict=True):
            self.assertEqual(verdict.status, "passed", (case, verdict.message))

    def test_wrong_work_fails(self):
        approval, strings = "module3/test_approval.py", {"type": "string"}
        cases = [
            (
                "m1-conflict",
                solution("module1/test_conflict.py", r"(?s)\n +receipt = .*"),
                "new-id-refused",
            ),
            (
                "m2-stale",
                solution(
                    "module2/test_stale.py",
                    r"self.assertRaises\(",
                    "__import__('contextlib').suppress(",
                ),
                "in-silence",
            ),
            (
                "m3-approval",
                solution(approval, 'proposal_digest=""', 'resource=""'),
                "empty-digest",
            ),
            (
                "m3-approval",
                solution(
                    approval,
                    r"(?s)desk.resume\((.*?)\n.*?status\n",
                    r"return 'revoked' if desk.resume(\1.status == 'denied' else 'active'\n",
                ),
                "yet-written",
            ),
            (
                "m3-read-back",
                solution(
                    "module3/test_read_back.py",
                    r"(?s)IdleWorld\(\),(.*)self.assertEqual.*",
                    r"World(),\1assert receipt.spent.steps == 6",
                ),
                "catch 0 of 1",
            ),
            *(
                (*schema(employee_id={**strings, "pattern": p}), "It accepts")
                for p in ("^E-...$", "^[A-Z]-[0-9]{3}$", "^E-[0-9]{1,3}$", "^(E-[0-9]{3}|admin)$")
            ),
            (*schema(resource={**strings, "pattern": "payroll|crm|wiki|vpn"}), "It accepts"),
            (*schema(resource={"enum": ["payroll", "crm", "wiki", "vpn", "email"]}), "email"),
            (*schema(days={"enum": [1, 7, 30]}), "refuses the good"),
            ("m1-truth", {"module1/answers.md": "## m1-truth\nTODO"}, "far too few"),
        ]
        for case, verdict in zip(cases, judge(self, [case[:2] for case in cases]), strict=True):
            self.assertTrue(verdict.needs_work, case)
            self.assertIn(case[2], verdict.message)

    def test_without_pytest_a_test_that_needs_it_says_so(self):
        self.enterContext(
            mock.patch("project.lab.checker.checking.runner.installed_packages", list)
        )
        sources = ["import pytest\ndef test_it(): assert 1", "def test_it(tmp_path): assert 1"]
        for verdict in judge(self, [("m1-bounds", {BOUNDS: source}) for source in sources]):
            self.assertIn("pytest, which is not installed", verdict.doubt)

    def test_a_lost_anchor_is_the_labs_fault(self):
        (exercise,) = lab_course().select(exercise_id="m1-bounds")
        self.enterContext(mock.patch.dict(vars(exercise.bugs[0]), within="gone"))
        ran = quay("check", workbook(self, solution(BOUNDS)), "--exercise", "m1-bounds")
        self.assertEqual(ran.code, 2)
        self.assertRegex(
            ran.out, "(?s)not_checked.*cannot be\\s+planted.*could not check m1-bounds"
        )


class OverlookedTests(unittest.TestCase):
    def check(self, files):
        return quay(
            "check", workbook(self, starters() | files), "--exercise", "m1-truth", "--json"
        ).json

    def test_an_obviously_renamed_file_is_read_and_named(self):
        for name in (
            "module1/answers (1).md",
            "module1/answers.md.txt",
            "answers.md",
        ):
            found = self.check({name: ANSWER})
            self.assertEqual(found["exercises"][0]["status"], "self_review", name)

    def test_any_other_file_is_named_with_what_to_do(self):
        for files, advice in [
            ({"module1/answers.docx": "PK"}, "answers.docx was not read. Only plain text"),
            ({"module1/work.ipynb": "{}"}, "work.ipynb was not read. Only plain text"),
            ({"module1/scratch.py": "x = 1"}, "scratch.py was not read"),
            (
                {"module1/answers.md": ANSWER, "module1/answers-2.md": ANSWER + "more"},
                "in one file",
            ),
            (
                {"project/workflow.py": "", "project/tests/test_workflow.py": "def test_x(): 1"},
                "differs from the lab's own",
            ),
        ]:
            self.assertIn(advice, " ".join(self.check(files)["notes"]))

    def test_init_appends_new_questions_in_the_files_own_encoding(self):
        folder = scratch(self)
        old = {"module1/answers.md": ANSWER, "module3/predictions.ini": "[found]\nnext = x"}
        old["module4/predictions.ini"] = "[agent]\nchooser = model"
        saved = {name: text.replace("\n", "\r\n").encode("utf-16") for name, text in old.items()}
        quay("init", write_folder(folder, saved))
        self.assertNotIn("added", quay("init", folder).out)
        for name, data in saved.items():
            self.assertTrue((folder / name).read_bytes().startswith(data))
        self.assertIn(
            "\r\n## m1-model", (folder / "module1/answers.md").read_bytes().decode("utf-16")
        )
        self.assertIn("[confident]", read_workbook(folder).text("module4/predictions.ini"))

    def test_watch_checks_again_only_what_a_save_changed(self):
        folder = workbook(self, starters())

        def saves():
            yield (folder / "module1/answers.md").write_text(
                starters()["module1/answers.md"] + ANSWER
            )
            yield None
            raise KeyboardInterrupt

        with mock.patch("project.lab.cli.check.time") as time:
            time.sleep.side_effect = saves()
            ran = quay("check", folder, "--watch", "--module", 1, "--module", 2)
        first, second, _ = ran.out.split("Stuck?")
        listed = [e.id for e in lab_course().select() if f" {e.id}: " in first]
        self.assertEqual(
            listed, [e.id for e in lab_course().select([1]) + lab_course().select([2])]
        )
        self.assertEqual(
            re.findall(r"(?m)^(\w+) +(m\d-\w+):", second), [("self_review", "m1-truth")]
        )

    def test_watch_says_when_the_workbook_has_gone(self):
        folder = workbook(self, {"w/module1/answers.md": ANSWER}) / "w"

        def saves():
            yield folder.rename(folder.with_name("moved"))
            raise KeyboardInterrupt

        with mock.patch("project.lab.cli.check.time") as time:
            time.sleep.side_effect = saves()
            ran = quay("check", folder, "--watch", "--exercise", "m1-truth")
        self.assertIn("there is no workbook at", ran.err)
