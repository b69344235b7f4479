"""What Module 4's commands share: choosing an incident, and the fallible model's flags."""

from pathlib import Path

from project.incidents.fallible import RATES, Fallible
from project.incidents.fixtures import INCIDENT_IDS, Incident, load
from project.incidents.own_incident import parse_incident
from project.incidents.stand_in import respond
from project.lab.cli import options
from project.lab.cli.model_flags import chosen_model
from project.models.seam import Bundle, Model
from project.support.textfiles import read_text

INCIDENT_HELP = f"{', '.join(INCIDENT_IDS)}, or a TOML file of your own"


def add_mistakes(parser: options.Parser) -> None:
    options.add_count(parser, "--seed", None, "for --model fallible (default 0)")
    for name, (default, meaning) in RATES.items():
        text = f"the chance that {meaning} (default {default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="P", help=text)


def incident_model(arguments: options.Arguments, bundle: Bundle | None = None) -> Model:
    return chosen_model(arguments, respond, bundle, offline={"fallible": Fallible})


def chosen_incident(name: str) -> Incident:
    path = Path(name)
    if name.strip().upper() in INCIDENT_IDS or not (path.suffix or path.is_file()):
        return load(name)
    try:
        return parse_incident(read_text(path), path.stem)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
