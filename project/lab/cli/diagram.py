"""Draw Module 1's workflow or Module 2's phases from the code's own table.

Example: quay diagram phases --svg phases.svg
"""

from project.lab.cli.options import Arguments, Parser
from project.lab.views.console import say
from project.lab.views.diagram import TABLES, as_svg, as_text
from project.lab.views.saving import save_page


def configure(parser: Parser) -> None:
    parser.add_argument("table", choices=TABLES, help="which table to draw")
    parser.add_argument("--svg", metavar="FILE", help="also write it as a picture")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    if arguments.svg:
        save_page(arguments.svg, as_svg(TABLES[arguments.table]).encode())
    say(as_text(TABLES[arguments.table]))
