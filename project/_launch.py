"""What a lesson or a demo does when it is started from inside project/, not as part of it.

Each has the same two lines near its top, which call `join`. Without them `workflow` and
`project.workflow` would be two modules, each class would exist twice, and `except` and
`isinstance` would quietly miss. A copy of a lesson in another folder does not find this
file, and simply stands alone.

Old Pythons must be able to parse this file and the demos, so they use no new syntax.
"""

import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"North Quay Lab needs Python 3.11 or newer; this is {sys.version.split()[0]}.")

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
if ROOT not in sys.path:
    sys.path.insert(0, ROOT)


def join(name: str) -> None:
    """Make the package importable, and make a bare name mean `project.<name>`."""
    if name != "__main__":
        __import__(f"project.{name}")
        sys.modules[name] = sys.modules[f"project.{name}"]
