"""What `quay` prints when it is given nothing to do."""

from project.support.places import QUAY
from project.views.console import say
from project.views.text import table

MODULES = [
    (1, "Control before autonomy", "workflow.py"),
    (2, "State that survives ambiguity", "engine.py"),
    (3, "Bound the agent loop and its tools", "access/"),
    (4, "Who chooses the next step?", "incidents/"),
    (5, "Build your own", "yours, against trial/"),
]


def show() -> int:
    say("North Quay Lab: a hands-on course on keeping agents under control.\n")
    say(table(["module", "title", "code"], MODULES))
    steps = [
        (f"{QUAY} demo N", "watch module N run"),
        (f"{QUAY} lesson N", "read its lesson"),
        (f"{QUAY} init", "start a workbook"),
        (f"{QUAY} check", "see your progress and what to do next"),
        (f"{QUAY} --help", "list every command"),
    ]
    say(f"\n{table([], steps)}\n\nNext: {QUAY} demo 1")
    return 0
