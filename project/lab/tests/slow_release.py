"""Each release, taken from git history: what its docs show still works, and its files open."""

import ast
import contextlib
import csv
import io
import json
import pkgutil
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from project.lab.places import SOLUTIONS
from project.lab.tests import ROOT
from project.lab.tests.support import python, quay, scratch

FIRST = "98fc1f4"
LATER = ["74952a6", "f981b5f"]  # At each release, add its commit.

TEACHING = ("docs/*.md", "solutions/**/*.py", "project/**/data/*.txt")
IMPORT = re.compile(r"(?m)^(?:>>>)? *(from project\S* import (?:\([^)]*\)|.*))")
LIST_FLAGS = """
import argparse, json, pkgutil, tomllib
with open("pyproject.toml", "rb") as file:
    entry = tomllib.load(file)["project"]["scripts"]["quay"]
build_parser = pkgutil.resolve_name(entry.partition(":")[0]).build_parser

def below(parser):
    subs = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    return subs[0].choices if subs else {}

def flags(parser, words):
    yield from (f"{words} {flag}" for flag in parser._option_string_actions)
    for name, child in below(parser).items():
        yield from flags(child, f"{words} {name}")

commands = below(build_parser([]))
print(json.dumps([f for c in commands for f in flags(below(build_parser([c]))[c], c)]))
"""


def taught_imports(release):
    """Each module and name that the lessons, starters and solutions import."""
    files = [file for pattern in TEACHING for file in release.glob(pattern) if file.is_file()]
    found = set()
    for file in files:
        for text in IMPORT.findall(file.read_text("utf-8")):
            statement = ast.parse(text).body[0]
            found |= {(statement.module, alias.name) for alias in statement.names}
    return found


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if isinstance(value, dict):
        return {
            key
            for name in value
            for key in {f"{path}/{name}", *keys(value[name], f"{path}/{name}")}
        }
    return set()


class Promises:
    """What every release promises. A subclass names its `commit`."""

    @classmethod
    def setUpClass(cls):
        archive = shutil.which("git") and subprocess.run(
            ["git", "archive", "--format=zip", cls.commit], cwd=ROOT, capture_output=True
        )
        if not archive or archive.returncode:
            raise unittest.SkipTest(f"NOT TESTED: no git history back to {cls.commit}")
        cls.release = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(cls.release)

    def setUp(self):
        self.folder = scratch(self)

    def then(self, *arguments):
        return python("-m", "project", *arguments, cwd=self.release)

    def assert_keeps_keys(self, old, new):
        self.assertEqual(keys(old) - keys(new), set())

    def assert_answers_alike(self, *command):
        with self.subTest(command):
            old, new = self.then(*command, "--json"), quay(*command, "--json")
            self.assert_keeps_keys(old.json, new.json)
            self.assertEqual(new.code, old.code)

    def test_every_flag_is_kept(self):
        old, new = (set(python("-c", LIST_FLAGS, cwd=top).json) for top in (self.release, ROOT))
        self.assertIn("access run --max-steps", old)
        self.assertEqual(old - new, set())

    def test_json_keys_and_exit_codes_are_kept(self):
        for command in (
            "audit --failures 9",
            "explore --max-attempts 1",
            "access schemas",
            "access cases",
            "incident run INC-001 --pattern agent",
        ):
            self.assert_answers_alike(*command.split())

    def test_a_wrong_call_keeps_its_exit_code(self):
        for command in (["audit", "--no-such-flag"], ["job", "list", "--db", self.folder / "no"]):
            self.assertEqual((self.then(*command).code, quay(*command).code), (2, 2))

    def test_a_checkpoint_file_goes_on(self):
        store = ["--db", self.folder / "jobs.db", "--json"]
        self.then("job", "start", "AUDIT-1", *store)
        old = self.then("job", "step", "AUDIT-1", *store).json
        self.assert_answers_alike("job", "list", *store[:2])
        new = quay("job", "run", "AUDIT-1", *store).json
        self.assert_keeps_keys(old, new)
        self.assertEqual((new["phase"], new["identity"]), ("REVIEW", old["identity"]))

    def test_an_access_store_and_its_receipt_go_on(self):
        store = ["--db", self.folder / "access.db", "--json"]
        old = self.then("access", "run", "Tomas is locked out of the VPN", *store).json
        self.assert_keeps_keys(old, quay("access", "show", "RUN-1", *store).json)
        quay("access", "plant", "E-101", "A note.", *store)
        digest = old["proposal"]["proposal_digest"]
        new = quay("access", "resume", "RUN-1", "--approve", digest, *store).json
        self.assertEqual((new["reason"], new["spent"]["steps"]), ("restored", 6))

    def test_case_results_compare(self):
        self.then("access", "cases", "--out", self.folder / "old")
        ran = quay("access", "compare", self.folder / "old", self.folder / "old", "--json")
        self.assertEqual(ran.json["changed"], [])
        self.assert_answers_alike("access", "compare", self.folder / "old", self.folder / "old")

    def test_a_pack_verifies_and_rescores_and_its_bundle_file_runs(self):
        bundles, old, new = (self.folder / name for name in ("bundles.toml", "old", "new"))
        bundles.write_text('[[bundle]]\nprovider = "offline"\nmax_output_tokens = 900')
        self.then("incident", "benchmark", "--bundles", bundles, "--out", old)
        self.assertEqual(quay("incident", "verify", old).code, 0)
        self.assertEqual(quay("incident", "rescore", old, "--out", self.folder / "again").code, 0)
        self.assertEqual(quay("incident", "benchmark", "--bundles", bundles, "--out", new).code, 0)
        before, after = (
            next(csv.reader((pack / "summary.csv").read_text("utf-8-sig").splitlines()))
            for pack in (old, new)
        )
        self.assertEqual(after[: len(before)], before)
        rows = [(pack / "runs.jsonl").read_text("utf-8").splitlines() for pack in (old, new)]
        self.assert_keeps_keys(*([json.loads(line) for line in lines] for lines in rows))

    def test_a_finished_workbook_still_passes(self):
        modules = [word for number in "1234" for word in ("--module", number)]
        empty = self.folder / "empty"
        empty.mkdir()
        set_then = {row["id"] for row in self.then("check", empty, "--json").json["exercises"]}
        for row in quay("check", self.release / "solutions", *modules, "--json").json["exercises"]:
            right = "self_review" if row["kind"] == "written" else "passed"
            self.assertEqual(row["status"], right if row["id"] in set_then else "not_started", row)


class FirstRelease(Promises, unittest.TestCase):
    commit = FIRST


class LaterPromises(Promises):
    def test_every_taught_import_works(self):
        imported = taught_imports(self.release)
        self.assertIn(("project.access.contracts", "TOOLS"), imported)
        for module, name in imported:
            with self.subTest(f"{module}:{name}"):
                self.assertIsNotNone(pkgutil.resolve_name(f"{module}:{name}"))

    def test_the_newer_commands_keep_their_json_keys_and_exit_codes(self):
        self.assert_answers_alike("access", "inject", "claim-success")
        self.assert_answers_alike("access", "inject", "claim-success", "--remove-guard")

    def test_a_workbook_that_was_not_begun_is_still_not_started(self):
        workbook = self.folder / "workbook"
        self.then("init", workbook)
        self.assert_answers_alike("check", workbook)
        rows = quay("check", workbook, "--json").json["exercises"]
        self.assertEqual({row["status"] for row in rows}, {"not_started"})

    def test_an_incident_file_runs_and_judges_an_answer(self):
        incident = self.release / "project/incidents/data/INC-002.toml"
        answer = self.folder / "answer.md"
        answer.write_text("The release caused it. The error rate reached 97%.")
        self.assertEqual(quay("incident", "run", incident).code, 0)
        self.assert_answers_alike("incident", "evaluate", incident, answer)

    def test_its_controller_still_speaks_the_trials_protocol(self):
        controller = self.release / "solutions/module5/controller.py"
        # Between them, these stages use the catalogue, the shop and the model.
        ran = quay("trial", controller, "--stage", "approval", "--stage", "agent", "--json")
        self.assertEqual([row["status"] for row in ran.json["stages"]], ["passed"] * 2, ran.err)

    def test_a_failed_trial_keeps_its_json_keys_and_exit_code(self):
        silent = self.folder / "silent.py"
        silent.touch()
        self.assert_answers_alike("trial", silent)


class StoredByTheThirdRelease(unittest.TestCase):
    """Files that f981b5f wrote or read in a fictional term. They are frozen, and need no git."""

    def setUp(self):
        self.enterContext(contextlib.chdir(scratch(self)))
        with zipfile.ZipFile(Path(__file__).parent / "data/stored-by-f981b5f.zip") as stored:
            stored.extractall()

    def test_its_report_keeps_every_mark_comment_and_late_attempt(self):
        def totals():
            rows = csv.DictReader(Path("report/totals.csv").read_text("utf-8-sig").splitlines())
            return {row["learner_id"]: row["total"] for row in rows}

        given = {"101": "16", "102": "8.5", "103": "0.5", "104": "4", "105": ""}
        self.assertEqual(totals(), given)
        flags = ["--roster", "roster.csv", "--course", "course/course.toml", "--module", 1]
        for command in (
            ["marks", "report"],
            ["compare", "submissions.zip", *flags, "--out=report"],
        ):
            Path("report/totals.csv").unlink()
            for words in (command, ["marks", "report"]):
                ran = quay(*words)
                self.assertEqual(ran.code, 0, ran.err)
            self.assertEqual(totals(), given)
            pages = "".join(page.read_text("utf-8") for page in Path("report/feedback").iterdir())
            for comment in ("Name the source.", "One point off: late.", "Tr\u00e8s bien, but say"):
                self.assertIn(comment, pages)

    def test_its_course_file_passes_its_own_answers(self):
        for exercise in ("outages", "bad-card", "notes", "backoff", "reprint"):
            flags = ["--course", "course/course.toml", "--exercise", exercise, "--json"]
            (row,) = quay("check", "course/answers", *flags).json["exercises"]
            self.assertEqual(row["status"], "passed", row)

    def test_its_crashtest_file_replays_its_saved_schedule(self):
        ran = quay("crashtest", "crashtest/crashtest.toml", "--replay", "crashtest/schedule.json")
        self.assertEqual((ran.code, "twice" in ran.out), (1, True), ran.err)

    def test_its_saved_trial_schedule_fails_the_same_controller_and_no_right_one(self):
        reference = SOLUTIONS / "module5/controller.py"
        for controller, code in [("naive_controller.py", 1), (reference, 0)]:
            ran = quay("trial", "--replay", "trial-schedule.json", controller)
            self.assertEqual(ran.code, code, ran.err)


def load_tests(loader, tests, pattern):
    for commit in LATER:
        case = type(f"Release_{commit}", (LaterPromises, unittest.TestCase), {"commit": commit})
        tests.addTests(loader.loadTestsFromTestCase(case))
    return tests
