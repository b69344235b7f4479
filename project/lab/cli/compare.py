"""Check a class's work, and write a report, a spreadsheet and a feedback page for each learner.

PATH is a course platform's download, zipped or not, or a folder with a folder or an archive
for each learner. Several paths are a learner each. Learners' code is run with your own
permissions: this is no sandbox.

Running it again keeps every mark in marks.csv. Given only a part of the class, it updates
those learners alone.

Example: quay compare submissions.zip --roster roster.csv --out report
"""

import argparse
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from project.lab.checker import answers
from project.lab.checker.checking.check import SECONDS, check_all
from project.lab.checker.exercises import Exercise, Status
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.class_list import Person, parse_roster
from project.lab.classroom.collecting import Collection, collect, collect_attempt
from project.lab.classroom.likeness import likenesses
from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import lines_of
from project.lab.classroom.old_reports import require_no_learners_folder
from project.lab.classroom.results import ClassResults
from project.lab.classroom.roster import IN_DOUBT, NOTHING, UNMATCHED
from project.lab.classroom.sheets import SHEET
from project.lab.classroom.stored import Stored, read_stored, verdicts_of
from project.lab.classroom.updates import ADDED, OVERTAKEN
from project.lab.cli import options
from project.lab.places import QUAY, SOLUTIONS
from project.lab.views.class_report import FEEDBACK
from project.lab.views.console import progress, say, warn
from project.lab.views.marks_summary import name_all, name_the_doubtful, name_the_losses
from project.lab.views.report_folder import claim, report_files, require_room, save_report
from project.lab.views.text import paragraph, table
from project.support.textfiles import read_text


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
    text = "PATH is a new attempt by the report's learner who has this name or ID"
    add("--learner", metavar="WHO", help=text)
    text = "the code page of names in old Windows zips, such as cp866"
    add("--zip-encoding", type=_code_page, metavar="NAME", help=text)
    add("--with-solutions", action="store_true", help="put the reference answers in feedback/")
    options.add_modules(parser)
    options.add_course(parser)
    options.add_timeout(parser, SECONDS, "the time limit for one run of a learner's tests")
    parser.set_defaults(run=run)


def _code_page(name: str) -> str:
    with suppress(LookupError, ValueError):
        if b"a/b.md".decode(name) == "a/b.md":
            return name
    raise argparse.ArgumentTypeError(f"{name!r} is not a code page, such as cp850, cp866 or cp932")


def run(arguments: options.Arguments) -> None:
    out: Path = arguments.out
    course, modules = options.course(arguments, despite_errors=True), arguments.module or []
    course.select(modules)  # A mistyped module or path must leave nothing behind.
    if arguments.with_solutions and not SOLUTIONS.is_dir():
        raise ValueError("--with-solutions needs solutions/, which this copy of the lab lacks")
    reference = answers.reference(course)
    people, paths = _people(arguments), options.expanded(arguments.paths)
    for path in paths:
        path.stat()
    require_no_learners_folder(out, paths, course)
    require_room(out)
    earlier = read_stored(out, course)
    claim(out)
    given = Collection(paths, course, modules, people, arguments.zip_encoding or "")
    if arguments.learner:
        stored = collect_attempt(given, earlier, arguments.learner)
    else:
        stored = collect(given, earlier)
    require_room(out, stored.learners)
    Marking(stored).read(out / SHEET)  # If it cannot be read, say so before the long wait.

    if earlier and earlier.modules == stored.modules and earlier.points != stored.points:
        warn("The exercises or their points differ from the last run's. Is --course as it was?")
    warn(f"Layout: {stored.layout}")
    results = _check(stored, course.select(stored.modules), reference, arguments.timeout)
    files = report_files(results, reference, arguments.with_solutions)
    stored = replace(stored, lines=lines_of(results, stored.points))
    last_run = earlier.lines if earlier else []
    marking = Marking(stored, last_run)
    marks = marking.read(out / SHEET)  # Someone may have been marking meanwhile.
    removed = save_report(out, files, replace(stored, marks=marking.marks), results, marks)

    _summarise(results, stored)
    if marks:
        say(f"Rows of {SHEET} whose mark and comment are kept: {len(marks)}.")
    name_the_losses(last_run, stored.lines)
    name_the_doubtful(stored.lines, marks)
    name_all("In the sheet", marking.notices)
    name_all("Out of date, and so removed", removed)
    say(f"Wrote {out / 'report.html'} and {out / 'results.csv'}")
    say(f"Each learner's own page is in {out / FEEDBACK}")
    say(f"To give marks, fill in {out / SHEET}, then run: {QUAY} marks {options.quoted(str(out))}")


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


def _check(
    stored: Stored, exercises: list[Exercise], reference: Submission, seconds: float
) -> ClassResults:
    learners = stored.learners
    verdicts = {entry.learner.label: verdicts_of(entry, exercises) for entry in stored.entries}
    new = [entry.learner for entry in stored.entries if entry.verdicts is None]
    checked = check_all(exercises, [learner.submission for learner in new], seconds)
    for done, (learner, own) in enumerate(zip(new, checked, strict=True), start=1):
        verdicts[learner.label] = own
        problem = learner.submission.problem
        progress(done, len(new), f"{learner.label}: {problem}" if problem else learner.label)

    labelled = [replace(learner.submission, name=learner.label) for learner in learners]
    alike = likenesses(exercises, labelled, reference)
    learners = [replace(x, alike=like) for x, like in zip(learners, alike, strict=True)]
    rows = [(learner.submission, verdicts[learner.label]) for learner in learners]
    return ClassResults(exercises, rows, learners, stored.layout, stored.unused)


def _summarise(results: ClassResults, stored: Stored) -> None:
    new = [entry.learner for entry in stored.entries if entry.verdicts is None]
    if kept := len(stored.entries) - len(new):
        say(paragraph(f"Updated {', '.join(learner.label for learner in new) or 'no one'}."))
        say(f"Left as they were: {kept}; a new --out starts afresh. In the whole report:")
    problems = Counter(submission.problem for submission, _ in results.rows)
    absent = problems[NOTHING]
    handed_in = len(results.rows) - absent - problems[UNMATCHED]
    say(f"Checked {results.readable} of {handed_in} submissions.")
    say(f"Layout: {results.layout}.")
    if absent:
        say(f"On the roster with nothing handed in: {absent}.")
    for learner in new:
        for note in learner.notes:
            if note.startswith((*IN_DOUBT, ADDED, OVERTAKEN)):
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
