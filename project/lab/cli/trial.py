"""Try to break a controller of your own, stage by stage. docs/trial.md gives the protocol.

Name a Python file, or put any command after `--`. It runs with your permissions: this is
no sandbox. Exits 0 if every stage passes, 1 if one fails, and 2 if it cannot be started.

Example: quay trial workbook/module5/controller.py --stage draft
"""

from pathlib import Path

from project.lab.cli import judge_flags, options
from project.lab.faults.judge import Judge, StageResult
from project.lab.faults.launch import SECONDS, Program, python_file
from project.lab.places import QUAY
from project.lab.trial.breaches import rule_of
from project.lab.trial.trial import SEARCH, SHAPES, STAGES, judge_of, replay, run_stage
from project.lab.views import saving, trials
from project.lab.views.console import say, say_json, warn
from project.lab.views.stories import account
from project.lab.views.text import heading

COLOURS = {"passed": "green", "failed": "red"}


def configure(parser: options.Parser) -> None:
    text = "FILE.py, or -- COMMAND ARGS"
    parser.add_argument("program", nargs="+", metavar="PROGRAM", help=text)
    which = parser.add_mutually_exclusive_group()
    text = f"run only this stage; may be repeated ({', '.join(STAGES)})"
    which.add_argument("--stage", action="append", choices=STAGES, metavar="NAME", help=text)
    text = "play one schedule, as STAGE/NAME or a saved file, and show what the controller prints"
    which.add_argument("--replay", metavar="SCHEDULE", help=text)
    parser.add_argument("--keep-going", action="store_true", help="go on after a failed stage")
    judge_flags.add_search(parser, SEARCH, least=1)
    options.add_timeout(parser, SECONDS, "the time limit for one launch")
    options.add_json(parser)
    options.add_html(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    program, words = _program(arguments)
    judge_flags.require_writable(arguments.html, "trial")
    judge = judge_of(program)
    if arguments.replay:
        results = [replay(judge, arguments.replay)]
        judge_flags.show_output(results[0].played[0])
    else:
        results = _run_stages(judge, arguments)

    failed = [result for result in results if result.failures]
    commands = {result.name: _replay_command(result, words, arguments) for result in failed}
    if arguments.json:
        say_json({"stages": [_row(result) for result in results]})
    elif arguments.replay:
        say(heading(f"{results[0].status}: {results[0].name}/{results[0].played[0].schedule.name}"))
        say(account(results[0].played[0]))
    elif failed:
        for result in failed:
            played = result.failures[0]
            name = f"{result.name}/{played.schedule.name}"
            judge_flags.show_failure(played, name, commands[result.name])
    else:
        say("\nNo rule was broken in these schedules. Lesson 5 says what they cannot see.")
    if arguments.html:
        page = trials.as_page(results, " ".join(arguments.program), commands, arguments.replay)
        saving.save_page(arguments.html, page)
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


def _run_stages(judge: Judge, arguments: options.Arguments) -> list[StageResult]:
    results: list[StageResult] = []
    for name in [name for name in STAGES if name in (arguments.stage or STAGES)]:
        if any(result.failures for result in results) and not arguments.keep_going:
            result = StageResult(name)
        else:
            result = run_stage(judge, name, judge_flags.chosen_search(arguments))
        results.append(result)
        line = f"{result.status:8} {name:11}{_summary(result)}".rstrip()
        if arguments.json:
            warn(line)
        else:
            say(line, COLOURS.get(result.status))
    return results


def _summary(result: StageResult) -> str:
    remark = f" ({result.remark})" if result.remark else ""
    return f"{result.tally} schedules{remark}" if result.played else ""


def _row(result: StageResult) -> dict[str, object]:
    breach = result.failures[0].breach if result.failures else None
    return {
        "name": result.name,
        "status": result.status,
        "schedules": len(result.played),
        "rule": rule_of(breach.name) if breach else None,
    }


def _replay_command(result: StageResult, words: list[str], arguments: options.Arguments) -> str:
    schedule = result.failures[0].schedule
    flags = ["--replay", arguments.replay or f"{result.name}/{schedule.name}"]
    if result.name == "search" and not arguments.replay:
        flags = judge_flags.replay_of_search(schedule, SHAPES.subject, arguments)
    if arguments.timeout != SECONDS:
        flags += ["--timeout", f"{arguments.timeout:g}"]
    return " ".join([QUAY, "trial", *map(options.quoted, [*flags, *words])])
