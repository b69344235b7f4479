"""The lessons' tests, in the order of the modules. The machinery's tests are in lab/tests/."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
if str(HERE.parents[1]) not in sys.path:  # Discovery may have started inside project/.
    sys.path.insert(0, str(HERE.parents[1]))

ORDER = [
    "test_workflow",
    "test_engine",
    "access.test_rules",
    "incidents.test_patterns",
    "incidents.test_evaluation",
    "trial.test_rules",
]


def load_tests(loader, tests, pattern):
    """Discovery would go by the alphabet. A file that you add here runs last."""
    files = HERE.rglob(pattern or "test*.py")
    found = [".".join(file.relative_to(HERE).with_suffix("").parts) for file in files]
    names = [name for name in ORDER if name in found] + sorted(set(found) - set(ORDER))
    return loader.loadTestsFromNames(f"project.tests.{name}" for name in names)
