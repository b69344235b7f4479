"""Add up a report's marks, and put them and the comments on the feedback pages.

It reads DIR/marks.csv and any markers' copies of it, and runs no learner's code.
It writes totals.csv, and return.zip for a platform's bulk upload of feedback.

Example: quay marks report --gradebook export.csv --column "Lab 1"
"""

from dataclasses import replace
from pathlib import Path

from project.lab.classroom.gradebook import fill_gradebook
from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import Mark, Place, earned_by, listed, place_of, slip_in, total_of
from project.lab.classroom.sheets import SHEET, sheet_rows
from project.lab.classroom.stored import Stored, read_stored
from project.lab.cli import options
from project.lab.views.class_report import FEEDBACK
from project.lab.views.console import say
from project.lab.views.csvfile import csv_bytes
from project.lab.views.marks_summary import name_all, name_the_doubtful, name_the_unmarked
from project.lab.views.report_folder import GRADEBOOK, RETURN, TOTALS, save_marks
from project.lab.views.text import counted


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("folder", type=options.path, metavar="DIR", help="what compare wrote, as its --out")
    add("sheets", type=options.path_name, nargs="*", metavar="SHEET", help="a marker's marks.csv")
    text = "Canvas's gradebook export, or Moodle's grading worksheet"
    add("--gradebook", type=options.path, metavar="FILE", help=text)
    add("--column", metavar="NAME", help="the gradebook's column to fill, such as Grade")
    text = "count whatever has no mark as 0, as for those who handed in nothing"
    add("--unmarked-as-zero", action="store_true", help=text)
    parser.set_defaults(run=run)


def run(arguments: options.Arguments) -> None:
    folder: Path = arguments.folder
    if bool(arguments.gradebook) != bool(arguments.column):
        raise ValueError("--gradebook and --column go together")
    stored = read_stored(folder)
    if stored is None:
        raise ValueError(f"{folder} holds no report to mark; give the --out folder of compare")
    own = folder / SHEET
    sheets = [
        path for path in options.expanded(arguments.sheets) if path.resolve() != own.resolve()
    ]
    marking = Marking(stored)
    marks = marking.read(own, sheets)
    _require_no_slips(marking, marks, stored)

    earned = earned_by(stored.lines, marks, 0 if arguments.unmarked_as_zero else None)
    totals = [(learner, total_of(earned[learner.label])) for learner in stored.learners]
    book = arguments.gradebook and fill_gradebook(arguments.gradebook, arguments.column, totals)
    files = {GRADEBOOK: book.content} if book else {}
    if sheets or not own.exists():
        files[SHEET] = csv_bytes(sheet_rows(stored.lines, marks))
    had_a_gradebook = (folder / GRADEBOOK).exists()
    left_out = save_marks(folder, replace(stored, marks=marking.marks), earned, files)

    done = sum(not total.unmarked for _, total in totals)
    say(f"Totals are complete for {done} of {counted(len(totals), 'learner')}.")
    name_the_unmarked(stored.lines, marks, arguments.unmarked_as_zero)
    name_the_doubtful(stored.lines, marks)
    name_all("In the sheets", marking.notices)
    name_all("Not read", _other_sheets(folder, marking, sheets))
    name_all(f"Not in {RETURN}, for want of an upload to answer", left_out)
    if book:
        name_all("In the gradebook", book.notices)
        filled = counted(book.filled, "learner")
        say(f"Wrote {folder / GRADEBOOK}, with {book.column!r} filled for {filled}")
    elif had_a_gradebook and not (folder / GRADEBOOK).exists():
        say(f"Removed the earlier {GRADEBOOK}, which may be out of date; --gradebook writes it.")
    say(f"Wrote {folder / TOTALS} and {folder / RETURN}. The pages are in {folder / FEEDBACK}")


def _require_no_slips(marking: Marking, marks: dict[Place, Mark], stored: Stored) -> None:
    slips = [f"{row} fits no one line of the report" for row in marking.strangers]
    for line in stored.lines:
        if (mark := marks.get(place_of(line))) and (slip := slip_in(mark.mark, line.out_of)):
            slips.append(f"{mark.sheet}: {line.learner}, {line.exercise}: {slip}")
    if slips:
        raise ValueError(listed("nothing was written, since these need correcting", slips))


def _other_sheets(folder: Path, marking: Marking, sheets: list[Path]) -> list[str]:
    """Such as marks.xlsx, to which a spreadsheet may have saved the marking."""
    read = {Path(mark.sheet) for mark in marking.marks} | {path.resolve() for path in sheets}
    others = [p for p in folder.glob("marks*") if p.name != SHEET and p.resolve() not in read]
    return [f"{path} (save it as CSV, and name it after {folder})" for path in sorted(others)]
