"""Show the course: its modules, and how to begin.

Example: quay --course course.toml
"""

from project.lab.checker.exercises import Course
from project.lab.cli import options
from project.lab.places import QUAY
from project.lab.views.console import say
from project.lab.views.text import table

MODULES = {
    1: ("Control before autonomy", "workflow.py"),
    2: ("State that survives ambiguity", "engine.py"),
    3: ("Bound the agent loop and its tools", "access/"),
    4: ("Who chooses the next step?", "incidents/"),
    5: ("Build your own", "yours, against trial/"),
}
ANOTHER = ("Added for this course", "")


def show(argv: list[str]) -> int:
    parser = options.Parser(prog="quay", **options.parser_settings(__doc__))
    options.add_course(parser)
    arguments = parser.parse_args(argv)
    course, flag = options.course(arguments), options.course_argument(arguments)
    modules = sorted({exercise.module for exercise in course.exercises})

    say("North Quay Lab: a hands-on course on keeping agents under control.\n")
    say(table(["module", "title", "code"], [(n, *MODULES.get(n, ANOTHER)) for n in modules]))
    if course.file:
        _show_exercises(course)
    steps = [
        (f"{QUAY} demo N", "watch module N run"),
        (f"{QUAY} lesson N{flag}", "read its lesson"),
        (f"{QUAY} init{flag}", "start a workbook"),
        (f"{QUAY} check{flag}", "see your progress and what to do next"),
        (f"{QUAY} --help", "list every command"),
    ]
    first = f"demo {modules[0]}" if modules[0] in MODULES else f"init{flag}"
    say(f"\n{table([], steps)}\n\nNext: {QUAY} {first}")
    return 0


def _show_exercises(course: Course) -> None:
    rows = [(e.module, e.id, f"{course.points(e):g}", e.title) for e in course.exercises]
    say(f"\n{table(['module', 'exercise', 'points', 'title'], rows)}")
