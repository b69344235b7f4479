"""The files in a report's folder: those that `compare` writes, and those that `marks` adds."""

import json
import os
from collections import defaultdict
from pathlib import Path

from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.classroom.marks import Total
from project.lab.classroom.migration import migrate
from project.lab.classroom.record import FORMAT, RECORD, Learner, Record, record_in
from project.lab.classroom.sheets import table_of
from project.lab.classroom.tables import as_text
from project.lab.classroom.zipping import zip_bytes
from project.lab.views.console import warn
from project.lab.views.csvfile import csv_bytes
from project.lab.views.feedback import BESIDE, FEEDBACK, with_marks
from project.lab.views.saving import read_record, require_replaceable, save_folder

REPORT, RESULTS = "report.html", "results.csv"
TOTALS, GRADEBOOK, RETURN = "totals.csv", "gradebook.csv", "return.zip"
KINDS = {REPORT: "class report", RESULTS: "class results", FEEDBACK: None, BESIDE: None}


def open_report(out: Path) -> Record | None:
    """What the last `compare` found. A report in format 1 is brought up to date first."""
    written = read_record(out / REPORT_RECORD)  # It refuses a newer release's.
    for name in KINDS.keys() - written.keys():  # A person's own file may be in the way.
        require_replaceable(out / name, KINDS[name])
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
    theirs = attempts | {name: csv_bytes(table_of(rows)) for name, rows in sheets.items()}
    theirs["format-1.json"] = (out / RECORD).read_bytes()
    save_folder(out / REPORT_RECORD, {RECORD: record.as_bytes()}, [], theirs)
    warn(f"Upgraded {out}. Markers' marks are now in markers/, and late attempts in late/.")
    return record


def page_in(folder: str, learner: Learner) -> str:
    """In UTF-8 whatever the locale, which may be unable to spell a learner's name."""
    return os.fsdecode(f"{folder}/{learner.page}".encode())


def written_in(out: Path) -> set[str]:
    """The last run's pages and totals."""
    ours = (FEEDBACK, BESIDE, TOTALS, GRADEBOOK, RETURN)
    return {name for name in read_record(out / REPORT_RECORD) if name.partition("/")[0] in ours}


def marked_files(totals: list[Total], pages: dict[str, bytes]) -> dict[str, bytes]:
    """The totals, and each page with its marks. A total is never 0 while anything is unmarked."""
    files, rows = {}, [["learner", "learner_id", "total", "out_of", "unmarked", "late"]]
    for total in totals:
        learner, name = total.learner, page_in(FEEDBACK, total.learner)
        files[name] = with_marks(pages[name], total)
        points = as_text(total.points) if total.points or not total.unmarked else ""
        figures = [points, as_text(total.out_of), " ".join(total.unmarked)]
        rows.append([learner.label, learner.id, *figures, learner.late])
    return files | {TOTALS: csv_bytes(rows)}


def return_zip(totals: list[Total], pages: dict[str, bytes]) -> tuple[bytes, list[str]]:
    """The pages under the names that the platform matches, and whom that leaves out."""
    has_a_platform = any(total.learner.reply_as for total in totals)
    readers = defaultdict(list)
    for total in totals:
        readers[total.learner.reply_as if has_a_platform else total.learner.page].append(total)
    files, left_out = {}, []
    for name, team in readers.items():
        marks = {tuple((each.points, each.comment) for each in total.earned) for total in team}
        if name and len(marks) == 1:
            html = pages[page_in(FEEDBACK, team[0].learner)]
            files[name] = zip_bytes({"feedback.html": html}) if name.endswith(".zip") else html
        else:
            why = "their team has one page, but its marks differ" if name else "they have no upload"
            left_out += [f"{total.learner.label}: {why}" for total in team]
    return zip_bytes(files), left_out
