"""The tests. `test_*.py` is the quick suite, and docs/architecture.md lists the rest."""

import os
import sys
from pathlib import Path

os.environ["QUAY_LAB_COURSE"] = "1"  # These test the lab's own course, even in a handout.
ROOT = Path(__file__).resolve().parents[2]
if str(ROOT) not in sys.path:  # Discovery may have started inside project/.
    sys.path.insert(0, str(ROOT))
