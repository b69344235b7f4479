"""What a Gradescope bundle runs: check submission/, and write results/results.json.

The results are written before anything is checked and again after each step, so whatever stops
this program, the learner keeps what was earned and is told what was not reached.

What a learner sees at once comes only from the shown checks. The hidden ones run last, and all
their exercise's points wait with them until grades are published.
"""

import json
import os
import random
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from project.lab.checker.checking.check import check_all
from project.lab.checker.course_file import lab_course, load_course
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission, read_submission
from project.lab.places import PACKAGE
from project.support.writing import put

Json = dict[str, Any]
SETTINGS, COURSE = "autograder.json", "course"  # at the top of the bundle
RESULTS = Path("results/results.json")
NOT_REACHED = (
    "The autograder ran out of time or memory before it had checked this. Look for an endless"
    " or very slow program of yours, and tell your instructor if there is none."
)
LATER = "Its points are shown once grades are published."


@dataclass
class Results:
    exercises: list[Exercise]
    submission: Submission
    by_shown_checks: dict[str, Verdict] = field(default_factory=dict)
    by_all_checks: dict[str, Verdict] = field(default_factory=dict)  # where some are hidden

    def write(self) -> None:
        notes = self.submission.remarks
        at_once, later, unmarked = [], [], []
        for exercise in self.exercises:
            verdict = self.by_shown_checks.get(exercise.id)
            if exercise.kind == "written":
                if verdict:
                    notes.append(
                        f"{exercise.id} is written, and not scored here. {verdict.message}"
                    )
                continue
            test = self._test(exercise, verdict)
            if not verdict or verdict.doubt:
                unmarked.append(exercise.id)
            if _shown(exercise) != exercise:
                whole = self._test(exercise, self.by_all_checks.get(exercise.id))
                name = f"{test['name']}, with its hidden checks"
                later.append(whole | {"name": name, "visibility": "after_published"})
                test |= {"score": 0, "max_score": 0, "output": f"{test['output']}\n{LATER}"}
            at_once.append(test)
        if unmarked:
            notes.insert(0, f"No score yet, which is not a 0, for: {', '.join(unmarked)}.")

        tests = at_once + later
        results: Json = {"output": "\n\n".join(notes), "output_format": "text", "tests": tests}
        # Gradescope adds up the tests itself, unless one has no score. Learners see no total
        # while a test waits to be published.
        if not later or any("score" not in test for test in tests):
            results["score"] = round(sum(test.get("score", 0) for test in tests), 6)
        put(RESULTS, json.dumps(results, indent=1).encode())

    def _test(self, exercise: Exercise, verdict: Verdict | None) -> Json:
        out_of = self.submission.course.points(exercise)
        test: Json = {
            "name": f"{exercise.id}: {exercise.title}",
            "max_score": out_of,
            "output": verdict.message if verdict else self.submission.problem or NOT_REACHED,
            "output_format": "text",
            "visibility": "visible",
        }
        if verdict and (score := verdict.mark(out_of)) is not None:
            test["score"] = score
            test["status"] = "passed" if verdict.status == Status.PASSED else "failed"
        return test


def main() -> None:
    settings = json.loads((PACKAGE.parent / SETTINGS).read_bytes())
    folder = PACKAGE.parent / COURSE
    course = load_course(folder, despite_errors=True) if folder.is_dir() else lab_course()
    exercises = course.select(settings["modules"])
    Results(exercises, Submission("submission", course=course)).write()

    _keep_to_one_core()
    # The checker ends its programs at Ctrl-C, so the alarm is made to look like one.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(settings["seconds_in_all"])
    with suppress(KeyboardInterrupt):
        submission = read_submission(Path("submission"), course, settings["modules"] or [])
        results = Results(exercises, submission)
        for chosen, verdicts in (
            ([_shown(exercise) for exercise in exercises], results.by_shown_checks),
            ([e for e in exercises if _shown(e) != e], results.by_all_checks),
        ):
            for checked in _step_by_step(chosen, submission, settings["timeout"]):
                verdicts |= {verdict.exercise.id: verdict for verdict in checked}
                results.write()
    signal.alarm(0)


def _shown(exercise: Exercise) -> Exercise:
    """The exercise as a learner has it."""
    bugs = [bug for bug in exercise.bugs if not bug.hidden]
    groups = [group for group in exercise.groups if not group.hidden]
    hidden = len(exercise.bugs) - len(bugs) + len(exercise.groups) - len(groups)
    return replace(exercise, bugs=bugs, groups=groups, hidden_checks=hidden) if hidden else exercise


def _keep_to_one_core() -> None:
    """A container sees all of its host's cores, and the trial would start programs for each."""
    with suppress(AttributeError, OSError):  # Only Linux has this.
        os.sched_setaffinity(0, [random.choice(sorted(os.sched_getaffinity(0)))])


def _step_by_step(
    exercises: list[Exercise], submission: Submission, seconds: float
) -> Iterator[list[Verdict]]:
    """What is quick comes first. The exercises of one file are judged together."""
    by_file: dict[str, list[Exercise]] = {}
    for e in sorted(exercises, key=lambda e: (e.kind == "build", bool(e.starter), e.stretch)):
        by_file.setdefault(e.path, []).append(e)
    for step in by_file.values():
        while step[0].stage and step[1:]:  # A trial is long, so each stage is a step.
            (verdicts,) = check_all(step[:1], [submission], seconds)
            yield verdicts
            if not all(verdict.repeatable for verdict in verdicts):
                break  # It ran away, so the checker will spare the later stages.
            step = step[1:]
        yield from check_all(step, [submission], seconds)


if __name__ == "__main__":
    main()
