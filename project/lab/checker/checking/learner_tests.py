"""A `tests` exercise. A bug is caught when a test that passes on the real code fails with it."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from project.lab.checker.bugs import Bug
from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.suites import Suite, SuiteResult, run_suites, short
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.syntax import functions

MOST_NAMED = 5  # tests, in one message
IMPORTS_PYTEST = re.compile(rb"(?m)^\s*(import|from) .*\bpytest\b")
NONE_RAN = "No test ran. Write a function or a method named test_..., with an assertion in it."


def check_tests(exercise: Exercise, files: dict[str, bytes], runner: Runner) -> Verdict:
    use_pytest = _needs_pytest(exercise.path, files)
    # An instructor's own code is tested where the learner imports it: in the workbook.
    folder = f"module{exercise.module}"
    files = files | {f"{folder}/{path.name}": path.read_bytes() for path in exercise.subjects}
    real = Suite(files, exercise.path, runner.lab(None), use_pytest=use_pytest, required=True)

    def with_bug(bug: Bug) -> Suite:
        if Path(bug.file).is_absolute():
            changed = {f"{folder}/{Path(bug.file).name}": bug.source().encode()}
            return replace(real, files=files | changed, failfast=True, required=False)
        return replace(real, lab=runner.lab(bug), failfast=True, required=False)

    # The real code is run twice, since a test that can pass only once would seem to catch any bug.
    results = run_suites(runner, [real, real, *map(with_bug, exercise.bugs)])
    return replace(_verdict(exercise, results), repeatable=not any(r.stops for r in results))


def _verdict(exercise: Exercise, results: list[SuiteResult]) -> Verdict:
    first, second, *with_bugs = results
    problems = _problems(first, "on the real code") or _problems(second, "when it is run again")
    if problems:
        more = [f"So do {len(problems) - MOST_NAMED} more."] if problems[MOST_NAMED:] else []
        troubles = [problem.partition("\n")[0] for problem in problems[:MOST_NAMED]]
        message = "\n".join(problems[:MOST_NAMED] + more)
        return Verdict(exercise, Status.FAILED, message, troubles=troubles)
    if not exercise.bugs:  # All are hidden.
        return Verdict(exercise, Status.SELF_REVIEW, "Your tests pass on the real code.")

    passed = [test for test in first.tests if test not in first.skipped]
    pairs = zip(exercise.bugs, with_bugs, strict=True)
    alive = [bug for bug, result in pairs if not _catches(result, first)]
    caught, total = len(exercise.bugs) - len(alive), len(exercise.bugs)
    lines = [f"Your tests pass, and catch {caught} of {total} planted bugs."]
    if alive:
        lines += [f"Survived: {bug.name}. {bug.hint}".strip() for bug in alive]
        more = [f"and {len(passed) - MOST_NAMED} more"] if passed[MOST_NAMED:] else []
        lines.append(f"Tests that ran: {', '.join([*map(short, passed[:MOST_NAMED]), *more])}.")
    status, survivors = Status.FAILED if alive else Status.PASSED, [bug.name for bug in alive]
    return Verdict(exercise, status, "\n".join(lines), survivors=survivors, score=(caught, total))


def _problems(result: SuiteResult, when: str) -> list[str]:
    if result.broken:
        return [result.broken]
    if set(result.tests) <= set(result.skipped) and not result.failures:
        return [NONE_RAN]
    return [f"{short(test)} fails {when}: {why}" for test, why in result.failures.items()]


def _catches(with_bug: SuiteResult, real: SuiteResult) -> bool:
    """A file that can no longer be imported has failed too: it may run the code at its top."""
    failed = {test for test, why in with_bug.ended.items() if why}
    return bool(with_bug.broken or failed - set(real.skipped))


def _needs_pytest(path: str, files: dict[str, bytes]) -> bool:
    """Whether the code imports pytest, or a test has arguments that nothing else would supply."""
    read_by_pytest = [path, *(name for name in files if name.endswith("conftest.py"))]
    if any(IMPORTS_PYTEST.search(files[name]) for name in read_by_pytest):
        return True
    return any(_takes_fixtures(function, files[path]) for function in functions(files[path]))


def _takes_fixtures(function: ast.FunctionDef | ast.AsyncFunctionDef, source: bytes) -> bool:
    """A decorator such as mock.patch may supply them, and so may code that calls the function."""
    names = [argument.arg for argument in function.args.args if argument.arg not in ("self", "cls")]
    needs_some = len(names) > len(function.args.defaults) and not function.decorator_list
    uses = re.findall(rb"(?<!def )\b%b\b" % function.name.encode(), source)
    return function.name.startswith("test") and needs_some and not uses
