"""Check a whole class, and write a report, a marks sheet and a feedback page for each learner.

PATH is a course platform's download, zipped or not. It may instead be a folder that holds a folder
or an archive for each learner, or one learner's work. Give several for a class in sections.
A late file in DIR/late/ replaces that learner's file of the same name.
Learners' code is run with your own permissions: this is no sandbox.

Running it again keeps every mark, and checks only the work that has changed.

Example: quay compare submissions.zip --roster roster.csv --out report
"""

import argparse
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from project.lab.checker import answers
from project.lab.checker.checking.cache import Cache
from project.lab.checker.checking.check import SECONDS, check_all
from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom import late
from project.lab.classroom.download import Download, add_paths
from project.lab.classroom.learners import learners_of
from project.lab.classroom.likeness import likenesses
from project.lab.classroom.marks import carried_over
from project.lab.classroom.people import People, Person
from project.lab.classroom.record import RECORD, Learner, Record, line_of
from project.lab.classroom.roster import parse_roster
from project.lab.classroom.sheets import SHEET, read_sheets, sheets_in
from project.lab.classroom.tables import as_text
from project.lab.cli import options
from project.lab.places import QUAY, SOLUTIONS
from project.lab.views import report_folder
from project.lab.views.class_report import class_report, results_table, unread_files
from project.lab.views.console import progress, say, say_list
from project.lab.views.csvfile import csv_bytes
from project.lab.views.feedback import BESIDE, FEEDBACK, Result, learner_page
from project.lab.views.report_folder import GRADEBOOK, REPORT, RESULTS, RETURN, TOTALS, page_in
from project.lab.views.text import counted, paragraph
from project.support.textfiles import read_text
from project.support.writing import locked

# What --learner takes from the last run, unless it is given again.
REMEMBERED = ["roster", "roster_name", "roster_id", "zip_encoding"]
REMEMBERED += ["course", "module", "timeout", "with_solutions"]


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("paths", type=options.path_name, nargs="+", metavar="PATH", help="a folder or an archive")
    add("--out", required=True, type=options.path, metavar="DIR", help="where to write")
    text = "the platform's CSV, or one name a line"
    add("--roster", type=options.path, metavar="FILE", help=text)
    text = "the roster's column of names, by heading or number; repeat it for each part of a name"
    add("--roster-name", action="append", default=[], metavar="COLUMN", help=text)
    add("--roster-id", default="", metavar="COLUMN", help="the roster's column of IDs")
    text = "copy PATH to the late folder of the learner with this name or ID, and run as last time"
    add("--learner", metavar="WHO", help=text)
    text = "the code page of names in old Windows zips, such as cp866"
    add("--zip-encoding", type=_code_page, default="", metavar="NAME", help=text)
    add("--with-solutions", action="store_true", help="put the reference answers in feedback/")
    add("--fresh", action="store_true", help="run even the work that has not changed")
    options.add_modules(parser)
    options.add_course(parser)
    options.add_timeout(parser, SECONDS, "the time limit for one test")
    parser.set_defaults(run=run, timeout=None)


def _code_page(name: str) -> str:
    with suppress(LookupError, ValueError):
        if not name or b"a/b.md".decode(name) == "a/b.md":
            return name
    raise argparse.ArgumentTypeError(f"{name!r} is not a code page, such as cp850, cp866 or cp932")


def run(arguments: options.Arguments) -> None:
    out: Path = arguments.out
    paths = options.expanded(arguments.paths)
    for path in paths:  # A mistyped path must leave nothing behind.
        path.stat()
    if arguments.learner and not (out / RECORD).exists():
        raise ValueError("--learner adds to a report, so compare the class into this --out first")
    if not arguments.learner:
        paths = _without_reports(paths, out)
    with locked(out):
        _compare(paths, out, arguments)


def _without_reports(paths: list[Path], out: Path) -> list[Path]:
    """A report names the whole class, so it must not go into what one of them handed in."""
    is_inside = any(out.resolve().is_relative_to(path.resolve()) for path in paths)
    if is_inside and any(out.glob("[!.]*")) and not (out / REPORT_RECORD).exists():
        raise ValueError(f"{out} holds what may be a learner's work; choose a new --out")
    if rest := [path for path in paths if not (path / REPORT_RECORD).exists()]:
        return rest
    raise ValueError(f"{paths[0]} is a report; give the class's download, from outside it")


def _compare(paths: list[Path], out: Path, arguments: options.Arguments) -> None:
    earlier = report_folder.open_report(out)
    attempt: list[Path] = []
    if arguments.learner and earlier:
        attempt, paths = paths, _recall(earlier.given, arguments)
    course = options.course(arguments, despite_errors=True)
    exercises = course.select(arguments.module)
    if arguments.with_solutions and not SOLUTIONS.is_dir():
        raise ValueError("--with-solutions needs solutions/, which this copy of the lab lacks")
    modules = sorted({exercise.module for exercise in exercises})
    download = Download(course, modules, People(_roster(arguments)), arguments.zip_encoding)
    add_paths(download, paths, [out, arguments.roster or out])
    copies = {}  # They are written with the report, if all goes well.
    if attempt and earlier:
        copies = late.new_attempt(attempt, arguments.learner, out, earlier, download)
    late_files = late.late_files(out, copies)

    reference = answers.reference(course)
    rows = _check(learners_of(download, late_files), exercises, reference, arguments)
    lines = [
        line_of(e.id, course.points(e), row.submission, row.verdicts.get(e.id))
        for e in exercises
        for row in rows
    ]
    given = {"paths": paths} | {name: getattr(arguments, name) for name in REMEMBERED}
    learners = [row.learner for row in rows]
    record = Record(download.layout, learners, lines, given, late.sizes(late_files))
    marking = carried_over(read_sheets(sheets_in(out)), earlier or record, record)

    files = {
        REPORT: class_report(exercises, rows, download, reference),
        RESULTS: csv_bytes(results_table(exercises, rows)),
        SHEET: csv_bytes(marking.own_sheet()),
        RECORD: record.as_bytes(),
    }
    shown = reference if arguments.with_solutions else {}
    for row in rows:
        files[page_in(FEEDBACK, row.learner)] = learner_page(row, shown, private=False)
        files[page_in(BESIDE, row.learner)] = learner_page(row, reference, private=True)
    if TOTALS in report_folder.written_in(out) and not marking.errors:  # Pages keep their marks.
        files |= report_folder.marked_files(marking.totals, files)
    report_folder.save(out, files, copies, outdated=[FEEDBACK, BESIDE, TOTALS, GRADEBOOK, RETURN])

    _summarise(rows, download)
    say_list("Laid over the download", sorted({f"{late.LATE}/{parts[0]}" for parts in late_files}))
    points = as_text(sum(map(course.points, exercises)))
    say(f"Totals are out of {points}, from {counted(len(exercises), 'exercise')}.")
    say_list("No longer in the report", _gone(earlier or record, record))
    say_list("Marks that count for nothing in this report", [e.where for e in marking.uncounted])
    say_list("To correct before the marks can be added up", marking.errors)
    say(f"Wrote {out / REPORT} and {out / RESULTS}")
    say(f"Each learner's own page is in {out / FEEDBACK}")
    say(f"To give marks, fill in {out / SHEET}, then run: {QUAY} marks {options.quoted(str(out))}")


def _recall(given: dict[str, Any], arguments: options.Arguments) -> list[Path]:
    """Fill in the flags that were left out, and give the class's paths."""
    again = "run compare on the whole class once, and then add this attempt"
    if not given:
        raise ValueError(f"an earlier release wrote this report; {again}")
    for name in REMEMBERED:
        if given[name] and not getattr(arguments, name):
            is_a_path = name in ("roster", "course")
            setattr(arguments, name, Path(given[name]) if is_a_path else given[name])
    for path in [*given["paths"], arguments.roster, arguments.course]:
        if path and not os.path.exists(path):
            raise ValueError(f"the report was made from {path}, which is gone; {again}")
    return list(map(Path, given["paths"]))


def _roster(arguments: options.Arguments) -> list[Person]:
    file, names, id_ = arguments.roster, arguments.roster_name, arguments.roster_id
    if not file:
        if names or id_:
            raise ValueError("--roster-name and --roster-id need --roster")
        return []
    people = parse_roster(read_text(file), str(file), names, id_)
    say(paragraph(f"Roster: {len(people)} listed, from {people[0].name} to {people[-1].name}."))
    return people


def _gone(earlier: Record, record: Record) -> list[str]:
    """The learners and exercises that a forgotten path, --roster or --course has left out."""
    now = People(record.learners, record.layout)
    before = [x.label for x in earlier.learners if not (x.unmatched or now.find(x.name, x.id))]
    before += [line.exercise for line in earlier.lines]
    kept = {name for line in record.lines for name in (line.learner, line.exercise)}
    return [name for name in dict.fromkeys(before) if name not in kept]


def _check(
    everyone: list[tuple[Learner, Submission]],
    exercises: list[Exercise],
    reference: dict[str, str],
    arguments: options.Arguments,
) -> list[Result]:
    # A team's work is one piece of work, and no copy of itself.
    works = {x.team or x.label: replace(s, name=x.team or x.label) for x, s in everyone}
    alike = dict(zip(works, likenesses(exercises, list(works.values()), reference), strict=True))
    cache = Cache(arguments.out / ".cache", arguments.fresh)
    checked = check_all(exercises, [s for _, s in everyone], arguments.timeout or SECONDS, cache)
    rows = []
    for (learner, submission), verdicts in zip(everyone, checked, strict=True):
        by_id = {verdict.exercise.id: verdict for verdict in verdicts}
        rows.append(Result(learner, submission, by_id, alike[learner.team or learner.label]))
        problem = f": {learner.problem}" if learner.problem else ""
        progress(len(rows), len(everyone), learner.label + problem)
    return rows


def _summarise(rows: list[Result], download: Download) -> None:
    absent = [row.learner.label for row in rows if row.learner.is_absent]
    unmatched = [row.learner.label for row in rows if row.learner.unmatched]
    unread = [origin for origin, _, _ in unread_files(rows, download)]
    checked = sum(not row.learner.problem for row in rows)
    say(f"Checked {checked} of {len(rows) - len(absent)} submissions.")
    say(f"Layout: {download.layout}.")
    if absent:
        say(paragraph(f"On the roster, with no work: {', '.join(absent)}."))
    say_list("Not matched to the roster, and so kept out of any gradebook", unmatched)
    if unmatched:
        say("Correct the roster or the file's name, or give the file to compare --learner.")
    if not "".join(unmatched).isascii():
        say("For a garbled name, give --zip-encoding.")
    more = [f"and {len(unread) - 10} more (see the report)"] if unread[10:] else []
    say_list("Not read", unread[:10] + more)
