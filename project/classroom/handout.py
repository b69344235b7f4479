"""Write a copy of the lab for a class: no solutions, and a workbook that git tracks."""

import os
import re
import shutil
from pathlib import Path

from project.course.starters import write_starters
from project.support.places import DOCS, PACKAGE

DATA = Path(__file__).parent / "data"
LEFT_OUT = shutil.ignore_patterns("__pycache__", "bundled", ".*", "*.db*")


def write_handout(folder: Path) -> None:
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise ValueError(f"{folder} is not empty; a handout needs a folder of its own")
    real = Path(os.path.realpath(folder))  # `resolve` would raise at a loop of links.
    if any(real.is_relative_to(source.resolve()) for source in (PACKAGE, DOCS)):
        raise ValueError(f"{folder} is inside the lab's own files; choose another place")
    top = DOCS.parent
    for source, name in ((PACKAGE, "project"), (DOCS, "docs")):
        shutil.copytree(source, folder / name, ignore=LEFT_OUT, copy_function=shutil.copyfile)
    for name in ("README.md", "LICENSE", "pyproject.toml"):
        shutil.copyfile(top / name, folder / name)
    (folder / ".github" / "workflows").mkdir(parents=True)
    shutil.copyfile(DATA / "check.yml", folder / ".github" / "workflows" / "check.yml")
    shutil.copyfile(DATA / "gitignore.txt", folder / ".gitignore")
    shutil.copyfile(DATA / "gitattributes.txt", folder / ".gitattributes")
    for page in [folder / "README.md", folder / "pyproject.toml", *folder.glob("docs/*.md")]:
        text = without_solutions(page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8", newline="\n")
    write_starters(folder / "workbook")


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
