"""Module 4, "Who chooses the next step?": six designs on one task, and their evaluation."""
