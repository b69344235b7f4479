"""Test one tool round trip with a provider. Some servers drop tools silently.

Exits 0 if the model called the tool and the server accepted its result.

Example: quay probe --provider chat --model llama3.2 --base-url http://127.0.0.1:11434/v1
"""

from project.incidents.fixtures import load
from project.incidents.runs import Run, Stop
from project.incidents.stand_in import respond
from project.incidents.tools import TOOLS, use_tool
from project.lab.cli.model_flags import add_model, chosen_model
from project.lab.cli.options import Arguments, Parser
from project.lab.views.bundles import bundle_text
from project.lab.views.console import Refused, say
from project.models.seam import Message


def configure(parser: Parser) -> None:
    add_model(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    probe = Run(load("INC-001"), chosen_model(arguments, respond))
    say(bundle_text(probe.model.bundle))
    messages: list[Message] = ["Get the service metrics of Incident INC-001"]
    try:
        reply = probe.call("call the tool", messages, TOOLS[:1], "code")
        results = [use_tool(probe.incident, call) for call in reply.calls]
        if all(result.is_error for result in results):
            raise Refused(f"the model made no valid tool call. It gave: {reply}")
        say(f"The model called {reply.calls[0].name} with {reply.calls[0].arguments}.")
        reply = probe.call("read the result", [*messages, reply, *results], TOOLS[:1], "code")
    except Stop as stop:
        raise Refused(f"{stop.status}: {stop}") from None
    say(f"The server accepted the result, and the next turn was: {reply.outcome}.")
