"""A judge that disturbs a program, and knows nothing of what the program is for.

Read schedules and subject, and then play, which puts them together. Its subjects are in
trial/ (Module 5) and crashtest/, beside this folder.
"""
