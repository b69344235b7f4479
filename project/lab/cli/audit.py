"""Run one card through Module 1's workflow. Exits 0 with a draft and 1 on a stop.

Example: quay audit --exhibit EX-001 --year 1927 --failures 1 --max-tool-calls 1
"""

from dataclasses import asdict

from project.lab.cli.options import Arguments, Parser, add_card, add_count, add_html, add_json
from project.lab.views.audits import receipt_text
from project.lab.views.console import say_result
from project.lab.views.run_page import audit_page
from project.lab.views.saving import save_page
from project.workflow import Limits, Request, Status, SyntheticCatalogue, Workflow


def configure(parser: Parser) -> None:
    parser.add_argument("--id", default="AUDIT-001", help="the request ID (default AUDIT-001)")
    add_card(parser)
    add_count(parser, "--failures", 0, "how many catalogue calls fail before one works")
    add_count(parser, "--max-steps", Limits.max_steps, "the limit on visits")
    add_count(
        parser, "--max-tool-calls", Limits.max_tool_calls, "the limit on calls to the catalogue"
    )
    add_count(
        parser, "--max-attempts", Limits.max_attempts, "the limit on tries, counting the first"
    )
    add_json(parser)
    add_html(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> int:
    request = Request(arguments.id, arguments.exhibit, arguments.year, arguments.note)
    limits = Limits(arguments.max_steps, arguments.max_tool_calls, arguments.max_attempts)
    receipt = Workflow(SyntheticCatalogue(arguments.failures), limits).run(request)
    if arguments.html:
        save_page(arguments.html, audit_page(request, limits, receipt.result))
    say_result(asdict(receipt.result), receipt_text(receipt), arguments.json)
    return 0 if receipt.result.status is Status.AWAITING_REVIEW else 1
