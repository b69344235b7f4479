"""Module 3: run the agent that you built on a request of your own, and show what happened.

Each run gets a fresh copy of the fictional company, in memory. Exits 0 when the outcome is a
success or a wait for approval and the records agree with it, and 1 otherwise.

Example: quay agent "Tomas is locked out of the VPN"
"""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict

from project.access.contracts import Budget
from project.access.desk import check_request
from project.lab.checker.agent_build import own_request
from project.lab.checker.agent_build.own_request import CALLER, STATUS_AFTER, Observed
from project.lab.cli import options
from project.lab.cli.model_flags import add_model, chosen_model
from project.lab.cli.options import Arguments
from project.lab.places import QUAY
from project.lab.views.bundles import bundle_text
from project.lab.views.console import say, say_json
from project.lab.views.text import counted, table

FILE = "workbook/module3/agent.py"


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help="the request, in your own words")
    add("--file", type=options.path, default=FILE, help=f"your agent (default {FILE})")
    add("--approve", metavar="DIGEST", help="hand it an approval of the proposal with this digest")
    options.add_count(parser, "--max-steps", Budget.max_steps, "tool calls")
    options.add_count(
        parser, "--max-seconds", int(Budget.max_seconds), "time, after which the lab stops it"
    )
    options.add_count(parser, "--max-output-bytes", Budget.max_output_bytes, "tool output")
    add_model(parser)
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> int:
    request, file = arguments.text, arguments.file.resolve()
    check_request(request, CALLER)
    budget = Budget(arguments.max_steps, arguments.max_seconds, arguments.max_output_bytes)
    approval = None if arguments.approve is None else own_request.approval_of(arguments.approve)
    model = chosen_model(arguments, own_request.stand_in(request))
    if not file.is_file():
        raise ValueError(f"{arguments.file}: no such file; `{QUAY} init` writes it, or give --file")
    with redirect_stdout(sys.stderr):  # What the agent prints is no part of the result.
        seen = own_request.observe(file, request, approval, budget, model)

    if arguments.json:
        say_json({"request": request, "bundle": vars(model.bundle), **asdict(seen)})
    else:
        parts = [bundle_text(model.bundle), "\n".join(seen.lines), _table(request, seen, budget)]
        say("\n\n".join(filter(None, parts)))
        _suggest_approving(seen)
    return int(bool(seen.warning) or seen.outcome not in STATUS_AFTER)


def _table(request: str, seen: Observed, budget: Budget) -> str:
    asked = f"{counted(seen.calls_asked, 'tool call')}, of {budget.max_steps} allowed"
    rows = [
        ("request", request),
        ("outcome", seen.outcome or "none"),
        ("model", f"{counted(seen.model_calls, 'call')}, which asked for {asked}"),
        ("tools", f"{counted(seen.tools_run, 'call')}, with {counted(len(seen.writes), 'write')}"),
        ("time", f"{seen.seconds:.1f} of {budget.max_seconds} s"),
        ("changed", "; ".join(seen.changes) or "nothing"),
    ]
    if seen.warning:
        rows.append(("warning", seen.warning))
    return table([], rows)


def _suggest_approving(seen: Observed) -> None:
    if seen.outcome == "approval_missing" and (proposal := seen.proposal):
        say(f"\nIt proposes to restore {proposal.resource} for {proposal.employee_id}.")
        say(f"If that is right, repeat the command with\n--approve {proposal.proposal_digest}")
