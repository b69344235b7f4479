"""Benchmarks of whole commands, as a learner or an instructor types them."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from project.lab.bench.timing import Timings, alternate, python, quay, seconds
from project.lab.places import PACKAGE, SOLUTIONS

LEARNERS = 100
HIDDEN = shutil.ignore_patterns(".*")  # such as a cache of verdicts
QUESTION = '[[exercise]]\nmodule = 1\nid = "q{0}"\nkind = "written"\ntask = "Why is {0} so?"\n'
ANSWER = "## q{0}\n\nThe catalogue says {0},\nand nobody has checked it.\n\n"


def startup() -> Timings:
    """A bare interpreter, and the first two demos from start to finish."""
    work = {
        "bare Python": lambda: python("-c", "pass"),
        "demo.py": lambda: python(PACKAGE / "demo.py"),
        "advanced_demo.py": lambda: python(PACKAGE / "advanced_demo.py"),
        "quay demo 2": lambda: quay("demo", 2),
    }
    return alternate(work, turns=21)


def matrix() -> Timings:
    """A bare interpreter, and the offline pack of 24 cells from start to finish."""
    work = {
        "bare Python": lambda: python("-c", "pass"),
        "24 cells": lambda: quay("incident", "benchmark", "--out", mkdtemp(dir=".")),
    }
    return alternate(work, turns=5)


def check() -> Timings:
    """Checking a finished workbook: at first, with one file of tests changed, and unchanged."""
    shutil.copytree(SOLUTIONS, "workbook", ignore=HIDDEN)
    first = seconds(quay, "check")
    _change(Path("workbook/module1/test_bounds.py"), 0)
    changed = seconds(quay, "check")
    return {"first": first, "one changed": changed, "unchanged": seconds(quay, "check")}


def classroom() -> Timings:
    """Comparing 100 different workbooks of Modules 1 and 2, and again with one changed."""
    for number in range(LEARNERS):
        for module in ("module1", "module2"):
            work = Path(f"class/learner-{number}", module)
            shutil.copytree(SOLUTIONS / module, work, ignore=HIDDEN)
            (work / "my_engine.py").unlink(missing_ok=True)
            for file in work.glob("test_*.py"):
                _change(file, number)
    compare = ("compare", "class", "--module", 1, "--module", 2, "--out", "report")
    first = seconds(quay, *compare)
    for file in Path("class/learner-0").glob("*/test_*.py"):
        _change(file, LEARNERS)
    return {"first": first, "one learner changed": seconds(quay, *compare)}


def written() -> Timings:
    """Checking a course of 50 written exercises, and one of 500."""
    course, answers, timings = Path("course.toml"), Path("workbook/module1/answers.md"), {}
    answers.parent.mkdir(parents=True)
    for size in (50, 500):
        course.write_text('drop = ["*"]\n' + "".join(map(QUESTION.format, range(size))), "utf-8")
        answers.write_text("".join(map(ANSWER.format, range(size))), "utf-8")
        timings[f"{size} exercises"] = seconds(quay, "check", "--course", course)
    return timings


def _change(file: Path, number: int) -> None:
    file.write_bytes(file.read_bytes() + f"\nVERSION = {number}\n".encode())
