"""Write a copy of the lab for a class: no solutions, and a workbook that git tracks."""

import os
import re
from pathlib import Path

from project.course.starters import starters
from project.support.places import DOCS, PACKAGE
from project.support.writing import put_all

DATA = Path(__file__).parent / "data"
LEFT_OUT = re.compile(r"__pycache__|bundled|\..*|.*\.db.*")
FOR_GIT = {
    ".github/workflows/check.yml": "check.yml",
    ".gitignore": "gitignore.txt",
    ".gitattributes": "gitattributes.txt",
}


def write_handout(folder: Path) -> None:
    # A full disk may have left empty folders.
    there = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    if any(not path.is_relative_to(folder / ".git") for path in there):
        raise ValueError(f"{folder} is not empty; a handout needs a folder of its own")
    real = Path(os.path.realpath(folder))  # `resolve` would raise at a loop of links.
    if any(real.is_relative_to(source.resolve()) for source in (PACKAGE, DOCS)):
        raise ValueError(f"{folder} is inside the lab's own files; choose another place")
    files = {name: (DATA / source).read_bytes() for name, source in FOR_GIT.items()}
    for source, name in ((PACKAGE, "project"), (DOCS, "docs")):
        for path in source.rglob("*"):
            inner = path.relative_to(source)
            if path.is_file() and not any(map(LEFT_OUT.fullmatch, inner.parts)):
                files[f"{name}/{inner.as_posix()}"] = path.read_bytes()
    top = DOCS.parent
    files["LICENSE"] = (top / "LICENSE").read_bytes()
    for page in [top / "README.md", top / "pyproject.toml", *DOCS.glob("*.md")]:
        text = without_solutions(page.read_text(encoding="utf-8"))
        files[page.relative_to(top).as_posix()] = text.encode()
    files |= {f"workbook/{name}": text.encode() for name, text in starters().items()}
    put_all({folder / name: content for name, content in files.items()})


def without_solutions(text: str) -> str:
    for pattern, replacement in [
        (r"\[([^\]]+)\]\((?:\.\./)?solutions/[^)]*\)", r"\1 (ask your instructor)"),
        (r"(?m)^```\w+\n(?:(?!```).*\n)*?.* solutions\b.*\n(?:(?!```).*\n)*```\n\n?", ""),
        (r"(?m)^solutions = .*\n", ""),  # in pyproject.toml
        (r"and\sgit\signores\sit\.", "and this copy already has one, which git tracks."),
        (r"\sand\ssolutions\sinside\sit", " inside it"),
    ]:
        text = re.sub(pattern, replacement, text)
    return text
