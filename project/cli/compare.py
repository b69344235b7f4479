"""Check a class's work, and write a report, a spreadsheet and a feedback page for each learner.

PATH is a course platform's download, zipped or not, or a folder with a folder or an archive
for each learner. Several paths are a learner each. Learners' code is run with your own
permissions: this is no sandbox.

Example: quay compare submissions.zip --roster roster.csv --out report
"""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from project.classroom.likeness import likenesses
from project.classroom.results import ClassResults
from project.classroom.roster import NOTHING, UNMATCHED, apply_roster, parse_roster
from project.classroom.submissions import Download, read_download
from project.cli import options
from project.course.checking.check import SECONDS, check_all
from project.course.exercises import Exercise, Status, select_modules
from project.course.intake.workbook import Submission, read_workbook
from project.support.places import SOLUTIONS
from project.support.textfiles import read_text
from project.views.class_report import BESIDE, class_report
from project.views.console import progress, say, warn
from project.views.csvfile import csv_bytes
from project.views.feedback import learner_page, page_names
from project.views.saving import kind_of_file, require_replaceable
from project.views.text import paragraph, table

FOLDERS = {"feedback": "feedback", BESIDE: "learner"}  # each with its kind of page


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("paths", type=options.path_name, nargs="+", metavar="PATH", help="a folder or an archive")
    add("--out", required=True, type=options.path, metavar="DIR", help="where to write")
    add(
        "--roster", type=options.path, metavar="FILE", help="the platform's CSV, or one name a line"
    )
    add("--with-solutions", action="store_true", help="put the reference answers in feedback/")
    options.add_modules(parser)
    options.add_timeout(parser, SECONDS, "the time limit for one run of a learner's tests")
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> None:
    out: Path = arguments.out
    exercises = select_modules(arguments.module)
    if arguments.with_solutions and not SOLUTIONS.is_dir():
        raise ValueError("--with-solutions needs solutions/, which this copy of the lab lacks")
    reference = read_workbook(SOLUTIONS) if SOLUTIONS.is_dir() else Submission("reference")
    download = read_download(options.expanded(arguments.paths), ignore=out)
    if arguments.roster:
        people = parse_roster(read_text(arguments.roster), str(arguments.roster))
        download.learners = apply_roster(download.learners, people, download.unused)
    # In UTF-8 whatever the locale, which may be unable to spell a learner's name.
    names = [os.fsdecode(name.encode()) for name in page_names(download.learners)]
    _require_room(out, names)

    warn(f"Layout: {download.layout}")
    results = _check(download, exercises, reference, arguments.timeout)
    (out / "report.html").write_bytes(class_report(results, reference))
    (out / "results.csv").write_bytes(csv_bytes(results.grid()))
    for folder, kind in FOLDERS.items():
        for old in (out / folder).glob("*.html"):  # Nobody may be handed a page from an old run.
            if kind_of_file(old) == kind:
                old.unlink()
    shown = reference if arguments.with_solutions else None
    for name, learner, (_, verdicts) in zip(names, results.learners, results.rows, strict=True):
        (out / "feedback" / name).write_bytes(learner_page(learner, verdicts, shown))
        (out / BESIDE / name).write_bytes(learner_page(learner, verdicts, reference, private=True))
    _summarise(results, out)


def _require_room(out: Path, names: list[str]) -> None:
    """Find out now, and not after checking the whole class."""
    require_replaceable(out / "report.html", "class report")
    require_replaceable(out / "results.csv", "class results")
    for folder, kind in FOLDERS.items():
        for name in names:
            require_replaceable(out / folder / name, kind)


def _check(
    download: Download, exercises: list[Exercise], reference: Submission, seconds: float
) -> ClassResults:
    results = ClassResults(exercises, [], [], download.layout, download.unused)
    submissions = [learner.submission for learner in download.learners]
    alike = likenesses(exercises, submissions, reference)
    checked = check_all(exercises, submissions, seconds)
    for learner, notes, verdicts in zip(download.learners, alike, checked, strict=True):
        submission = learner.submission
        results.rows.append((submission, verdicts))
        results.learners.append(replace(learner, notes=learner.notes + notes))
        note = f": {submission.problem}" if submission.problem else ""
        progress(len(results.rows), len(submissions), submission.name + note)
    return results


def _summarise(results: ClassResults, out: Path) -> None:
    problems = Counter(submission.problem for submission, _ in results.rows)
    absent = problems[NOTHING]
    handed_in = len(results.rows) - absent - problems[UNMATCHED]
    say(f"Checked {results.readable} of {handed_in} submissions.")
    say(f"Layout: {results.layout}.")
    if absent:
        say(f"On the roster with nothing handed in: {absent}.")
    for learner in results.learners:
        for note in learner.notes:
            if note.startswith(("Doubtful", "Not on")):
                say(paragraph(f"{learner.submission.name}: {note}"))
    if unused := results.overlooked():
        more = f", and {len(unused) - 10} more (see the report)" if unused[10:] else ""
        say(paragraph(f"Not used: {', '.join(file.origin for file in unused[:10])}{more}"))
    missed = [
        (e.id, results.count(e, Status.FAILED), results.count(e, Status.NOT_STARTED))
        for e in results.most_missed()[:5]
    ]
    if missed:
        say(table(["most missed", "failed", "not started"], missed))
    say(f"Wrote {out / 'report.html'} and {out / 'results.csv'}")
    say(f"Each learner's own page is in {out / 'feedback'}")
