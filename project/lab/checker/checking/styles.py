"""Find tests in any usual style: TestCase methods, plain functions, and plain Test classes."""

import inspect
import unittest
from types import ModuleType
from typing import Any


def name_of(test: unittest.TestCase) -> str:
    if isinstance(test, Plain):
        return test.name
    return f"{type(test).__name__}::{test._testMethodName}"


def tests_of(case: object) -> dict[str, unittest.TestCase]:
    """A TestCase's tests in the order that they were written, less those marked as skipped."""
    if not (isinstance(case, type) and issubclass(case, unittest.TestCase)):
        return {}
    written = [name for base in reversed(case.__mro__) for name in vars(base)]
    names = sorted(unittest.TestLoader().getTestCaseNames(case), key=written.index)
    tests = [case(name) for name in names if not hasattr(getattr(case, name), "__unittest_skip__")]
    return {name_of(test): test for test in tests}


def tests_in(module: ModuleType) -> dict[str, unittest.TestCase]:
    tests: dict[str, unittest.TestCase] = {}
    for name, value in list(vars(module).items()):
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            tests |= tests_of(value) if value.__module__ != "unittest.case" else {}
        elif isinstance(value, type) and name.startswith("Test"):
            methods = [name for name, _ in inspect.getmembers(value, callable)]
            plain = [Plain(name, module, value) for name in methods if name.startswith("test")]
            tests |= {test.name: test for test in plain}
        elif name.startswith("test") and _takes_no_argument(value):
            tests[name] = Plain(name, module)
    return tests


def _takes_no_argument(value: Any) -> bool:
    """A function that needs one is a helper, or a method that lost its indentation."""
    return inspect.isfunction(value) and value.__code__.co_argcount <= len(value.__defaults__ or ())


class Plain(unittest.TestCase):
    """A pytest-style test as a TestCase, with the set-up and tear-down that pytest would call."""

    def __init__(self, name: str, module: ModuleType, owner: type | None = None) -> None:
        super().__init__()
        self.name = f"{owner.__name__}::{name}" if owner else name
        self.function, self.module, self.owner = name, module, owner

    def runTest(self) -> None:
        holder = self.owner() if self.owner else self.module
        test = getattr(holder, self.function)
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
