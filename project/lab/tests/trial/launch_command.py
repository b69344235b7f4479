"""`quay trial` and the build exercises, with real controllers. slow_judge.py runs every stage."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

from project.lab.checker.starters import starters
from project.lab.faults.schedules import Deliver, Schedule
from project.lab.tests import ROOT
from project.lab.tests.checker.classroom import write_folder
from project.lab.tests.support import needs_solutions, quay, scratch, through_the_shell
from project.lab.tests.trial.mutants import FAULTS, REFERENCE, write_mutant
from project.lab.trial.stages import WRITTEN

STARTER = starters()["module5/controller.py"]
ONE_LAUNCH = [Schedule("one", "One launch", [Deliver()])]


def quickly(path):
    return ["--", sys.executable, "-S", path]


class TrialTests(unittest.TestCase):
    def controller(self, body):
        path = scratch(self) / "my controller.py"
        path.write_text(STARTER.replace("    # Start here.", f"    {body}\n    #"))
        return path

    def short_stages(self):
        self.enterContext(
            mock.patch.dict(WRITTEN, dict.fromkeys(WRITTEN, lambda watch: ONE_LAUNCH))
        )

    @needs_solutions
    def test_the_reference_survives_a_kill_a_race_and_a_model_behind_a_proxy_setting(self):
        self.enterContext(mock.patch.dict(os.environ, http_proxy="http://127.0.0.1:1"))
        for name in ("crash/kill-at-read-1", "race/quick-404", "agent/obeys"):
            ran = quay("trial", "--replay", name, *quickly(REFERENCE))
            self.assertEqual(ran.code, 0, ran.out)

    @needs_solutions
    def test_a_failure_is_a_story_and_a_page(self):
        mutant, page = write_mutant(scratch(self), "fresh-key"), scratch(self) / "trial.html"
        ran = quay("trial", "--replay", "lost-reply/drop-late", "--html", page, *quickly(mutant))
        self.assertEqual(ran.code, 1)
        for text in (ran.out, page.read_text("utf-8")):
            self.assertRegex(text, r"(?s)the connection drops")
            self.assertRegex(text, r"(?s)Rule 3.*ORD-2.*ORD-1.*silence")

    @needs_solutions
    def test_the_search_saves_a_shrunk_failure_that_replays(self):
        mutant = write_mutant(scratch(self), "fresh-key")
        self.enterContext(contextlib.chdir(scratch(self)))
        ran = quay("trial", "--stage", "search", *quickly(mutant))
        (saved,) = Path().glob("*.json")
        self.assertEqual((ran.code, f"--replay {saved}" in ran.out), (1, True))
        self.assertLessEqual(len(json.loads(saved.read_text())["steps"]), 4)
        self.assertEqual(quay("trial", "--replay", saved, *quickly(mutant)).code, 1)
        ran = quay("trial", "--replay", saved, "--html", "page.html", *quickly(REFERENCE))
        self.assertEqual(ran.code, 0)
        self.assertIn("only one schedule was played", Path("page.html").read_text("utf-8"))

    @needs_solutions
    def test_a_saved_fault_that_never_fires_is_no_pass(self):
        saved = scratch(self) / "stale.json"
        steps = [{"deliver": {}, "faults": [{"at": "order", "what": "kill"}]}]
        saved.write_text(json.dumps({"steps": steps}))
        ran = quay("trial", "--replay", saved, *quickly(REFERENCE))
        self.assertEqual((ran.code, "order-1 never fired" in ran.err), (2, True))

    @needs_solutions
    @unittest.skipUnless(sys.platform == "linux", "only Linux can stop a program in a write")
    def test_death_in_a_write_spoils_a_file_that_is_rewritten_and_spares_sqlite(self):
        torn = {"at": "check", "what": "tear", "detail": "start"}
        lost = {"at": "order", "what": "drop", "lands": "late"}
        approved = {"approval": "right"}
        steps = [{"deliver": {}}, {"change": "approve", "detail": "AUDIT-001"}]
        steps += [{"deliver": approved, "faults": [lost, torn]}, {"go": "land"}, {"deliver": {}}]
        saved = scratch(self) / "torn.json"
        saved.write_text(json.dumps({"steps": steps}))
        mutant = write_mutant(scratch(self), "rewrites-in-place")
        for program, code in [(mutant, 1), (REFERENCE, 0)]:
            self.assertEqual(quay("trial", "--replay", saved, *quickly(program)).code, code)

    def test_it_stops_at_the_first_failure_and_offers_a_command_that_replays_it(self):
        self.short_stages()
        path = self.controller("print('<b>mine'); return {'status': 'ordered'}")
        chosen = ["--stage", "race", "--stage", "draft"]
        rows = quay("trial", *chosen, "--json", *quickly(path)).json["stages"]
        self.assertEqual(
            [list(row.values()) for row in rows],
            [["draft", "failed", 1, "Rule 4: outcomes are true."], ["race", "not_run", 0, None]],
        )
        page = scratch(self) / "page.html"
        quay("trial", *chosen, "--html", page, *quickly(path))
        self.assertRegex(
            page.read_text("utf-8"), "(?s)Broken: .*1 failed, 0 passed.*<code>--keep-going"
        )
        ran = quay("trial", path, *chosen, "--keep-going")
        self.assertEqual((ran.code, ran.out.count("The shortest failure")), (1, 2))
        command = through_the_shell(ran.out.splitlines()[-1].partition(" trial ")[2])
        self.assertIn("| <b>mine", quay("trial", *command).err)

    def test_each_accident_is_named(self):
        self.short_stages()
        self.enterContext(mock.patch("project.lab.faults.server.MAX_REQUESTS", 50))
        for body, seconds, words in [
            ("1 / 0", 20, "(?s)crashed.*ZeroDivisionError"),
            ("raise SystemExit", 20, "outcome is missing"),
            ("call('POST', '/outcome', stopped('x'))", 20, "second outcome"),
            ("while True: print('x' * 999999)", 20, "flood of output"),
            ("while True: call('GET', '/delivery')", 20, "flood of requests"),
            ("import time; time.sleep(60)", 0.2, "hangs"),
        ]:
            ran = quay("trial", "--timeout", seconds, *quickly(self.controller(body)))
            self.assertEqual(ran.code, 1)
            self.assertRegex(ran.out, words)

    def test_a_program_that_cannot_start_is_exit_code_two(self):
        for call in (["absent.py"], ["main.js"], ["--", "no-such-program"], ["a.py", "--", "b"]):
            ran = quay("trial", *call)
            self.assertEqual((ran.code, ran.out), (2, ""), call)
        self.assertEqual(quay("trial", "--replay", "draft/nothing", REFERENCE).code, 2)

    @unittest.skipUnless(sys.platform == "linux", "it looks in /proc")
    def test_an_interrupt_leaves_no_process_or_folder_even_of_a_daemon(self):
        notes, temporary = scratch(self), scratch(self)
        path = self.controller(
            "import subprocess; child = subprocess.Popen(['sleep', '60'], start_new_session=True);"
            f" Path({str(notes)!r}, str(child.pid)).touch(); child.wait()"
        )
        command = [sys.executable, "-m", "project", "trial", *quickly(path)]
        environment = {**os.environ, "TMPDIR": str(temporary)}
        with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE) as trial:
            while not any(notes.iterdir()) and trial.poll() is None:
                time.sleep(0.02)
            trial.send_signal(signal.SIGTERM)
            self.assertEqual((trial.stderr.read(), trial.wait()), (b"Interrupted.\n", 1))
        self.assertEqual(list(temporary.iterdir()), [])
        for note in notes.iterdir():
            self.assertFalse(Path(f"/proc/{note.name}/cwd").exists())

    @needs_solutions
    def test_every_fault_still_applies_to_the_reference(self):
        folder = scratch(self)
        self.assertEqual(
            len({write_mutant(folder, name).read_text() for name in FAULTS}), len(FAULTS)
        )

    @needs_solutions
    def test_the_workbook_launches_only_a_controller_that_was_begun(self):
        self.short_stages()
        folder = scratch(self)
        quay("init", folder)
        with mock.patch("project.lab.faults.play.Launch", side_effect=AssertionError):
            self.assertEqual(quay("check", folder, "--module", 5).code, 1)
        for source, status in [(REFERENCE.read_bytes(), "passed"), (b"1 / 0", "failed")]:
            write_folder(folder, {"module5/controller.py": source})
            (row,) = quay("check", folder, "--exercise", "m5-race", "--json").json["exercises"]
            self.assertEqual((row["kind"], row["status"]), ("build", status))
        self.assertIn("ZeroDivisionError", row["message"])
