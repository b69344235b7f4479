"""A `code` exercise. The learner's file must pass the groups of tests that its author wrote."""

from dataclasses import replace

from project.lab.checker.checking.runner import Runner
from project.lab.checker.checking.suites import Suite, SuiteResult, run_suites, short
from project.lab.checker.exercises import CannotCheck, Exercise, Group, Status, Verdict

MOST_NAMED = 5  # tests, in one line


def check_code(exercise: Exercise, files: dict[str, bytes], runner: Runner) -> Verdict:
    if not exercise.groups:  # All are hidden.
        return Verdict(exercise, Status.SELF_REVIEW, "None of its tests is in this copy.")
    groups = sorted(exercise.groups, key=lambda group: group.hidden)
    suites = [
        Suite(files, exercise.path, tests=str(exercise.folder / group.tests), group=group.name)
        for group in groups
    ]
    results = run_suites(runner, suites)
    verdict = _verdict(exercise, dict(zip(groups, results, strict=True)))
    return replace(verdict, repeatable=not any(result.stops for result in results))


def _verdict(exercise: Exercise, results: dict[Group, SuiteResult]) -> Verdict:
    for group, result in results.items():
        if result.broken:
            secret = result.broken if group.hidden and result.quotes_the_author else ""
            why = (
                f"The hidden group {group.name} cannot use your file." if secret else result.broken
            )
            troubles = why.splitlines()[:1]
            return Verdict(exercise, Status.FAILED, why, troubles=troubles, withheld=secret)
        if not result.tests:
            raise CannotCheck(f"{group.tests} has no TestCase named {group.name} with a test in it")
    failing = {group: result for group, result in results.items() if result.failures}
    total = sum(len(result.tests) for result in results.values())
    right = total - sum(len(result.failures) for result in failing.values())
    lines = [f"{right} of {total} tests pass."]
    if not failing:
        return Verdict(exercise, Status.PASSED, lines[0], score=(right, total))

    first = next(iter(failing))
    test, why = next(iter(failing[first].failures.items()))
    story = f"{short(test)} fails:\n{why}"
    if not first.hidden:
        lines += [story, first.hint]
    lines += [_others(group, result, group is first) for group, result in failing.items()]
    return Verdict(
        exercise,
        Status.FAILED,
        "\n".join(filter(None, lines)),
        survivors=[group.name for group in failing],
        score=(right, total),
        withheld=story if first.hidden else "",
    )


def _others(group: Group, result: SuiteResult, story_was_told: bool) -> str:
    if group.hidden:
        count = f"{len(result.failures)} of {len(result.tests)}"
        return f"Failing in the hidden group {group.name}: {count}. {group.hint}".strip()
    names = [short(test) for test in result.failures][story_was_told:]
    more = f", and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
    return f"Also failing in {group.name}: {', '.join(names[:MOST_NAMED])}{more}." if names else ""
