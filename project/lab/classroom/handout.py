"""Write a copy of the lab without its solutions: for a class, or for an autograder.

The lab's own files are known by name, so nothing that was saved among them is ever handed out.
After you add or remove one, refresh the list from the top of a clone:

    git ls-files project docs > project/lab/classroom/data/lab-files.txt
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from project.lab.checker.exercises import Course
from project.lab.checker.lessons import differences, with_note
from project.lab.checker.packing import pack
from project.lab.checker.starters import starters
from project.lab.classroom.autograder import COURSE, SETTINGS
from project.lab.classroom.zipping import zip_bytes
from project.lab.places import CARRIED, DOCS, EXAMPLE, PACKAGE
from project.support.textfiles import read_text
from project.support.writing import put, put_all

DATA = Path(__file__).parent / "data"
LAB_FILES = DATA / "lab-files.txt"
AT_THE_TOP = ["LICENSE", "README.md", "pyproject.toml"]
WITH_ANSWERS = [EXAMPLE, PACKAGE / "lab/tests/data/stored-by-f981b5f.zip"]
FOR_GIT = {
    ".github/workflows/check.yml": "check.yml",
    ".gitignore": "gitignore.txt",
    ".gitattributes": "gitattributes.txt",
}
SOLUTIONS_IN_A_WHEEL = 'solutions = "project/bundled/solutions"\n'  # a line of pyproject.toml
NO_SOLUTIONS = "This copy has no solutions. Where a page names one, ask your instructor."
HAS_A_WORKBOOK = "Your workbook is already in `workbook/`, and git tracks it."
SCRIPTS = {"setup.sh": "gradescope-setup.sh", "run_autograder": "gradescope-run.sh"}
SECONDS_IN_ALL = 540  # of the ten minutes that Gradescope allows by default


def require_a_place(folder: Path) -> None:
    # A full disk may have left empty folders.
    there = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    if any(not path.is_relative_to(folder / ".git") for path in there):
        raise ValueError(f"{folder} is not empty; a handout needs a folder of its own")
    real = Path(os.path.realpath(folder))  # `resolve` would raise at a loop of links.
    if any(real.is_relative_to(source.resolve()) for source in (PACKAGE, DOCS)):
        raise ValueError(f"{folder} is inside the lab's own files; choose another place")


def write_handout(folder: Path, course: Course) -> None:
    files = lab_files()
    files |= {name: (DATA / source).read_bytes() for name, source in FOR_GIT.items()}
    notes = {f"docs/lesson-{n}.md": [*differences(course, n), NO_SOLUTIONS] for n in range(1, 6)}
    notes["README.md"] = [NO_SOLUTIONS]
    for name in notes.keys() & files.keys():
        is_first = name in ("README.md", "docs/lesson-1.md")
        lines = notes[name] + ([HAS_A_WORKBOOK] if is_first else [])
        files[name] = with_note(_source(name).read_text("utf-8"), lines).encode()
    settings = _source("pyproject.toml").read_text("utf-8")
    files["pyproject.toml"] = settings.replace(SOLUTIONS_IN_A_WHEEL, "").encode()
    place = CARRIED.relative_to(PACKAGE.parent).as_posix()
    files |= {f"{place}/{name}": content for name, content in pack(course).items()}
    files |= {f"workbook/{name}": text.encode() for name, text in starters(course).items()}
    put_all({folder / name: content for name, content in files.items()})


def write_bundle(path: Path, course: Course, modules: Sequence[int], seconds: float) -> None:
    """For Gradescope. It was written from their documents, and not tried on the live platform."""
    files = {name: (DATA / file).read_text("utf-8").encode() for name, file in SCRIPTS.items()}
    settings = {"modules": list(modules), "timeout": seconds, "seconds_in_all": SECONDS_IN_ALL}
    files[SETTINGS] = json.dumps(settings, indent=1).encode()
    files |= {f"{COURSE}/{name}": data for name, data in pack(course, with_hidden=True).items()}
    put(path, zip_bytes(files | lab_files()))


def lab_files() -> dict[str, bytes]:
    """By their names in a clone. A file that was deleted from this copy stays out."""
    paths = {name: _source(name) for name in [*AT_THE_TOP, *read_text(LAB_FILES).splitlines()]}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not any(map(path.is_relative_to, WITH_ANSWERS))
    }


def _source(name: str) -> Path:
    """An installed wheel keeps all but project/ in another place."""
    return (PACKAGE if name.startswith("project/") else DOCS).parent / name
