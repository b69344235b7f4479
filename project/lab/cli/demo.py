"""Run a module's demo. It needs no key and no network, and leaves no file.

Example: quay demo 1
"""

from importlib import import_module

from project.lab.cli.options import Arguments, Parser

DEMOS = {1: "demo", 2: "advanced_demo", 3: "access_demo", 4: "incident_demo", 5: "trial_demo"}


def configure(parser: Parser) -> None:
    parser.add_argument("module", type=int, choices=DEMOS, help="the module's number")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    import_module(f"project.{DEMOS[arguments.module]}").main()
