"""A `code` exercise. The learner's file must pass the groups of tests that its author wrote."""

from dataclasses import replace

from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.suite_child import Suite, short
from project.lab.checker.checking.suites import SuiteResult, listed, run_suites
from project.lab.checker.exercises import CannotCheck, Exercise, Group, Status, Verdict


def check_code(exercise: Exercise, files: dict[str, bytes], runner: Runner) -> Verdict:
    if not exercise.groups:  # All are hidden.
        return Verdict(exercise, Status.SELF_REVIEW, "None of its tests is in this copy.")
    results: dict[Group, SuiteResult] = {}
    for group in sorted(exercise.groups, key=lambda group: group.hidden):
        tests = str(exercise.folder / group.tests)
        result = _run(Suite(files, exercise.path, tests=tests, group=group.name), runner)
        if result.broken:
            return replace(_broken(exercise, group, result), repeatable=not result.was_stopped)
        if not result.tests:
            raise CannotCheck(f"{group.tests} has no TestCase named {group.name} with a test in it")
        results[group] = result
    was_stopped = any(result.was_stopped for result in results.values())
    return replace(_scored(exercise, results), repeatable=not was_stopped)


def _run(suite: Suite, runner: Runner) -> SuiteResult:
    """If a test ends the child, the others get one more. A test that is never tried has failed."""
    (result,) = run_suites(runner, [suite])
    if result.was_stopped and result.begun:
        (rest,) = run_suites(runner, [suite._replace(left_out=result.begun)])
        result.begun += rest.begun
        result.failures |= rest.failures
    for test in result.tests:
        if test not in result.begun:
            result.failures.setdefault(test, "It was not tried.")
    return result


def _broken(exercise: Exercise, group: Group, result: SuiteResult) -> Verdict:
    why, secret = result.broken, ""
    if group.hidden and result.is_imported:  # The reason shows part of the author's file.
        why, secret = f"The hidden group {group.name} cannot use your file.", why
    return Verdict(exercise, Status.FAILED, why, troubles=why.splitlines()[:1], withheld=secret)


def _scored(exercise: Exercise, results: dict[Group, SuiteResult]) -> Verdict:
    failing = {group: result for group, result in results.items() if result.failures}
    total = sum(len(result.tests) for result in results.values())
    right = total - sum(map(_count_failed, failing.values()))
    lines = [f"{right} of {total} tests pass."]
    if not failing:
        return Verdict(exercise, Status.PASSED, lines[0], score=(right, total))

    first = next(iter(failing))
    test, why = next(iter(failing[first].failures.items()))
    story = f"{short(test)} fails:\n{why}"
    if not first.hidden:
        lines += [story, first.hint]
    for group, result in failing.items():
        others = list(result.failures)[1 if group is first else 0 :]
        if group.hidden:
            count = f"{_count_failed(result)} of {len(result.tests)}"
            lines.append(f"Failing in the hidden group {group.name}: {count}. {group.hint}".strip())
        elif others:
            lines.append(f"Also failing in {group.name}: {listed(others)}.")
    return Verdict(
        exercise,
        Status.FAILED,
        "\n".join(filter(None, lines)),
        survivors=[group.name for group in failing],
        score=(right, total),
        withheld=story if first.hidden else "",
    )


def _count_failed(result: SuiteResult) -> int:
    return min(len(result.failures), len(result.tests))  # setUpClass may be among the failures.
