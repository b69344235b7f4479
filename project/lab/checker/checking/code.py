"""Judge a learner's code by the groups of tests that the exercise's author wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from project.lab.checker.checking.supervisor import TIMED_OUT, Ending, Json, Limit, run_child
from project.lab.checker.exercises import Exercise, Group, Status, Verdict, not_your_fault
from project.lab.checker.intake.workbook import Submission

MOST_RUNAWAYS = 2  # in one group. After that, its other tests are not tried.
LESS_PATIENCE = 5  # Once the code has hung, its time limit is divided by this.
NOT_TRIED = "It was not tried, because the tests before it had to be stopped."


@dataclass
class Tally:
    """How one group has gone so far."""

    tests: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by test; empty for a pass
    runaways: int = 0
    finished: bool = False

    @property
    def failed(self) -> list[str]:
        return [test for test in self.tests if self.failures.get(test, NOT_TRIED)]


class Unusable(Exception):
    """No test can be run. The arguments are a status and a message."""


def check_code(
    exercises: Sequence[Exercise], submission: Submission, limit: Limit
) -> list[Verdict]:
    """They have the same file and the same tests, so they share a child."""
    tallies = {group.name: Tally() for exercise in exercises for group in exercise.groups}
    try:
        _run(exercises[0], submission, tallies, limit)
    except Unusable as error:
        status, message = error.args
        return [Verdict(e, status, message, troubles=message.split("\n")[:1]) for e in exercises]
    return [_verdict(exercise, tallies) for exercise in exercises]


def _run(exercise: Exercise, work: Submission, tallies: dict[str, Tally], limit: Limit) -> None:
    """Fill in the tallies. If a test ends the child, the rest get a new one."""
    folder = f"module{exercise.module}"
    sources = work.runnable(folder)
    plan = {"path": exercise.path, "tests": str((exercise.folder / exercise.tests).resolve())}
    impatient = replace(limit, seconds=limit.seconds / LESS_PATIENCE)
    while groups := {name: list(t.failures) for name, t in tallies.items() if not t.finished}:
        ending = run_child("code_child", folder, sources, {**plan, "groups": groups}, limit)
        for report in ending.reports:
            _record(report, tallies)
        if stopped := next((tally for tally in tallies.values() if not tally.finished), None):
            _record_runaway(stopped, ending)
            limit = impatient if ending.trouble.startswith(TIMED_OUT) else limit


def _record(line: Json, tallies: dict[str, Tally]) -> None:
    if "problem" in line:
        raise Unusable(Status.FAILED, line["problem"])
    if "fault" in line:
        raise Unusable(Status.NOT_CHECKED, not_your_fault(line["fault"]))
    if "finished" in line:
        tallies[line["finished"]].finished = True
    elif "tests" in line:
        tallies[line["group"]].tests = line["tests"]
    else:
        tallies[line["group"]].failures[line["test"]] = line["failure"]


def _record_runaway(tally: Tally, ending: Ending) -> None:
    if not tally.tests:
        raise Unusable(Status.FAILED, ending.trouble)
    left = [test for test in tally.tests if test not in tally.failures]
    if left:
        tally.failures[left[0]] = ending.trouble
    tally.runaways += 1
    in_a_test = ending.activity.startswith("running")
    tally.finished = tally.runaways == MOST_RUNAWAYS or not in_a_test


def _verdict(exercise: Exercise, tallies: dict[str, Tally]) -> Verdict:
    if not exercise.groups:  # All are hidden.
        return Verdict(exercise, Status.SELF_REVIEW, "None of its tests is in this copy.")
    groups = sorted(exercise.groups, key=lambda group: group.hidden)
    for group in groups:
        if not tallies[group.name].tests:
            fault = f"{exercise.tests} has no TestCase named {group.name} with a test in it"
            return Verdict(exercise, Status.NOT_CHECKED, not_your_fault(fault))
    total = sum(len(tallies[group.name].tests) for group in groups)
    right = total - sum(len(tallies[group.name].failed) for group in groups)
    lines = [f"{right} of {total} tests pass."]
    failing = [group for group in groups if tallies[group.name].failed]
    if not failing:
        return Verdict(exercise, Status.PASSED, lines[0], score=(right, total))

    first = failing[0]
    story = _story(tallies[first.name])
    if not first.hidden:
        lines += [story, first.hint]
    lines += [_others(group, tallies[group.name], group is first) for group in failing]
    return Verdict(
        exercise,
        Status.FAILED,
        "\n".join(filter(None, lines)),
        survivors=[group.name for group in failing],
        score=(right, total),
        withheld=story if first.hidden else "",
    )


def _story(tally: Tally) -> str:
    test = tally.failed[0]
    return f"{test} fails:\n{tally.failures.get(test, NOT_TRIED)}"


def _others(group: Group, tally: Tally, story_was_told: bool) -> str:
    if group.hidden:
        count = f"{len(tally.failed)} of {len(tally.tests)}"
        return f"Failing in the hidden group {group.name}: {count}. {group.hint}".strip()
    names = tally.failed[1:] if story_was_told else tally.failed
    more = f", and {len(names) - 5} more" if names[5:] else ""
    return f"Also failing in {group.name}: {', '.join(names[:5])}{more}." if names else ""
