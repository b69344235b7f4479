"""The files in a report's folder: those that `compare` writes, and those that `marks` adds."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.learners import Learner
from project.lab.classroom.marks import Earned, as_text, total_of
from project.lab.classroom.migration import migrate
from project.lab.classroom.names import page_names
from project.lab.classroom.record import FORMAT, RECORD, Record, record_in
from project.lab.classroom.results import ClassResults
from project.lab.classroom.sheets import SHEET
from project.lab.classroom.zipping import zip_bytes
from project.lab.views.class_report import BESIDE, FEEDBACK, class_report, results_rows
from project.lab.views.console import warn
from project.lab.views.csvfile import csv_bytes
from project.lab.views.feedback import learner_page, with_marks
from project.lab.views.saving import kind_of_file, read_record, require_replaceable, save_folder

FOLDERS = {FEEDBACK: "feedback", BESIDE: "learner"}  # each with its kind of page
FILES = {"report.html": "class report", "results.csv": "class results"}
TOTALS, GRADEBOOK, RETURN = "totals.csv", "gradebook.csv", "return.zip"

Marks = dict[str, list[Earned]]  # by learner


def open_report(out: Path) -> Record | None:
    """What the last `compare` found. A report in format 1 is brought up to date first."""
    read_record(out / REPORT_RECORD)  # It refuses a newer release's.
    if not (out / RECORD).exists():
        return None
    try:
        stored = json.loads((out / RECORD).read_bytes())
        if stored["format"] == FORMAT:
            return record_in(stored)
        if stored["format"] > FORMAT:
            raise ValueError(f"{out} holds a newer release's report; use that, or a new --out")
        record, sheets, attempts = migrate(stored, out)
    except (json.JSONDecodeError, UnicodeError, LookupError, TypeError):
        why = "Remove it and run compare again, which keeps every mark"
        raise ValueError(f"{out / RECORD} is damaged. {why}") from None
    theirs = attempts | {name: csv_bytes(rows) for name, rows in sheets.items()}
    theirs["format-1.json"] = (out / RECORD).read_bytes()
    save_folder(out / REPORT_RECORD, {RECORD: record.as_bytes()}, [], theirs)
    warn(f"Upgraded {out}. Markers' marks are now in markers/, and late attempts in late/.")
    return record


def pages_in(folder: str, learners: Sequence[Learner]) -> list[str]:
    """In UTF-8 whatever the locale, which may be unable to spell a learner's name."""
    names = page_names(learner.label for learner in learners)
    return [f"{folder}/{os.fsdecode(name.encode())}" for name in names]


def written_in(out: Path) -> set[str]:
    """The last run's pages and totals. With no record of them, pages are known by their kind."""
    if listed := read_record(out / REPORT_RECORD):
        return {n for n in listed if n.partition("/")[0] in (*FOLDERS, TOTALS, GRADEBOOK, RETURN)}
    pages = [(page, kind) for name, kind in FOLDERS.items() for page in (out / name).glob("*.html")]
    return {f"{p.parent.name}/{p.name}" for p, kind in pages if kind_of_file(p) == kind}


def require_room(out: Path, learners: Sequence[Learner]) -> None:
    """Find out now, and not after checking the whole class."""
    written = read_record(out / REPORT_RECORD)
    for folder in FOLDERS:
        require_replaceable(out / folder, None)  # A file of that name is in the way.
    pages = {page: kind for folder, kind in FOLDERS.items() for page in pages_in(folder, learners)}
    for name, kind in (FILES | pages).items():
        if name not in written:
            require_replaceable(out / name, kind)
    for name in [*FILES, *pages, SHEET, *written.keys() & {TOTALS, GRADEBOOK, RETURN}]:
        with suppress(FileNotFoundError):
            (out / name).open("r+b").close()  # It may be read-only, or open in Excel.


def report_files(
    results: ClassResults, reference: Submission, with_solutions: bool
) -> dict[str, bytes]:
    files = {"report.html": class_report(results, reference)}
    files["results.csv"] = csv_bytes(results_rows(results))
    learners = [row.learner for row in results.rows]
    for folder, shown in [(FEEDBACK, reference if with_solutions else None), (BESIDE, reference)]:
        for name, row in zip(pages_in(folder, learners), results.rows, strict=True):
            files[name] = learner_page(row, shown, private=folder == BESIDE)
    return files


def marked_files(
    learners: Sequence[Learner], pages: dict[str, bytes], marks: Marks
) -> dict[str, bytes]:
    """The totals, and each page with its marks. A total is never 0 while anything is unmarked."""
    files, rows = {}, [["learner", "learner_id", "total", "out_of", "unmarked", "late"]]
    for learner, name in zip(learners, pages_in(FEEDBACK, learners), strict=True):
        files[name] = with_marks(pages[name], marks[learner.label])
        points, out_of, unmarked = total_of(marks[learner.label])
        figures = [as_text(points) if points or not unmarked else "", as_text(out_of)]
        rows.append([learner.label, learner.id, *figures, " ".join(unmarked), learner.late])
    return files | {TOTALS: csv_bytes(rows)}


def return_zip(
    learners: Sequence[Learner], pages: dict[str, bytes], marks: Marks
) -> tuple[bytes, list[str]]:
    """The pages under the names that the platform matches, and whom that leaves out."""
    names = [learner.reply_as for learner in learners]
    if not any(names):  # With no platform, every page goes in.
        names = page_names(learner.label for learner in learners)
    readers = defaultdict(list)
    for name, learner, page in zip(names, learners, pages_in(FEEDBACK, learners), strict=True):
        readers[name].append((learner.label, pages[page]))
    files = {}
    left_out = [f"{label}: they have no upload to answer" for label, _ in readers.pop("", [])]
    for name, team in readers.items():
        if len({tuple((e.points, e.comment) for e in marks[label]) for label, _ in team}) > 1:
            left_out += [
                f"{label}: their team gets one page, but its marks differ" for label, _ in team
            ]
        else:
            _, html = team[0]
            files[name] = zip_bytes({"feedback.html": html}) if name.endswith(".zip") else html
    return zip_bytes(files), left_out
