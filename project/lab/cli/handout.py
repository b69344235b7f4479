"""Write a copy of the lab to give to a class.

It has no solutions. It has a fresh workbook that git tracks, and a GitHub Actions workflow
that checks it. With --course, it carries that course, less its answers and hidden checks.
First it proves that the answers pass and the starters do not, which may take a few minutes.

Example: quay handout lab-for-class
"""

from pathlib import Path

from project.lab.checker.answers import obstacles
from project.lab.checker.checking.check import SECONDS
from project.lab.checker.exercises import Course
from project.lab.checker.packing import COURSE_FILE, pack
from project.lab.classroom.handout import LAB_FILES, require_a_place, write_bundle, write_handout
from project.lab.cli import options
from project.lab.cli.options import Arguments, Parser
from project.lab.places import SOLUTIONS
from project.lab.views.console import Refused, say, warn
from project.lab.views.text import paragraph


def configure(parser: Parser) -> None:
    text = "a new or empty folder"
    parser.add_argument("folder", nargs="?", type=options.path, metavar="DIR", help=text)
    text = "write an autograder for Gradescope, which has the hidden checks; not for learners"
    parser.add_argument("--gradescope", type=options.path, metavar="FILE.zip", help=text)
    options.add_modules(parser)
    options.add_course(parser)
    parser.add_argument("--skip-proof", action="store_true", help="do not try the answers first")
    options.add_timeout(parser, SECONDS, "the time limit for one test")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    course = options.course(arguments)
    if bool(arguments.folder) == bool(arguments.gradescope):
        raise ValueError("give a folder for a handout, or else --gradescope FILE.zip")
    if arguments.gradescope:
        _autograder(arguments.gradescope, course, arguments)
    else:
        _handout(arguments.folder, course, arguments)
    say(f"A file that you added to the lab is left out, unless it is named in {LAB_FILES}")


def _handout(folder: Path, course: Course, arguments: Arguments) -> None:
    if arguments.module:
        raise ValueError("--module is for --gradescope; a course file can drop a handout's modules")
    require_a_place(folder)
    carried = pack(course)  # It may refuse, which is better said before the proof than after.
    _prove(course, arguments)
    write_handout(folder, course)
    say(f"Wrote {folder}. Zip it, or commit it to a new repository.")
    say("Do not push it over a clone of the lab: that history holds the solutions.")
    if carried:
        say(paragraph(f"From your course's folder it carries: {', '.join(carried)}."))
        say(f"Its {COURSE_FILE} is a new one, without your hidden checks and comments.")


def _autograder(path: Path, course: Course, arguments: Arguments) -> None:
    exercises = course.select(arguments.module)
    if path.suffix.lower() != ".zip":
        raise ValueError(f"Gradescope takes a zip, so {path} must end in .zip")
    if path.exists():
        raise ValueError(f"{path} exists; remove it, or choose another name")
    _prove(course, arguments)
    write_bundle(path, course, arguments.module or [], arguments.timeout)
    points = sum(course.points(e) for e in exercises if e.kind != "written")
    say(f"Wrote {path}. On Gradescope, set the autograder's points to {points:g}.")
    if len({exercise.module for exercise in exercises}) > 1:
        say("Several modules may not fit in its ten minutes. --module chooses one.")


def _prove(course: Course, arguments: Arguments) -> None:
    if arguments.skip_proof:
        return
    warn("Proving that the answers pass and the starters do not. This may take a few minutes.")
    if not SOLUTIONS.is_dir():
        warn("This copy has no solutions/, so the answers to the lab's exercises go untried.")
    exercises = course.select(arguments.module)
    found = obstacles(course, exercises, arguments.timeout, with_hidden=bool(arguments.gradescope))
    for obstacle in found:
        warn(f"\n{paragraph(obstacle)}")
    if found:
        raise Refused("nothing was written. Mend or drop each exercise that is named above.")
