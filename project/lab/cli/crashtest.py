"""Find out whether an agent of your own can do something twice, or lose it. See docs/crashtest.md.

It runs the agent many times, with your permissions. Traffic to any address but its services' is
neither seen nor stopped. Exits 0 if no schedule fails, 1 if one does, and 2 if the file or the
set-up is wrong.

Example: quay crashtest --example refunds
"""

from dataclasses import replace
from pathlib import Path

from project.lab.cli import judge_flags, options
from project.lab.crashtest.clean import in_words
from project.lab.crashtest.file import EXAMPLE, read_crashtest
from project.lab.crashtest.run import SEARCH, SHAPES, Tester
from project.lab.crashtest.verdicts import status_of
from project.lab.faults.history import Played
from project.lab.places import QUAY
from project.lab.views import crashtests
from project.lab.views.console import say, say_json, warn
from project.lab.views.saving import save_page
from project.lab.views.stories import account
from project.lab.views.text import heading
from project.support.writing import put_all

FILE = "crashtest.toml"


def configure(parser: options.Parser) -> None:
    text = f"what to run, and what to compare (default {FILE})"
    parser.add_argument("file", nargs="?", type=options.path, default=FILE, help=text)
    text = "write a small agent, a service and their file into this folder, and stop"
    parser.add_argument("--example", type=options.path, metavar="DIR", help=text)
    text = "play one schedule, by its name or from a saved file, and show what the agent prints"
    parser.add_argument("--replay", metavar="SCHEDULE", help=text)
    judge_flags.add_search(parser, SEARCH, least=0)
    text = "the time limit for one launch, in place of the file's"
    parser.add_argument("--timeout", type=options.positive_number, metavar="SECONDS", help=text)
    parser.add_argument("--strict", action="store_true", help="fail a schedule that gave up, too")
    options.add_json(parser)
    parser.add_argument("--junit", metavar="FILE", help="also write the result as JUnit XML")
    options.add_html(parser)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> int:
    if arguments.example:
        return _write_example(arguments.example)
    path = arguments.file / FILE if arguments.file.is_dir() else arguments.file
    if not path.exists():
        raise ValueError(f"there is no file {path}; `crashtest --example DIR` writes one to copy")
    judge_flags.require_writable(arguments.html, "trial")
    judge_flags.require_writable(arguments.junit, "junit")
    if arguments.junit and arguments.junit == arguments.html:
        raise ValueError("--junit and --html name the same file")
    test = read_crashtest(path)
    seconds = arguments.timeout or test.seconds
    tester = Tester(replace(test, seconds=seconds, is_strict=arguments.strict))
    warn(f"Two clean runs agree: {in_words(tester.baseline.counts())}.")
    if arguments.replay:
        tester.replay(arguments.replay)
        judge_flags.show_output(tester.played[0])
    else:
        tester.run(judge_flags.chosen_search(arguments))

    commands = {p.schedule.name: _replay_command(p, tester, arguments) for p in tester.failures}
    if arguments.json:
        say_json(crashtests.as_json(tester))
    elif arguments.replay:
        (played,) = tester.played
        say(heading(f"{status_of(played)}: {played.schedule.name}"))
        say(account(played))
    else:
        say(crashtests.summary(tester))
        if story := tester.story:
            judge_flags.show_failure(story, story.schedule.name, commands[story.schedule.name])
    if arguments.junit:
        save_page(arguments.junit, crashtests.as_junit(tester, commands))
    if arguments.html:
        save_page(arguments.html, crashtests.as_page(tester, str(path), commands))
    return int(bool(tester.failures))


def _replay_command(played: Played, tester: Tester, arguments: options.Arguments) -> str:
    """The search's failure is saved, since only a file can replay it once it has been shrunk."""
    flags = ["--replay", arguments.replay or played.schedule.name]
    if played is tester.searched:
        flags = judge_flags.replay_of_search(played.schedule, SHAPES.subject, arguments)
    if arguments.timeout:
        flags += ["--timeout", f"{arguments.timeout:g}"]
    flags += ["--strict"] if arguments.strict else []
    return " ".join([QUAY, "crashtest", *map(options.quoted, [str(arguments.file), *flags])])


def _write_example(folder: Path) -> int:
    files = {folder / path.name: path.read_bytes() for path in EXAMPLE.iterdir() if path.is_file()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise ValueError(f"{path} exists, and is not the example's; name another folder")
    put_all(files)
    say(f"Wrote {', '.join(sorted(path.name for path in files))} in {folder}. Now run:")
    say(f"  {QUAY} crashtest {options.quoted(str(folder / FILE))}")
    return 0
