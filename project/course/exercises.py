"""The exercises and their planted bugs, read from data/moduleN.toml."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from project.course.bugs import Bug
from project.trial.museum.breaches import hint_of

DATA = Path(__file__).parent / "data"
WORKBOOK_FORMAT = 1


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not_started"
    SELF_REVIEW = "self_review"
    NOT_CHECKED = "not_checked"  # through the lab's own fault

    __repr__ = str.__repr__


@dataclass(frozen=True)
class Case:
    """One section of predictions.ini."""

    name: str
    prompt: str
    given: dict[str, Any]  # the oracle's arguments
    ideas: dict[str, str] = field(default_factory=dict)  # by "field" or "field=wrong answer"


@dataclass(frozen=True)
class Group:
    """One TestCase class among a code exercise's tests."""

    name: str
    hint: str = ""
    hidden: bool = False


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
    examples: list[dict[str, Any]] = field(default_factory=list)  # unused; see schema_exercise.py
    # written
    words: tuple[int, int] = (0, 0)
    rubric: list[str] = field(default_factory=list)
    # build: the trial's stage that judges it, or none for the explorer. It has a starter too.
    stage: str = ""
    since: int = 1  # The release that brought it. In an older workbook it counts once it is added.
    # code: the author's unittest file, and the classes in it that count. It has a starter too.
    tests: str = ""
    groups: list[Group] = field(default_factory=list)
    folder: Path = DATA  # where `starter` and `tests` are

    @property
    def path(self) -> str:
        return f"module{self.module}/{self.file}"

    def hint_for(self, survivor: str) -> str:
        """What to say of a planted bug or a bad argument that got through, or of a broken rule."""
        if self.stage:
            return hint_of(survivor)
        hints = {bug.name: bug.hint for bug in self.bugs}
        hints |= {group.name: group.hint for group in self.groups}
        return hints.get(survivor, "A schema allows whatever it does not forbid.")

    def idea(self, case: Case, name: str, wrong: object) -> str:
        """The most specific idea on offer for a wrong answer in this field."""
        general: str = self.fields[name]["idea"]
        return case.ideas.get(f"{name}={wrong}") or case.ideas.get(name) or general


class Miss(NamedTuple):
    """One wrong field of one prediction."""

    case: str
    field: str
    given: str
    real: str
    idea: str


@dataclass(frozen=True)
class Verdict:
    exercise: Exercise
    status: Status
    message: str
    noticed: bool = False  # It is not started, but the message says why work was overlooked.
    # What the instructor's report groups by:
    wrong: dict[str, str] = field(default_factory=dict)  # case name -> the wrong prediction
    survivors: list[str] = field(default_factory=list)
    answer: str = ""
    absent: bool = False  # The workbook is older than the exercise.
    misses: list[Miss] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # what kept the work from being judged
    # Parts right, and parts in all. None for a written answer, and for work that was not checked.
    score: tuple[int, int] | None = None
    withheld: str = ""  # why a hidden test failed, which is not for the learner's page

    @property
    def optional(self) -> bool:
        return self.exercise.stretch or self.absent

    @property
    def needs_work(self) -> bool:
        unstarted = self.status == Status.NOT_STARTED and not self.optional
        return self.status == Status.FAILED or unstarted


@dataclass(frozen=True, eq=False)
class Course:
    exercises: tuple[Exercise, ...]
    named_points: dict[str, float] = field(default_factory=dict)  # by exercise ID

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
        by_id = {exercise.id.lower(): exercise for exercise in self.exercises}
        exercise = by_id.get(exercise_id.lower())
        if exercise is None:
            near = difflib.get_close_matches(exercise_id.lower(), by_id) or by_id
            raise ValueError(f"there is no exercise {exercise_id!r} here; try {', '.join(near)}")
        if exercise not in chosen:
            raise ValueError(f"{exercise.id} is in module {exercise.module}, which was not chosen")
        return [exercise]


def _lab() -> Course:
    from project.course.course_file import lab_course

    return lab_course()


def all_exercises() -> tuple[Exercise, ...]:
    return _lab().exercises


def all_bugs() -> dict[str, Bug]:
    return {bug.name: bug for exercise in all_exercises() for bug in exercise.bugs}


def select(module: int | None = None, exercise_id: str | None = None) -> list[Exercise]:
    return _lab().select(None if module is None else [module], exercise_id)


def select_modules(modules: Sequence[int] | None, exercise_id: str | None = None) -> list[Exercise]:
    return _lab().select(modules, exercise_id)


def require_known_format(text: str, path: str) -> None:
    """A file whose marker was deleted counts as format 1."""
    marker = re.search(r"workbook format (\d{1,6})", text, re.IGNORECASE)
    if marker and int(marker[1]) > WORKBOOK_FORMAT:
        raise ValueError(f"{path} is in {marker[0]}; check it with a newer North Quay Lab")
