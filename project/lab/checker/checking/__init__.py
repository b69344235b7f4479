"""Checking a workbook: one file a kind of exercise, and the child process."""
