"""The child process that runs a learner's tests: on the real code, then on each bug.

It starts in a scratch folder holding the learner's files and plan.json. It notes its
progress there, so that the parent can say where it was if it never finishes.
"""

import faulthandler
import inspect
import json
import os
import re
import sys
import traceback
import unittest
from collections.abc import Iterator
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from project.course.bugs import Bug, forget, modules_in, planted
from project.course.checking.source import asserting_functions, defined_tests
from project.places import PACKAGE

ADVICE = {
    "takes 0 positional arguments": "; a test method needs (self)",
    "EOFError": "; input() has nobody to answer it here",
    "SystemExit": "; remove sys.exit() and any bare unittest.main()",
}


class Rejected(Exception):
    """The tests cannot be judged. The message is for the learner."""


def main() -> None:
    scratch = Path.cwd()
    plan = json.loads((scratch / "plan.json").read_text(encoding="utf-8"))
    folder = scratch / plan["folder"]
    sys.path += [str(scratch), str(folder), str(PACKAGE)]
    ours, asserting = set(modules_in(PACKAGE)), asserting_functions(folder)
    for number, trial in enumerate(plan["trials"]):
        forget(modules_in(PACKAGE).keys() - ours)  # in case the last trial patched a lesson
        os.chdir(scratch)
        try:
            bugs = [Bug(**bug) for bug in trial["bugs"]]
            report = Trial(folder, trial["files"], asserting, plan["seconds"]).judge(bugs)
        except (Rejected, ValueError) as error:
            report = {"problem": str(error)}
        except Exception as error:  # such as a TestCase with an __init__ of its own
            report = {"problem": f"The tests could not be set up: {error!r}"[:300]}
        if os.fstat(1).st_size > plan["max_output"]:
            break  # The parent will see the flood, and say so.
        os.ftruncate(1, os.lseek(1, 0, os.SEEK_SET))
        (scratch / f"report-{number}.json").write_text(json.dumps(report), encoding="utf-8")
    os._exit(0)  # Do not wait for threads that a test left running.


class Trial:
    def __init__(self, folder: Path, files: list[str], asserting: set[str], seconds: float) -> None:
        self.seconds = seconds
        self.folder = folder
        self.files = files
        self.asserting = asserting
        self.ignored: dict[str, str] = {}  # test name -> why it earns nothing
        self.found: set[tuple[str, int | None]] = set()  # each test's name, and line if known

    def judge(self, bugs: list[Bug]) -> dict[str, Any]:
        self.require_a_pass()
        survivors = [bug.name for bug in bugs if not self.catches(bug)]
        self.require_a_pass()  # A test that fails on any second run has caught nothing.
        return {"survivors": survivors, "ignored": self.ignored}

    def require_a_pass(self) -> None:
        result = self.run(None)
        for test, trace in result.errors + result.failures:
            raise Rejected(f"{_name(test)} fails on the real code: {self.explain(trace)}")
        for test, _ in result.skipped:
            self.ignored[_name(test)] = "is skipped"
        for file in self.files:
            for name, line in defined_tests(self.folder / file):
                if not {(name, line), (name, None)} & self.found:
                    why = "was never run (wrong indentation, or a name used twice?)"
                    self.ignored[f"{name} on line {line}"] = why
        if not result.passes:
            reasons = "; ".join(f"{name} {why}" for name, why in list(self.ignored.items())[:5])
            raise Rejected(
                f"No test of your own ran: {reasons or 'none was found'}. Write a method named"
                " test_... inside a unittest.TestCase class, with an assertion in it."
            )

    def catches(self, bug: Bug) -> bool:
        try:
            result = self.run(bug)
        except Rejected:
            return False  # An import error is no catch.
        except KeyboardInterrupt:  # A test's pretended crash got loose, which only the bug allows.
            return True
        borrowed = re.compile(rf'File "(?!{re.escape(str(self.folder))})[^"]*", line \d+, in test')
        return any(
            not borrowed.search(trace)
            and not re.search("^(Import|ModuleNotFound)Error", trace, re.M)
            for _, trace in result.errors + result.failures
        )

    def run(self, bug: Bug | None) -> "Outcome":
        with (self.folder.parent / "rounds.txt").open("a", encoding="utf-8") as rounds:
            rounds.write(f"with the planted bug {bug.name}\n" if bug else "on the real code\n")
        # The parent keeps the time limit. This ends the child even if the parent was killed.
        faulthandler.dump_traceback_later(self.seconds + 2, exit=True, file=2)
        outcome = Outcome(self.folder.parent / "where.txt")
        with planted(bug) if bug else nullcontext():
            forget(modules_in(self.folder))
            unittest.TestSuite(self.own_tests(outcome)).run(outcome)
        return outcome

    def own_tests(self, outcome: "Outcome") -> Iterator[unittest.TestCase]:
        for file in self.files:
            outcome.note(f"importing {file}")
            try:
                module = import_module(f"{self.folder.name}.{file.removesuffix('.py')}")
            except BaseException:
                cause = self.explain(traceback.format_exc())
                raise Rejected(f"{file} cannot be imported: {cause}") from None
            for case in list(vars(module).values()):
                if isinstance(case, type) and issubclass(case, unittest.TestCase):
                    for name in unittest.TestLoader().getTestCaseNames(case):
                        if why := self.objection(name, getattr(case, name)):
                            self.ignored.setdefault(name, why)
                        else:
                            yield case(name)

    def objection(self, name: str, method: Any) -> str | None:
        code = getattr(inspect.unwrap(method), "__code__", None)
        if code is None or not code.co_filename.startswith(str(self.folder)):
            return "is imported or inherited"
        self.found.add((name, code.co_firstlineno if code.co_name == name else None))
        if getattr(method, "__unittest_skip__", False) or "skipTest" in code.co_names[:1]:
            return "is skipped"
        return None if {name, code.co_name} & self.asserting else "asserts nothing"

    def explain(self, trace: str) -> str:
        """A traceback's message, and its last line in the learner's own files."""
        places = re.findall(rf'File "{re.escape(str(self.folder))}.(.+?)", line (\d+)', trace)
        _, framed, last = trace.rpartition('  File "')
        message = next(
            (line for line in last.splitlines()[bool(framed) :] if line[:1].strip()), "an error"
        )[:300]
        message += "".join(advice for sign, advice in ADVICE.items() if sign in message)
        return message + (" ({} line {})".format(*places[-1]) if places else "")


class Outcome(unittest.TestResult):
    def __init__(self, where: Path) -> None:
        super().__init__()
        self.where = where
        self.passes = 0
        self.failfast = True

    def note(self, activity: str) -> None:
        self.where.write_text(activity, encoding="utf-8")

    def startTest(self, test: unittest.TestCase) -> None:
        self.note(f"running {_name(test)}")

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passes += 1


def _name(test: unittest.TestCase) -> str:
    return test.id().split(" ")[0].rpartition(".")[2]
