"""Write a copy of the lab for a class: no solutions, and a workbook that git tracks."""

import os
import re
from pathlib import Path

from project.lab.checker.course_file import lab_course
from project.lab.checker.exercises import Course
from project.lab.checker.lessons import fitted
from project.lab.checker.packing import pack
from project.lab.checker.starters import starters
from project.lab.places import CARRIED, DOCS, EXAMPLE, PACKAGE
from project.support.writing import put_all

DATA = Path(__file__).parent / "data"
LEFT_OUT = re.compile(r"__pycache__|bundled|\..*|.*\.db.*")
FOR_GIT = {
    ".github/workflows/check.yml": "check.yml",
    ".gitignore": "gitignore.txt",
    ".gitattributes": "gitattributes.txt",
}


def require_a_place(folder: Path) -> None:
    # A full disk may have left empty folders.
    there = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    if any(not path.is_relative_to(folder / ".git") for path in there):
        raise ValueError(f"{folder} is not empty; a handout needs a folder of its own")
    real = Path(os.path.realpath(folder))  # `resolve` would raise at a loop of links.
    if any(real.is_relative_to(source.resolve()) for source in (PACKAGE, DOCS)):
        raise ValueError(f"{folder} is inside the lab's own files; choose another place")


def write_handout(folder: Path, course: Course | None = None) -> list[str]:
    """Give the names of the course's files that went with it."""
    course = course or lab_course()
    require_a_place(folder)
    files = lab_files(course)
    carried = pack(course)
    place = CARRIED.relative_to(PACKAGE.parent).as_posix()
    files |= {f"{place}/{name}": content for name, content in carried.items()}
    files |= {f"workbook/{name}": text.encode() for name, text in starters(course).items()}
    put_all({folder / name: content for name, content in files.items()})
    return list(carried)


def lab_files(course: Course) -> dict[str, bytes]:
    """The lab's code and documents, with no course's folder among them."""
    private = [CARRIED.resolve(), EXAMPLE.resolve()]
    if course.file and course.answers:
        for place in (course.file, course.answers):
            in_the_lab = any(place.is_relative_to(source.resolve()) for source in (PACKAGE, DOCS))
            if in_the_lab and not any(map(place.is_relative_to, private)):
                raise ValueError(f"{place} would be handed out with the lab's files; move it")
    files = {name: (DATA / source).read_bytes() for name, source in FOR_GIT.items()}
    for source, name in ((PACKAGE, "project"), (DOCS, "docs")):
        for path in source.rglob("*"):
            inner = path.relative_to(source)
            is_private = path.is_relative_to(CARRIED) or path.is_relative_to(EXAMPLE)
            if path.is_file() and not is_private and not any(map(LEFT_OUT.fullmatch, inner.parts)):
                files[f"{name}/{inner.as_posix()}"] = path.read_bytes()
    top = DOCS.parent
    files["LICENSE"] = (top / "LICENSE").read_bytes()
    for page in [top / "README.md", top / "pyproject.toml", *DOCS.glob("*.md")]:
        text = without_solutions(page.read_text(encoding="utf-8"))
        lesson = re.fullmatch(r"lesson-(\d)", page.stem)
        if lesson or page.stem == "README":
            text = fitted(text, course, int(lesson[1]) if lesson else None)
        files[page.relative_to(top).as_posix()] = text.encode()
    return files


def without_solutions(text: str) -> str:
    for pattern, replacement in [
        (
            r"\[([^\]]+)\]\((?:\.\./)?(?:solutions/|project/lab/checker/example)[^)]*\)",
            r"\1 (ask your instructor)",
        ),
        (r"(?m)^```\w+\n(?:(?!```).*\n)*?.* solutions\b.*\n(?:(?!```).*\n)*```\n\n?", ""),
        (r"(?m)^solutions = .*\n", ""),  # in pyproject.toml
        (r"and\sgit\signores\sit\.", "and this copy already has one, which git tracks."),
        (r"\sand\ssolutions\sinside\sit", " inside it"),
    ]:
        text = re.sub(pattern, replacement, text)
    return text
