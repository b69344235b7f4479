"""The tests. `test_*.py` is the quick suite, and docs/architecture.md lists the rest."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
if str(ROOT) not in sys.path:  # Discovery may have started inside project/.
    sys.path.insert(0, str(ROOT))
