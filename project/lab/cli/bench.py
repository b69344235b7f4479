"""Time the lab beside a baseline in the same run. Trust the ratio more than the times.

Example: quay bench audit
"""

from project.lab.bench.speed import BENCHMARKS
from project.lab.cli.options import Arguments, Parser, add_json
from project.lab.views.console import say_result
from project.lab.views.text import table


def configure(parser: Parser) -> None:
    text = "what to measure (default audit; some take a minute or two)"
    parser.add_argument("subject", nargs="?", default="audit", choices=BENCHMARKS, help=text)
    add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    benchmark = BENCHMARKS[arguments.subject]
    timings = benchmark()
    baseline, *_, last = timings.values()
    rows = [
        (name, f"{time * 1000:,.3f}", f"{time / baseline:.2f}") for name, time in timings.items()
    ]
    text = f"{benchmark.__doc__}\n{table(['', 'ms', 'ratio'], rows)}"
    say_result({"seconds": timings, "ratio": last / baseline}, text, arguments.json)
