"""Pick the command, import only its file, and run it."""

import argparse
import sys
from importlib import import_module

from project import __version__
from project.lab.cli.options import parser_settings
from project.lab.views.console import guarded
from project.support.writing import require_outside_packs

ABOUT = """North Quay Lab: a course on keeping agents under control.

In a clone with nothing installed, type `python3 -m project` wherever help says `quay`.
With no command, it shows the course map. `quay --course FILE` shows an instructor's course.

Example: quay demo 1
"""
# Each name is a file beside this one, with `configure(parser)` and a docstring for --help.
COMMANDS = {
    "demo": "run a module's demo",
    "lesson": "print a module's lesson",
    "init": "write a workbook of starter files",
    "check": "check your workbook and say what to do next",
    "hint": "get a hint for an exercise",
    "compare": "instructors: check a whole class and write a report",
    "marks": "instructors: add up the marks, and fill a gradebook",
    "handout": "instructors: write a copy of the lab without the solutions",
    "audit": "Module 1: run one card through the workflow",
    "job": "Module 2: drive a job that is stored in a file",
    "explore": "Module 2: try every schedule of two callers",
    "access": "Module 3: restore access with a bounded agent",
    "agent": "Module 3: run the agent that you built on a request of your own",
    "incident": "Module 4: run six designs on an incident, and measure them",
    "trial": "Module 5: try to break a controller of your own",
    "crashtest": "find out whether an agent of your own can do something twice",
    "probe": "test one tool round trip with a model provider",
    "diagram": "draw the workflow or the phases",
    "bench": "measure the lab's speed beside a baseline",
}


def main(argv: list[str] | None = None) -> int:
    return guarded(lambda: _run(sys.argv[1:] if argv is None else argv))


def build_parser(chosen: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="quay", **parser_settings(ABOUT))
    parser.add_argument("--version", action="version", version=f"North Quay Lab {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [name for name in chosen if name in COMMANDS]:
        module = import_module(f"project.lab.cli.{name}")
        module.configure(commands.add_parser(name, **parser_settings(module.__doc__ or "")))
    if not commands.choices:  # No command was named, so list them all.
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
    return parser


def _run(argv: list[str]) -> int | None:
    if not argv or argv[0].partition("=")[0] == "--course":
        from project.lab.cli.course_map import show

        return show(argv)
    arguments = build_parser(argv[:1]).parse_args(argv, argparse.Namespace(argv=argv))
    if out := vars(arguments).get("out"):  # Say so before the work, and not after it.
        require_outside_packs(out)
    code: int | None = arguments.run(arguments)
    return code
