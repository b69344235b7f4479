"""Run suites of tests, whether a learner or an instructor wrote them, and collect the results.

They share one child, since starting Python takes longer than most suites. suite_child.py is
its end. If a test ends the child, the later suites get another.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.suite_child import Suite, short

MOST_NAMED = 5  # tests, in one message


@dataclass
class SuiteResult:
    is_imported: bool = False  # the learner's file
    broken: str = ""  # why no test could be run
    tests: list[str] = field(default_factory=list)
    begun: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by test: why
    was_stopped: bool = False  # The child ended early, or went past a limit.

    def fail(self, why: str) -> None:
        if self.tests:
            test = self.begun[-1] if self.begun else self.tests[0]
            self.failures.setdefault(test, why)
        else:
            self.broken = why


def run_suites(runner: Runner, suites: Sequence[Suite]) -> Iterator[SuiteResult]:
    """No further child is started until a result is asked for that needs one."""
    while suites:
        files = {
            f"{number}/workbook/{path}": data
            for number, suite in enumerate(suites)
            for path, data in suite.files.items()
        }
        plans = [suite._replace(files={}) for suite in suites]
        reports, stopped = runner.run("suite_child.run_all", {"plans": plans}, files)
        results = [SuiteResult()]
        for report in reports:
            match report:
                case {"imported": True}:
                    results[-1].is_imported = True
                case {"tests": tests}:
                    results[-1].tests = tests
                case {"begun": test}:
                    results[-1].begun.append(test)
                case {"skipped": True}:
                    results[-1].skipped += results[-1].begun[-1:]
                case {"failure": why}:
                    results[-1].fail(why)
                case {"next_suite": True}:
                    results.append(SuiteResult())
        if stopped:
            results[-1].fail(stopped)
            results[-1].was_stopped = True
        yield from results
        suites = suites[len(results) :]


def listed(tests: Sequence[str]) -> str:
    names = ", ".join(map(short, tests[:MOST_NAMED]))
    return f"{names}, and {len(tests) - MOST_NAMED} more" if tests[MOST_NAMED:] else names
