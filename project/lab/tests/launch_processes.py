"""Starting and stopping real programs: nothing is left, and a failure to start has a cause."""

import os
import signal
import subprocess
import sys
import time
import unittest
from contextlib import suppress
from pathlib import Path

from project.lab.processes import ProcessTree
from project.lab.tests import ROOT
from project.lab.tests.support import needs_solutions, quay, scratch

on_linux = unittest.skipUnless(sys.platform == "linux", "it looks in /proc")
QUAY = ["-m", "project"]
# It makes a temporary folder if it is a test, starts a daemon, says so, and waits.
LINGERER = """
import pathlib, subprocess, tempfile
def linger():
    daemon = subprocess.Popen(["sleep", "60"], start_new_session=True)
    pathlib.Path({note!r}).touch()
    daemon.wait()
"""
AS_A_CONTROLLER = "linger()\n"
AS_A_TEST = "tempfile.mkdtemp()\nlinger()\n"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.005)


@on_linux
class StoppingTests(unittest.TestCase):
    def setUp(self):
        self.folder, self.temporary = scratch(self), scratch(self)
        self.note = self.folder / "lingering"

    def start(self, *arguments, before=(), output=subprocess.PIPE):
        self.note.unlink(missing_ok=True)
        # The suite itself may be a background job, which inherits some signals as ignored.
        command = ["env", "--default-signal", *before, sys.executable, *map(str, arguments)]
        lab = subprocess.Popen(
            command,
            cwd=ROOT,
            env={**os.environ, "TMPDIR": str(self.temporary)},
            stdin=subprocess.PIPE if output == subprocess.PIPE else output,
            stdout=output,
            stderr=output,
        )
        self.enterContext(lab)
        self.addCleanup(lab.kill)
        return lab

    def lingerer(self, path, ending):
        path.write_text(LINGERER.format(note=str(self.note)) + ending)
        return path

    def start_trial(self, **how):
        controller = self.lingerer(self.folder / "controller.py", AS_A_CONTROLLER)
        lab = self.start(*QUAY, "trial", controller, **how)
        wait_until(self.note.exists)
        return lab

    def running(self):
        """The processes that have inherited this test's temporary folder."""
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if bytes(self.temporary) in (path / "environ").read_bytes():
                    found.append(path.name)
        return found

    def assert_nothing_is_left(self):
        self.assertEqual((self.running(), list(self.temporary.iterdir())), ([], []))

    def assert_stops_tidily(self, lab, number):
        lab.send_signal(number)
        self.assertEqual((lab.wait(60), lab.stderr.read()[-13:]), (1, b"Interrupted.\n"))
        self.assert_nothing_is_left()

    def test_each_signal_stops_a_trial(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            with self.subTest(number.name):
                self.assert_stops_tidily(self.start_trial(), number)

    def test_repeated_signals_do_not_cut_the_clearing_up_short(self):
        lab = self.start_trial()
        while lab.poll() is None:
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                lab.send_signal(number)
            time.sleep(0.001)
        self.assert_nothing_is_left()

    def test_the_terminal_closes(self):
        window, terminal = os.openpty()
        lab = self.start_trial(before=["setsid", "--ctty"], output=terminal)
        os.close(terminal)
        os.close(window)
        self.assertEqual(lab.wait(60), 1)
        self.assert_nothing_is_left()

    def test_nohup_is_respected(self):
        lab = self.start_trial(before=["nohup"])
        status = Path(f"/proc/{lab.pid}/status").read_text()
        ignored = int(status.partition("SigIgn:")[2].split()[0], 16)
        self.assertTrue(ignored & 1 << (signal.SIGHUP - 1))
        self.assert_stops_tidily(lab, signal.SIGTERM)

    @needs_solutions
    def test_check_and_compare_while_a_controller_or_a_test_runs(self):
        for module, pattern, ending in ((5, "*.py", AS_A_CONTROLLER), (1, "test*.py", AS_A_TEST)):
            everyone = scratch(self)
            workbook = everyone / "ada"
            quay("init", workbook)
            self.lingerer(next((workbook / f"module{module}").glob(pattern)), ending)
            for call in (["check", workbook], ["compare", everyone, "--out", scratch(self)]):
                with self.subTest(call[0], module=module):
                    lab = self.start(*QUAY, *call, "--module", module)
                    wait_until(self.note.exists)
                    self.assert_stops_tidily(lab, signal.SIGTERM)

    @needs_solutions
    def test_the_demo_and_the_benchmarks(self):
        calls = [["project/trial_demo.py"], [*QUAY, "demo", 5]]
        calls += [[*QUAY, "bench", name] for name in ("trial", "classroom")]
        for call in calls:
            with self.subTest(call):
                lab = self.start(*call)
                depth = 3 if "classroom" in call else 2  # That one starts a whole `compare`.
                wait_until(lambda: any(self.temporary.iterdir()))
                wait_until(lambda depth=depth: len(self.running()) >= depth)
                self.assert_stops_tidily(lab, signal.SIGHUP)

    def test_a_command_that_launches_nothing_still_dies_of_the_signal(self):
        # In short naps: Python notices a signal that comes just before a sleep only after it.
        waiting = "lambda: print(flush=True) or any(time.sleep(0.05) for _ in range(2400))"
        code = f"import time, project.lab.cli.main as cli; raise SystemExit(cli.guarded({waiting}))"
        for number, exit_code in ((signal.SIGTERM, -15), (signal.SIGHUP, -1), (signal.SIGINT, 1)):
            lab = self.start("-c", code)
            lab.stdout.readline()
            lab.send_signal(number)
            self.assertEqual(lab.wait(60), exit_code)


@on_linux
class StartingTests(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def script(self, text, mode=0o755):
        path = self.folder / "run"
        path.write_bytes(text.encode())
        path.chmod(mode)
        return str(path)

    def start(self, *command, folder=None):
        tree = ProcessTree(command, os.environ, folder or self.folder, subprocess.DEVNULL)
        self.addCleanup(tree.kill)
        return tree

    def cause(self, name, **how):
        with self.assertRaises(OSError) as raised:
            self.start(name, **how)
        return raised.exception.strerror

    def test_a_failure_to_start_gives_the_systems_cause_and_what_a_script_needs(self):
        for text, mode, cause in [
            ("#!/bin/sh\r\n", 0o755, "No such file"),
            ("#!/bin/sh\n", 0o644, "Permission denied"),
            ("true\n", 0o755, "Exec format error"),
        ]:
            self.assertRegex(self.cause(self.script(text, mode)), f"{cause}.*LF line ends")
        self.assertIn("gone", self.cause(sys.executable, folder=self.folder / "gone"))

    def test_members_are_the_living_processes_even_a_daemon(self):
        tree = self.start("sh", "-c", "setsid sleep 60 & env -i sleep 60 & touch ready; wait")
        wait_until((self.folder / "ready").exists)
        wait_until(lambda: len(tree.members()) == 3)
        self.assertEqual(tree.members()[0], tree.root.pid)
        tree.kill()
        wait_until(lambda: tree.members() == [])
