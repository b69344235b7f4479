"""Module 4: analyse a fictional incident with one of six designs, and measure the answers.

Example: quay incident run INC-001 --pattern agent
"""

from pathlib import Path

from project.incidents.evaluation import layers
from project.incidents.runner import PATTERNS, run_pattern
from project.lab.cli import incident_packs as packs
from project.lab.cli import options
from project.lab.cli.incident_flags import (
    INCIDENT_HELP,
    add_mistakes,
    chosen_incident,
    incident_model,
)
from project.lab.cli.model_flags import add_model
from project.lab.cli.options import Arguments
from project.lab.views.console import say, say_result, warn
from project.lab.views.incidents import evaluation_text, result_text
from project.lab.views.text import paragraph
from project.models.seam import for_repeat
from project.support.textfiles import read_text


def configure(parser: options.Parser) -> None:
    showing, running, evaluating, benchmarking, *others = options.add_actions(
        parser, show, run, evaluate, packs.benchmark, packs.verify, packs.rescore
    )
    for action in (showing, running, evaluating):
        action.add_argument("incident", metavar="INCIDENT", help=INCIDENT_HELP)
    text = "the design (default augmented)"
    running.add_argument("--pattern", choices=PATTERNS, default="augmented", help=text)
    text = "with --model recorded or fallible, play this repeat of a benchmark"
    options.add_count(running, "--from-repeat", None, text)
    evaluating.add_argument(
        "file", type=Path, metavar="FILE", help="the answer, as text or Markdown"
    )
    packs.add_flags(benchmarking, *others)
    for action in (running, evaluating, benchmarking):
        add_model(action)
        add_mistakes(action)
    for action in (evaluating, benchmarking):
        text = "layer 4: let the author's own model rescue paraphrases"
        action.add_argument("--escalate", action="store_true", help=text)
        text = "layer 5: let another model rescue paraphrases; FILE is its bundle, in TOML"
        action.add_argument("--judge", type=Path, metavar="FILE", help=text)
    for action in (running, evaluating):
        options.add_json(action)


def show(arguments: Arguments) -> None:
    """Print all the evidence that a model can be given.

    Example: quay incident show INC-001
    """
    incident = chosen_incident(arguments.incident)
    say(paragraph(f"{incident.brief}\n\n{incident.evidence()}"))


def run(arguments: Arguments) -> int:
    """Run one pattern on one incident.

    Exits 0 only for a finished answer.

    Example: quay incident run INC-001 --pattern routing
    """
    model = incident_model(arguments)
    if arguments.from_repeat is not None:
        model = for_repeat(model, arguments.from_repeat)
    result = run_pattern(arguments.pattern, chosen_incident(arguments.incident), model)
    say_result(result.as_json(), result_text(result), arguments.json)
    if result.pattern == "agent" and result.answer and not result.tool_calls:
        warn("The agent read no evidence. `quay probe` tests whether tools reach this model.")
    return int(result.status != "ok")


def evaluate(arguments: Arguments) -> None:
    """Score any answer, sentence by sentence.

    Exits 0 whatever the verdict. The provider flags name the model that wrote the answer.

    Example: quay incident evaluate INC-001 answer.md
    """
    incident, model = chosen_incident(arguments.incident), incident_model(arguments)
    author = model.bundle if arguments.escalate or not model.bundle.stand_in else None
    judge = packs.chosen_judge(arguments)
    reviewers = model if arguments.escalate else None, judge.model if judge else None
    found = layers.evaluate(incident, read_text(arguments.file), author, *reviewers).as_json()
    notices = [reviewer.bundle.notice for reviewer in reviewers if reviewer]
    notice = " ".join(dict.fromkeys(filter(None, notices))) or None
    text = evaluation_text(found, incident.stance) + (f"\n{paragraph(notice)}" if notice else "")
    say_result({**found, "notice": notice}, text, arguments.json)
