"""Imported by code that starts inside project/: check Python, then find the package.

Old Pythons must be able to parse this file and the demos, so they use no new syntax.
"""

import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"North Quay Lab needs Python 3.11 or newer; this is {sys.version.split()[0]}.")

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
if ROOT not in sys.path:
    sys.path.insert(0, ROOT)


def alias(name: str) -> None:
    """Make a bare name mean `project.<name>`, so that each class exists only once."""
    __import__(f"project.{name}")
    sys.modules[name] = sys.modules[f"project.{name}"]
