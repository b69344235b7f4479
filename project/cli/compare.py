"""Check a class's work, and write a report, a spreadsheet and a feedback page for each learner.

PATH is a course platform's download, zipped or not, or a folder with a folder or an archive
for each learner. Several paths are a learner each. Learners' code is run with your own
permissions: this is no sandbox.

Example: quay compare submissions.zip --roster roster.csv --out report
"""

import argparse
import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from project.classroom.class_list import Person, parse_roster
from project.classroom.likeness import likenesses
from project.classroom.names import page_names
from project.classroom.old_reports import RECORD, require_no_learners_folder
from project.classroom.results import ClassResults
from project.classroom.roster import NOTHING, UNMATCHED, apply_roster
from project.classroom.submissions import Download, read_download
from project.cli import options
from project.course.checking.check import SECONDS, check_all
from project.course.exercises import Exercise, Status, select_modules
from project.course.intake.workbook import Submission, read_workbook
from project.support.places import SOLUTIONS
from project.support.textfiles import read_text
from project.views.class_report import BESIDE, FEEDBACK, class_report
from project.views.console import progress, say, warn
from project.views.csvfile import csv_bytes
from project.views.feedback import learner_page
from project.views.saving import (
    kind_of_file,
    read_record,
    require_replaceable,
    save_folder,
    write_record,
)
from project.views.text import paragraph, table

FOLDERS = {FEEDBACK: "feedback", BESIDE: "learner"}  # each with its kind of page
FILES = {"report.html": "class report", "results.csv": "class results"}


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("paths", type=options.path_name, nargs="+", metavar="PATH", help="a folder or an archive")
    add("--out", required=True, type=options.path, metavar="DIR", help="where to write")
    add(
        "--roster", type=options.path, metavar="FILE", help="the platform's CSV, or one name a line"
    )
    text = "the roster's column of names, by heading or number; repeat it for each part of a name"
    add("--roster-name", action="append", default=[], metavar="COLUMN", help=text)
    add("--roster-id", default="", metavar="COLUMN", help="the roster's column of IDs")
    text = "the code page of names in old Windows zips, such as cp866"
    add("--zip-encoding", type=_code_page, metavar="NAME", help=text)
    add("--with-solutions", action="store_true", help="put the reference answers in feedback/")
    options.add_modules(parser)
    options.add_timeout(parser, SECONDS, "the time limit for one run of a learner's tests")
    parser.set_defaults(run=run)


def _code_page(name: str) -> str:
    with suppress(LookupError, ValueError):
        if b"a/b.md".decode(name) == "a/b.md":
            return name
    raise argparse.ArgumentTypeError(f"{name!r} is not a code page, such as cp850, cp866 or cp932")


def run(arguments: options.Arguments) -> None:
    out: Path = arguments.out
    exercises = select_modules(arguments.module)
    if arguments.with_solutions and not SOLUTIONS.is_dir():
        raise ValueError("--with-solutions needs solutions/, which this copy of the lab lacks")
    reference = read_workbook(SOLUTIONS) if SOLUTIONS.is_dir() else Submission("reference")
    people, paths = _people(arguments), options.expanded(arguments.paths)
    for path in paths:
        path.stat()  # A mistyped path must leave nothing behind.
    require_no_learners_folder(out, paths)
    _require_room(out, FILES)
    _claim(out)
    download = read_download(paths, zip_encoding=arguments.zip_encoding or "")
    if people:
        download.learners = apply_roster(download.learners, people, download.unused)
    # In UTF-8 whatever the locale, which may be unable to spell a learner's name.
    names = [os.fsdecode(name.encode()) for name in page_names(x.label for x in download.learners)]
    _require_room(out, {f"{f}/{name}": kind for f, kind in FOLDERS.items() for name in names})

    warn(f"Layout: {download.layout}")
    results = _check(download, exercises, reference, arguments.timeout)
    files = {"report.html": class_report(results, reference)}
    files["results.csv"] = csv_bytes(results.grid())
    shown = reference if arguments.with_solutions else None
    for name, learner, (_, verdicts) in zip(names, results.learners, results.rows, strict=True):
        files[f"feedback/{name}"] = learner_page(learner, verdicts, shown)
        files[f"{BESIDE}/{name}"] = learner_page(learner, verdicts, reference, private=True)
    save_folder(out / RECORD, files)
    _summarise(results, out)


def _people(arguments: options.Arguments) -> list[Person]:
    file, names, id_ = arguments.roster, arguments.roster_name, arguments.roster_id
    if not file:
        if names or id_:
            raise ValueError("--roster-name and --roster-id need --roster")
        return []
    people, how = parse_roster(read_text(file), str(file), names, id_)
    say(
        paragraph(
            f"Roster: {len(people)} listed, from {people[0].name} to {people[-1].name}; {how}."
        )
    )
    return people


def _require_room(out: Path, kinds: dict[str, str]) -> None:
    """Find out now, and not after checking the whole class."""
    written = read_record(out / RECORD)
    for name, kind in kinds.items():
        if name not in written:
            require_replaceable(out / name, kind)
        with suppress(FileNotFoundError):
            (out / name).open("r+b").close()  # It may be read-only, or open in Excel.


def _claim(out: Path) -> None:
    """Mark the folder as a report's. An earlier release's pages are listed with no digest."""
    digests = read_record(out / RECORD)
    if not digests:
        for folder, kind in FOLDERS.items():
            pages = [page for page in (out / folder).glob("*.html") if kind_of_file(page) == kind]
            digests |= {f"{folder}/{page.name}": "" for page in pages}
    write_record(out / RECORD, digests, {})


def _check(
    download: Download, exercises: list[Exercise], reference: Submission, seconds: float
) -> ClassResults:
    results = ClassResults(exercises, [], [], download.layout, download.unused)
    submissions = [learner.submission for learner in download.learners]
    labelled = [replace(learner.submission, name=learner.label) for learner in download.learners]
    alike = likenesses(exercises, labelled, reference)
    checked = check_all(exercises, submissions, seconds)
    for learner, like, verdicts in zip(download.learners, alike, checked, strict=True):
        submission = learner.submission
        results.rows.append((submission, verdicts))
        results.learners.append(replace(learner, alike=like))
        note = f": {submission.problem}" if submission.problem else ""
        progress(len(results.rows), len(submissions), learner.label + note)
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
                say(paragraph(f"{learner.label}: {note}"))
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
