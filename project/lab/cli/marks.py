"""Add up a report's marks, and put them and the comments on the feedback pages.

It reads DIR/marks.csv, which is yours, and every marker's sheet in DIR/markers/. Naming a SHEET
copies it there, in place of its earlier version. Your mark or comment wins over a marker's.
It writes totals.csv, and return.zip for a platform's bulk upload. It runs no learner's code.

Example: quay marks report --gradebook export.csv --column "Lab 1"
"""

from pathlib import Path

from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.classroom import late
from project.lab.classroom.gradebook import fill_gradebook
from project.lab.classroom.learners import MAYBE_UNMATCHED
from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import Earned, by_learner, total_of
from project.lab.classroom.record import RECORD, Record
from project.lab.classroom.sheets import MARKERS, SHEET, place_in_markers, read_sheets, sheets_in
from project.lab.cli import options
from project.lab.views import report_folder
from project.lab.views.class_report import FEEDBACK
from project.lab.views.console import say
from project.lab.views.marks_summary import listed, name_all, name_the_doubtful, name_the_unmarked
from project.lab.views.report_folder import GRADEBOOK, RETURN, TOTALS
from project.lab.views.saving import save_folder, was_edited
from project.lab.views.text import counted
from project.support.writing import locked


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("folder", type=options.path, metavar="DIR", help="what compare wrote, as its --out")
    text = "a marker's copy of marks.csv, named after them"
    add("sheets", type=options.path_name, nargs="*", metavar="SHEET", help=text)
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
    if not (folder / RECORD).exists():
        raise ValueError(f"{folder} holds no report to mark; give the --out folder of compare")
    with locked(folder):
        if record := report_folder.open_report(folder):
            _add_up(folder, record, arguments)


def _add_up(folder: Path, record: Record, arguments: options.Arguments) -> None:
    if late.sizes(late.late_files(folder)) != record.late_files:
        raise ValueError(
            f"{folder / late.LATE} has changed; run compare again, which keeps the marks"
        )
    named = _named_sheets(options.expanded(arguments.sheets), folder)
    sheets = sheets_in(folder) | named
    marking = Marking(record, read_sheets(sheets))
    _require_no_errors(marking)
    earned = _as_zero(marking.earned, record) if arguments.unmarked_as_zero else marking.earned
    marks = by_learner(earned)
    totals = [(learner, total_of(marks[learner.label])) for learner in record.learners]

    files = report_folder.marked_files(record.learners, _pages(folder, record), marks)
    files[RETURN], left_out = report_folder.return_zip(record.learners, files, marks)
    book = None
    if arguments.gradebook:
        book = fill_gradebook(arguments.gradebook, arguments.column, totals, record.layout)
        files[GRADEBOOK] = book.content
    stale = (report_folder.written_in(folder) & {GRADEBOOK}) - files.keys()
    copies = {name: path.read_bytes() for name, path in named.items()}
    replaced = {name: path for name, path in sheets_in(folder).items() if name in named}
    earlier = Marking(record, read_sheets(replaced))
    save_folder(folder / REPORT_RECORD, files, stale, copies)

    done = sum(not total.unmarked for _, total in totals)
    say(f"Totals are complete for {done} of {counted(len(totals), 'learner')}.")
    name_the_unmarked("Not marked, and left out of the total", earned)
    pairs = zip(marking.earned, earned, strict=True)
    name_the_unmarked("Not marked, and counted as 0", [was for was, now in pairs if was != now])
    name_the_doubtful(marking)
    withdrawn = sorted(earlier.marked() - marking.marked())
    name_all("Marked in a sheet's earlier version, and no longer", withdrawn)
    unread = {*folder.glob("marks*")} - {folder / SHEET, *named.values()}  # such as marks.xlsx
    name_all(f"Not read, being neither {SHEET} nor in {MARKERS}/", sorted(map(str, unread)))
    name_all(f"Not in {RETURN}", left_out)
    if book:
        name_all("In the gradebook", book.notices)
        filled = counted(book.filled, "learner")
        say(f"Wrote {folder / GRADEBOOK}, with {book.column!r} filled for {filled}")
    elif stale:
        say(f"Removed the earlier {GRADEBOOK}, which may be out of date; --gradebook writes it.")
    say(f"Read {', '.join(sheets) or f'no sheet, since {SHEET} is gone'}.")
    say(f"Wrote {folder / TOTALS} and {folder / RETURN}. The pages are in {folder / FEEDBACK}")


def _named_sheets(paths: list[Path], folder: Path) -> dict[str, Path]:
    """By where each is to be copied."""
    there = {path.resolve() for path in sheets_in(folder).values()}
    named: dict[str, Path] = {}
    for path in [path for path in paths if path.resolve() not in there]:
        name = place_in_markers(path.resolve())
        if named.setdefault(name, path).resolve() != path.resolve():
            raise ValueError(f"{named[name]} and {path} have one name; name each after its marker")
        if (folder / name).exists() and was_edited(folder / REPORT_RECORD, name):
            raise ValueError(
                f"{folder / name} has been edited, and {path} would undo that. Type those changes"
                f" in {SHEET}, where they win, and delete the edited copy"
            )
    return named


def _require_no_errors(marking: Marking) -> None:
    who = "no one learner is {learner!r}, with the ID {learner_id!r}"
    errors = [f"{entry.where}: {who.format_map(entry.cells)}" for entry in marking.strangers]
    if errors := errors + marking.errors:
        more = [f"and {len(errors) - 20} more"] if errors[20:] else []
        raise ValueError(
            listed("nothing was written, since these need correcting", errors[:20] + more)
        )


def _as_zero(earned: list[Earned], record: Record) -> list[Earned]:
    """But not for someone whose work may be the work that was matched to no one."""
    in_doubt = {learner.label for learner in record.learners if learner.problem == MAYBE_UNMATCHED}
    return [
        each if each.line.learner in in_doubt else each._replace(points=each.points or 0)
        for each in earned
    ]


def _pages(folder: Path, record: Record) -> dict[str, bytes]:
    names = report_folder.pages_in(FEEDBACK, record.learners)
    for name in [name for name in names if not (folder / name).exists()]:
        raise ValueError(f"{folder / name} is gone; run compare again, which keeps the marks")
    return {name: (folder / name).read_bytes() for name in names}
