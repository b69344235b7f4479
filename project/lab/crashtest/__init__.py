"""A user's own agent and services as the judge's subject. docs/crashtest.md is the manual."""
