"""The one measure of likeness: how many of a work's pieces does another hold?

A piece is a pair of neighbours. In prose they are words, and in code an expression and one of
its parts:

    run(self.request(year=1000))   ->   run( _(,   _( year=,   year= 1000

Chosen names, comments, order and statements that check nothing leave the pieces as they were.
Whatever else is added to a copy, it still holds them.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from project.lab.checker.syntax import Function, functions

Pieces = frozenset[str]

LONG = 20  # pieces. Two people may well write anything shorter almost alike.
NEARLY_ALL, MOST = 0.9, 0.7


def holds(work: Pieces, original: Pieces, enough: float = NEARLY_ALL) -> bool:
    if len(original) < LONG:
        return work == original
    return len(work & original) / len(original) >= enough


def prose_pieces(text: str) -> Pieces:
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())
    return frozenset(map(" ".join, pairwise(words)))


def code_pieces(text: str) -> Pieces:
    return frozenset().union(*pieces_by_function(text))


@lru_cache(maxsize=256)
def pieces_by_function(text: str, named: str = "") -> frozenset[Pieces]:
    """Of each function whose name begins with `named`."""
    found = functions(text)
    names = frozenset(function.name for function in found)
    return frozenset(pieces(f, names) for f in found if f.name.startswith(named))


def pieces(function: Function, helpers: frozenset[str] = frozenset()) -> Pieces:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    chosen = {*helpers, *(node.arg for node in nodes if isinstance(node, ast.arg))}
    chosen |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    return frozenset(
        f"{_word(node, chosen)} {_word(part, chosen)}"
        for statement in function.body
        for node in _working_nodes(statement, read)
        if not isinstance(node, ast.stmt)
        for part in _parts(node)
    )


def _working_nodes(node: ast.AST, read: set[str]) -> Iterator[ast.AST]:
    if not _is_padding(node, read):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _working_nodes(child, read)


def _is_padding(node: ast.AST, read: set[str]) -> bool:
    """Such as printing a result, `unused = [1]` or `self.assertTrue(True)`."""
    if not isinstance(node, ast.Expr | ast.Assert | ast.Assign):
        return False
    inside = list(ast.walk(node))
    calls = [_word(part.func, set()) for part in inside if isinstance(part, ast.Call)]
    if isinstance(node, ast.Expr) and calls == ["print"]:
        return True
    names = {part.id for part in inside if isinstance(part, ast.Name)} & read
    attributes = [part.attr for part in inside if isinstance(part, ast.Attribute)]
    uses_a_value = any(name != "self" and not hasattr(builtins, name) for name in names)
    return not uses_a_value and all(name.startswith("assert") for name in attributes)


def _parts(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):  # What it calls is in its own word already.
        return [*node.args, *node.keywords]
    return [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr_context)]


def _word(node: ast.AST, chosen: set[str]) -> str:
    match node:
        case ast.Name(id=name):
            return "_" if name in chosen else name
        case ast.Attribute(value=ast.Name(id="self"), attr=name) if not name.startswith("assert"):
            return "_"
        case ast.Attribute(attr=name):
            return name
        case ast.Call(func=called):
            return f"{_word(called, chosen)}("
        case ast.keyword(arg=name):
            return f"{name}="
        case ast.Constant(value=value):
            return ascii(value)
    return type(node).__name__
