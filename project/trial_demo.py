"""Module 5's demo. It launches a real controller, and tells what the services saw."""

from importlib.util import find_spec

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

from project.lab.faults.launch import python_file
from project.lab.places import PACKAGE, QUAY
from project.lab.trial.trial import judge_of, replay
from project.lab.views.console import guarded, say
from project.lab.views.stories import account
from project.lab.views.text import heading, paragraph

NAIVE = PACKAGE / "lab/trial/naive_controller.py"


def show(title: str, schedule: str) -> None:
    (played,) = replay(judge_of(python_file(NAIVE)), schedule).played
    say(heading(title))
    say(account(played))


def main() -> None:
    opening = (
        "Once a person approves the finding, the fictional North Quay Museum orders one corrected"
        " label from a print shop. The controller on trial is naive_controller.py, in"
        " project/lab/trial. The services are pretend, and run on this machine."
    )
    say(paragraph(opening))
    show("1. It works", "lost-reply/undisturbed")
    show("2. Until one reply is lost", "lost-reply/drop-landed")
    say(f"\nNow build one that holds: {QUAY} lesson 5")


if __name__ == "__main__":
    raise SystemExit(guarded(main))
