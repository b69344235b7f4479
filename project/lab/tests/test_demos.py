"""The demos and both import spellings, in real child processes."""

import subprocess
import sys
import unittest
from importlib import import_module
from unittest import mock

from project import engine
from project.lab.places import PACKAGE
from project.lab.tests.support import python, quay


class DemoTests(unittest.TestCase):
    def test_a_closed_pipe_is_no_error(self):
        command = [sys.executable, PACKAGE / "demo.py"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.close()
            self.assertEqual((child.stderr.read(), child.wait()), (b"", 0))

    def test_an_old_python_gets_one_line(self):
        pretend = "import sys; sys.version_info = (3, 10); import demo"
        ran = python("-c", pretend, cwd=PACKAGE)
        self.assertEqual((ran.code, ran.err.count("\n")), (1, 1))
        self.assertIn("needs Python 3.11", ran.err)

    def test_both_import_spellings_give_the_same_classes(self):
        bare = "import workflow, engine, checkpoints"
        full = "import project.workflow, project.engine, project.checkpoints"
        same = (
            "print(workflow is project.workflow, engine is project.engine,"
            " checkpoints.StaleRevision is engine.StaleRevision,"
            " workflow.RequestConflict is engine.RequestConflict)"
        )
        for imports in (f"{bare}; {full}", f"import _launch; {full}; {bare}"):
            ran = python("-c", f"{imports}; {same}", cwd=PACKAGE)
            self.assertEqual(ran.out, "True True True True\n", ran.err)

    def test_a_bare_import_later_in_a_process_finds_the_module_that_is_already_there(self):
        self.enterContext(mock.patch.object(sys, "path", [str(PACKAGE), *sys.path]))
        self.enterContext(mock.patch.dict(sys.modules))
        self.assertIs(import_module("engine"), engine)

    def test_audit_reports_a_stop_with_exit_code_one(self):
        ran = quay("audit", "--failures", 1, "--max-tool-calls", 1, "--json")
        self.assertEqual((ran.code, ran.json["reason"]), (1, "tool_budget_exhausted"))
        self.assertEqual(quay("audit", "--max-steps", -1).code, 2)
