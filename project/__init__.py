"""North Quay Lab: a hands-on course on keeping agents under control."""

import sys

__version__ = "1.0.0"


def __getattr__(name: str) -> object:
    """Find `project.workflow` when it was first imported by its bare name."""
    if f"project.{name}" not in sys.modules:
        raise AttributeError(f"module 'project' has no attribute {name!r}")
    return sys.modules[f"project.{name}"]
