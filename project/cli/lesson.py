"""Print a module's lesson as Markdown, and say where its file and its code are.

Example: quay lesson 1
"""

from project.cli.demo import DEMOS
from project.cli.options import Arguments, Parser
from project.places import DOCS, INSTALLED, PACKAGE
from project.views.console import say, warn


def configure(parser: Parser) -> None:
    parser.add_argument("module", type=int, choices=DEMOS, help="the module's number")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    path = DOCS / f"lesson-{arguments.module}.md"
    text = path.read_text(encoding="utf-8")
    # The interpreter that has the package installed may not be the one called python3.
    say(text.replace("python3 -m project ", "quay ") if INSTALLED else text)
    warn(f"This lesson: {path}\nIts code, called project/ in the text: {PACKAGE}")
