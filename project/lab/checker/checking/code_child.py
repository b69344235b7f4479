"""The child process that runs an author's tests on a learner's code."""

import json
import os
import sys
import traceback
import unittest
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from project.lab.checker.bugs import forget, modules_in
from project.lab.checker.checking import rounds
from project.lab.places import PACKAGE

LONGEST = 20_000  # characters of one failure
ADVICE = {
    EOFError: "input() has nobody to answer it here.",
    SystemExit: "Do not call sys.exit() in code that is imported.",
}


class Session:
    def __init__(self, scratch: Path) -> None:
        self.plan = json.loads((scratch / "plan.json").read_text(encoding="utf-8"))
        self.scratch = scratch
        self.workbook = scratch / "work" / "workbook"
        self.file: Path = self.workbook / self.plan["path"]
        self.tests = Path(self.plan["tests"])

    def tell(self, **facts: object) -> None:
        rounds.report(self.scratch, **facts)

    def begin(self, activity: str) -> None:
        """Each activity gets the whole time limit, and the whole limit on output."""
        rounds.clear_the_output(self.plan["max_output"])
        rounds.add_line(self.scratch / "where.txt", activity)
        rounds.start_the_clock(self.scratch, self.plan["seconds"])

    def run(self) -> None:
        sys.path += [*map(str, [self.file.parent, self.workbook, PACKAGE]), *self.plan["packages"]]
        os.chdir(self.file.parent)
        for group, done in self.plan["groups"].items():
            self.begin(f"importing {self.file.name}")
            try:
                module = self.load()
            except BaseException as error:
                if self.is_the_learners(error):
                    self.tell(problem=f"{self.file.name} cannot be imported. {self.explain(error)}")
                else:
                    self.tell(fault=f"{self.tests.name} cannot be imported: {_summary(error)}")
                return
            tests = _tests_of(module, group)
            self.tell(group=group, tests=list(tests))
            self.begin(f"setting up {group}")
            outcome = Outcome(self, group)
            unittest.TestSuite(tests[name] for name in tests if name not in done).run(outcome)
            for name in tests.keys() - done - outcome.begun:
                self.tell(group=group, test=name, failure=outcome.failure or "It was not run.")
            self.begin(f"finishing {group}")
            self.tell(finished=group)

    def load(self) -> ModuleType:
        """The learner's file and the tests, afresh. Each side's helpers are its own."""
        beside = self.tests.parent
        authors = {path.stem for path in beside.glob("*.py")}
        forget(modules_in(self.workbook).keys() | (authors & modules_in(beside).keys()))
        sys.path[:] = [place for place in sys.path if place != str(beside)]
        import_module(self.file.stem)
        forget((authors - {self.file.stem}) & modules_in(self.workbook).keys())
        sys.path.insert(sys.path.index(str(self.file.parent)), str(beside))

        spec = spec_from_file_location("authors_tests", self.tests)
        assert spec and spec.loader
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def is_the_learners(self, error: BaseException) -> bool:
        """It arose in their code, or the tests asked their file for a name that it lacks."""
        module = sys.modules.get(self.file.stem)
        if module is None or getattr(error, "obj", None) is module:
            return True
        return getattr(error, "name", None) == self.file.stem or bool(self.their_line(error))

    def explain(self, error: BaseException) -> str:
        """The author's own words for a failed assertion, and the learner's line for a crash."""
        frames = traceback.extract_tb(error.__traceback__)
        if isinstance(error, AssertionError) and not self._is_theirs(frames[-1].filename):
            lines = [str(error) or self._authors_line(error)]
            lines += [self.their_line(error.__cause__)] if error.__cause__ else []
        else:
            lines = [_summary(error), self.their_line(error) or self._authors_line(error)]
            lines.append(ADVICE.get(type(error), ""))
        text = "\n".join(filter(None, lines))
        return text.replace(os.path.join(self.workbook, ""), "")[:LONGEST]

    def their_line(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno, frame.line) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno, error.text))
        for file, number, line in reversed(places):
            if self._is_theirs(file):
                return f"At {Path(file).name} line {number}: {(line or '').strip()[:200]}"
        return ""

    def _authors_line(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.line for frame in frames if frame.filename == str(self.tests)]
        return f"The test had reached: {lines[-1]}" if lines else ""

    def _is_theirs(self, file: str) -> bool:
        return Path(file).is_relative_to(self.workbook)


class Outcome(unittest.TestResult):
    """Tells each test's first failure, or that it had none."""

    def __init__(self, session: Session, group: str) -> None:
        super().__init__()
        self.session, self.group = session, group
        self.begun: set[str] = set()
        self.failure = ""  # If no test begins, it is that of the group's set-up.

    def startTest(self, test: unittest.TestCase) -> None:
        self.failure = ""
        self.begun.add(test._testMethodName)
        self.session.begin(f"running {test._testMethodName}")

    def stopTest(self, test: unittest.TestCase) -> None:
        self.session.begin(f"running {test._testMethodName}")  # A flood counts against this test.
        self.session.tell(group=self.group, test=test._testMethodName, failure=self.failure)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.failure = self.failure or self.session.explain(err[1]) or "It failed."

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err and not self.failure:
            which = subtest.id().removeprefix(test.id()).strip()
            self.failure = f"{which} {self.session.explain(err[1])}"

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.failure = self.failure or f"It was skipped: {reason}"

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.failure = "It was expected to fail."


def _tests_of(module: ModuleType, group: str) -> dict[str, unittest.TestCase]:
    """In the order that they were written, less those that their author marked as skipped."""
    case = getattr(module, group, None)
    if not (isinstance(case, type) and issubclass(case, unittest.TestCase)):
        return {}
    written = [name for base in reversed(case.__mro__) for name in vars(base)]
    names = sorted(unittest.TestLoader().getTestCaseNames(case), key=written.index)
    return {n: case(n) for n in names if not hasattr(getattr(case, n), "__unittest_skip__")}


def _summary(error: BaseException) -> str:
    detail = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {detail[:1000]}".removesuffix(": ")


def main() -> None:
    Session(Path.cwd()).run()
    os._exit(0)  # Do not wait for threads that a test left running.
