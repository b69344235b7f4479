"""Time the lab beside a baseline in the same run. Trust the ratio more than the times.

Example: quay bench audit
"""

from contextlib import chdir
from tempfile import TemporaryDirectory

from project.lab.bench.commands import check, classroom, matrix, startup, written
from project.lab.bench.judges import crashtest, loop5, loop50, trial
from project.lab.bench.speed import audit, evaluator, scale
from project.lab.cli.options import Arguments, Parser, add_json
from project.lab.views.console import say_result
from project.lab.views.text import table

JUDGES = (trial, crashtest, loop5, loop50)
ALL = (audit, scale, startup, check, classroom, written, matrix, evaluator, *JUDGES)
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in ALL}


def configure(parser: Parser) -> None:
    text = "what to measure (default audit; some take a minute or two)"
    parser.add_argument("subject", nargs="?", default="audit", choices=BENCHMARKS, help=text)
    add_json(parser)
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    benchmark = BENCHMARKS[arguments.subject]
    with TemporaryDirectory(prefix="quay-") as folder, chdir(folder):
        timings = benchmark()
    baseline, *_, last = timings.values()
    rows = [
        (name, f"{time * 1000:,.3f}", f"{time / baseline:.2f}") for name, time in timings.items()
    ]
    text = f"{benchmark.__doc__}\n{table(['', 'ms', 'ratio'], rows)}"
    say_result({"seconds": timings, "ratio": last / baseline}, text, arguments.json)
