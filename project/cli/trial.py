"""Try to break a controller of your own, stage by stage. Lesson 5 gives the protocol.

Name a Python file, or put any command after `--`. It runs with your permissions: this is
no sandbox. Exits 0 if every stage passes, 1 if one fails, and 2 if it cannot be started.

Example: quay trial workbook/module5/controller.py --stage draft
"""

import signal
import textwrap
from collections.abc import Iterable
from pathlib import Path

from project.cli import options
from project.support.places import QUAY
from project.trial.judge import StageResult, replay, run_stages
from project.trial.launch import SECONDS, Program, python_file
from project.trial.play import Played
from project.trial.stages import STAGES
from project.views.console import say, say_json, warn
from project.views.text import heading, paragraph
from project.views.trials import account, last_words

COLOURS = {"passed": "green", "failed": "red"}


def configure(parser: options.Parser) -> None:
    text = "FILE.py, or -- COMMAND ARGS"
    parser.add_argument("program", nargs="+", metavar="PROGRAM", help=text)
    which = parser.add_mutually_exclusive_group()
    text = f"run only this stage; may be repeated ({', '.join(STAGES)})"
    which.add_argument("--stage", action="append", choices=STAGES, metavar="NAME", help=text)
    text = "play one schedule, and show what the controller prints"
    which.add_argument("--replay", metavar="STAGE/NAME", help=text)
    parser.add_argument("--keep-going", action="store_true", help="go on after a failed stage")
    options.add_timeout(parser, SECONDS, "the time limit for one launch")
    options.add_json(parser)
    options.add_html(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    program, words = _program(arguments)
    names = [name for name in STAGES if name in (arguments.stage or STAGES)]
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clear up then, too.
    try:
        if arguments.replay:
            results = [replay(program, arguments.replay)]
        else:
            results = _with_progress(run_stages(program, names, arguments.keep_going), arguments)
    finally:
        signal.signal(signal.SIGTERM, before)

    failed = [result for result in results if result.failures]
    commands = {result.name: _replay_command(result, words, arguments) for result in failed}
    if arguments.replay:
        _show_output(results[0].played[0])
    if arguments.json:
        say_json({"stages": [_row(result) for result in results]})
    elif arguments.replay:
        say(heading(f"{results[0].status}: {results[0].name}/{results[0].played[0].schedule.name}"))
        say(account(results[0].played[0]))
    elif failed:
        for result in failed:
            _show_failure(result, commands[result.name])
    else:
        say("\nNo rule was broken in these schedules. Lesson 5 says what they cannot see.")
    if arguments.html:
        from project.views.saving import save_page
        from project.views.sequence import trial_page

        save_page(arguments.html, trial_page(" ".join(arguments.program), results, commands))
    return int(bool(failed))


def _program(arguments: options.Arguments) -> tuple[Program, list[str]]:
    """The program, and the words that name it in a suggested command."""
    if "--" in arguments.argv:  # argparse hides this mark, and may drop a later one.
        words = arguments.argv[arguments.argv.index("--") :]
        if len(words) == 1 or arguments.program[0] != words[1]:
            raise ValueError("give either FILE.py, or -- and then a whole command")
        return Program(words[1:], arguments.timeout), words
    name, *more = arguments.program
    if more or not name.lower().endswith(".py"):
        raise ValueError(
            f"name one Python file, or put a command after --, as in: {QUAY} trial -- node main.js"
        )
    return python_file(Path(name), arguments.timeout), [name]


def _with_progress(
    results: Iterable[StageResult], arguments: options.Arguments
) -> list[StageResult]:
    seen = []
    for result in results:
        seen.append(result)
        total, failures = len(result.played), len(result.failures)
        count = f"{failures} of {total}" if failures else str(total)
        line = f"{result.status:8} {result.name:11}" + (f"{count} schedules" if total else "")
        if result.status == "passed" and result.never_ordered:
            line += " (it never ordered here, so this shows little)"
        if arguments.json:
            warn(line.rstrip())
        else:
            say(line.rstrip(), COLOURS.get(result.status))
    return seen


def _row(result: StageResult) -> dict[str, object]:
    breach = result.failures[0].breach if result.failures else None
    return {
        "name": result.name,
        "status": result.status,
        "schedules": len(result.played),
        "rule": breach.rule if breach else None,
    }


def _replay_command(result: StageResult, words: list[str], arguments: options.Arguments) -> str:
    flags = ["--replay", f"{result.name}/{result.failures[0].schedule.name}"]
    if arguments.timeout != SECONDS:
        flags += ["--timeout", f"{arguments.timeout:g}"]
    return " ".join([QUAY, "trial", *flags, *map(options.quoted, words)])


def _show_failure(result: StageResult, command: str) -> None:
    played = result.failures[0]
    say(heading(f"The shortest failure: {result.name}/{played.schedule.name}"))
    say(account(played))
    if printed := last_words(played):
        say(f"\nIts last output:\n{textwrap.indent(printed, '  | ')}")
    say(f"\n{paragraph('Replay only this, with what the controller prints:')}\n  {command}")


def _show_output(played: Played) -> None:
    for number, output in enumerate(played.outputs, start=1):
        if output.strip():
            warn(f"Launch {number} printed:\n{textwrap.indent(output.rstrip(), '  | ')}")
