"""Edit code by its syntax, so that comments, spacing and quotes are free to change.

>>> tree = parse("def is_year(v):  # a comment\\n    return 1000 <= v <= 2100")
>>> edit(tree, within="is_year", find="1000<=v<=2100", replace="1000 < v <= 2100")
>>> ast.unparse(tree)
'def is_year(v):\\n    return 1000 < v <= 2100'

`find` is an expression or a run of statements. In it, `...` stands for any expression.
"""

import ast
from collections.abc import Iterator
from typing import Any

from project.lab.checker.syntax import names_bound, parse


class LostAnchor(ValueError):
    """The code is no longer what the edit was written for."""


def edit(tree: ast.Module, within: str, find: str, replace: str) -> None:
    """Change the one match inside a function, a method such as "Engine.plan", or a constant."""
    scope = _definition(tree, within)
    wanted, new = parse(find).body, parse(replace or "pass").body
    old_value, new_value = _expression(wanted), _expression(new)
    pattern, replacement = ([old_value], [new_value]) if old_value and new_value else (wanted, new)

    matches = list(_matches(scope, pattern))
    if len(matches) != 1:
        raise LostAnchor(f"{within} has {len(matches)} places like `{find.strip()}`, and not one")
    parent, field, start = matches[0]
    if start is None:
        setattr(parent, field, replacement[0])
    else:
        getattr(parent, field)[start : start + len(pattern)] = replacement


def _definition(scope: ast.AST, qualified_name: str) -> ast.AST:
    for name in qualified_name.split("."):
        named = [node for node in getattr(scope, "body", []) if name in names_bound(node)]
        if not named:
            raise LostAnchor(f"{qualified_name} is gone")
        scope = named[-1]
    return scope


def _expression(statements: list[ast.stmt]) -> ast.expr | None:
    if len(statements) == 1 and isinstance(statements[0], ast.Expr):
        return statements[0].value
    return None


def _matches(scope: ast.AST, pattern: list[Any]) -> Iterator[tuple[ast.AST, str, int | None]]:
    """Each match's parent and field, with its position if the field is a list."""
    for parent in ast.walk(scope):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                for start in range(len(value)):
                    if _same(pattern, value[start : start + len(pattern)]):
                        yield parent, field, start
            elif _same(pattern, [value]):
                yield parent, field, None


def _same(pattern: Any, found: Any) -> bool:
    if isinstance(pattern, ast.Constant) and pattern.value is ...:
        return isinstance(found, ast.expr)
    if type(pattern) is not type(found):
        return False
    if isinstance(pattern, list):
        return len(pattern) == len(found) and all(map(_same, pattern, found))
    if isinstance(pattern, ast.AST):
        return all(_same(value, getattr(found, name)) for name, value in ast.iter_fields(pattern))
    return bool(pattern == found)
