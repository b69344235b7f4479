"""`python3 -m project` is the `quay` command."""

from project import _launch  # noqa: F401 (it checks the Python version, so it comes first)
from project.lab.cli.main import main

raise SystemExit(main())
