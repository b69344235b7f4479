"""Judge a program that the learner built: a controller by the trial, an engine by the explorer."""

import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from project.lab.checker.checking.supervisor import Limit, child_command, write_files
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.environment import clean_environment
from project.lab.processes import ProcessTree
from project.lab.trial.breaches import hint_of, rule_of

if TYPE_CHECKING:
    from project.lab.faults.judge import StageResult

# As multiples of the limit on one round of tests. At its default they match the two commands.
LAUNCH_TIME, EXPLORATION_TIME = 2, 6


class Builds:
    """One for each run of the checker. A trial fills every core, so builds take turns."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._turn = Lock()
        self._judged: dict[object, list[Verdict]] = {}  # The same files get the same verdicts.

    def check(self, exercises: Sequence[Exercise], submission: Submission) -> list[Verdict]:
        """They are the stages of one controller, or have the same engine."""
        first = exercises[0]
        sources = submission.runnable(f"module{first.module}")
        others = submission.course.by_path.keys() - {first.path}
        ids = tuple(exercise.id for exercise in exercises)
        work = (ids, *sorted(item for item in sources.items() if item[0] not in others))
        with self._turn:
            if work not in self._judged:
                self._judged[work] = self._judge(exercises, sources)
            return self._judged[work]

    def _judge(self, exercises: Sequence[Exercise], sources: dict[str, str]) -> list[Verdict]:
        with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
            write_files(Path(name), sources)
            path = Path(name, exercises[0].path)
            if exercises[0].stage:
                return self._trial(exercises, path)
            verdict = self._explore(exercises[0], path)
            return [replace(verdict, exercise=exercise) for exercise in exercises]

    def _trial(self, exercises: Sequence[Exercise], path: Path) -> list[Verdict]:
        from project.lab.faults.judge import ran_away  # slow to import, and seldom needed
        from project.lab.faults.launch import python_file
        from project.lab.trial.trial import judge_of, run_stage

        program = python_file(path, LAUNCH_TIME * self._limit.seconds, path.parent)
        judge = judge_of(program, self._limit.give_up_if_cancelled)
        verdicts: list[Verdict] = []
        for number, exercise in enumerate(exercises):
            result = run_stage(judge, exercise.stage)
            verdicts.append(_stage_verdict(exercise, result))
            if any(map(ran_away, result.played)):
                why = f"Not tried, because it ran away in {exercise.stage}. Mend that first."
                return verdicts + [Verdict(e, Status.FAILED, why) for e in exercises[number + 1 :]]
        return verdicts

    def _explore(self, exercise: Exercise, path: Path) -> Verdict:
        seconds = EXPLORATION_TIME * self._limit.seconds
        command = child_command("project.lab.checker.explorer.own_engine", path.name, str(seconds))
        child = ProcessTree(command, clean_environment(), path.parent, subprocess.DEVNULL)
        try:
            for _ in range(int(seconds * 10) + 50):
                self._limit.give_up_if_cancelled()
                with suppress(subprocess.TimeoutExpired):
                    child.root.wait(0.1)
                    break
        finally:
            child.kill()
        report = path.with_name("report.txt")
        if not report.is_file():
            return Verdict(
                exercise, Status.FAILED, "The exploration hung, or its process ended early."
            )
        status, _, message = report.read_text(encoding="utf-8").partition("\n")
        return Verdict(exercise, Status(status), message)


def _stage_verdict(exercise: Exercise, result: "StageResult") -> Verdict:
    remark = f" Note that {result.remark}." if result.remark else ""
    shortest = result.failures[0] if result.failures else None
    if shortest is None or shortest.breach is None:
        message = f"No rule was broken in {result.tally} schedules.{remark}"
        return Verdict(exercise, Status.PASSED, message)
    breach = shortest.breach
    lines = [
        f"{result.tally} schedules fail, such as: {shortest.title}.{remark}",
        f"{rule_of(breach.name)} {breach}",
    ]
    if breach.name == "crash" and breach.event:
        output = shortest.outputs[breach.event.launch - 1]
        lines += [line[:200] for line in output.strip().splitlines()[-1:]]
    message = "\n".join([*lines, hint_of(breach.name)])
    return Verdict(exercise, Status.FAILED, message, survivors=[breach.name])
