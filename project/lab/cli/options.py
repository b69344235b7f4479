"""Flags that mean the same thing on every command that has them."""

import argparse
import glob
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from project.lab.places import CARRIED, QUAY
from project.lab.views.console import warn

if TYPE_CHECKING:
    from project.lab.checker.exercises import Course

LARGEST, MOST_REPEATS = 10**11, 1000
Parser = argparse.ArgumentParser
Arguments = argparse.Namespace
Handler = Callable[[Arguments], int | None]


def parser_settings(doc: str) -> dict[str, Any]:
    """A docstring becomes the help text, and its "Example:" line the last thing shown."""
    about, _, example = doc.partition("Example:")
    return {
        "description": "\n".join(line.strip() for line in about.strip().splitlines()),
        "epilog": f"example:\n  {example.strip()}",
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,  # An abbreviation would break when a flag is added.
    }


def whole_number(text: str, least: int = 0, most: int = LARGEST) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
        wanted = f"a whole number from {least} to {most:,}"
        raise argparse.ArgumentTypeError(f"{text!r:.30} is not {wanted}")
    return int(text)


def positive_number(text: str) -> float:
    try:
        if 0 < float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0 and below 1,000,000,000")


def path_name(text: str) -> str:
    r"""A path as it was meant. Windows hands over `"my work\"` as `my work"`."""
    if os.name != "nt":
        return text
    name, _, swallowed = text.partition('"')  # No name on Windows may hold a quote.
    if swallowed.strip():
        raise argparse.ArgumentTypeError(
            f'Windows took \\" for part of the name; leave out the last backslash: "{name}"'
        )
    return name


def path(text: str) -> Path:
    return Path(path_name(text))


def add_timeout(parser: Parser, default: float, meaning: str) -> None:
    text = f"{meaning} (default {default:g})"
    parser.add_argument(
        "--timeout", type=positive_number, default=default, metavar="SECONDS", help=text
    )


def add_count(parser: Parser, flag: str, default: int | None, meaning: str) -> None:
    shown = "" if default is None else f" (default {default})"
    parser.add_argument(flag, type=whole_number, default=default, metavar="N", help=meaning + shown)


def add_modules(parser: Parser) -> None:
    text = "check only this module; may be repeated"
    parser.add_argument("--module", action="append", type=whole_number, metavar="N", help=text)


def add_repeat(parser: Parser) -> None:
    def at_least_one(text: str) -> int:
        return whole_number(text, 1, MOST_REPEATS)

    text = f"run everything this many times (default 1, at most {MOST_REPEATS:,})"
    parser.add_argument("--repeat", type=at_least_one, default=1, metavar="K", help=text)


def add_html(parser: Parser) -> None:
    parser.add_argument("--html", metavar="FILE", help="also write the run as one offline page")


class Actions:
    """A command's actions. Each is a function, which gives it its name and its help."""

    def __init__(self, command: Parser) -> None:
        self._choices = command.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(self, handler: Handler, *shared_flags: Callable[[Parser], None]) -> Parser:
        """As in `add(show, add_json, add_html)`. Put the action's own flags on the result."""
        doc = handler.__doc__ or ""
        name, summary = handler.__name__.rstrip("_"), doc.partition("\n")[0]
        parser = self._choices.add_parser(name, help=summary, **parser_settings(doc))
        parser.set_defaults(run=handler)
        for add_flags in shared_flags:
            add_flags(parser)
        return parser


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_card(parser: Parser) -> None:
    parser.add_argument("--exhibit", default="EX-001", help="the exhibit's ID (default EX-001)")
    parser.add_argument("--year", type=int, default=1927, help="the label's year (default 1927)")
    parser.add_argument("--note", default="", help="free text to carry on the card")


def add_workbook(parser: Parser) -> None:
    text = "the workbook's folder (default workbook)"
    parser.add_argument(
        "workbook", nargs="?", type=path_name, default="workbook", metavar="DIR", help=text
    )


def workbook_argument(arguments: Arguments) -> str:
    """What a suggested command needs in order to name the same workbook."""
    return "" if arguments.workbook == "workbook" else f" {quoted(arguments.workbook)}"


def add_course(parser: Parser) -> None:
    text = "an instructor's course file; a handout finds its own course without this"
    parser.add_argument("--course", type=path, metavar="FILE", help=text)


def course(arguments: Arguments, despite_errors: bool = False) -> "Course":
    """The one that was named, or else the one that this handout carries, or else the lab's."""
    from project.lab.checker.course_file import (  # Few commands need a course.
        lab_course,
        load_course,
    )

    if arguments.course:
        found = load_course(arguments.course, despite_errors)
    elif CARRIED.is_dir() and not os.environ.get("QUAY_LAB_COURSE"):  # The lab's tests set it.
        found = load_course(CARRIED, despite_errors=True)  # A learner may have edited the lab.
    else:
        return lab_course()
    for error in found.errors:
        warn(f"warning: {error}. That exercise will not be checked.")
    return found


def course_argument(arguments: Arguments) -> str:
    """What a suggested command needs in order to use the same course."""
    return f" --course {quoted(str(arguments.course))}" if arguments.course else ""


def hint_command(exercise_id: str, arguments: Arguments, stage: int = 1) -> str:
    name = quoted(exercise_id.lstrip("-"))  # It would be taken for a flag.
    return (
        f"{QUAY} hint {name}{f' --stage {stage}' if stage > 1 else ''}{course_argument(arguments)}"
    )


def expanded(names: list[str]) -> list[Path]:
    """Expand `*.zip`, which a Windows shell leaves for the program to do."""
    paths: list[Path] = []
    for name in names:
        matches = [] if os.path.lexists(name) else sorted(glob.glob(name))
        paths += map(Path, matches or [name])
    return paths


def quoted(text: str) -> str:
    """Text as one argument of a suggested command."""
    return _quoted_for_windows(text) if os.name == "nt" else shlex.quote(text)


def _quoted_for_windows(text: str) -> str:
    if re.fullmatch(r"[\w.:/\\-]+", text):
        return text  # PowerShell does not run a program whose name is in quotes.
    # A backslash before a quote, even the closing one, would escape it. Doubling prevents that.
    text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)
    return '"' + text.replace('"', '""') + '"'
