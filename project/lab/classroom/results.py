"""What a class's verdicts add up to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from project.lab.checker.exercises import Exercise, Miss, Status, Verdict
from project.lab.checker.intake.workbook import Submission, Unused
from project.lab.classroom.likeness import likeness_notes
from project.lab.classroom.submissions import PLAIN, Learner

Mistake = TypeVar("Mistake")
MOST_IN_A_CELL = 30_000  # characters. Excel breaks a row whose cell has many more.


def public_notes(submission: Submission) -> list[str]:
    """What the learner is told of how their files were read."""
    problem = [f"Nothing could be checked: {submission.problem}."] if submission.problem else []
    return [*problem, *submission.notes, *submission.overlooked]


def private_notes(learner: Learner) -> list[str]:
    return learner.notes + likeness_notes(learner.alike)


def _anyones(trouble: str) -> str:
    without_lines = re.sub(r" \([^()]* line \d+\)$| line \d+", "", trouble)
    return re.sub(r"^\w+ (?=fails on)", "A test ", without_lines)


@dataclass(frozen=True)
class ClassResults:
    exercises: list[Exercise]
    rows: list[tuple[Submission, list[Verdict]]]
    learners: list[Learner] = field(default_factory=list)  # one a row, where they are known
    layout: str = PLAIN
    unused: list[Unused] = field(default_factory=list)  # files that are no learner's

    @property
    def people(self) -> list[Learner]:
        return self.learners or [Learner(s, s.name, label=s.name) for s, _ in self.rows]

    def overlooked(self) -> list[Unused]:
        """Every unused file that might be someone's work."""
        every = self.unused + [file for submission, _ in self.rows for file in submission.unused]
        return [file for file in every if not file.routine]

    @property
    def readable(self) -> int:
        return sum(not submission.problem for submission, _ in self.rows)

    def verdicts(self, exercise: Exercise) -> list[tuple[str, Verdict]]:
        column = self.exercises.index(exercise)
        pairs = zip(self.people, self.rows, strict=True)
        return [(learner.label, row[column]) for learner, (_, row) in pairs if row]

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

    def wrong_fields(self, exercise: Exercise) -> list[tuple[Miss, list[str]]]:
        """(one wrong value of one field, who gave it), whatever else each of them wrote."""
        return self._shared(exercise, lambda verdict: verdict.misses)

    def troubles(self, exercise: Exercise) -> list[tuple[str, list[str]]]:
        """(what kept work from being judged, whose it was), less each one's names and lines."""
        return self._shared(exercise, lambda verdict: set(map(_anyones, verdict.troubles)))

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
        header = ["submission", *(exercise.id for exercise in self.exercises), "problem"]
        lines = [[*header, "learner", "learner_id", "late", "passed", "notes"]]
        for learner, (submission, row) in zip(self.people, self.rows, strict=True):
            statuses = [str(verdict.status) for verdict in row]
            late = {True: "yes", False: "no", None: ""}[learner.late]
            notes = [*submission.notes, *submission.overlooked, *private_notes(learner)]
            about = [
                learner.name,
                learner.id,
                late,
                str(statuses.count(Status.PASSED)),
                " | ".join(notes)[:MOST_IN_A_CELL],
            ]
            lines.append([submission.name, *(statuses or blank), submission.problem, *about])
        return lines
