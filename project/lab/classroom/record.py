"""What `compare` was given and what it found, so that `marks` runs no one's code.

It holds no mark and no work, and each run of `compare` writes it afresh.
"""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

from project.lab.classroom.learners import Learner
from project.lab.classroom.marks import Line

RECORD = ".quay-class.json"
FORMAT = 2


@dataclass(frozen=True)
class Record:
    layout: str
    learners: list[Learner]
    lines: list[Line]  # by exercise and then by learner, so that one question is marked at a time
    given: dict[str, Any] = field(default_factory=dict)  # the paths and flags, for --learner
    late_files: dict[str, int] = field(default_factory=dict)  # each with its size

    def as_bytes(self) -> bytes:
        """Each path is made absolute, since the next command may run in another folder."""
        return json.dumps({"format": FORMAT} | asdict(self), default=os.path.abspath).encode()


def record_in(fields: dict[str, Any]) -> Record:
    learners = [Learner(**learner) for learner in fields["learners"]]
    lines = [Line(*line) for line in fields["lines"]]
    return Record(fields["layout"], learners, lines, fields["given"], fields["late_files"])
