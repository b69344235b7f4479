"""A bundle for Gradescope: the lab, the course with its hidden checks, and two scripts.

It was written from Gradescope's documents, and not tried on the live platform.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from project.lab.checker.exercises import Course
from project.lab.checker.packing import pack
from project.lab.classroom.autograder import COURSE, SETTINGS
from project.lab.classroom.handout import DATA, lab_files
from project.lab.classroom.zipping import zip_bytes
from project.support.writing import put

SCRIPTS = {"setup.sh": "gradescope-setup.sh", "run_autograder": "gradescope-run.sh"}
SECONDS_IN_ALL = 540  # of the ten minutes that Gradescope allows by default


def require_a_name(path: Path) -> None:
    if path.suffix.lower() != ".zip":
        raise ValueError(f"Gradescope takes a zip, so {path} must end in .zip")
    if path.exists():
        raise ValueError(f"{path} exists; remove it, or choose another name")


def write_bundle(path: Path, course: Course, modules: Sequence[int], seconds: float) -> None:
    require_a_name(path)
    files = {name: (DATA / file).read_text("utf-8").encode() for name, file in SCRIPTS.items()}
    settings = {"modules": list(modules), "timeout": seconds, "seconds_in_all": SECONDS_IN_ALL}
    files[SETTINGS] = json.dumps(settings, indent=1).encode()
    files |= {f"{COURSE}/{name}": data for name, data in pack(course, with_hidden=True).items()}
    put(path, zip_bytes(files | lab_files()))
