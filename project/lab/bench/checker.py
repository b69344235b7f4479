"""The checker's benchmarks. Each times whole commands, as a learner or an instructor types them."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from project.lab.environment import clean_environment
from project.lab.places import PACKAGE, SOLUTIONS

LEARNERS = 100
QUESTION = '[[exercise]]\nmodule = 1\nid = "q{0}"\nkind = "written"\ntask = "Why is {0} so?"\n'
ANSWER = "## q{0}\n\nThe catalogue says {0},\nand nobody has checked it.\n\n"


def check() -> dict[str, float]:
    """Checking a finished workbook: at first, with one file of tests changed, and unchanged."""
    with _scratch() as folder:
        workbook = _copy(SOLUTIONS, folder / "workbook")
        first = _seconds("check", workbook)
        _change(workbook / "module1/test_bounds.py", 0)
        changed = _seconds("check", workbook)
        return {"first": first, "one changed": changed, "unchanged": _seconds("check", workbook)}


def classroom() -> dict[str, float]:
    """Comparing 100 different workbooks of Modules 1 and 2, and again with one changed."""
    with _scratch() as folder:
        for number in range(LEARNERS):
            for module in ("module1", "module2"):
                work = _copy(SOLUTIONS / module, folder / f"class/learner-{number}" / module)
                (work / "my_engine.py").unlink(missing_ok=True)
                for file in work.glob("test_*.py"):
                    _change(file, number)
        modules = ("--module", 1, "--module", 2)
        compare = ("compare", folder / "class", *modules, "--out", folder / "report")
        first = _seconds(*compare)
        for file in folder.glob("class/learner-0/*/test_*.py"):
            _change(file, LEARNERS)
        return {"first": first, "one learner changed": _seconds(*compare)}


def written() -> dict[str, float]:
    """Checking a course of 50 written exercises, and one of 500."""
    timings = {}
    for size in (50, 500):
        with _scratch() as folder:
            course, answers = folder / "course.toml", folder / "workbook/module1/answers.md"
            course.write_text(
                'drop = ["*"]\n' + "".join(map(QUESTION.format, range(size))), "utf-8"
            )
            answers.parent.mkdir(parents=True)
            answers.write_text("".join(map(ANSWER.format, range(size))), "utf-8")
            timings[f"{size} exercises"] = _seconds(
                "check", folder / "workbook", "--course", course
            )
    return timings


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="quay-") as name:
        yield Path(name)


def _copy(solutions: Path, target: Path) -> Path:
    if not solutions.is_dir():
        raise ValueError("this benchmark needs the solutions, and this copy of the lab has none")
    return Path(shutil.copytree(solutions, target, ignore=shutil.ignore_patterns(".*")))


def _change(file: Path, number: int) -> None:
    file.write_bytes(file.read_bytes() + f"\nVERSION = {number}\n".encode())


def _seconds(*arguments: object) -> float:
    command, began = [sys.executable, "-m", "project", *map(str, arguments)], perf_counter()
    with subprocess.Popen(
        command,
        cwd=PACKAGE.parent,
        env=clean_environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            code = process.wait()
        finally:
            process.terminate()  # If this was interrupted, let the command clear up after itself.
            process.wait()
    if code:
        raise ValueError(f"`quay {arguments[0]}` exited with code {code}, so it was not timed")
    return perf_counter() - began
