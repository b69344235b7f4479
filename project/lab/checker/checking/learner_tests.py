"""A `tests` exercise. A bug is caught when a test that passes on the real code fails with it."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from project.lab.checker.bugs import Bug
from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.suite_child import Suite, short
from project.lab.checker.checking.suites import MOST_NAMED, SuiteResult, listed, run_suites
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.syntax import functions

IMPORTS_PYTEST = re.compile(rb"(?m)^\s*(import|from) .*\bpytest\b")
NONE_RAN = "No test ran. Write a function or a method named test_..., with an assertion in it."


def check_tests(exercise: Exercise, files: dict[str, bytes], runner: Runner) -> Verdict:
    use_pytest = _needs_pytest(exercise.path, files)
    # An instructor's own code is tested where the learner imports it: in the workbook.
    folder = f"module{exercise.module}"
    files = files | {f"{folder}/{path.name}": path.read_bytes() for path in exercise.subjects}
    real = Suite(files, exercise.path, runner.lab(None), use_pytest)

    def with_bug(bug: Bug) -> Suite:
        if Path(bug.file).is_absolute():
            changed = {f"{folder}/{Path(bug.file).name}": bug.source().encode()}
            return real._replace(files=files | changed, failfast=True)
        return real._replace(lab=runner.lab(bug), failfast=True)

    # The real code is run twice, since a test that can pass only once would seem to catch any bug.
    buggy = [with_bug(bug) for bug in exercise.bugs]
    results = run_suites(runner, [real, real, *buggy])
    for when in ("on the real code", "when it is run again"):
        on_real_code = next(results)
        if problems := _problems(on_real_code, when):
            verdict = _failed(exercise, problems)
            return replace(verdict, repeatable=not on_real_code.was_stopped)
    # A busy machine may stop a test too, so a stop is a catch only if it happens again.
    with_bugs = [
        next(run_suites(runner, [suite])) if result.was_stopped else result
        for suite, result in zip(buggy, results, strict=True)
    ]
    return _scored(exercise, on_real_code, with_bugs)


def _problems(result: SuiteResult, when: str) -> list[str]:
    if result.broken:
        return [result.broken]
    if result.failures:
        return [f"{short(test)} fails {when}: {why}" for test, why in result.failures.items()]
    return [NONE_RAN] if set(result.begun) <= set(result.skipped) else []


def _failed(exercise: Exercise, problems: list[str]) -> Verdict:
    told, others = problems[:MOST_NAMED], problems[MOST_NAMED:]
    message = "\n".join(told) + (f"\nSo do {len(others)} more." if others else "")
    troubles = [problem.partition("\n")[0] for problem in told]
    return Verdict(exercise, Status.FAILED, message, troubles=troubles)


def _scored(exercise: Exercise, real: SuiteResult, with_bugs: list[SuiteResult]) -> Verdict:
    if not exercise.bugs:  # All are hidden.
        return Verdict(exercise, Status.SELF_REVIEW, "Your tests pass on the real code.")
    # A file that can no longer be imported has failed too: it may run the code at its top.
    alive = [
        bug
        for bug, result in zip(exercise.bugs, with_bugs, strict=True)
        if not result.broken and set(result.failures) <= set(real.skipped)
    ]
    caught, total = len(exercise.bugs) - len(alive), len(exercise.bugs)
    lines = [f"Your tests pass, and catch {caught} of {total} planted bugs."]
    if alive:
        passed = [test for test in real.begun if test not in real.skipped]
        lines += [f"Survived: {bug.name}. {bug.hint}".strip() for bug in alive]
        lines.append(f"Tests that ran: {listed(passed)}.")
    return Verdict(
        exercise,
        Status.FAILED if alive else Status.PASSED,
        "\n".join(lines),
        score=(caught, total),
        repeatable=not any(result.was_stopped for result in with_bugs),
        survivors=[bug.name for bug in alive],
    )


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
