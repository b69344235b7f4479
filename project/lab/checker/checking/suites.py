"""Run suites of tests, whether a learner or an instructor wrote them, and collect the results.

They share one child, in which suite_child.py runs them. If a test ends it, the rest get another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from project.lab.checker.checking.runner import TIMED_OUT, Json, Runner
from project.lab.checker.exercises import CannotCheck
from project.lab.places import PACKAGE

MOST_STOPS = 2  # in one suite. After that, its other tests are not tried.
LESS_PATIENCE = 5  # Once an author's test has timed out, the time limit is divided by this.
NOT_TRIED = "It was not tried, because the tests before it had to be stopped."


@dataclass(frozen=True)
class Suite:
    files: dict[str, bytes]  # a fresh copy of the workbook
    path: str  # the learner's file in it
    lab: Path = PACKAGE.parent  # what `import project` finds
    tests: str = ""  # an author's file of tests. Without one, the tests are in the learner's.
    group: str = ""  # the class in the author's file
    use_pytest: bool = False
    failfast: bool = False
    required: bool = False  # If it does not pass, no later suite is run.


@dataclass
class SuiteResult:
    tests: list[str] = field(default_factory=list)
    ended: dict[str, str] = field(default_factory=dict)  # by test: why it failed, or ""
    skipped: list[str] = field(default_factory=list)
    broken: str = ""  # why no test could be run
    quotes_the_author: bool = False  # That reason shows part of the author's file.
    stops: int = 0  # how often the child had to be stopped, or ended early
    finished: bool = False

    @property
    def failures(self) -> dict[str, str]:
        reasons = {test: self.ended.get(test, NOT_TRIED) for test in self.tests}
        return {test: why for test, why in reasons.items() if why}


def short(test: str) -> str:
    """A test's name without its file and class."""
    return test.rpartition("::")[2]


def run_suites(runner: Runner, suites: Sequence[Suite]) -> list[SuiteResult]:
    results = [SuiteResult() for _ in suites]
    seconds = runner.seconds
    while pending := [number for number, result in enumerate(results) if not result.finished]:
        files = {
            f"{number}/workbook/{path}": data
            for number in pending
            for path, data in _with_packages(suites[number]).items()
        }
        plans = [_plan(number, suites[number], results[number]) for number in pending]
        reports, stopped = runner.run("suite_child.run_all", {"plans": plans}, files, seconds)
        for report in reports:
            _record(report, results[report["suite"]])
        unfinished = [number for number in pending if not results[number].finished]
        if stopped and unfinished:
            _record_stop(stopped, suites[unfinished[0]], results[unfinished[0]])
        if stopped.startswith(TIMED_OUT) and suites[0].tests:
            seconds = runner.seconds / LESS_PATIENCE
        if any(suites[n].required and (results[n].broken or results[n].failures) for n in pending):
            break
    return results


def _with_packages(suite: Suite) -> dict[str, bytes]:
    """pytest needs these two files to import the tests by their whole name."""
    packages = ["__init__.py", f"{suite.path.partition('/')[0]}/__init__.py"]
    return dict.fromkeys(packages if suite.use_pytest else [], b"") | suite.files


def _plan(number: int, suite: Suite, so_far: SuiteResult) -> Json:
    plan = {**vars(suite), "number": number, "lab": str(suite.lab), "done": list(so_far.ended)}
    del plan["files"]
    return plan


def _record(report: Json, result: SuiteResult) -> None:
    match report:
        case {"cannot_check": why}:
            raise CannotCheck(why)
        case {"tests": tests}:
            result.tests = tests
        case {"test": test, "failure": failure, "skipped": skipped}:
            result.ended[test] = failure
            result.skipped += [test] if skipped else []
        case {"broken": why}:
            result.broken, result.quotes_the_author = why, report.get("quotes_the_author", False)
        case {"finished": True}:
            result.finished = True


def _record_stop(why: str, suite: Suite, result: SuiteResult) -> None:
    """The test that was running has failed."""
    left = [test for test in result.tests if test not in result.ended]
    if left:
        result.ended[left[0]] = why
    else:
        result.broken = why
    result.stops += 1
    result.finished = not left or suite.failfast or result.stops == MOST_STOPS
