"""Where the lessons and solutions are, in a checkout and in an installed wheel."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "bundled").is_dir()  # The wheel carries docs/ and solutions/ in here.
_TOP = PACKAGE / "bundled" if INSTALLED else PACKAGE.parent
DOCS = _TOP / "docs"
SOLUTIONS = _TOP / "solutions"
CARRIED = PACKAGE / "lab/checker/carried"  # In a handout, the instructor's course is here.
EXAMPLE = PACKAGE / "lab/checker/example"  # a course with its answers

# How to spell a suggested command so that it works when pasted.
QUAY = "quay" if INSTALLED else "py -m project" if os.name == "nt" else "python3 -m project"
