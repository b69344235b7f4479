"""What Windows does differently: paths, quoting, Ctrl-C, process trees, locks and pipes."""

import _thread
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from unittest import mock

from project.lab.checker.checking.check import check_all
from project.lab.checker.checking.runner import Runner
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import Submission
from project.lab.cli.options import quoted
from project.lab.processes import ProcessTree
from project.lab.tests import ROOT
from project.lab.tests.support import quay, scratch, through_the_shell
from project.models.transport import Transport
from project.support.writing import locked

PATIENCE = 20  # seconds; only a failing test waits this long
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)


class PathTests(unittest.TestCase):
    def assert_holds_a_store(self, folder):
        path = os.path.join(folder, "caf\u00e9 #1.db")
        self.assertEqual(quay("job", "start", "A", "--db", path).err, "")
        self.assertEqual(quay("job", "run", "A", "--db", path, "--json").json["phase"], "REVIEW")
        self.assertEqual(os.listdir(folder), ["caf\u00e9 #1.db"])

    def test_a_store_whose_path_begins_with_two_slashes(self):
        prefix = "\\\\?\\" if os.name == "nt" else "/"
        self.assert_holds_a_store(f"{prefix}{scratch(self)}")

    @unittest.skipUnless(os.getenv("QUAY_TEST_SHARE"), "QUAY_TEST_SHARE names no network share")
    def test_a_store_on_a_network_share(self):
        with tempfile.TemporaryDirectory(dir=os.environ["QUAY_TEST_SHARE"]) as folder:
            self.assert_holds_a_store(folder)

    def test_a_quoted_argument_comes_through_the_shell_unchanged(self):
        texts = [".\\my work\\", "work\\", "a&b", "(1)", "it's", 'say "no"', 'a\\"b', "", "--json"]
        self.assertEqual(through_the_shell(" ".join(map(quoted, texts))), texts)

    def test_init_suggests_a_command_that_finds_the_workbook(self):
        self.enterContext(contextlib.chdir(scratch(self)))
        typed = through_the_shell(f'init ".{os.sep}my work{os.sep}"')
        suggested = quay(*typed).out.splitlines()[-1]
        self.assertEqual(os.listdir(), ["my work"])
        again = through_the_shell(suggested[suggested.index("check") :])
        self.assertIn("Next: m1-", quay(*again).out)

    @unittest.skipUnless(os.name == "nt", "only Windows reads a path's backslash as an escape")
    def test_flags_that_a_last_backslash_swallowed_are_explained(self):
        ran = quay(*through_the_shell(r'check ".\my work\" --module 1'))
        self.assertEqual(ran.code, 2)
        self.assertIn(r'leave out the last backslash: ".\my work"', ran.err)


class InterruptTests(unittest.TestCase):
    """`interrupt_main` is Ctrl-C as Windows delivers it: it wakes no thread that is waiting."""

    def assert_interrupted_promptly(self, target, action):
        first, released = threading.Lock(), threading.Event()
        self.addCleanup(released.set)
        # A script's background job begins with Ctrl-C ignored.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)

        def slow_work(*arguments):
            if first.acquire(blocking=False):
                time.sleep(0.1)  # Let the main thread begin its wait.
                _thread.interrupt_main()
            cancelled = (a.cancelled for a in arguments if isinstance(a, Runner))
            next(cancelled, released).wait(PATIENCE)  # The checker cancels its work, and waits.
            return []

        began = time.monotonic()
        with mock.patch(target, slow_work):
            action()
        self.assertLess(time.monotonic() - began, PATIENCE)

    def test_ctrl_c_does_not_wait_for_a_servers_reply(self):
        def post():
            with self.assertRaises(KeyboardInterrupt):
                Transport("http://127.0.0.1", {}, 60, 0).post({}, time.monotonic() + 60)

        self.assert_interrupted_promptly("project.models.transport._fetch", post)

    def test_ctrl_c_does_not_wait_for_parallel_model_calls(self):
        def run():
            ran = quay("incident", "run", "INC-001", "--pattern", "parallel")
            self.assertEqual((ran.code, ran.err), (1, "Interrupted.\n"))

        self.assert_interrupted_promptly("project.incidents.runs.Run.ask", run)

    def test_ctrl_c_does_not_wait_for_a_learners_tests(self):
        self.enterContext(mock.patch.object(Runner, "lab"))  # No test runs, so copy no lab.

        def check():
            work = Submission("x", {"module1/test_bounds.py": b"x = 1"})
            with self.assertRaises(KeyboardInterrupt):
                list(check_all(lab_course().select(exercise_id="m1-bounds"), [work]))

        self.assert_interrupted_promptly(
            "project.lab.checker.checking.learner_tests.run_suites", check
        )


class ProcessTests(unittest.TestCase):
    def test_a_grandchild_is_ended_even_when_its_parent_has_gone(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(PATIENCE)
        grandchild = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        child = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {grandchild!r}])"
        tree = ProcessTree([sys.executable, "-c", child], os.environ, None, subprocess.DEVNULL)
        self.addCleanup(tree.kill)
        line = self.enterContext(listener.accept()[0])  # It stays open while the grandchild lives.
        line.settimeout(PATIENCE)
        tree.root.wait(PATIENCE)
        tree.kill()
        with contextlib.suppress(ConnectionResetError):
            self.assertEqual(line.recv(1), b"")

    def test_a_packs_lock_keeps_out_another_process_and_ends_with_its_own(self):
        folder = scratch(self)
        hold = (
            "import pathlib, sys; from project.support.writing import locked\n"
            "with locked(pathlib.Path(sys.argv[1])): print(flush=True); input()"
        )
        with subprocess.Popen([sys.executable, "-c", hold, folder], cwd=ROOT, **PIPES) as holder:
            holder.stdout.readline()
            with self.assertRaisesRegex(ValueError, "another command"), locked(folder):
                pass
            holder.kill()
        with locked(folder):
            pass
        self.assertEqual(os.listdir(folder), [])

    def test_the_mcp_server_answers_each_line_of_a_pipe_in_utf_8(self):
        command = [sys.executable, "-m", "project", "access", "mcp", "--db", scratch(self) / "a.db"]
        with subprocess.Popen(command, cwd=ROOT, **PIPES) as server:
            for ending in ("\n", "\r\n"):
                ping = f'{{"jsonrpc": "2.0", "id": "\u674e", "method": "ping"}}{ending}'
                server.stdin.write(ping.encode())
                server.stdin.flush()
                reply = server.stdout.readline()
                self.assertEqual((json.loads(reply)["id"], reply[-2:]), ("\u674e", b"}\n"))
            self.assertEqual((server.communicate(), server.returncode), ((b"", b""), 0))
