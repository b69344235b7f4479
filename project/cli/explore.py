"""Drive the real Engine through every schedule of two callers, and check its rules.

Exits 1 with a shortest failing schedule if a rule breaks.

Example: quay explore --bug stale-write-accepted
"""

import json
from contextlib import nullcontext
from typing import TYPE_CHECKING

from project.cli.options import Arguments, Parser, add_count, add_json
from project.course.bugs import planted
from project.course.exercises import all_bugs
from project.engine import Policy
from project.views.console import say, say_json
from project.views.text import heading, paragraph, table

if TYPE_CHECKING:
    from project.course.explorer.search import Exploration

BUGS = {name: bug for name, bug in all_bugs().items() if bug.explorable}


def configure(parser: Parser) -> None:
    text = f"plant a bug first: {', '.join(BUGS)}"
    parser.add_argument("--bug", choices=BUGS, metavar="NAME", help=text)
    add_count(parser, "--max-steps", Policy.max_steps, "the job's step limit")
    add_count(
        parser, "--max-attempts", Policy.max_attempts, "its attempt limit; more is far slower"
    )
    add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> int:
    policy = Policy(arguments.max_steps, arguments.max_attempts)
    with planted(BUGS[arguments.bug]) if arguments.bug else nullcontext():
        from project.course.explorer import search, turns

        found = search.explore(policy)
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
        schedule = [event._asdict() for event in found.schedule]
        say_json({**facts, "schedule": schedule, "untaken_edges": untaken, "bounds": bounds})
    else:
        say(table([], bounds.items()))
        say(f"\nStates visited: {found.states:,}")
        if found.violations:
            _tell(found)
        else:
            say(paragraph(f"Edges never taken: {', '.join(untaken) or 'none'}"))
            say("No rule was broken within these bounds.")
    return int(bool(found.violations))


def _tell(found: "Exploration") -> None:
    say(heading("A shortest failing schedule"))
    columns = {"A": ("{}", ""), "B": ("", "{}"), "world": ("({})", "")}
    rows = [
        (number, *(column.format(story) for column in columns[who]))
        for number, (who, story) in enumerate(found.schedule, start=1)
    ]
    say(table(["", "caller A", "caller B"], rows, indent=0))
    if found.last:
        job = json.loads(found.last.job)
        say(f"\nNow: {job['phase']}, attempts {job['attempts']}, tool calls {found.last.calls}")
    say(paragraph(f"Broken: {'; '.join(found.violations)}"))
