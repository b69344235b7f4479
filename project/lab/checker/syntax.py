"""Read and parse a learner's Python, from any thread."""

import ast
import warnings
from contextlib import suppress
from importlib.util import decode_source
from threading import RLock

from project.support.textfiles import MAX_BYTES

Function = ast.FunctionDef | ast.AsyncFunctionDef
NOT_PYTHON = (SyntaxError, ValueError, LookupError, RecursionError, MemoryError)

# Python 3.11 keeps one depth count for all threads while it builds a tree. If a finalizer lets
# another thread parse meanwhile, both get a SystemError.
_ONE_AT_A_TIME = RLock()


def parse(source: str | bytes) -> ast.Module:
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def python_text(data: bytes, name: str) -> str:
    """As Python reads it. A ValueError says what to do about a file that Python would refuse."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
    with suppress(SyntaxError, UnicodeDecodeError, LookupError):
        if b"\0" not in data:
            return decode_source(data)
    raise ValueError(f"{name} is not text that Python can read; save it as UTF-8 text")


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
