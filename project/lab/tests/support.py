"""Helpers that several test files share."""

import contextlib
import functools
import io
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import NamedTuple

from project.lab.cli.main import main
from project.lab.cli.options import quoted
from project.lab.places import SOLUTIONS
from project.lab.tests import ROOT

needs_solutions = unittest.skipUnless(SOLUTIONS.is_dir(), "this copy of the lab has no solutions")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def quay(*arguments):
    """Run the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as leaving:
            code = leaving.code
    return Ran(code, out.getvalue(), err.getvalue())


def python(*arguments, cwd=ROOT, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    return Ran(done.returncode, done.stdout, done.stderr)


def through_the_shell(arguments):
    """What a program receives when this text is typed after its name."""
    program = f'{quoted(sys.executable)} -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    typed = f"{program} {arguments}"
    return json.loads(subprocess.run(typed, shell=True, input=b"", capture_output=True).stdout)


def sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def scratch(test):
    """A folder that is removed when the test ends."""
    return Path(test.enterContext(tempfile.TemporaryDirectory()))


RUN_WITH_BUG = """
import json, sys, unittest
from project.lab.checker.bugs import PACKAGE, Bug, planted
bug, modules, names = json.loads(sys.argv[1])
with planted(Bug(**bug)):
    __import__("project").__path__.append(str(PACKAGE))  # The copy has no tests.
    for module in modules:
        __import__(module)
    tests = unittest.defaultTestLoader.loadTestsFromNames(names)
    result = unittest.TextTestRunner(failfast=True).run(tests)
print("survived" if result.wasSuccessful() else "caught")
"""


def suite_catches(bug, *suites):
    """A bug that stops a suite from being imported is not caught."""
    modules = tuple(f"project.{suite}" for suite in suites)
    ran = python("-c", RUN_WITH_BUG, json.dumps([vars(bug), modules, quickest_first(modules)]))
    return ran.out == "caught\n"


@functools.cache
def quickest_first(modules):
    """The names of these modules' tests. One failure is enough, so the slow ones seldom run."""
    seconds = {}
    for module in modules:
        for case in unittest.defaultTestLoader.loadTestsFromName(module):
            for test in case:
                began = time.perf_counter()
                result = unittest.TestSuite([test]).run(unittest.TestResult())
                seconds[test.id()] = time.perf_counter() - began
                assert result.wasSuccessful(), f"{test.id()} fails even without a bug"
    return sorted(seconds, key=seconds.get)
