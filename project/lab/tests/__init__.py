"""The machinery's tests. `test_*.py` are quick, and docs/architecture.md lists the rest."""

import os
from pathlib import Path

os.environ["QUAY_LAB_COURSE"] = "1"  # These test the lab's own course, even in a handout.
ROOT = Path(__file__).resolve().parents[3]
