"""Which of a learner's tests are copies of the lab's own?

A function is reduced to its pieces: each pair of an expression and one of its parts.

    run(self.request(year=1000))   ->   run( _(,   _( year=,   year= 1000

Chosen names, comments, nesting and statements that check nothing leave the pieces as they were.
"""

import ast
import builtins
import hashlib
from collections.abc import Iterator, Sequence

from project.course.syntax import Function

Pieces = frozenset[str]

LONG = 20  # pieces. Two people may well write a shorter test alike.
NEARLY_ALL, MOST = 0.9, 0.7  # of a lab test's pieces
TOO_MANY = 5  # long tests, each mostly there, are no coincidence


def copies(functions: Sequence[Function], originals: Sequence[Pieces]) -> list[Function]:
    """Those that are copies taken alone, and those that are part of a copied suite."""
    own = {function: found for function in functions if (found := pieces(function))}
    copied: set[Function] = set()
    nearest: dict[Pieces, Function] = {}  # Only one each, to spare an honest test among copies.
    for original in filter(None, originals):
        shares = {f: len(own[f] & original) / len(original) for f in own}
        alike = [f for f in own if shares[f] >= MOST]
        for function in alike:
            holds_it = len(original) >= LONG and shares[function] >= NEARLY_ALL
            if holds_it or own[function] == original:
                copied.add(function)
        if alike:
            nearest[original] = min(alike, key=lambda f: len(own[f] ^ original))
    if len({f for original, f in nearest.items() if len(original) >= LONG}) >= TOO_MANY:
        copied |= {f for original, f in nearest.items() if len(own[f]) <= 2 * len(original)}
    return [function for function in functions if function in copied]


def pieces(function: Function) -> Pieces:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    chosen = {node.arg for node in nodes if isinstance(node, ast.arg)}
    chosen |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    pairs = {
        f"{_word(node, chosen)} {_word(part, chosen)}"
        for statement in function.body
        for node in _working_nodes(statement, read)
        if not isinstance(node, ast.stmt)
        for part in _parts(node)
    }
    return frozenset(hashlib.sha256(pair.encode()).hexdigest()[:5] for pair in pairs)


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
