"""The flags that choose a model. They are the same on every command that calls one."""

from collections.abc import Callable, Mapping

from project.lab.cli.options import Arguments, Parser, add_count, add_timeout, path, path_name
from project.lab.views.console import warn
from project.models.offline import Rules
from project.models.providers import CAP_FIELDS, PROVIDERS, connect
from project.models.recording import Recorder
from project.models.seam import Bundle, Model, bundle_from
from project.support.writing import require_outside_packs


def add_model(parser: Parser) -> None:
    add = parser.add_argument
    add("--provider", choices=PROVIDERS, default="offline", help="the API (default offline)")
    text = "the model's name; with no provider: recorded, fallible (Module 4), obedient (Module 3)"
    add("--model", default=Bundle.model, metavar="NAME", help=text)
    text = "with --model recorded, play back this file and not the lab's own"
    add("--recording", type=path_name, default="", metavar="FILE", help=text)
    add(
        "--base-url",
        default="",
        metavar="URL",
        help="the server's address, with /v1 except for anthropic",
    )
    add_count(parser, "--max-output-tokens", Bundle.max_output_tokens, "the output cap")
    add("--temperature", type=float, metavar="X", help="not sent unless given")
    text = "chat's name for the output cap; Ollama obeys only max_tokens"
    add("--cap-field", choices=CAP_FIELDS, default="", help=text)
    add_count(
        parser,
        "--context-window",
        None,
        "the model's window in tokens; a call that fills it counts as truncated",
    )
    add_timeout(parser, Bundle.timeout, "the time limit for one call, retries included")
    add_count(parser, "--retries", Bundle.retries, "retries after a temporary failure")
    add("--reasoning-effort", metavar="WORD", help="such as none or low; not sent unless given")
    add_wire(parser)


def add_wire(parser: Parser) -> None:
    text = "print each request and reply on stderr"
    parser.add_argument("--show-wire", action="store_true", help=text)
    text = "save the replies in this file, or go on with it"
    parser.add_argument("--record", type=path, metavar="FILE", help=text)


def add_cost(parser: Parser) -> None:
    for side in ("in", "out"):
        text = f"the price of a million {side}put tokens"
        parser.add_argument(f"--price-{side}", type=float, metavar="X", help=text)
    text = "make no call that could take the total past this"
    parser.add_argument("--max-cost", type=float, metavar="X", help=text)


def chosen_model(
    arguments: Arguments,
    rules: Rules,
    bundle: Bundle | None = None,
    offline: Mapping[str, Callable[[Bundle], Model]] | None = None,
) -> Model:
    bundle = bundle or bundle_from(vars(arguments))
    model = connect(bundle, rules, warn if arguments.show_wire else lambda text: None, offline)
    if arguments.show_wire and (model.bundle.stand_in or model.bundle.recording):
        warn("An offline model sends nothing, so there is no wire to show.")
    if arguments.record is None:
        return model
    require_outside_packs(arguments.record)
    return Recorder(model, arguments.record)
