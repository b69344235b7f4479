"""North Quay Lab: a hands-on course on keeping agents under control."""

__version__ = "2.0.0"
