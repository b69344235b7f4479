"""Read and parse a learner's Python, from any thread."""

import ast
import warnings
from functools import lru_cache
from importlib.util import decode_source
from threading import RLock

from project.support.textfiles import MAX_BYTES, decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
NOT_PYTHON = (SyntaxError, ValueError, LookupError, RecursionError, MemoryError)

# Python 3.11 keeps one depth count for all threads while it builds a tree. If a finalizer lets
# another thread parse meanwhile, both get a SystemError.
_ONE_AT_A_TIME = RLock()


def parse(source: str | bytes) -> ast.Module:
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@lru_cache(maxsize=256)
def python_text(data: bytes, name: str) -> str:
    """As Python reads it. What Python refuses, such as UTF-16, the first release read as text."""
    try:
        if len(data) <= MAX_BYTES and parse(data):
            return decode_source(data)
    except NOT_PYTHON:
        pass
    return decode(data, name)


def names_bound(statement: ast.stmt) -> set[str]:
    """The names to which a statement at the top of a file gives a value."""
    if isinstance(statement, Function | ast.ClassDef):
        return {statement.name}
    nodes = list(ast.walk(statement))
    imported = {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    return imported | {name.id for name in names if isinstance(name.ctx, ast.Store)}


def functions(source: str | bytes) -> list[Function]:
    try:
        return [node for node in ast.walk(parse(source)) if isinstance(node, Function)]
    except NOT_PYTHON:
        return []  # Importing it will say so, if it matters.
