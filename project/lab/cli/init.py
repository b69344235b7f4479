"""Write a workbook of starter files. It adds what is missing, and overwrites nothing.

Example: quay init workbook
"""

import os
from pathlib import Path

from project.lab.checker.starters import add_new_questions, starters
from project.lab.cli import options
from project.lab.places import QUAY
from project.lab.views.console import say
from project.lab.views.text import counted
from project.support.writing import put_all


def configure(parser: options.Parser) -> None:
    options.add_workbook(parser)
    options.add_course(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> None:
    folder, course = Path(arguments.workbook), options.course(arguments)
    files = starters(course)
    missing = [name for name in files if not os.path.lexists(folder / name)]
    put_all({folder / name: files[name].replace("\n", os.linesep).encode() for name in missing})
    shown = [name for name in files if not name.endswith("__init__.py")]
    new = [name for name in shown if name in missing]
    for name in new:
        say(f"  {folder / name}")
    for path, name in add_new_questions(folder, course):
        say(f"  {folder / path}: added {name} at the end")
    say(
        f"Wrote {counted(len(new), 'file')}, and left {len(shown) - len(new)} that already existed."
    )
    same = options.workbook_argument(arguments) + options.course_argument(arguments)
    say(f"Next: {QUAY} check{same} --module {course.exercises[0].module}")
