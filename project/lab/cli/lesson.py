"""Print a module's lesson as Markdown, and say where its file and its code are.

Each stage of lesson 5 has a cure in a file of its own, and --cure prints one.

Example: quay lesson 1
"""

import re
import sys

from project.lab.checker.lessons import differences, with_note
from project.lab.cli.demo import DEMOS
from project.lab.cli.options import Arguments, Parser, add_course, course, quoted
from project.lab.places import DOCS, INSTALLED, PACKAGE, QUAY, SOLUTIONS
from project.lab.views.console import say, warn

CURE = re.compile(r"Read \[the cure for .*\]\(cures/(?P<stage>\S+)\.md\)")


def configure(parser: Parser) -> None:
    parser.add_argument("module", type=int, choices=DEMOS, help="the module's number")
    parser.add_argument("--cure", metavar="STAGE", help="print only this stage's cure")
    add_course(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    path = DOCS / f"lesson-{arguments.module}.md"
    text = path.read_text(encoding="utf-8")
    if arguments.course:  # A handout's lessons have their notes already.
        text = with_note(text, differences(course(arguments), arguments.module))
    if arguments.cure is None:
        command = f"{QUAY} lesson {arguments.module} --cure"
        text = CURE.sub(lambda link: f"Run `{command} {link['stage']}`", text)
    else:
        text = _cure(text, arguments.cure)
    say(_as_installed(text) if INSTALLED else text)
    warn(f"This lesson: {path}\nIts code, called project/ in the text: {PACKAGE}")
    if INSTALLED:
        warn("The pages that it links to are written for a clone: `python3 -m project` is `quay`.")


def _cure(lesson: str, stage: str) -> str:
    stages = CURE.findall(lesson)
    if not stages:
        raise ValueError("this lesson has no cures; leave out --cure")
    if stage not in stages:
        raise ValueError(f"there is no cure for {stage!r}; choose from {', '.join(stages)}")
    return (DOCS / "cures" / f"{stage}.md").read_text(encoding="utf-8").strip()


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
