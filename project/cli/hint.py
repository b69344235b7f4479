"""Get an exercise's hints, one stage at a time. The last stage points at the solution.

Example: quay hint m1-bounds --stage 2
"""

from project.cli.options import Arguments, Parser, add_count
from project.course.exercises import select
from project.support.places import QUAY, SOLUTIONS
from project.views.console import say
from project.views.text import paragraph


def configure(parser: Parser) -> None:
    parser.add_argument("exercise", metavar="EXERCISE", help="an ID from `quay check`")
    add_count(parser, "--stage", 1, "how many hints to show")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    (exercise,) = select(exercise_id=arguments.exercise)
    solution = SOLUTIONS / exercise.path
    last = f"The solution is in {solution}" if solution.exists() else "Ask your instructor."
    hints = [*exercise.hints, last]
    stage = max(arguments.stage, 1)
    say(paragraph(f"{exercise.id}: {exercise.task}"))
    for number, hint in enumerate(hints[:stage], start=1):
        say("\n" + paragraph(f"Hint {number} of {len(hints)}: {hint}"))
    if stage < len(hints):
        say(f"\nMore: {QUAY} hint {exercise.id} --stage {stage + 1}")
