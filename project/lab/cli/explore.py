"""Drive an engine through every schedule of two callers, and check its rules.

Exits 1 if a rule breaks, with a shortest failing schedule, or if an ending cannot be reached.

Example: quay explore --bug stale-write-accepted
"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from project.engine import Policy
from project.lab.checker.bugs import planted
from project.lab.checker.course_file import lab_course
from project.lab.checker.time_limit import time_limit
from project.lab.cli.options import Arguments, Parser, add_count, add_json, add_timeout
from project.lab.views.console import Refused, say, say_json, warn
from project.lab.views.text import heading, paragraph, table

if TYPE_CHECKING:
    from project.lab.checker.explorer.search import Exploration

BUGS = {bug.name: bug for e in lab_course().exercises for bug in e.bugs if bug.explorable}
MOST_ATTEMPTS = 6  # The states grow as about the fourth power of the attempts.
PROGRESS_STATES = 20_000


def configure(parser: Parser) -> None:
    text = f"plant a bug first: {', '.join(BUGS)}"
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--bug", choices=BUGS, metavar="NAME", help=text)
    text = "run this file and explore its engine; step limits of 0 to 4 are tried as well"
    which.add_argument("--engine", type=Path, metavar="FILE", help=text)
    add_timeout(parser, 60, "the time limit for your own engine")
    add_count(parser, "--max-steps", Policy.max_steps, "the job's step limit")
    text = f"its attempt limit; {MOST_ATTEMPTS} is the most, and takes minutes"
    add_count(parser, "--max-attempts", Policy.max_attempts, text)
    add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> int:
    policy = Policy(arguments.max_steps, arguments.max_attempts)
    if min(policy.max_attempts, policy.max_steps // 2) > MOST_ATTEMPTS:  # A call needs two steps.
        raise ValueError(
            f"the explorer's limit is {MOST_ATTEMPTS} attempts, which already give nearly a million"
            " states; lower --max-attempts"
        )
    with planted(BUGS[arguments.bug]) if arguments.bug else nullcontext():
        from project.lab.checker.explorer import own_engine, search, turns

        if arguments.engine:
            try:
                with time_limit(arguments.timeout):
                    policy, found = own_engine.explore_engine(arguments.engine, policy)
            except TimeoutError as error:
                raise Refused(f"{arguments.engine}: {error}") from None
        else:
            found = search.explore(policy, on_state=_show_progress)
    untaken = [f"{a} -> {b}" for a, b in sorted(found.untaken)]
    bounds = {
        "callers": "2, switching at each store read, store write and tool call",
        "policy": f"max_steps={policy.max_steps}, max_attempts={policy.max_attempts}; one job",
        "operations": ", ".join(turns.OPERATIONS),
        "tool": ", ".join(turns.OUTCOMES),
        "faults": "a crash at any point, expiry, one change of source",
    }
    if arguments.json:
        facts = {"states": found.states, "violations": found.violations, "bugs": list(BUGS)}
        schedule = [{"who": who, "story": move.story} for who, move in found.schedule]
        say_json({**facts, "schedule": schedule, "untaken_edges": untaken, "bounds": bounds})
    else:
        say(table([], bounds.items()))
        say(f"\nStates visited: {found.states:,}")
        if found.schedule:
            _tell(found)
        elif found.violations:
            say("Broken, though no one schedule is to blame. This should be true, and is not:")
            say(paragraph("\n".join(found.violations), 2))
        else:
            say(paragraph(f"Edges never taken: {', '.join(untaken) or 'none'}"))
            say("No rule was broken within these bounds.")
    return int(bool(found.violations))


def _show_progress(states: int) -> None:
    if states % PROGRESS_STATES == 0:
        warn(f"{states:,} states so far")


def _tell(found: "Exploration") -> None:
    say(heading("A shortest failing schedule"))
    columns = {"A": ("{}", ""), "B": ("", "{}"), "world": ("({})", "")}
    rows = [
        (number, *(column.format(move.story) for column in columns[who]))
        for number, (who, move) in enumerate(found.schedule, start=1)
    ]
    say(table(["", "caller A", "caller B"], rows, indent=0))
    _, last = found.schedule[-1]
    job, calls = json.loads(last.world.job), last.world.calls
    say(f"\nNow: {job.get('phase')}, attempts {job.get('attempts')}, tool calls {calls}")
    say(paragraph(f"Broken rule: {'; '.join(found.violations)}"))
