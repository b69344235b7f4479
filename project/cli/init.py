"""Write a workbook of starter files. Run again, it adds what is missing and overwrites nothing.

Example: quay init workbook
"""

from pathlib import Path

from project.cli.options import Arguments, Parser, add_workbook, workbook_argument
from project.course.starters import add_new_questions, write_starters
from project.places import QUAY
from project.views.console import say


def configure(parser: Parser) -> None:
    add_workbook(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    folder = Path(arguments.workbook)
    written = write_starters(folder)
    new = [name for name in written if written[name]]
    for name in new:
        if not name.endswith("__init__.py"):
            say(f"  {folder / name}")
    for path, name in add_new_questions(folder):
        say(f"  {folder / path}: added {name} at the end")
    say(f"Wrote {len(new)} files, and kept {len(written) - len(new)} that were there.")
    say(f"Next: {QUAY} check{workbook_argument(arguments)} --module 1")
