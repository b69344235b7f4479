"""Module 4: analyse a fictional incident with one of six designs, and measure the answers.

Example: quay incident run INC-001 --pattern agent
"""

from project.cli import options
from project.cli.model_flags import add_model, chosen_model
from project.cli.options import Arguments
from project.incidents.fixtures import INCIDENT_IDS, load
from project.incidents.runner import PATTERNS, run_pattern
from project.incidents.stand_in import respond
from project.views.console import say, say_json, warn
from project.views.incidents import result_text
from project.views.text import paragraph


def configure(parser: options.Parser) -> None:
    showing, running = options.add_actions(parser, show, run)
    for action in (showing, running):
        action.add_argument("incident", metavar="INCIDENT", help=", ".join(INCIDENT_IDS))
    text = "the design (default augmented)"
    running.add_argument("--pattern", choices=PATTERNS, default="augmented", help=text)
    add_model(running)
    options.add_json(running)


def show(arguments: Arguments) -> None:
    """Print all the evidence that a model can be given.

    Example: quay incident show INC-001
    """
    incident = load(arguments.incident)
    say(paragraph(f"{incident.brief}\n\n{incident.evidence()}"))


def run(arguments: Arguments) -> int:
    """Run one pattern on one incident.

    Exits 0 only for a finished answer.

    Example: quay incident run INC-001 --pattern routing
    """
    model = chosen_model(arguments, respond)
    result = run_pattern(arguments.pattern, load(arguments.incident), model)
    if arguments.json:
        say_json(result.as_json())
    else:
        say(result_text(result))
    if result.pattern == "agent" and result.answer and not result.tool_calls:
        warn("The agent read no evidence. `quay probe` tests whether tools reach this model.")
    return int(result.status != "ok")
