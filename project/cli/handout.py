"""Write a copy of the lab to give to a class.

It has no solutions. It has a fresh workbook that git tracks, and a GitHub Actions workflow
that checks it.

Example: quay handout lab-for-class
"""

from project.classroom.handout import write_handout
from project.cli import options
from project.cli.options import Arguments, Parser
from project.views.console import say


def configure(parser: Parser) -> None:
    parser.add_argument("folder", type=options.path, metavar="DIR", help="a new or empty folder")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    write_handout(arguments.folder)
    say(f"Wrote {arguments.folder}. Zip it, or commit it to a new repository.")
    say("Do not push it over a clone of the lab: that history holds the solutions.")
