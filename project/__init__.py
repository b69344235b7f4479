"""North Quay Lab: a hands-on course on keeping agents under control."""

import sys

__version__ = "1.1.0"

if sys.version_info >= (3, 11):  # noqa: UP036 (an older Python gets a message from _launch.py)
    from project.support.moved import OldNames

    sys.meta_path.insert(0, OldNames())
