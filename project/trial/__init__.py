"""A judge that disturbs a program, and knows nothing of what the program is for.

Read schedules and subject, and then play, which puts them together. museum/ is Module 5's subject.
"""
