"""What a report remembers, so that marking it, or checking one learner, runs no one else's code."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course, Exercise, Miss, Status, Verdict
from project.lab.checker.intake.workbook import Submission, Unused
from project.lab.classroom.marks import Line, Mark
from project.lab.classroom.submissions import Learner

STORE = ".quay-class.json"
FORMAT = 1

Json = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    learner: Learner
    verdicts: list[Json] | None = None  # None until the work is checked
    known_as: list[list[str]] = field(default_factory=list)  # each label so far, with its ID
    # If work came apart from the class's download: the digest of each attempt that it replaced.
    replaced: list[str] = field(default_factory=list)
    absorbed: list[str] = field(default_factory=list)  # rows that turned out to be theirs
    page: str = ""  # where their feedback was last written


@dataclass(frozen=True)
class Stored:
    entries: list[Entry]
    sources: list[str]  # the paths that the whole class was read from
    layout: str
    unused: list[Unused]
    modules: list[int]
    points: dict[str, float]  # by exercise ID
    lines: list[Line] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def learners(self) -> list[Learner]:
        return [entry.learner for entry in self.entries]


def as_json(verdict: Verdict) -> Json:
    return vars(verdict) | {"exercise": verdict.exercise.id}


def verdicts_of(entry: Entry, exercises: list[Exercise]) -> list[Verdict]:
    by_id = {fields["exercise"]: fields for fields in entry.verdicts or []}
    return [_verdict(exercise, by_id[exercise.id]) for exercise in exercises if by_id]


def _verdict(exercise: Exercise, fields: Json) -> Verdict:
    typed: Json = {
        "exercise": exercise,
        "status": Status(fields["status"]),
        "misses": [Miss(*miss) for miss in fields["misses"]],
        "score": fields["score"] and tuple(fields["score"]),
    }
    kept = {name: fields[name] for name in fields if name not in ("noticed", "absent")}
    return Verdict(**kept | typed)


def stored_bytes(stored: Stored) -> bytes:
    return json.dumps({"format": FORMAT} | vars(stored), default=_plain).encode()


def _plain(value: object) -> object:
    """In Latin-1, each byte of a learner's file is one character."""
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return {name: part for name, part in vars(value).items() if not isinstance(part, Course)}


def read_stored(folder: Path, course: Course | None = None) -> Stored | None:
    try:
        fields = json.loads((folder / STORE).read_bytes())
        if fields.pop("format") <= FORMAT:
            return _stored(fields, course or lab_course())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            f"{folder / STORE} is damaged. Remove it and compare the whole class again;"
            " the marks are read back from marks.csv"
        ) from None
    raise ValueError(f"{folder} holds a newer release's report; use that release, or a new --out")


def _stored(fields: Json, course: Course) -> Stored:
    typed: Json = {
        "entries": [
            Entry(**e | {"learner": _learner(course, **e["learner"])}) for e in fields["entries"]
        ],
        "unused": [Unused(*file) for file in fields["unused"]],
        "lines": [Line(*line) for line in fields["lines"]],
        "marks": [Mark(*mark) for mark in fields["marks"]],
    }
    return Stored(**fields | typed)


def _learner(course: Course, submission: Json, **fields: Any) -> Learner:
    typed: Json = {
        "files": {path: text.encode("latin-1") for path, text in submission["files"].items()},
        "unused": [Unused(*file) for file in submission["unused"]],
        "course": course,
    }
    return Learner(Submission(**submission | typed), **fields)
