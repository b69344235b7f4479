"""The files in a report's folder: those that `compare` writes, and those that `marks` adds."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.marks import Earned, Mark, Place, as_text, earned_by, total_of
from project.lab.classroom.names import page_names
from project.lab.classroom.old_reports import RECORD
from project.lab.classroom.results import ClassResults
from project.lab.classroom.sheets import SHEET, sheet_rows
from project.lab.classroom.stored import STORE, Stored, as_json, stored_bytes
from project.lab.classroom.submissions import Learner
from project.lab.classroom.zipping import zip_bytes
from project.lab.views.class_report import BESIDE, FEEDBACK, class_report
from project.lab.views.csvfile import csv_bytes
from project.lab.views.feedback import learner_page, with_marks
from project.lab.views.saving import (
    kind_of_file,
    read_record,
    require_replaceable,
    save_folder,
    write_record,
)

FOLDERS = {FEEDBACK: "feedback", BESIDE: "learner"}  # each with its kind of page
FILES = {"report.html": "class report", "results.csv": "class results"}
TOTALS, GRADEBOOK, RETURN = "totals.csv", "gradebook.csv", "return.zip"


def _pages_in(folder: str, learners: Sequence[Learner]) -> list[str]:
    """In UTF-8 whatever the locale, which may be unable to spell a learner's name."""
    names = page_names(learner.label for learner in learners)
    return [f"{folder}/{os.fsdecode(name.encode())}" for name in names]


def require_room(out: Path, learners: Sequence[Learner] = ()) -> None:
    """Find out now, and not after checking the whole class."""
    written = read_record(out / RECORD)
    for folder in FOLDERS:
        require_replaceable(out / folder, None)  # A file of that name is in the way.
    pages = {page: kind for folder, kind in FOLDERS.items() for page in _pages_in(folder, learners)}
    for name, kind in (FILES | pages).items():
        if name not in written:
            require_replaceable(out / name, kind)
    for name in [*FILES, *pages, SHEET, *written.keys() & {TOTALS, GRADEBOOK, RETURN}]:
        with suppress(FileNotFoundError):
            (out / name).open("r+b").close()  # It may be read-only, or open in Excel.


def claim(out: Path) -> None:
    """Mark the folder as a report's. An earlier release's pages are listed with no digest."""
    digests = read_record(out / RECORD)
    if not digests:
        for folder, kind in FOLDERS.items():
            pages = [page for page in (out / folder).glob("*.html") if kind_of_file(page) == kind]
            digests |= {f"{folder}/{page.name}": "" for page in pages}
    write_record(out / RECORD, digests, {})


def report_files(
    results: ClassResults, reference: Submission, with_solutions: bool
) -> dict[str, bytes]:
    files = {"report.html": class_report(results, reference)}
    files["results.csv"] = csv_bytes(results.grid())
    for folder, shown in [(FEEDBACK, reference if with_solutions else None), (BESIDE, reference)]:
        pages = zip(_pages_in(folder, results.people), results.people, results.rows, strict=True)
        for name, learner, (_, verdicts) in pages:
            files[name] = learner_page(learner, verdicts, shown, private=folder == BESIDE)
    return files


def save_report(
    out: Path,
    files: dict[str, bytes],
    stored: Stored,
    results: ClassResults,
    marks: dict[Place, Mark],
) -> list[str]:
    """Marks that were on the pages stay on them. It gives the uploads that had to be removed."""
    written, earned = read_record(out / RECORD), earned_by(stored.lines, marks)
    files = files | {SHEET: csv_bytes(sheet_rows(stored.lines, marks))}
    if TOTALS in written:
        files[TOTALS] = _totals_csv(stored.learners, earned)

    entries, left = [], set()
    pages = _pages_in(FEEDBACK, stored.learners)
    for entry, page, (_, verdicts) in zip(stored.entries, pages, results.rows, strict=True):
        if entry.verdicts is not None and page == entry.page and (out / page).exists():
            left.add(page)
            del files[page]
        elif TOTALS in written:
            files[page] = with_marks(files[page], earned[entry.learner.label])
        entries.append(replace(entry, verdicts=list(map(as_json, verdicts)), page=page))
    files[STORE] = stored_bytes(replace(stored, entries=entries))
    save_folder(out / RECORD, files, left)
    return sorted(written.keys() & {GRADEBOOK, RETURN})


def save_marks(
    out: Path, stored: Stored, earned: dict[str, list[Earned]], more: dict[str, bytes]
) -> list[str]:
    """Write the totals and the marked pages, and `more`. It gives whom return.zip leaves out."""
    learners, pages = stored.learners, {}
    for name, learner in zip(_pages_in(FEEDBACK, learners), learners, strict=True):
        if not (out / name).exists():
            raise ValueError(f"{out / name} is gone; run compare again, which keeps the marks")
        pages[name] = with_marks((out / name).read_bytes(), earned[learner.label])

    names = [learner.reply_as for learner in learners]
    if not any(names):  # With no platform, every page goes in.
        names = page_names(learner.label for learner in learners)
    returned = {name: page for name, page in zip(names, pages.values(), strict=True) if name}
    files = {
        RETURN: zip_bytes(returned),
        TOTALS: _totals_csv(learners, earned),
        STORE: stored_bytes(stored),
    }
    written = read_record(out / RECORD)
    save_folder(out / RECORD, pages | files | more, leave=written.keys() - {GRADEBOOK})
    return [learner.label for learner, name in zip(learners, names, strict=True) if not name]


def _totals_csv(learners: Sequence[Learner], earned: dict[str, list[Earned]]) -> bytes:
    """A total is of the marks so far. It is never 0 while anything is unmarked."""
    rows = [["learner", "learner_id", "total", "out_of", "unmarked"]]
    for learner in learners:
        points, out_of, unmarked = total_of(earned[learner.label])
        total = as_text(points) if points or not unmarked else ""
        rows.append([learner.label, learner.id, total, as_text(out_of), " ".join(unmarked)])
    return csv_bytes(rows)
