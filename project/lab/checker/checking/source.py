"""What can be told from a learner's source without running it."""

import ast
import re
from collections.abc import Iterable

from project.lab.checker.syntax import Function, functions, parse

ASSERTS = re.compile("assert|(fail|raises|warns)$")
# "from hw.ada.module1.helpers import run" or "from hw import module1": what is the workbook called?
WORKBOOK_IMPORT = re.compile(r"(?m)^\s*(?:from|import) ([\w.]+?)(?:\.| import )module\d\b")


def asserting(among: Iterable[Function]) -> set[str]:
    """Names of those that assert, directly or through one another."""
    uses: dict[str, set[str]] = {}
    for function in among:
        uses.setdefault(function.name, set()).update(map(_used, ast.walk(function)))
    found = {name for used in uses.values() for name in used if ASSERTS.match(name)} - uses.keys()
    while more := {name for name, used in uses.items() if used & found} - found:
        found |= more
    return found


def tests_among(found: Iterable[Function]) -> list[Function]:
    return [function for function in found if function.name.startswith("test")]


def not_handed_on(text: str) -> list[Function]:
    """The tests, less those that the file uses itself, such as a factory and what it returns."""
    tests = tests_among(functions(text))
    used = set(map(_used, ast.walk(parse(text)))) if tests else set()
    return [test for test in tests if test.name not in used]


def first_line(function: Function) -> int:
    return min(node.lineno for node in (function, *function.decorator_list))


def takes_fixtures(test: Function) -> bool:
    """Arguments that nothing else would supply. A decorator such as mock.patch may."""
    names = [argument.arg for argument in test.args.args if argument.arg not in ("self", "cls")]
    return len(names) > len(test.args.defaults) and not test.decorator_list


def is_vacuous(test: Function) -> bool:
    """It uses no value at all, as with a lone `assert True`."""
    names = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    return names <= {"self"} and len(test.body) == 1


def imports_pytest(text: str) -> bool:
    return re.search(r"(?m)^\s*(import|from) .*\bpytest\b", text) is not None


def workbook_names(texts: Iterable[str]) -> list[str]:
    """Every package that the imports pass through on their way to a moduleN folder."""
    paths = {name for text in texts for name in WORKBOOK_IMPORT.findall(text)}
    parts = [path.split(".") for path in paths if not path.startswith(".")]
    names = {".".join(path[:end]) for path in parts for end in range(1, len(path) + 1)}
    return sorted(names - {"workbook", "project"})


def _used(node: ast.AST) -> str:
    if isinstance(node, ast.Assert | ast.Raise):
        return "assert"
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
