"""What a class's verdicts add up to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission, Unused
from project.lab.classroom.learners import Learner
from project.lab.classroom.likeness import likeness_notes

Mistake = TypeVar("Mistake")
UNMATCHED = "Not matched to the roster, so it goes in no gradebook."


def public_notes(submission: Submission) -> list[str]:
    """What the learner is told of how their files were read."""
    problem = [f"Nothing could be checked: {submission.problem}."] if submission.problem else []
    overlooked = [
        note for note in submission.overlooked if not problem or submission.problem not in note
    ]
    return [*problem, *submission.notes, *overlooked]


class Result(NamedTuple):
    learner: Learner
    submission: Submission
    verdicts: dict[str, Verdict]  # by exercise ID; none, if nothing could be read
    alike: dict[str, str]  # whose work theirs is like, by exercise ID

    @property
    def private_notes(self) -> list[str]:
        """For the instructor alone, since they may name others."""
        team = [f"This is the work of {self.learner.team}."] if self.learner.team else []
        return [UNMATCHED] * self.learner.unmatched + team + likeness_notes(self.alike)


@dataclass(frozen=True)
class ClassResults:
    exercises: list[Exercise]
    rows: list[Result]
    layout: str
    unused: list[Unused]  # files that are no learner's

    @property
    def readable(self) -> int:
        return sum(not row.submission.problem for row in self.rows)

    def overlooked(self) -> list[Unused]:
        """Every unread file that might be someone's work."""
        every = self.unused + [file for row in self.rows for file in row.submission.unused]
        return [file for file in every if not file.routine]

    def verdicts(self, exercise: Exercise) -> list[tuple[str, Verdict]]:
        return [(row.learner.label, row.verdicts[exercise.id]) for row in self.rows if row.verdicts]

    def count(self, exercise: Exercise, status: Status) -> int:
        return sum(verdict.status == status for _, verdict in self.verdicts(exercise))

    def shared(
        self, exercise: Exercise, mistakes: Callable[[Verdict], Iterable[Mistake]]
    ) -> list[tuple[Mistake, list[str]]]:
        """Each mistake, and who made it. The commonest comes first."""
        groups = defaultdict(list)
        for name, verdict in self.verdicts(exercise):
            for mistake in dict.fromkeys(mistakes(verdict)):
                groups[mistake].append(name)
        return sorted(groups.items(), key=lambda group: -len(group[1]))


def other_causes(verdict: Verdict) -> list[str]:
    """Why it failed, where no wrong prediction, surviving bug or failed check says all."""
    if verdict.status != Status.FAILED:
        return []
    is_explained = verdict.misses or verdict.survivors
    causes = verdict.troubles or ([] if is_explained else [verdict.message])
    # Without each learner's own names and lines, the same cause reads the same.
    causes = [re.sub(r" \([^()]* line \d+\)$| line \d+", "", cause) for cause in causes]
    return [re.sub(r"^\w+ (?=fails on)", "A test ", cause) for cause in causes]
