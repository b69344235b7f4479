"""The exercises and their planted bugs, read from data/moduleN.toml."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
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
class Exercise:
    id: str
    module: int
    kind: str  # prediction, tests, build or written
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

    @property
    def path(self) -> str:
        return f"module{self.module}/{self.file}"

    def hint_for(self, survivor: str) -> str:
        """What to say of a planted bug or a bad argument that got through, or of a broken rule."""
        if self.stage:
            return hint_of(survivor)
        hints = {bug.name: bug.hint for bug in self.bugs}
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

    @property
    def optional(self) -> bool:
        return self.exercise.stretch or self.absent

    @property
    def needs_work(self) -> bool:
        unstarted = self.status == Status.NOT_STARTED and not self.optional
        return self.status == Status.FAILED or unstarted


@cache
def all_exercises() -> tuple[Exercise, ...]:
    return tuple(
        _exercise(int(path.stem.removeprefix("module")), entry)
        for path in sorted(DATA.glob("module*.toml"))
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["exercise"]
    )


def all_bugs() -> dict[str, Bug]:
    return {bug.name: bug for exercise in all_exercises() for bug in exercise.bugs}


def select(module: int | None = None, exercise_id: str | None = None) -> list[Exercise]:
    chosen = {e.id: e for e in all_exercises() if module in (None, e.module)}
    if not chosen:
        raise ValueError(f"there is no module {module}; try 1 to {all_exercises()[-1].module}")
    if exercise_id is None:
        return list(chosen.values())
    if exercise_id.lower() not in chosen:
        near = difflib.get_close_matches(exercise_id.lower(), chosen) or chosen
        raise ValueError(f"there is no exercise {exercise_id!r} here; try {', '.join(near)}")
    return [chosen[exercise_id.lower()]]


def select_modules(modules: Sequence[int] | None, exercise_id: str | None = None) -> list[Exercise]:
    chosen = [exercise for module in sorted(set(modules or [])) for exercise in select(module)]
    if not exercise_id:
        return chosen or select()
    (exercise,) = select(exercise_id=exercise_id)
    if chosen and exercise not in chosen:
        raise ValueError(f"{exercise.id} is in module {exercise.module}, which was not chosen")
    return [exercise]


def require_known_format(text: str, path: str) -> None:
    """A file whose marker was deleted counts as format 1."""
    marker = re.search(r"workbook format (\d{1,6})", text, re.IGNORECASE)
    if marker and int(marker[1]) > WORKBOOK_FORMAT:
        raise ValueError(f"{path} is in {marker[0]}; check it with a newer North Quay Lab")


def _exercise(module: int, entry: dict[str, Any]) -> Exercise:
    entry.setdefault("file", "answers.md" if entry["kind"] == "written" else "predictions.ini")
    entry["task"] = " ".join(entry["task"].split())
    entry["cases"] = [Case(**case) for case in entry.get("cases", [])]
    entry["bugs"] = [Bug(**bug) for bug in entry.get("bugs", [])]
    return Exercise(module=module, **entry)
