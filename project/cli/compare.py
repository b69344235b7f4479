"""Check a class's workbooks, and write results.csv and report.html.

Each PATH is a workbook, as a folder or a zip. A single PATH may hold many.
Learners' tests are run with your own permissions: this is no sandbox.

Example: quay compare submissions --out report
"""

from pathlib import Path

from project.classroom.results import ClassResults
from project.classroom.submissions import read_class, read_workbook
from project.cli.options import Arguments, Parser, add_count, add_timeout
from project.course.checking.check import SECONDS, check_all
from project.course.exercises import select
from project.places import SOLUTIONS
from project.views.class_report import class_report
from project.views.console import progress, say
from project.views.csvfile import csv_bytes
from project.views.text import table


def configure(parser: Parser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a folder or a zip")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    add_count(parser, "--module", None, "check only this module")
    add_timeout(parser, SECONDS, "the time limit for one run of a learner's tests")
    parser.set_defaults(run=run)


def run(arguments: Arguments) -> None:
    out: Path = arguments.out
    results = ClassResults(select(arguments.module), [])
    submissions = read_class(arguments.paths, ignore=out)
    out.mkdir(parents=True, exist_ok=True)
    checked = check_all(results.exercises, submissions, arguments.timeout)
    for submission, verdicts in zip(submissions, checked, strict=True):
        results.rows.append((submission, verdicts))
        note = f": {submission.problem}" if submission.problem else ""
        progress(len(results.rows), len(submissions), submission.name + note)
    (out / "report.html").write_bytes(class_report(results, read_workbook(SOLUTIONS)))
    (out / "results.csv").write_bytes(csv_bytes(results.grid()))

    say(f"Checked {results.readable} of {len(submissions)} submissions.")
    missed = [
        (exercise.id, results.count(exercise, "failed"), results.count(exercise, "not_started"))
        for exercise in results.most_missed()[:5]
    ]
    if missed:
        say(table(["most missed", "failed", "not started"], missed))
    say(f"Wrote {out / 'report.html'} and {out / 'results.csv'}")
