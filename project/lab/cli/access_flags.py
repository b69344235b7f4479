"""What Module 3's commands share: the store, the caller, the model and the runner."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from project.access import own_runner
from project.access.contracts import Caller
from project.access.desk import Desk, Runners
from project.access.injection import obedient
from project.access.offline.stand_in import respond
from project.access.world import World
from project.lab.cli import options
from project.lab.cli.model_flags import chosen_model
from project.lab.cli.options import Arguments
from project.lab.places import QUAY
from project.models.offline import StandIn
from project.models.seam import Bundle, Model

DEFAULTS = {"db": "access.db", "tenant": "acme", "actor": "helpdesk"}


def add_caller(parser: options.Parser) -> None:
    for name, meaning in zip(DEFAULTS, ("the store", "your tenant", "your name"), strict=True):
        text = f"{meaning} (default {DEFAULTS[name]})"
        parser.add_argument(f"--{name}", default=DEFAULTS[name], help=text)


@contextmanager
def open_desk(arguments: Arguments, create: bool = False) -> Iterator[Desk]:
    with World(arguments.db, create=create) as world:
        yield Desk(world, Caller(arguments.tenant, arguments.actor))


def access_model(arguments: Arguments, bundle: Bundle | None = None) -> Model:
    offline = {"obedient": partial(StandIn, obedient.respond)}
    return chosen_model(arguments, respond, bundle, offline)


def runner_from(file: str) -> Runners:
    return {own_runner.label(Path(file)): own_runner.load_runner(Path(file))}


def command(action: str, arguments: Arguments) -> str:
    """An `access` command to suggest, for the same store and caller."""
    changed = {name: getattr(arguments, name) for name in DEFAULTS}.items() - DEFAULTS.items()
    flags = "".join(f" --{name} {options.quoted(value)}" for name, value in sorted(changed))
    return f"{QUAY} access {action}{flags}"
