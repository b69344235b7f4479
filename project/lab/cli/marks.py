"""Add up a report's marks, and put them and the comments on the feedback pages.

It reads DIR/marks.csv, which is yours, and every marker's sheet in DIR/markers/. Naming a SHEET
copies it there, in place of its earlier version. Your mark or comment wins over a marker's.
It writes totals.csv, and return.zip for a platform's bulk upload. It runs no learner's code.

Example: quay marks report --gradebook export.csv --column "Lab 1"
"""

from collections.abc import Callable
from pathlib import Path

from project.lab.classroom import late
from project.lab.classroom.gradebook import fill_gradebook
from project.lab.classroom.marks import Earned, Marking, Total
from project.lab.classroom.record import MAYBE_UNMATCHED, RECORD, Record
from project.lab.classroom.sheets import MARKERS, SHEET, place_in_markers, read_sheets, sheets_in
from project.lab.cli import options
from project.lab.views import report_folder
from project.lab.views.console import say, say_list
from project.lab.views.feedback import FEEDBACK
from project.lab.views.report_folder import GRADEBOOK, RETURN, TOTALS, page_in
from project.lab.views.saving import digest_of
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
    again = "run compare again, which keeps the marks"
    if late.sizes(late.late_files(folder, {})) != record.late_files:
        raise ValueError(f"{folder / late.LATE} has changed; {again}")
    named = _named_sheets(options.expanded(arguments.sheets), folder)
    sheets = sheets_in(folder) | named
    marking = Marking(record, read_sheets(sheets))
    if errors := marking.errors:
        shown = errors[:20] + ([f"and {len(errors) - 20} more"] if errors[20:] else [])
        raise ValueError("\n  ".join(["nothing was written, since these need correcting:", *shown]))
    totals = list(map(_as_zero, marking.totals)) if arguments.unmarked_as_zero else marking.totals

    names = [page_in(FEEDBACK, learner) for learner in record.learners]
    for name in [name for name in names if not (folder / name).exists()]:
        raise ValueError(f"{folder / name} is gone; {again}")
    files = report_folder.marked_files(totals, {n: (folder / n).read_bytes() for n in names})
    files[RETURN], left_out = report_folder.return_zip(totals, files)
    notices: list[str] = []
    if export := arguments.gradebook:
        files[GRADEBOOK], notices = fill_gradebook(export, arguments.column, totals, record.layout)
    copies = {name: path.read_bytes() for name, path in named.items()}
    replaced = {name: path for name, path in sheets_in(folder).items() if name in named}
    withdrawn = Marking(record, read_sheets(replaced)).marked() - marking.marked()
    report_folder.save(folder, files, copies, outdated=[GRADEBOOK])

    _summarise(marking, totals)
    say_list("Marked in a sheet's earlier version, and no longer", sorted(withdrawn))
    unread = {*folder.glob("marks*")} - {folder / SHEET, *named.values()}  # such as marks.xlsx
    say_list(f"Not read, being neither {SHEET} nor in {MARKERS}/", sorted(map(str, unread)))
    say_list(f"Not in {RETURN}", left_out)
    say_list(f"Wrote {folder / GRADEBOOK}", notices)
    say(f"Read {', '.join(sheets) or f'no sheet, since {SHEET} is gone'}.")
    say(f"Wrote {folder / TOTALS} and {folder / RETURN}. The pages are in {folder / FEEDBACK}")


def _named_sheets(paths: list[Path], folder: Path) -> dict[str, Path]:
    """By where each is to be copied."""
    there = {path.resolve() for path in sheets_in(folder).values()}
    written = report_folder.written_in(folder)
    named: dict[str, Path] = {}
    for path in [path for path in paths if path.resolve() not in there]:
        name = place_in_markers(path.resolve())
        if named.setdefault(name, path).resolve() != path.resolve():
            raise ValueError(f"{named[name]} and {path} have one name; name each after its marker")
        copy = folder / name
        if copy.exists() and name in written and written[name] != digest_of(copy.read_bytes()):
            raise ValueError(
                f"{copy} has been edited, and {path} would undo that. Type those changes"
                f" in {SHEET}, where they win, and delete the edited copy"
            )
    return named


def _as_zero(total: Total) -> Total:
    """But not for someone whose work may be the work that was matched to no one."""
    if total.learner.problem == MAYBE_UNMATCHED:
        return total
    return total._replace(earned=[each._replace(points=each.points or 0) for each in total.earned])


def _summarise(marking: Marking, totals: list[Total]) -> None:
    """Nothing that lacks a mark, or is in doubt, is unsaid."""

    def those(is_wanted: Callable[[Earned], object]) -> list[str]:
        ids = {t.learner.label: [e.line.exercise for e in t.earned if is_wanted(e)] for t in totals}
        return [f"{label}: {', '.join(ids[label])}" for label in ids if ids[label]]

    done = sum(not total.unmarked for total in totals)
    say(f"Totals are complete for {done} of {counted(len(totals), 'learner')}.")
    zeroed = [was for was, now in zip(marking.totals, totals, strict=True) if not now.unmarked]
    say_list("Not marked, and left out of the total", [_unmarked(t) for t in totals if t.unmarked])
    say_list("Not marked, and counted as 0", [_unmarked(t) for t in zeroed if t.unmarked])
    say_list(
        "A bonus, since the exercise is worth 0", those(lambda e: e.points and not e.line.out_of)
    )
    say_list("Changed since it was marked; the mark still counts", those(lambda e: e.changed))
    say_list("Marks that count for nothing in this report", [e.where for e in marking.uncounted])
    say_list("In the sheets", marking.notices)


def _unmarked(total: Total) -> str:
    learner = total.learner
    if learner.problem and all(each.points is None for each in total.earned):
        return f"{learner.label}: everything ({learner.problem})"
    return f"{learner.label}: {', '.join(total.unmarked)}"
