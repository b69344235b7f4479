"""In the child: import each suite afresh, run its tests, and report how each one ends."""

import errno
import os
import re
import sys
import unittest
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from project.lab.checker.checking import styles
from project.lab.checker.checking.child import MAX_FILE_BYTES, MAX_MEMORY_BYTES, Child
from project.lab.places import PACKAGE
from project.support.own_code import execute, last_line, summary

LONGEST = 20_000  # characters of one failure
ADVICE = {
    "takes 0 positional arguments": "A test method needs (self).",
    "EOFError": "input() has nobody to answer it here.",
    "SystemExit": "Remove sys.exit(), and any bare unittest.main().",
    "MemoryError": f"The limit on memory is {MAX_MEMORY_BYTES:,} bytes.",
    "File too large": f"The limit on a file is {MAX_FILE_BYTES:,} bytes.",
    "No module named 'project.tests'": "The lab's own tests are not here. Write your own.",
}
# "from hw.ada.module1.helpers import run" or "from hw import module1": what is the workbook called?
WORKBOOK_IMPORT = re.compile(rb"(?m)^\s*(?:from|import) (\w[\w.]*?)(?:\.| import )module\d\b")


def run_all(child: Child, plans: list[dict[str, Any]]) -> None:
    standard = [place for place in sys.path if place != str(PACKAGE.parent)]
    lab = PACKAGE.parent
    for plan in plans:
        run = SuiteRun(child, SimpleNamespace(**plan))
        forget(Path(child.scratch))
        if run.lab != lab:
            forget(lab / "project")
            lab = run.lab
        run.enter(standard)
        run.run_suite()
        child.begin("clearing up")
        run.report(finished=True)
        if plan["required"] and run.has_failed:
            return


def forget(folder: Path, among: set[str] | None = None) -> None:
    """Make the next import of this folder's modules a fresh one."""
    prefix, names = os.path.join(folder, ""), []
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})
        # A folder with no __init__.py is joined with every other of its name on the path.
        places = [facts.get("__file__") or "", *(facts.get("__path__") or ())]
        is_inside = any(str(place).startswith(prefix) for place in places)
        if is_inside and (among is None or name in among):
            names.append(name)
    for name in names:
        del sys.modules[name]


class SuiteRun(unittest.TestResult):
    """`plan` has the fields of a Suite, its number, and the tests that are `done` already."""

    def __init__(self, child: Child, plan: SimpleNamespace) -> None:
        super().__init__()
        self.child, self.plan, self.failfast = child, plan, plan.failfast
        self.lab, self.workbook = Path(plan.lab), Path(child.scratch, str(plan.number), "workbook")
        self.file: Path = self.workbook / plan.path
        self.has_failed = False
        self.waiting: list[str] = []  # the tests that have not begun
        self.latest: list[str] = []  # the one that ended last, if any
        self.failure, self.was_skipped = "", False  # of the current test, or of a class's set-up

    def report(self, **facts: object) -> None:
        self.child.report(suite=self.plan.number, **facts)

    def enter(self, standard: list[str]) -> None:
        """Let the tests import as they would from the top of a clone, or beside their file."""
        top = self.workbook.parent
        sys.path[:] = [*standard, str(self.lab)]
        import_module("project")  # Now it is this lab, whatever a test adds to the path.
        places = [self.file.parent, self.workbook, top, self.lab, self.lab / "project"]
        sys.path[:] = [*standard, *map(str, places), *self.child.packages]
        os.environ["PYTHONPATH"] = str(self.lab)  # for a Python that a test starts
        os.environ["TMPDIR"] = str(top)
        if "tempfile" in sys.modules:  # It remembers the last suite's folder.
            vars(sys.modules["tempfile"])["tempdir"] = None
        os.chdir(self.file.parent if self.plan.tests else top)
        code = b"\n".join(file.read_bytes() for file in self.workbook.rglob("*.py"))
        for dotted in set(WORKBOOK_IMPORT.findall(code)) - {b"workbook"}:
            name = dotted.decode()
            while name and name != "project":
                sys.modules[name] = ModuleType(name)
                vars(sys.modules[name])["__path__"] = [os.path.join(self.workbook, "")]
                name = name.rpartition(".")[0]

    def run_suite(self) -> None:
        self.child.begin(f"importing {self.file.name}")
        try:
            if self.plan.use_pytest:
                import_module("pytest")
            if self.plan.tests:
                tests = styles.tests_of(getattr(self._authors_module(), self.plan.group, None))
            else:
                name = f"workbook.{self.plan.path.removesuffix('.py').replace('/', '.')}"
                tests = styles.tests_in(execute(name, self.file))
        except BaseException as error:
            return self.cannot_import(error)
        with suppress(KeyboardInterrupt):  # A test pretended a crash, and it got loose.
            if self.plan.use_pytest:
                styles.run_pytest(self.file, self)
            else:
                self.found(list(tests))
                unittest.TestSuite(tests[name] for name in list(self.waiting)).run(self)
        self._pass_over(self.waiting)

    def _authors_module(self) -> ModuleType:
        """The learner's file is imported first, so that each side's helpers are its own."""
        tests = Path(self.plan.tests)
        helpers = {path.stem for path in tests.parent.glob("*.py")}
        forget(tests.parent, helpers)
        import_module(self.file.stem)
        forget(self.workbook, helpers - {self.file.stem})
        sys.path.insert(sys.path.index(str(self.file.parent)), str(tests.parent))
        return execute("authors_tests", tests)

    def cannot_import(self, error: BaseException) -> None:
        """It is the learner's if it arose in their code, or their file lacks a name."""
        module = sys.modules.get(self.file.stem)
        is_lacking = getattr(error, "obj", None) is module
        is_lacking |= getattr(error, "name", None) == self.file.stem
        if self.plan.tests and module and not is_lacking and not last_line(error, self.workbook):
            why = f"{Path(self.plan.tests).name} cannot be imported: {summary(error)}"
            self.report(cannot_check=why)
        self.has_failed = True
        why = f"{self.file.name} cannot be imported: {self.explain(error)}"
        self.report(broken=why, quotes_the_author=bool(self.plan.tests and module))

    def explain(self, error: BaseException) -> str:
        """The author's own words for a failed assertion, and the learner's line for the rest."""
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            self.report(cannot_check="the temporary disk became full")
        if isinstance(error, ModuleNotFoundError) and error.name == "pytest":
            self.report(cannot_check="these tests use pytest, which is not installed here")
        line = last_line(error.__cause__ or error, self.workbook) or last_line(error, self.workbook)
        is_the_authors = isinstance(error, AssertionError) and not last_line(error, self.workbook)
        lines = [str(error) if is_the_authors else summary(error)[:1000]]
        if line:
            lines.append(f"At {Path(line.filename).name} line {line.lineno}: {line.line:.200}")
        elif self.plan.tests and not (is_the_authors and str(error)):
            reached = last_line(error, Path(self.plan.tests))
            lines.append(f"The test had reached: {reached.line}" if reached else "")
        lines += [advice for sign, advice in ADVICE.items() if sign in summary(error)[:200]]
        text = "\n".join(filter(None, lines)) or "It failed."
        return text.replace(os.path.join(self.workbook, ""), "")[:LONGEST]

    # How a test goes. styles.py calls these for pytest too.

    def found(self, names: list[str]) -> None:
        self.report(tests=names)
        self.waiting = [name for name in names if name not in self.plan.done]

    def begin(self, name: str) -> None:
        place = self.waiting.index(name)
        self._pass_over(self.waiting[:place])
        del self.waiting[: place + 1]
        self.child.begin(f"running {name.rpartition('::')[2]}")

    def fail(self, why: str) -> None:
        self.failure, self.has_failed = self.failure or why, True
        self.shouldStop = self.failfast

    def end(self, name: str) -> None:
        self.child.begin("setting up or clearing up")  # Too much output counts against this test.
        self.report(test=name, failure=self.failure, skipped=self.was_skipped)
        self.latest, self.failure, self.was_skipped = [name], "", False

    def _pass_over(self, names: list[str]) -> None:
        """What failed between tests was the set-up of these, or else the latest one's tear-down."""
        if self.failure or self.was_skipped:
            for name in names or self.latest:
                self.report(test=name, failure=self.failure, skipped=self.was_skipped)
        self.failure, self.was_skipped = "", False

    # What unittest calls

    def startTest(self, test: unittest.TestCase) -> None:
        self.begin(styles.name_of(test))

    def stopTest(self, test: unittest.TestCase) -> None:
        if isinstance(error := sys.exception(), KeyboardInterrupt):  # unittest lets it through.
            self.fail(self.explain(error))
        self.end(styles.name_of(test))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.fail(self.explain(err[1]))

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.fail(f"{subtest.id().removeprefix(test.id()).strip()} {self.explain(err[1])}")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.plan.tests:  # The code under test must not be able to skip its own tests.
            self.fail(f"It was skipped: {reason}")
        self.was_skipped = True

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.fail("It was expected to fail.")
