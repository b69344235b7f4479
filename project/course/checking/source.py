"""What can be told from a learner's source without running it."""

import ast
import re
from contextlib import suppress
from pathlib import Path

from project.course.workbook import Submission

Function = ast.FunctionDef | ast.AsyncFunctionDef
# A learner's copy of one of these would be tested in place of the real code and its bugs.
LESSONS = ("workflow.py", "engine.py", "checkpoints.py")


def python_sources(submission: Submission, folder: str) -> dict[str, str]:
    sources = {}
    for path in submission.files:
        if path.startswith(folder) and path.endswith(".py") and Path(path).name not in LESSONS:
            with suppress(ValueError):  # An unreadable helper shows up as an import error.
                # The copy is UTF-8, whatever its coding line says.
                text = re.sub("(?m)^#.*coding[:=].*", "#", submission.text(path))
                sources[Path(path).name] = text
    return sources


def significant_lines(text: str) -> list[str]:
    """No opening docstring, comments, blank lines or spacing."""
    lines = map(str.strip, re.sub(r'(?s)\A\s*""".*?"""', "", text).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def asserting_functions(folder: Path) -> set[str]:
    """Names of the learner's functions that assert, directly or through their own helpers."""
    uses: dict[str, set[str]] = {}
    for path in folder.glob("*.py"):
        for function in _functions(path):
            uses.setdefault(function.name, set()).update(map(_used, ast.walk(function)))
    found = {name for used in uses.values() for name in used if re.match("assert|fail$", name)}
    found -= uses.keys()
    while more := {name for name, used in uses.items() if used & found} - found:
        found |= more
    return found


def defined_tests(path: Path) -> list[tuple[str, int]]:
    """Everything that looks like a test, with its first line, wherever it stands."""
    tests = [function for function in _functions(path) if function.name.startswith("test")]
    return [
        (test.name, min(node.lineno for node in (test, *test.decorator_list))) for test in tests
    ]


def _functions(path: Path) -> list[Function]:
    try:
        return [
            node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, Function)
        ]
    except (SyntaxError, ValueError):
        return []  # Importing it will say so, if it matters.


def _used(node: ast.AST) -> str:
    if isinstance(node, ast.Assert | ast.Raise):
        return "assert"
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
