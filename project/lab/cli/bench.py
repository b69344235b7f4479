"""Time the lab beside a baseline in the same run. Trust the ratio more than the times.

Example: quay bench audit
"""

from project.lab.bench.speed import BENCHMARKS
from project.lab.cli.options import Arguments, Parser, add_json
from project.lab.views.console import say, say_json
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
    if arguments.json:
        say_json({"seconds": timings, "ratio": last / baseline})
        return
    rows = [
        (name, f"{time * 1000:,.3f}", f"{time / baseline:.2f}") for name, time in timings.items()
    ]
    say(f"{benchmark.__doc__}\n{table(['', 'ms', 'ratio'], rows)}")
