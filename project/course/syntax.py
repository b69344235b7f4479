"""Parse Python source, from any thread."""

import ast
import warnings
from threading import RLock

Function = ast.FunctionDef | ast.AsyncFunctionDef

# Python 3.11 keeps one depth count for all threads while it builds a tree. If a finalizer lets
# another thread parse meanwhile, both get a SystemError.
_ONE_AT_A_TIME = RLock()


def parse(source: str | bytes) -> ast.Module:
    with _ONE_AT_A_TIME:
        return ast.parse(source)


def functions(source: str | bytes) -> list[Function]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return [node for node in ast.walk(parse(source)) if isinstance(node, Function)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # Importing it will say so, if it matters.
