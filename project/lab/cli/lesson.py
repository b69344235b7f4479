"""Print a module's lesson as Markdown, and say where its file and its code are.

Lesson 5 folds each stage's cure away, and --cure prints one.

Example: quay lesson 1
"""

import re
import sys

from project.lab.checker.lessons import differences, with_note
from project.lab.cli.demo import DEMOS
from project.lab.cli.options import Arguments, Parser, add_course, course, quoted
from project.lab.places import DOCS, INSTALLED, PACKAGE, QUAY, SOLUTIONS
from project.lab.views.console import say, warn

FOLD = re.compile(
    r"<details>\n<summary>The cure for (?P<stage>\S+)</summary>(?P<cure>.*?)</details>", re.DOTALL
)


def configure(parser: Parser) -> None:
    parser.add_argument("module", type=int, choices=DEMOS, help="the module's number")
    parser.add_argument("--cure", metavar="STAGE", help="print only this stage's folded cure")
    add_course(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    path = DOCS / f"lesson-{arguments.module}.md"
    text = path.read_text(encoding="utf-8")
    if arguments.course:  # A handout's lessons have their notes already.
        text = with_note(text, differences(course(arguments), arguments.module))
    if arguments.cure is None:
        text = _folded(text, arguments.module)
    else:
        text = _cure(text, arguments.cure)
    say(_as_installed(text) if INSTALLED else text)
    warn(f"This lesson: {path}\nIts code, called project/ in the text: {PACKAGE}")
    if INSTALLED:
        warn("The pages that it links to are written for a clone: `python3 -m project` is `quay`.")


def _folded(text: str, module: int) -> str:
    """A terminal cannot fold, so each cure gives way to the command that prints it."""
    command = f"{QUAY} lesson {module} --cure"
    return FOLD.sub(lambda fold: f"To see the cure: `{command} {fold['stage']}`", text)


def _cure(text: str, stage: str) -> str:
    cures: dict[str, str] = dict(FOLD.findall(text))
    if not cures:
        raise ValueError("this lesson folds nothing away; leave out --cure")
    if stage not in cures:
        raise ValueError(f"there is no cure for {stage!r}; choose from {', '.join(cures)}")
    return cures[stage].strip()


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
