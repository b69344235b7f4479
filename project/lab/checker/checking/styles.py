"""Find a learner's tests in any usual style: TestCase methods, plain functions, Test classes.

Tests that need pytest itself, for its fixtures or marks, are run by the real one.
"""

import inspect
import os
import unittest
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

NO_PYTEST = "pytest is not installed for this Python, so install it or use plain asserts"
Found = tuple[str, Any, Callable[[], unittest.TestCase]]  # name, function, how to make its case


def function_behind(test: Any) -> Any:
    """What the learner wrote, under any decorator, `partial` or `partialmethod`."""
    for name in ("_partialmethod", "__partialmethod__"):  # Python 3.13 renamed it.
        test = getattr(test, name, test)
    return inspect.unwrap(getattr(test, "func", test))


def tests_in(module: ModuleType) -> Iterator[Found]:
    for name, value in list(vars(module).items()):
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            for method in unittest.TestLoader().getTestCaseNames(value):
                yield method, getattr(value, method), partial(value, method)
        elif isinstance(value, type) and name.startswith("Test"):
            for method, function in inspect.getmembers(value, callable):
                if method.startswith("test"):
                    yield method, function, partial(Plain, method, module, value)
        elif name.startswith("test") and _takes_no_argument(value):
            yield name, value, partial(Plain, name, module)


def _takes_no_argument(value: Any) -> bool:
    """A function that needs one is a helper, or a method that lost its indentation."""
    if inspect.isfunction(value):
        return value.__code__.co_argcount <= len(value.__defaults__ or ())
    return isinstance(value, partial)


class Plain(unittest.TestCase):
    """A pytest-style test as a TestCase, with the set-up and tear-down that pytest would call."""

    def __init__(self, name: str, module: Any = None, owner: type | None = None) -> None:
        super().__init__()
        self.name, self.module, self.owner = name, module, owner

    def id(self) -> str:
        return self.name

    def runTest(self) -> None:
        holder = self.owner() if self.owner else self.module
        test = getattr(holder, self.name)
        self._around(self.module, "module", self.module)
        self._around(self.owner, "class", self.owner)
        self._around(holder, "method" if self.owner else "function", test)
        test()

    def _around(self, holder: object, scope: str, subject: object) -> None:
        def call(hook: Any) -> None:
            if hook:
                hook(*[subject][: len(inspect.signature(hook).parameters)])

        call(getattr(holder, f"setup_{scope}", None))
        self.addCleanup(call, getattr(holder, f"teardown_{scope}", None))


def run_pytest(
    modules: list[ModuleType], leave_out: Callable[[str, Any], bool], outcome: unittest.TestResult
) -> None:
    """Run these files under pytest, and tell the outcome as unittest would."""
    try:
        pytest = import_module("pytest")
    except ImportError:
        raise ValueError(f"These tests use pytest's fixtures or marks. {NO_PYTEST}.") from None

    class Reporter:
        case = Plain("collection")

        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            items[:] = [i for i in items if not leave_out(i.originalname, i.function)]

        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                outcome.errors.append((self.case, report.longreprtext))

        def pytest_runtest_setup(self, item: Any) -> None:
            self.case = Plain(item.originalname)
            outcome.startTest(self.case)

        def pytest_runtest_logreport(self, report: Any) -> None:
            case = Plain(report.nodeid.partition("[")[0].rpartition("::")[2])
            if report.failed:
                outcome.errors.append((case, _cause(report)))
            elif report.skipped:
                outcome.addSkip(case, "")
            elif report.when == "call":
                outcome.addSuccess(case)

    os.environ.pop("PYTEST_ADDOPTS", None)
    flags = [
        "-s",
        "--tb=native",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:faulthandler",
    ]
    flags += ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "-q", *["-x"] * outcome.failfast]
    code = pytest.main([*flags, *(str(module.__file__) for module in modules)], [Reporter()])
    if code > pytest.ExitCode.INTERRUPTED and code != pytest.ExitCode.NO_TESTS_COLLECTED:
        raise ValueError("pytest could not start. Does a conftest.py fail to import?")


def _cause(report: Any) -> str:
    missing = getattr(report.longrepr, "errorstring", "")  # a fixture that does not exist
    return str(missing or report.longreprtext)
