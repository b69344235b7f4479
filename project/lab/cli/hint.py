"""Get an exercise's hints, one stage at a time. The last stage points at the solution.

Example: quay hint m1-bounds --stage 2
"""

from project.lab.checker.answers import answer_file
from project.lab.checker.checking.check import HIDDEN
from project.lab.cli import options
from project.lab.views.console import say
from project.lab.views.text import paragraph


def configure(parser: options.Parser) -> None:
    parser.add_argument("exercise", metavar="EXERCISE", help="an ID from `quay check`")
    options.add_count(parser, "--stage", 1, "how many hints to show")
    options.add_course(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> None:
    course = options.course(arguments)
    (exercise,) = course.select(exercise_id=arguments.exercise)
    solution = answer_file(exercise, course)
    last = f"The solution is in {solution}" if solution.exists() else "Ask your instructor."
    hints = [*exercise.hints, last]
    stage = max(arguments.stage, 1)
    say(paragraph(f"{exercise.id}: {exercise.task}"))
    if exercise.hidden_checks:
        say(HIDDEN)
    for number, hint in enumerate(hints[:stage], start=1):
        say("\n" + paragraph(f"Hint {number} of {len(hints)}: {hint}"))
    if stage < len(hints):
        say(f"\nMore: {options.hint_command(exercise.id, arguments, stage + 1)}")
