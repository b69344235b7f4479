"""Module 3: restore a fictional employee's access, with a model choosing the tools.

Exits 0 when a run completes or waits for approval, and 1 when it ends in any other way.

Example: quay access run "Priya is locked out of payroll"
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from project.access import contracts, receipts
from project.access.approvals import approve
from project.access.contracts import Budget, Caller
from project.access.desk import LIMITS, RUNNERS, Desk
from project.access.receipts import Receipt
from project.access.stand_in import respond
from project.access.world import World
from project.cli import access_cases, options
from project.cli.model_flags import add_cost, add_model, add_wire, chosen_model
from project.cli.options import Arguments
from project.places import QUAY
from project.views.access import proposal_text, receipt_text
from project.views.bundles import bundle_text
from project.views.console import Refused, say, say_json, warn
from project.views.text import heading, table

DEFAULTS = {"db": "access.db", "tenant": "acme", "actor": "helpdesk"}


def configure(parser: options.Parser) -> None:
    handlers = run, resume, show, cleanup, schemas, access_cases.cases, access_cases.compare
    parsers = options.add_actions(parser, *handlers)
    running, resuming, showing, cleaning, _, casing, comparing = parsers
    running.add_argument("text", metavar="TEXT", help="the request, in your own words")
    running.add_argument("--runner", choices=RUNNERS, default="agent", help="(default agent)")
    add_model(running)
    add_cost(running)
    for action in (resuming, cleaning):
        action.add_argument("id", metavar="RUN", help="the run's ID")
    showing.add_argument("id", metavar="RUN", nargs="?", help="a run's ID; else the whole tenant")
    resuming.add_argument(
        "--approve", metavar="DIGEST", help="approve the proposal with this digest"
    )
    resuming.add_argument("--max-cost", type=float, metavar="X", help="a higher cost cap")
    add_wire(resuming)
    for action, budget in ((running, vars(Budget())), (resuming, {})):
        options.add_count(action, "--max-steps", budget.get("max_steps"), "tool calls")
        options.add_count(action, "--max-seconds", budget.get("max_seconds"), "working time")
        options.add_count(
            action, "--max-output-bytes", budget.get("max_output_bytes"), "tool output"
        )
    for action in (running, resuming, showing, cleaning):
        for name, meaning in zip(DEFAULTS, ("the store", "your tenant", "your name"), strict=True):
            text = f"{meaning} (default {DEFAULTS[name]})"
            action.add_argument(f"--{name}", default=DEFAULTS[name], help=text)
    access_cases.add_flags(casing, comparing)
    for action in parsers:
        options.add_json(action)


def run(arguments: Arguments) -> int:
    """Start a run. It stops at a proposal, and at a terminal asks you to approve it.

    Example: quay access run "Priya is locked out of payroll"
    """
    model = chosen_model(arguments, respond)
    budget = Budget(**{name: getattr(arguments, name) for name in vars(Budget())})
    with _desk(arguments, create=True) as desk:
        desk.model = model
        receipt = desk.start(arguments.text, budget=budget, runner=arguments.runner)
        return _offer(desk, receipt, arguments)


def resume(arguments: Arguments) -> int:
    """Go on with a run, with an approval or higher limits. Its model is the stored one.

    Example: quay access resume RUN-1 --approve DIGEST
    """
    limits = {name: value for name in LIMITS if (value := getattr(arguments, name)) is not None}
    with _desk(arguments) as desk:
        stored, approval = receipts.load(desk.world, desk.caller, arguments.id), None
        if not stored.resumable:
            warn(f"{arguments.id} has ended, so this only shows its receipt.")
            return _report(stored, arguments)
        desk.model = chosen_model(arguments, respond, stored.bundle)
        if arguments.approve is not None:
            if stored.proposal is None or stored.proposal.proposal_digest != arguments.approve:
                raise Refused(f"{arguments.id} has no proposal with that digest; see `access show`")
            approval = approve(stored.proposal, desk.clock())
        return _offer(desk, desk.resume(arguments.id, approval, **limits), arguments)


def show(arguments: Arguments) -> None:
    """Show one run's receipt, or your tenant's access records and your runs.

    Example: quay access show RUN-1
    """
    with _desk(arguments) as desk:
        if arguments.id:
            _report(receipts.load(desk.world, desk.caller, arguments.id), arguments)
            return
        names = {e.employee_id: e.name for e in desk.world.employees(arguments.tenant)}
        records = desk.world.records(arguments.tenant)
        rows = [{"name": names[record.employee_id], **vars(record)} for record in records]
        runs = receipts.run_ids(desk.world, desk.caller)
    if arguments.json:
        say_json({"access": rows, "runs": runs})
    else:
        header = ["name", "ID", "resource", "version", "status"]
        say(f"{table(header, [list(row.values()) for row in rows])}\nRuns: {', '.join(runs)}")


def cleanup(arguments: Arguments) -> None:
    """Remove one run, and revoke what it restored.

    Example: quay access cleanup RUN-1
    """
    with _desk(arguments) as desk:
        undone = desk.clean_up(arguments.id)
    if arguments.json:
        say_json({"removed": arguments.id, "revoked_again": undone})
    else:
        say(f"Removed {arguments.id}. {'Its write is undone.' if undone else 'No record changed.'}")


def schemas(arguments: Arguments) -> None:
    """Show the five tools. With --json, their whole input and output schemas.

    Example: quay access schemas --json
    """
    if arguments.json:
        say_json(contracts.schemas())
        return
    for tool in contracts.schemas()["tools"]:
        sides = [
            (side, ", ".join(tool[f"{side}_schema"]["required"])) for side in ("input", "output")
        ]
        say(f"{heading(tool['name'])}\n{table([], [('does', tool['description']), *sides])}")


@contextmanager
def _desk(arguments: Arguments, create: bool = False) -> Iterator[Desk]:
    with World(arguments.db, create=create) as world:
        yield Desk(world, Caller(arguments.tenant, arguments.actor))


def _offer(desk: Desk, receipt: Receipt, arguments: Arguments) -> int:
    """Only a person at a terminal is asked: a piped "yes" has not read the proposal."""
    code = _report(receipt, arguments)
    at_a_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not arguments.json
    if at_a_terminal and receipt.status == "awaiting_approval" and receipt.proposal:
        warn("\nOr approve exactly this proposal now? Type yes or no.")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            approval = approve(receipt.proposal, desk.clock())
            return _offer(desk, desk.resume(receipt.run_id, approval), arguments)
        say("Not approved. The run is still waiting.")
    return code


def _report(receipt: Receipt, arguments: Arguments) -> int:
    if arguments.json:
        say_json(receipt.as_json())
    else:
        say(f"{bundle_text(receipt.bundle)}\n\n{receipt_text(receipt)}")
        _suggest(receipt, arguments)
    return int(receipt.status not in ("completed", "awaiting_approval"))


def _suggest(receipt: Receipt, arguments: Arguments) -> None:
    changed = {name: getattr(arguments, name) for name in DEFAULTS}.items() - DEFAULTS.items()
    flags = "".join(f" --{name} {options.quoted(value)}" for name, value in sorted(changed))
    command = f"{QUAY} access resume {receipt.run_id}{flags}"
    if receipt.reason == "truncated":
        say("\nA run keeps its model's settings. Start a new one with more --max-output-tokens.")
        return
    proposal = receipt.proposal if receipt.reason != "approval_used" else None
    if receipt.resumable and proposal:
        command += f" --approve {proposal.proposal_digest}"
        say(f"{heading('Proposal')}\n{proposal_text(receipt)}")
    for limit, reason in LIMITS.items():
        if receipt.reason == reason:
            higher = 2 * getattr(receipt.budget, limit) or getattr(Budget, limit) or 1
            command += f" --{limit.replace('_', '-')} {higher}"
    if receipt.resumable:
        say(f"\nTo {'approve it and ' * bool(proposal)}go on:\n{command}")
