"""Parse Python source, from any thread."""

import ast
from threading import RLock

# Python 3.11 keeps one depth count for all threads while it builds a tree. If a finalizer lets
# another thread parse meanwhile, both get a SystemError.
_ONE_AT_A_TIME = RLock()


def parse(source: str | bytes) -> ast.Module:
    with _ONE_AT_A_TIME:
        return ast.parse(source)
