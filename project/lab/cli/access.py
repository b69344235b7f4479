"""Module 3: restore a fictional employee's access, with a model choosing the tools.

Exits 0 when a run completes or waits for approval, and 1 when it ends in any other way.

Example: quay access run "Priya is locked out of payroll"
"""

import sys
from pathlib import Path

from project.access import contracts, own_runner, receipts
from project.access.approvals import Approval, approve
from project.access.contracts import Budget
from project.access.desk import RUNNERS, Desk
from project.access.mcp import service
from project.access.receipts import LIMITS, Receipt
from project.lab.cli import access_cases, access_injection, options
from project.lab.cli.access_experiment import experiment
from project.lab.cli.access_flags import (
    access_model,
    add_caller,
    command,
    open_desk,
    runner_from,
)
from project.lab.cli.access_mcp import mcp
from project.lab.cli.model_flags import add_cost, add_model, add_wire
from project.lab.cli.options import Arguments
from project.lab.views.access import proposal_text, receipt_text
from project.lab.views.access_page import access_page
from project.lab.views.bundles import bundle_text
from project.lab.views.console import Refused, say, say_json, say_result, warn
from project.lab.views.saving import save_page
from project.lab.views.text import heading, table
from project.models.seam import Bundle


def configure(parser: options.Parser) -> None:
    handlers = run, resume, show, cleanup, schemas, access_cases.cases, access_cases.compare
    injecting = access_injection.plant, access_injection.inject
    *parsers, serving = options.add_actions(parser, *handlers, experiment, *injecting, mcp)
    running, resuming, showing, cleaning, _, casing, comparing, trying, *injection = parsers
    add_model(trying)
    running.add_argument("text", metavar="TEXT", help="the request, in your own words")
    text = "who chooses the steps: agent (the default), baseline, mcp, or a .py file of your own"
    running.add_argument("--runner", default="agent", metavar="WHO", help=text)
    resuming.add_argument("--runner", metavar="FILE", help="the .py file that began it, if one did")
    options.add_html(showing)
    showing.set_defaults(runner=None)
    add_model(running)
    add_cost(running)
    for action in (resuming, cleaning):
        action.add_argument("id", metavar="RUN", help="the run's ID")
    showing.add_argument(
        "id", metavar="RUN", nargs="?", help="a run's ID (default: the whole tenant)"
    )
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
    for action in (running, resuming, showing, cleaning, serving):
        add_caller(action)
    serving.add_argument("--config", action="store_true", help="print a client's settings instead")
    access_cases.add_flags(casing, comparing)
    access_injection.add_flags(*injection)
    for action in parsers:
        options.add_json(action)


def run(arguments: Arguments) -> int:
    """Start a run. It stops at a proposal, and at a terminal asks you to approve it.

    Example: quay access run "Priya is locked out of payroll"
    """
    model = access_model(arguments)
    budget = Budget(**{name: getattr(arguments, name) for name in vars(Budget())})
    if arguments.runner == service.RUNNER:
        if model.bundle.notice != Bundle().notice or budget.prices:
            raise ValueError("with --runner mcp the client is the model; give no model or prices")
        with open_desk(arguments, create=True) as desk:
            return _report(service.begin(desk, arguments.text, budget), arguments)
    own = {} if arguments.runner in RUNNERS else runner_from(arguments.runner)
    with open_desk(arguments, create=True) as desk:
        desk.model, desk.runners = model, own or RUNNERS
        runner = next(iter(own), arguments.runner)
        return _offer(desk, desk.start(arguments.text, budget=budget, runner=runner), arguments)


def resume(arguments: Arguments) -> int:
    """Go on with a run, with an approval or higher limits. It keeps the model that it began with.

    Example: quay access resume RUN-1 --approve DIGEST
    """
    limits = {name: value for name in LIMITS if (value := getattr(arguments, name)) is not None}
    with open_desk(arguments) as desk:
        stored, approval = receipts.load(desk.world, desk.caller, arguments.id), None
        if not stored.resumable:
            warn(f"{arguments.id} has ended, so this only shows its receipt.")
            return _report(stored, arguments)
        _choose_runner(desk, stored, arguments)
        if arguments.approve is not None:
            if stored.proposal is None or stored.proposal.proposal_digest != arguments.approve:
                raise Refused(f"{arguments.id} has no proposal with that digest; see `access show`")
            approval = approve(stored.proposal, desk.clock())
        return _offer(desk, _go_on(desk, stored, approval, **limits), arguments)


def show(arguments: Arguments) -> None:
    """Show one run's receipt, or your tenant's access records and your runs.

    Example: quay access show RUN-1
    """
    with open_desk(arguments) as desk:
        if arguments.id:
            receipt = receipts.load(desk.world, desk.caller, arguments.id)
            _report(receipt, arguments)
            if arguments.html:
                save_page(arguments.html, access_page(receipt))
            return
        if arguments.html:
            raise ValueError("--html shows one run, so name it: access show RUN-1 --html FILE")
        names = {e.employee_id: e.name for e in desk.world.employees(arguments.tenant)}
        records = desk.world.records(arguments.tenant)
        if unknown := [r.employee_id for r in records if r.employee_id not in names]:
            raise ValueError(f"{arguments.db} is damaged: no employee has the ID {unknown[0]!r}")
        rows = [{"name": names[record.employee_id], **vars(record)} for record in records]
        runs = receipts.run_ids(desk.world, desk.caller)
    header = ["name", "ID", "resource", "version", "status"]
    text = f"{table(header, [list(row.values()) for row in rows])}\nRuns: {', '.join(runs)}"
    say_result({"access": rows, "runs": runs}, text, arguments.json)


def cleanup(arguments: Arguments) -> None:
    """Remove one run, and revoke what it restored.

    Example: quay access cleanup RUN-1
    """
    with open_desk(arguments) as desk:
        undone = desk.clean_up(arguments.id)
    text = f"Removed {arguments.id}. {'Its write is undone.' if undone else 'No record changed.'}"
    say_result({"removed": arguments.id, "revoked_again": undone}, text, arguments.json)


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


def _choose_runner(desk: Desk, stored: Receipt, arguments: Arguments) -> None:
    """The store names a runner's file, but only the command line can have one run."""
    given = arguments.runner
    if stored.runner.startswith(own_runner.PREFIX):
        if not given or own_runner.label(Path(given)) != stored.runner:
            raise ValueError(
                f"{stored.run_id} was begun by the {stored.runner}; give it as --runner"
            )
        desk.runners = runner_from(given)
    elif given not in (None, stored.runner):
        raise ValueError(f"{stored.run_id}'s runner is {stored.runner}; leave --runner out")
    if stored.runner != service.RUNNER:
        desk.model = access_model(arguments, stored.bundle)


def _go_on(desk: Desk, run: Receipt, approval: Approval | None, **limits: float) -> Receipt:
    if run.runner == service.RUNNER:
        return service.release(desk, run.run_id, approval, **limits)
    return desk.resume(run.run_id, approval, **limits)


def _offer(desk: Desk, receipt: Receipt, arguments: Arguments) -> int:
    """Only a person at a terminal is asked: a piped "yes" has not read the proposal."""
    code = _report(receipt, arguments)
    at_a_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not arguments.json
    if at_a_terminal and receipt.status == "awaiting_approval" and receipt.proposal:
        warn("\nOr approve exactly this proposal now? Type yes or no.")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            approval = approve(receipt.proposal, desk.clock())
            return _offer(desk, _go_on(desk, receipt, approval), arguments)
        say("Not approved. The run is still waiting.")
    return code


def _report(receipt: Receipt, arguments: Arguments) -> int:
    if arguments.json:
        say_json(receipt.as_json())
    else:
        say(f"{bundle_text(receipt.bundle)}\n\n{receipt_text(receipt)}")
        _suggest(receipt, arguments)
    return int(
        not (receipt.status in ("completed", "awaiting_approval") or service.is_open(receipt))
    )


def _suggest(receipt: Receipt, arguments: Arguments) -> None:
    if service.is_open(receipt):
        turn = "to go on" if receipt.steps else "what you asked for"
        say(
            f"\nNow tell your assistant {turn}. If it is not connected yet, its settings come from:"
        )
        say(command("mcp --config", arguments))
        return
    line = command(f"resume {receipt.run_id}", arguments)
    if receipt.runner.startswith(own_runner.PREFIX):
        line += f" --runner {options.quoted(arguments.runner or 'FILE.py')}"
    if receipt.reason == "truncated":
        say("\nA run keeps its model's settings. Start a new one with more --max-output-tokens.")
        return
    proposal = receipt.proposal if receipt.reason != "approval_used" else None
    if receipt.resumable and proposal:
        line += f" --approve {proposal.proposal_digest}"
        say(f"{heading('Proposal')}\n{proposal_text(receipt)}")
    for limit, reason in LIMITS.items():
        if receipt.reason == reason:
            higher = 2 * getattr(receipt.budget, limit) or getattr(Budget, limit) or 1
            line += f" --{limit.replace('_', '-')} {higher}"
    if receipt.resumable:
        say(f"\nTo {'approve it and ' * bool(proposal)}go on:\n{line}")
