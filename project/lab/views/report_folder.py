"""A report's folder: how it is opened and saved, and the files that marks add to it.

It lists the digest of each file that the lab wrote. Any other version is kept in kept-N/.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from project.lab.checker.intake.trees import REPORT_RECORD
from project.lab.classroom.marks import Total
from project.lab.classroom.migration import migrate
from project.lab.classroom.record import FORMAT, RECORD, Learner, Record, record_in
from project.lab.classroom.sheets import table_of
from project.lab.classroom.tables import as_text
from project.lab.classroom.zipping import zip_bytes
from project.lab.views.console import say_list, warn
from project.lab.views.csvfile import csv_bytes
from project.lab.views.feedback import BESIDE, FEEDBACK, with_marks
from project.lab.views.saving import digest_of, kind_of, require_replaceable, unused_name
from project.support.writing import put_all

LISTING_FORMAT = 1
REPORT, RESULTS = "report.html", "results.csv"
TOTALS, GRADEBOOK, RETURN = "totals.csv", "gradebook.csv", "return.zip"
KINDS = {REPORT: "class report", RESULTS: "class results", FEEDBACK: None, BESIDE: None}
NEWER = "holds a newer release's report; use that, or a new --out"

Files = dict[str, bytes]  # by their path in the report


def open_report(out: Path) -> Record | None:
    """What the last `compare` found. A report in format 1 is brought up to date first."""
    for name in KINDS.keys() - written_in(out).keys():  # A person's own file may be in the way.
        require_replaceable(out / name, KINDS[name])
    if not (out / RECORD).exists():
        return None
    try:
        stored = json.loads((out / RECORD).read_bytes())
        if stored["format"] == FORMAT:
            return record_in(stored)
        if stored["format"] > FORMAT:
            raise ValueError(f"{out} {NEWER}")
        record, sheets, attempts = migrate(stored, out)
    except (json.JSONDecodeError, UnicodeError, LookupError, TypeError):
        why = "Remove it and run compare again, which keeps every mark"
        raise ValueError(f"{out / RECORD} is damaged. {why}") from None
    theirs = attempts | {name: csv_bytes(table_of(rows)) for name, rows in sheets.items()}
    theirs["format-1.json"] = (out / RECORD).read_bytes()
    save(out, {RECORD: record.as_bytes()}, theirs, outdated=[])
    warn(f"Upgraded {out}. Markers' marks are now in markers/, and late attempts in late/.")
    return record


def written_in(out: Path) -> dict[str, str]:
    """The digest of each file that the lab wrote there."""
    try:
        stored = json.loads((out / REPORT_RECORD).read_bytes())
        if stored["format"] <= LISTING_FORMAT:
            return dict(stored["files"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}  # With no proof, everything is kept.
    raise ValueError(f"{out} {NEWER}")


def save(out: Path, files: Files, theirs: Files, outdated: Collection[str]) -> None:
    """Earlier versions of `theirs` are all kept. What else the lab wrote in `outdated` goes."""
    before, files = written_in(out), files | theirs
    stale = {name for name in before or _pages_in(out) if name.partition("/")[0] in outdated}
    stale -= files.keys()
    stale -= {name for name in stale if ".." in Path(name).parts}
    kept = unused_name(out, "kept-", "")
    copies = {}  # and not moves, so that a failed write leaves each file where it was
    for name in [name for name in {*stale, *files} if (out / name).is_file()]:
        old = (out / name).read_bytes()
        if old != files.get(name) and (name in theirs or digest_of(old) != before.get(name)):
            copies[kept / name] = old
    digests = {name: digest for name, digest in before.items() if name not in stale}
    digests |= {name: digest_of(content) for name, content in files.items()}
    files[REPORT_RECORD] = json.dumps({"format": LISTING_FORMAT, "files": digests}).encode()
    put_all(copies | {out / name: content for name, content in files.items()})
    for name in stale:
        (out / name).unlink(missing_ok=True)  # Nobody may be handed a page from an old run.
    say_list("Out of date, and so removed", sorted(stale & {TOTALS, GRADEBOOK, RETURN}))
    if copies:
        warn(f"Earlier files that may have been edited are kept in {kept}")


def _pages_in(out: Path) -> list[str]:
    """If the listing is lost, the lab's pages are still known by their mark."""
    pages = [*(out / FEEDBACK).glob("*.html"), *(out / BESIDE).glob("*.html")]
    return [f"{page.parent.name}/{page.name}" for page in pages if kind_of(page.read_bytes())]


def page_in(folder: str, learner: Learner) -> str:
    """In UTF-8 whatever the locale, which may be unable to spell a learner's name."""
    return os.fsdecode(f"{folder}/{learner.page}".encode())


def marked_files(totals: list[Total], pages: Files) -> Files:
    """The totals, and each page with its marks. A total is never 0 while anything is unmarked."""
    files, rows = {}, [["learner", "learner_id", "total", "out_of", "unmarked", "late"]]
    for total in totals:
        learner, name = total.learner, page_in(FEEDBACK, total.learner)
        files[name] = with_marks(pages[name], total)
        points = as_text(total.points) if total.points or not total.unmarked else ""
        figures = [points, as_text(total.out_of), " ".join(total.unmarked)]
        rows.append([learner.label, learner.id, *figures, learner.late])
    return files | {TOTALS: csv_bytes(rows)}


def return_zip(totals: list[Total], pages: Files) -> tuple[bytes, list[str]]:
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
