"""The workbook: exercises as data, planted bugs, and the checks on a learner's work."""
