"""What the judge's commands share: the search's flags, and telling and saving a failure."""

import hashlib
import tempfile
import textwrap
from functools import partial
from pathlib import Path

from project.lab.cli import options
from project.lab.faults.history import Played
from project.lab.faults.saved import as_text
from project.lab.faults.schedules import Schedule
from project.lab.faults.search import MOST_SCHEDULES, Search
from project.lab.views.console import say, warn
from project.lab.views.saving import require_replaceable
from project.lab.views.stories import account, last_words
from project.lab.views.text import heading, paragraph
from project.support.writing import naming, put, require_outside_packs


def add_search(parser: options.Parser, default: Search, least: int) -> None:
    options.add_count(parser, "--seed", default.seed, "the search's seed")
    count = partial(options.whole_number, least=least, most=MOST_SCHEDULES)
    text = f"how many random schedules to try (default {default.count}, at most {MOST_SCHEDULES:,})"
    parser.add_argument("--schedules", type=count, default=default.count, metavar="N", help=text)


def chosen_search(arguments: options.Arguments) -> Search:
    return Search(arguments.seed, arguments.schedules, lambda text: warn(f"  {text}"))


def require_writable(name: str | None, kind: str) -> None:
    """Refuse a report's path now, and not after a minute's work."""
    if not name or (path := Path(name)).is_char_device() or path.is_fifo():
        return
    require_outside_packs(path)
    require_replaceable(path, kind)
    with naming(path):
        if path.exists():
            path.open("ab").close()
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.NamedTemporaryFile(prefix=path.name[8:], suffix=".part", dir=folder).close()


def replay_of_search(schedule: Schedule, subject: str, arguments: options.Arguments) -> list[str]:
    """The flags that play a search's failure again: from a file, if it can be saved."""
    content = as_text(schedule, subject).encode()
    path = Path(f"schedule-{hashlib.sha256(content).hexdigest()[:8]}.json")
    try:
        while path.exists() and path.read_bytes() != content:  # Someone has edited it.
            path = path.with_stem(f"{path.stem}-new")
        put(path, content)
    except (OSError, ValueError) as error:
        warn(f"warning: the failing schedule could not be saved: {error}")
        return ["--seed", str(arguments.seed), "--schedules", str(arguments.schedules)]
    warn(f"Saved the failing schedule as {path}")
    return ["--replay", str(path)]


def show_failure(played: Played, name: str, command: str) -> None:
    say(heading(f"The shortest failure: {name}"))
    say(account(played))
    if printed := last_words(played):
        say(f"\nIts last output:\n{textwrap.indent(printed, '  | ')}")
    say(f"\n{paragraph('Replay only this, with what the program prints:')}\n  {command}")


def show_output(played: Played) -> None:
    for number, output in enumerate(played.outputs, start=1):
        if output.strip():
            warn(f"Launch {number} printed:\n{textwrap.indent(output.rstrip(), '  | ')}")
