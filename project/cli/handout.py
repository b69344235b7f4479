"""Write a copy of the lab to give to a class.

It has no solutions. It has a fresh workbook that git tracks, and a GitHub Actions workflow
that checks it. With --course, it carries that course, less its answers and hidden checks.
First it proves that the answers pass and the starters do not, which takes about a minute.

Example: quay handout lab-for-class
"""

from project.classroom.handout import require_a_place, write_handout
from project.cli import options
from project.cli.options import Arguments, Parser
from project.course.answers import obstacles
from project.course.checking.check import SECONDS
from project.course.exercises import Course, Exercise
from project.support.places import SOLUTIONS
from project.views.console import Refused, say, warn
from project.views.text import paragraph


def configure(parser: Parser) -> None:
    parser.add_argument("folder", type=options.path, metavar="DIR", help="a new or empty folder")
    options.add_course(parser)
    parser.add_argument("--skip-proof", action="store_true", help="do not try the answers first")
    options.add_timeout(parser, SECONDS, "the time limit for one run of an answer's tests")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    course = options.course(arguments)
    require_a_place(arguments.folder)
    if not arguments.skip_proof:
        _prove(course, course.select(), arguments.timeout)
    carried = write_handout(arguments.folder, course)
    say(f"Wrote {arguments.folder}. Zip it, or commit it to a new repository.")
    say("Do not push it over a clone of the lab: that history holds the solutions.")
    if carried:
        say(paragraph(f"From your course's folder it carries: {', '.join(carried)}."))


def _prove(course: Course, exercises: list[Exercise], seconds: float) -> None:
    warn("Proving that the answers pass and the starters do not. This may take a minute.")
    if not SOLUTIONS.is_dir():
        warn("This copy has no solutions/, so the answers to the lab's exercises go untried.")
    found = obstacles(course, exercises, seconds)
    for obstacle in found:
        warn(f"\n{paragraph(obstacle)}")
    if found:
        raise Refused("nothing was written. Mend or drop each exercise that is named above.")
