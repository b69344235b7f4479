"""Judge a program that the learner built: a controller by the trial, an engine by the explorer."""

import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

from project.course.checking.source import python_sources, significant_lines
from project.course.checking.supervisor import Limit, child_command, without_secrets
from project.course.exercises import Exercise, Verdict
from project.course.starters import starter
from project.course.workbook import Submission
from project.processes import ProcessTree
from project.trial.judge import StageResult, ran_away, run_stage
from project.trial.launch import python_file

# As multiples of the limit on one round of tests. At its default they match the two commands.
LAUNCH_TIME, EXPLORATION_TIME = 2, 6


class Builds:
    """One for each run of the checker. A trial fills every core, so builds take turns."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._turn = Lock()
        self._judged: dict[object, list[Verdict]] = {}  # The same files get the same verdicts.

    def check(self, exercises: Sequence[Exercise], submission: Submission) -> list[Verdict]:
        """The exercises are one module's, and share one file."""
        first = exercises[0]
        try:
            code = significant_lines(submission.text(first.path))
        except ValueError as error:
            return [Verdict(exercise, "failed", str(error)) for exercise in exercises]
        if code in ([], significant_lines(starter(first))):
            return [Verdict(e, "not_started", f"Write it in {e.path}.") for e in exercises]

        sources = python_sources(submission, f"module{first.module}")
        work = (first.id, *sorted(sources.items()))
        with self._turn:
            if work not in self._judged:
                self._judged[work] = self._judge(exercises, sources)
            return self._judged[work]

    def _judge(self, exercises: Sequence[Exercise], sources: dict[str, str]) -> list[Verdict]:
        with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
            for file, text in sources.items():
                Path(name, file).write_text(text, encoding="utf-8")
            path = Path(name, exercises[0].file)
            if exercises[0].stage:
                return self._trial(exercises, path)
            return [self._explore(exercises[0], path)]

    def _trial(self, exercises: Sequence[Exercise], path: Path) -> list[Verdict]:
        seconds = LAUNCH_TIME * self._limit.seconds
        program = python_file(path, seconds, path.parent, without_secrets())
        verdicts: list[Verdict] = []
        for number, exercise in enumerate(exercises):
            result = run_stage(program, exercise.stage, self._limit.give_up_if_cancelled)
            verdicts.append(_stage_verdict(exercise, result))
            if any(map(ran_away, result.played)):
                why = f"Not tried, because it ran away in {exercise.stage}. Mend that first."
                return verdicts + [Verdict(e, "failed", why) for e in exercises[number + 1 :]]
        return verdicts

    def _explore(self, exercise: Exercise, path: Path) -> Verdict:
        seconds = EXPLORATION_TIME * self._limit.seconds
        command = child_command("project.course.explorer.own_engine", path.name, str(seconds))
        child = ProcessTree(command, without_secrets(), path.parent, subprocess.DEVNULL)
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
            return Verdict(exercise, "failed", "The exploration hung, or its process ended early.")
        status, _, message = report.read_text(encoding="utf-8").partition("\n")
        return Verdict(exercise, status, message)


def _stage_verdict(exercise: Exercise, result: StageResult) -> Verdict:
    total = len(result.played)
    shortest = result.failures[0] if result.failures else None
    if shortest is None or shortest.breach is None:
        caveat = " It never ordered there, so this shows little." if result.never_ordered else ""
        return Verdict(exercise, "passed", f"No rule was broken in {total} schedules.{caveat}")
    breach = shortest.breach
    lines = [
        f"{len(result.failures)} of {total} schedules fail, such as: {shortest.schedule.title}.",
        f"{breach.rule} {breach}",
    ]
    if breach.name == "crash":
        lines += [line[:200] for line in shortest.outputs[-1].strip().splitlines()[-1:]]
    return Verdict(exercise, "failed", "\n".join([*lines, breach.hint]), survivors=[breach.name])
