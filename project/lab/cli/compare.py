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
from project.lab.checker.exercises import Course, Exercise
from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom import late
from project.lab.classroom.download import Download, add_paths
from project.lab.classroom.learners import Learner, learners_of, work_by_learner
from project.lab.classroom.likeness import likenesses
from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import as_text, by_learner, line_of
from project.lab.classroom.people import People, Person
from project.lab.classroom.record import RECORD, Record
from project.lab.classroom.results import ClassResults, Result
from project.lab.classroom.roster import parse_roster
from project.lab.classroom.sheets import SHEET, read_sheets, sheet_rows, sheets_in
from project.lab.cli import options
from project.lab.places import QUAY, SOLUTIONS
from project.lab.views import report_folder
from project.lab.views.class_report import FEEDBACK
from project.lab.views.console import progress, say
from project.lab.views.csvfile import csv_bytes
from project.lab.views.marks_summary import listed, name_all, name_the_doubtful
from project.lab.views.report_folder import GRADEBOOK, RETURN, TOTALS
from project.lab.views.saving import save_folder
from project.lab.views.text import counted, paragraph
from project.support.textfiles import read_text
from project.support.writing import locked

# What --learner takes from the last run, unless it is given again.
REMEMBERED = ["roster", "roster_name", "roster_id", "zip_encoding"]
REMEMBERED += ["course", "module", "timeout", "with_solutions"]

Class = list[tuple[Learner, Submission]]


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
    options.add_timeout(parser, SECONDS, "the time limit for one run of a learner's tests")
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
    is_new = not out.exists()
    try:
        with locked(out):
            _compare(paths, out, arguments)
    finally:
        if is_new and out.is_dir() and not os.listdir(out):
            out.rmdir()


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
    download, everyone, copies = _collect(paths, attempt, course, arguments)
    learners = [learner for learner, _ in everyone]
    report_folder.require_room(out, learners)
    lines = [line_of(e.id, 0, submission, None) for e in exercises for _, submission in everyone]
    _marking(out, Record(download.layout, learners, lines), earlier)  # before the long wait

    reference = answers.reference(course)
    rows = _check(everyone, exercises, reference, arguments)
    results = ClassResults(exercises, rows, download.layout, download.unused)
    lines = [
        line_of(e.id, course.points(e), row.submission, row.verdicts.get(e.id))
        for e in exercises
        for row in rows
    ]
    sizes = late.sizes(late.late_files(out) | late.as_tree(copies))
    given = {"paths": paths} | {name: getattr(arguments, name) for name in REMEMBERED}
    record = Record(download.layout, learners, lines, given, sizes)
    marking = _marking(out, record, earlier)  # Someone may have been marking meanwhile.

    written = report_folder.written_in(out)
    files = report_folder.report_files(results, reference, arguments.with_solutions)
    if TOTALS in written and not marking.errors:  # Marks that were on the pages stay on them.
        files |= report_folder.marked_files(learners, files, by_learner(marking.earned))
    files[SHEET] = csv_bytes(sheet_rows(record, marking.typed, marking.uncounted))
    files[RECORD] = record.as_bytes()
    stale = written - files.keys()
    save_folder(out / REPORT_RECORD, files, stale, copies)

    _summarise(results)
    points = as_text(sum(map(course.points, exercises)))
    say(f"Totals are out of {points}, from {counted(len(exercises), 'exercise')}.")
    if gone := earlier and _gone(earlier, record):
        say(paragraph(f"No longer in the report: {', '.join(gone)}."))
    name_the_doubtful(marking)
    name_all("To correct before the marks can be added up", marking.errors)
    name_all("Out of date, and so removed", sorted(stale & {TOTALS, GRADEBOOK, RETURN}))
    say(f"Wrote {out / 'report.html'} and {out / 'results.csv'}")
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


def _collect(
    paths: list[Path], attempt: list[Path], course: Course, arguments: options.Arguments
) -> tuple[Download, Class, dict[str, bytes]]:
    """The class, and the copies of a new attempt, which are written only if all goes well."""
    modules = sorted({exercise.module for exercise in course.select(arguments.module)})
    download = Download(course, modules, People(_roster(arguments)), arguments.zip_encoding)
    add_paths(download, paths, [path for path in (arguments.out, arguments.roster) if path])
    work = work_by_learner(download)
    late.lay_over(work, late.late_files(arguments.out), download)
    copies = late.new_attempt(attempt, arguments.learner, work, download) if attempt else {}
    late.lay_over(work, late.as_tree(copies), download)
    return download, learners_of(work, download), copies


def _roster(arguments: options.Arguments) -> list[Person]:
    file, names, id_ = arguments.roster, arguments.roster_name, arguments.roster_id
    if not file:
        if names or id_:
            raise ValueError("--roster-name and --roster-id need --roster")
        return []
    people = parse_roster(read_text(file), str(file), names, id_)
    say(paragraph(f"Roster: {len(people)} listed, from {people[0].name} to {people[-1].name}."))
    return people


def _marking(out: Path, record: Record, earlier: Record | None) -> Marking:
    """A run that would drop someone who has marks, or all of their work, is refused."""
    entries = read_sheets(sheets_in(out))
    before = Marking(earlier or record, entries)
    for line in earlier.lines if earlier else []:
        for entry in before.typed[line.place]:
            entry.cells["work"] = entry.cells["work"] or line.work  # if that column was deleted
    marking = Marking(record, entries)
    lost = [entry for where, entry in before.on_work.items() if where not in marking.on_work]
    if dropped := {entry.cells["learner"]: entry for entry in lost + marking.strangers}:
        names = [f"{label} ({entry.where})" for label, entry in dropped.items()]
        raise ValueError(
            listed("nothing was written, since this would drop learners who have marks", names)
            + "\nGive the whole class and its roster, or use --learner for one attempt. If they"
            " have left or have another name now, change their rows in those sheets."
        )
    return marking


def _gone(earlier: Record, record: Record) -> list[str]:
    """The learners and exercises that a forgotten path, --roster or --course would leave out."""
    now = People([learner.person for learner in record.learners], record.layout)
    before = [x.label for x in earlier.learners if not (x.unmatched or now.find(x.name, x.id))]
    before += [line.exercise for line in earlier.lines]
    kept = {name for line in record.lines for name in line.place}
    return [name for name in dict.fromkeys(before) if name not in kept]


def _check(
    everyone: Class, exercises: list[Exercise], reference: Submission, arguments: options.Arguments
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
        progress(
            len(rows), len(everyone), ": ".join(filter(None, [learner.label, learner.problem]))
        )
    return rows


def _summarise(results: ClassResults) -> None:
    learners = [row.learner for row in results.rows]
    absent = [learner.label for learner in learners if learner.is_absent]
    say(f"Checked {results.readable} of {len(learners) - len(absent)} submissions.")
    say(f"Layout: {results.layout}.")
    if absent:
        say(paragraph(f"On the roster, with no work: {', '.join(absent)}."))
    if unmatched := [learner.label for learner in learners if learner.unmatched]:
        name_all("Not matched to the roster, and so kept out of any gradebook", unmatched)
        advice = "Correct the roster or the file's name, or give the file to compare --learner."
        is_ascii = "".join(unmatched).isascii()
        say(paragraph(advice + ("" if is_ascii else " For a garbled name, give --zip-encoding.")))
    origins = (origin for row in results.rows for origin in row.submission.origins.values())
    folders = {"/".join(o.split("/")[:2]) for o in origins if o.startswith(f"{late.LATE}/")}
    name_all("Laid over the download", sorted(folders))
    if unread := results.overlooked():
        more = f", and {len(unread) - 10} more (see the report)" if unread[10:] else ""
        say(paragraph(f"Not read: {', '.join(file.origin for file in unread[:10])}{more}"))
