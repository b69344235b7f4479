"""In the child: import each suite afresh, run its tests, and report what happens to them."""

import errno
import os
import re
import sys
import unittest
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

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

PYTEST_FLAGS = ["-qs", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
PYTEST_FLAGS += ["--tb=no", "-c", os.devnull, "--rootdir=.", "--confcutdir=."]


class Suite(NamedTuple):
    files: dict[str, bytes]  # a fresh copy of the workbook
    path: str  # the learner's file in it
    lab: str = str(PACKAGE.parent)  # where `import project` looks
    use_pytest: bool = False
    failfast: bool = False
    tests: str = ""  # an author's file of tests. Without one, the tests are in the learner's.
    group: str = ""  # the class in the author's file
    left_out: Sequence[str] = ()  # tests of that class


def short(test: str) -> str:
    """A test's name without its file and class."""
    return test.rpartition("::")[2]


def run_all(child: Child, plans: list[list[Any]]) -> None:
    suites, scratch = [Suite(*plan) for plan in plans], Path.cwd()
    standard = [place for place in sys.path if place != str(PACKAGE.parent)]
    labs = {PACKAGE, *(Path(suite.lab, "project") for suite in suites)}
    for number, suite in enumerate(suites):
        if number:
            child.report(next_suite=True)
        _forget({scratch, *labs} - {Path(suite.lab, "project")})
        run = SuiteRun(child, suite, scratch / str(number) / "workbook")
        run.enter(standard)
        run.run_suite()
        child.begin("clearing up")  # Too much output counts against this suite.


def _forget(folders: set[Path]) -> None:
    """Make the next import of these folders' modules a fresh one."""
    prefixes, names = tuple(os.path.join(folder, "") for folder in folders), []
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})
        # A folder with no __init__.py is joined with every other of its name on the path.
        places = [facts.get("__file__") or "", *(facts.get("__path__") or ())]
        if any(str(place).startswith(prefixes) for place in places):
            names.append(name)
    for name in names:
        del sys.modules[name]


class SuiteRun(unittest.TestResult):
    def __init__(self, child: Child, suite: Suite, workbook: Path) -> None:
        super().__init__()
        self.child, self.suite, self.workbook = child, suite, workbook
        self.file = workbook / suite.path
        self.has_failed = False

    def enter(self, standard: list[str]) -> None:
        """Let the tests import as they would from the top of a clone, or beside their file."""
        top, lab = self.workbook.parent, Path(self.suite.lab)
        sys.path[:] = [*standard, str(lab)]
        import_module("project")  # Now it is this lab, whatever a test adds to the path.
        places = [self.file.parent, self.workbook, top, lab, lab / "project"]
        sys.path[:] = [*standard, *map(str, places), *self.child.packages]
        os.environ["PYTHONPATH"] = str(lab)  # for a Python that a test starts
        os.environ["TMPDIR"] = str(top)
        if "tempfile" in sys.modules:  # It remembers the last suite's folder.
            vars(sys.modules["tempfile"])["tempdir"] = None
        os.chdir(self.file.parent if self.suite.tests else top)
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
            if self.suite.use_pytest:
                import_module("pytest")
            if self.suite.tests:
                tests = self._authors_tests()
            else:
                name = f"workbook.{self.suite.path.removesuffix('.py').replace('/', '.')}"
                tests = styles.tests_in(execute(name, self.file))
        except BaseException as error:
            return self.fail(f"{self.file.name} cannot be imported: {self.explain(error)}")
        if self.suite.use_pytest:
            return self._run_pytest()
        self.found(list(tests))
        try:
            unittest.TestSuite(tests.values()).run(self)
        except KeyboardInterrupt as error:  # A test pretended a crash, and it got loose.
            self.fail(self.explain(error))

    def _run_pytest(self) -> None:
        for folder in (self.workbook, self.file.parent):  # Now pytest's name for the file is ours.
            (folder / "__init__.py").touch()
        os.environ.pop("PYTEST_ADDOPTS", None)
        pytest, failfast = sys.modules["pytest"], ["-x"] if self.suite.failfast else []
        code = pytest.main([*PYTEST_FLAGS, *failfast, str(self.file)], plugins=[self])
        is_clean = code in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if not is_clean and not self.has_failed:
            self.fail("pytest did not pass. Run it yourself to see why.")

    def _authors_tests(self) -> dict[str, unittest.TestCase]:
        """The learner's file is imported first, so that each side's helpers are its own."""
        file, work = Path(self.suite.tests), import_module(self.file.stem)
        self.child.report(imported=True)
        for helper in {path.stem for path in file.parent.glob("*.py")} - {work.__name__}:
            sys.modules.pop(helper, None)
        sys.path.insert(sys.path.index(str(self.file.parent)), str(file.parent))
        try:
            case = getattr(execute("authors_tests", file), self.suite.group, None)
        except BaseException as error:
            # It is the learner's if it arose in their code, or their file lacks a name.
            is_lacking = getattr(error, "obj", None) is work
            is_lacking |= getattr(error, "name", None) == work.__name__
            if not is_lacking and not last_line(error, self.workbook):
                self.child.report(fault=f"{file.name} cannot be imported: {summary(error)}")
            raise
        tests = styles.tests_of(case)
        return {name: test for name, test in tests.items() if name not in self.suite.left_out}

    def explain(self, error: BaseException) -> str:
        """The author's own words for a failed assertion, and the learner's line for the rest."""
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            self.child.report(fault="the temporary disk became full")
        if isinstance(error, ModuleNotFoundError) and error.name == "pytest":
            self.child.report(fault="these tests use pytest, which is not installed here")
        line = last_line(error.__cause__ or error, self.workbook) or last_line(error, self.workbook)
        lines = [summary(error)[:1000]]
        if line:
            lines.append(f"At {Path(line.filename).name} line {line.lineno}: {line.line:.200}")
        elif isinstance(error, AssertionError) and str(error):
            lines = [str(error)[:LONGEST]]
        elif self.suite.tests and (reached := last_line(error, Path(self.suite.tests))):
            lines.append(f"The test had reached: {reached.line}")
        lines += [advice for sign, advice in ADVICE.items() if sign in summary(error)[:200]]
        return "\n".join(lines).replace(os.path.join(self.workbook, ""), "")

    def found(self, names: list[str]) -> None:
        self.child.report(tests=names)
        self.child.begin("setting up")

    def begin(self, name: str) -> None:
        self.child.begin(f"running {short(name)}")
        self.child.report(begun=name)

    def fail(self, why: str) -> None:
        """It counts against the test that began last."""
        self.child.report(failure=why)
        self.has_failed, self.shouldStop = True, self.suite.failfast

    # What unittest calls

    def startTest(self, test: unittest.TestCase) -> None:
        self.begin(styles.name_of(test))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if not isinstance(test, unittest.TestCase):  # as in "setUpClass (test_bounds.Bounds)"
            self.begin(str(test).split()[0])
        self.fail(self.explain(err[1]))

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.fail(f"{subtest.id().removeprefix(test.id()).strip()} {self.explain(err[1])}")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.suite.tests:  # The code under test must not be able to skip its own tests.
            self.fail(f"It was skipped: {reason}")
        elif isinstance(test, unittest.TestCase):
            self.child.report(skipped=True)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.fail("It was expected to fail.")

    # What pytest calls

    def pytest_collection_finish(self, session: Any) -> None:
        self.found([item.nodeid for item in session.items])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.begin(nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.child.report(skipped=report.skipped)

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        is_lacking = isinstance(error, sys.modules["pytest"].FixtureLookupError)
        self.fail(f"fixture {error.argname!r} not found" if is_lacking else self.explain(error))
