"""Print a module's lesson as Markdown, and say where its file and its code are.

Example: quay lesson 1
"""

import re
import sys

from project.cli.demo import DEMOS
from project.cli.options import Arguments, Parser, quoted
from project.support.places import DOCS, INSTALLED, PACKAGE, SOLUTIONS
from project.views.console import say, warn


def configure(parser: Parser) -> None:
    parser.add_argument("module", type=int, choices=DEMOS, help="the module's number")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    path = DOCS / f"lesson-{arguments.module}.md"
    text = path.read_text(encoding="utf-8")
    say(_as_installed(text) if INSTALLED else text)
    warn(f"This lesson: {path}\nIts code, called project/ in the text: {PACKAGE}")
    if INSTALLED:
        warn("The pages that it links to are written for a clone: `python3 -m project` is `quay`.")


def _as_installed(text: str) -> str:
    """The lesson with commands and links that work without a clone."""
    swaps = {f"python3 project/{name}.py": f"quay demo {number}" for number, name in DEMOS.items()}
    swaps |= {
        "python3 -m project ": "quay ",
        "python3 -m unittest": f"{quoted(sys.executable)} -m unittest",
        "](images/": f"]({DOCS}/images/",
        "](../project/": f"]({PACKAGE}/",
        "](../solutions/": f"]({SOLUTIONS}/",
    }
    for written, installed in swaps.items():
        text = text.replace(written, installed)
    text = re.sub(r"(?<= )solutions/(\S+)", lambda path: quoted(str(SOLUTIONS / path[1])), text)
    return re.sub(r"\]\((?=[\w-]+\.md)", lambda _: f"]({DOCS}/", text)
