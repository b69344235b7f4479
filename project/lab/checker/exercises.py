"""A course, its exercises, and the verdict on one. course_file.py reads them from data."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from project.lab.checker.bugs import Bug
from project.lab.checker.inifile import word
from project.lab.trial.breaches import hint_of
from project.support.tables import suggestion

DATA = Path(__file__).resolve().parent / "data"
WORKBOOK_FORMAT = 1


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not_started"
    SELF_REVIEW = "self_review"
    NOT_CHECKED = "not_checked"  # through a fault of the course, the lab or the machine

    __repr__ = str.__repr__


@dataclass(frozen=True)
class Case:
    """One section of predictions.ini."""

    name: str
    prompt: str
    given: dict[str, Any] = field(default_factory=dict)  # the oracle's arguments
    ideas: dict[str, str] = field(default_factory=dict)  # by "field" or "field=wrong answer"
    command: str | list[str] = ""  # with no oracle: what is run


@dataclass(frozen=True)
class Group:
    """One TestCase class among a code exercise's tests."""

    name: str
    hint: str = ""
    hidden: bool = False
    tests: str = ""  # the file that it is in: its own, or else its exercise's
    needs: tuple[str, ...] = ()  # further files that go wherever this group goes


@dataclass(frozen=True)
class Exercise:
    id: str
    module: int
    kind: str  # written, prediction, tests, schema, code or build
    title: str
    task: str
    hints: list[str]
    file: str
    stretch: bool = False
    # prediction: which function in oracles.py knows the answers, and each field's idea and choices
    oracle: str = ""
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    # tests: the bugs that it is judged on, and the template that it starts from
    bugs: list[Bug] = field(default_factory=list)
    starter: str = ""
    # schema: the arguments that it must accept, and those that it must refuse
    good: list[Any] = field(default_factory=list)
    bad: list[Any] = field(default_factory=list)
    # written
    words: Sequence[int] = (1, 300)  # the least and the most
    rubric: list[str] = field(default_factory=list)
    # build: the trial's stage that judges it, or none for the explorer. It has a starter too.
    stage: str = ""
    # code: the author's unittest file, and the classes in it that count. It has a starter too.
    tests: str = ""
    groups: list[Group] = field(default_factory=list)
    folder: Path = DATA  # where `starter` and `tests` are
    # An instructor's:
    added: bool = False
    needs: list[str] = field(default_factory=list)  # further files that a handout must carry
    hidden_checks: int = 0  # how many of its bugs or groups were left out of this copy
    fault: str = ""  # the errors in its table, one a line, which keep it from being checked

    @property
    def path(self) -> str:
        return f"module{self.module}/{self.file}"

    @property
    def subjects(self) -> list[Path]:
        """The author's own files that its bugs are planted in. A workbook has a copy of each."""
        return sorted({Path(bug.file) for bug in self.bugs if Path(bug.file).is_absolute()})

    def hint_for(self, survivor: str) -> str:
        """What to say of a planted bug or a bad argument that got through, or of a broken rule."""
        if self.stage:
            return hint_of(survivor)
        parts: list[Bug | Group] = [*self.bugs, *self.groups]
        hints = {part.name: part.hint or self.task for part in parts}
        for number, arguments in enumerate(self.bad, start=1):
            hints[f"bad example {number}"] = f"It must refuse {json.dumps(arguments)}"
        return hints.get(survivor, "A schema allows whatever it does not forbid.")


class Miss(NamedTuple):
    """One wrong field of one prediction."""

    case: str
    field: str
    given: str
    real: str
    idea: str


class CannotCheck(Exception):
    """The course, the lab or the machine failed, and not the work."""


class Unreadable(ValueError):
    """A file of the work cannot be read. The message says what to do."""


@dataclass(frozen=True)
class Verdict:
    exercise: Exercise
    status: Status
    message: str
    score: tuple[int, int] | None = None  # parts right and parts in all, if it earns part marks
    doubt: str = ""  # what was not read or not run, and might have changed it: see evidence.py
    repeatable: bool = True  # False if the work had to be stopped, as at a time limit
    answer: str = ""  # a written one
    withheld: str = ""  # why a hidden test failed, which is not for the learner's page
    # What the instructor's report groups by:
    wrong: dict[str, str] = field(default_factory=dict)  # case name -> the wrong prediction
    misses: list[Miss] = field(default_factory=list)
    survivors: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # what kept the work from being judged

    @property
    def needs_work(self) -> bool:
        unstarted = self.status == Status.NOT_STARTED and not self.exercise.stretch
        return self.status == Status.FAILED or unstarted

    def mark(self, out_of: float) -> float | None:
        """None if it is in doubt, or is for a person to mark."""
        if self.doubt or self.answer or self.status == Status.SELF_REVIEW:
            return None
        right, parts = self.score or (self.status == Status.PASSED, 1)
        return out_of if right == parts else round(out_of * right / parts, 2)


@dataclass(frozen=True, eq=False)
class Course:
    exercises: tuple[Exercise, ...]
    named_points: dict[str, float] = field(default_factory=dict)  # by exercise ID
    dropped: tuple[Exercise, ...] = ()
    file: Path | None = None  # None for the lab's own
    answers: Path | None = None  # the instructor's workbook, which may not exist

    @property
    def errors(self) -> list[str]:
        faults = [(e.id, line) for e in self.added for line in e.fault.splitlines()]
        return [f"{self.file}: exercise {name!r}: {line}" for name, line in faults]

    @cached_property
    def added(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if exercise.added]

    @cached_property
    def known(self) -> tuple[Exercise, ...]:
        """What a workbook may hold. An old one's dropped exercises are not unread work."""
        return self.exercises + self.dropped

    @cached_property
    def by_path(self) -> dict[str, Exercise]:
        """The first exercise in each file of a workbook."""
        return {exercise.path: exercise for exercise in reversed(self.known)}

    @cached_property
    def by_word(self) -> dict[str, Exercise]:
        return {word(exercise.id): exercise for exercise in self.known}

    def points(self, exercise: Exercise) -> float:
        return self.named_points.get(exercise.id, 0 if exercise.stretch else 1)

    def select(
        self, modules: Sequence[int] | None = None, exercise_id: str | None = None
    ) -> list[Exercise]:
        """The exercises of these modules, or of all. With an ID, only that one."""
        known = sorted({exercise.module for exercise in self.exercises})
        for module in set(modules or []) - set(known):
            raise ValueError(f"there is no module {module}; try {', '.join(map(str, known))}")
        chosen = [exercise for exercise in self.exercises if exercise.module in (modules or known)]
        if not exercise_id:
            return chosen
        exercise = self.by_word.get(word(exercise_id))
        if exercise is None:
            advice = suggestion(exercise_id, [exercise.id for exercise in self.exercises])
            raise ValueError(f"there is no exercise {exercise_id!r} here; {advice}")
        if exercise in self.dropped:
            raise ValueError(f"{exercise.id} is not set in this course")
        if exercise not in chosen:
            raise ValueError(f"{exercise.id} is in module {exercise.module}, which was not chosen")
        return [exercise]


def require_known_format(text: str, path: str) -> None:
    """A file whose marker was deleted counts as format 1."""
    marker = re.search(r"workbook format (\d{1,6})", text, re.IGNORECASE)
    if marker and int(marker[1]) > WORKBOOK_FORMAT:
        raise ValueError(f"{path} is in {marker[0]}; check it with a newer North Quay Lab")
