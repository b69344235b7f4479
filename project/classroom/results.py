"""What a class's verdicts add up to."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from project.course.exercises import Exercise, Verdict
from project.course.workbook import Submission

Mistake = TypeVar("Mistake")


@dataclass(frozen=True)
class ClassResults:
    exercises: list[Exercise]
    rows: list[tuple[Submission, list[Verdict]]]

    @property
    def readable(self) -> int:
        return sum(not submission.problem for submission, _ in self.rows)

    def verdicts(self, exercise: Exercise) -> list[tuple[str, Verdict]]:
        column = self.exercises.index(exercise)
        return [(submission.name, row[column]) for submission, row in self.rows if row]

    def count(self, exercise: Exercise, status: str) -> int:
        return sum(verdict.status == status for _, verdict in self.verdicts(exercise))

    def most_missed(self) -> list[Exercise]:
        """A failure ranks first: an unstarted exercise may simply not have been set yet."""
        missed = [e for e in self.exercises if any(v.needs_work for _, v in self.verdicts(e))]
        return sorted(
            missed, key=lambda e: (-self.count(e, "failed"), -self.count(e, "not_started"))
        )

    def wrong_predictions(self, exercise: Exercise) -> list[tuple[tuple[str, str], list[str]]]:
        """((case, prediction), who made it), the commonest first."""
        return self._shared(exercise, lambda verdict: verdict.wrong.items())

    def survivors(self, exercise: Exercise) -> list[tuple[str, list[str]]]:
        """(bug, whose tests it survived), the commonest first."""
        return self._shared(exercise, lambda verdict: verdict.survivors)

    def _shared(
        self, exercise: Exercise, mistakes: Callable[[Verdict], Iterable[Mistake]]
    ) -> list[tuple[Mistake, list[str]]]:
        groups = defaultdict(list)
        for name, verdict in self.verdicts(exercise):
            for mistake in mistakes(verdict):
                groups[mistake].append(name)
        return sorted(groups.items(), key=lambda group: -len(group[1]))

    def grid(self) -> list[list[str]]:
        blank = [""] * len(self.exercises)
        return [["submission", *(exercise.id for exercise in self.exercises), "problem"]] + [
            [submission.name, *([v.status for v in row] or blank), submission.problem]
            for submission, row in self.rows
        ]
