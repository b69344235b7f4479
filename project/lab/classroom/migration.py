"""Read a class report in format 1, which kept marks and late attempts in its hidden record.

Each becomes a file that the instructor can see. The names of format 1's fields are all here.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from project.lab.classroom.late import as_tree, folder_of, sizes
from project.lab.classroom.layouts import canvas_reply
from project.lab.classroom.learners import MAYBE_UNMATCHED, Learner
from project.lab.classroom.marking import Marking
from project.lab.classroom.marks import Line
from project.lab.classroom.record import Record
from project.lab.classroom.sheets import (
    COLUMNS,
    NOT_COUNTED,
    SHEET,
    Entry,
    place_in_markers,
    read_sheets,
    sheet_rows,
)

Json = dict[str, Any]
MARK = ["learner", "learner_id", "exercise", "mark", "comment", "work"]  # and then its sheet
LATE = {True: "yes", False: "no", None: ""}


class Migrated(NamedTuple):
    record: Record
    sheets: dict[str, list[list[str]]]  # by their path in the report
    attempts: dict[str, bytes]  # likewise


def migrate(stored: Json, report: Path) -> Migrated:
    learners = [_learner(entry) for entry in stored["entries"]]
    lines = [Line(label, *rest) for label, _, *rest in stored["lines"]]
    record = Record(stored["layout"], learners, lines)

    remembered = [_entry(*mark) for mark in stored["marks"]]
    own = read_sheets({SHEET: report / SHEET} if (report / SHEET).exists() else {})
    entries = _unmerged(own, remembered, record)
    marking = Marking(record, entries)
    sheets = {SHEET: sheet_rows(record, marking.typed, marking.uncounted + marking.strangers)}
    for entry in entries:
        if entry.sheet != SHEET:
            cells = entry.cells | ({"note": NOT_COUNTED} if entry in marking.strangers else {})
            sheets.setdefault(entry.sheet, [COLUMNS]).append([cells[name] for name in COLUMNS])

    attempts: dict[str, bytes] = {}
    for learner, entry in zip(learners, stored["entries"], strict=True):
        folder = f"{folder_of(learner.name, learner.id)}/attempt-1"
        attempts |= {f"{folder}/{path}": data for path, data in _late_work(entry).items()}
    return Migrated(replace(record, late_files=sizes(as_tree(attempts))), sheets, attempts)


def _learner(entry: Json) -> Learner:
    learner = entry["learner"]
    submission, reply_as = learner["submission"], learner["reply_as"]
    start = reply_as.removesuffix("feedback.html")
    origins = [*submission["origins"].values(), *(file[0] for file in submission["unused"])]
    if reply_as and "_assignsubmission_" not in reply_as:
        uploads = [part for path in origins for part in path.split("/") if part.startswith(start)]
        reply_as = canvas_reply(start, "".join(uploads[:1]))
    is_in_doubt = submission["problem"].startswith("no submission could be matched")
    notes = [note for note in learner["notes"] if note.startswith(("Doubtful match", "Not on the"))]
    return Learner(
        label=learner["label"],
        name=learner["name"],
        id=learner["id"],
        late="yes" if entry["replaced"] and not entry["absorbed"] else LATE[learner["late"]],
        reply_as=reply_as,
        problem=MAYBE_UNMATCHED if is_in_doubt else submission["problem"],
        unmatched=bool(notes) and not is_in_doubt,
    )


def _late_work(entry: Json) -> dict[str, bytes]:
    """After one late attempt, a note lists the files that were still the download's."""
    submission = entry["learner"]["submission"]
    notes = [note for note in submission["notes"] if note.startswith("The earlier work in ")]
    downloaded = "".join(notes) if len(entry["replaced"]) == 1 else ""
    return {
        path: text.encode("latin-1")  # Each byte was stored as one character.
        for path, text in submission["files"].items()
        if entry["replaced"] and f" {path}" not in downloaded and ".." not in path.split("/")
    }


def _entry(*mark: str) -> Entry:
    *cells, path = mark
    sheet = SHEET if path == SHEET else place_in_markers(PureWindowsPath(path))  # Either slash.
    return Entry(sheet, path, dict.fromkeys(COLUMNS, "") | dict(zip(MARK, cells, strict=True)))


def _unmerged(own: list[Entry], remembered: list[Entry], record: Record) -> list[Entry]:
    """Markers' marks were merged into marks.csv. Any that nobody has changed there go back."""

    def place(entry: Entry) -> tuple[str, str]:
        label = entry.cells["learner"] or ids.get(entry.cells["learner_id"], "")
        return label, entry.cells["exercise"]

    ids = {learner.id: learner.label for learner in record.learners}
    earlier: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in remembered:
        earlier[place(entry)].append(entry)
    entries = []
    for entry in own:
        theirs = earlier.pop(place(entry), [])
        if "comment" not in entry.columns:  # Deleting the column changed nothing.
            entry.cells["comment"] = "\n".join(other.comment for other in theirs if other.comment)
        marks = {other.mark for other in theirs if other.mark} or {""}
        lines = {line for other in theirs for line in other.comment.splitlines()}
        is_unchanged = marks == {entry.mark} and lines == {*entry.comment.splitlines()}
        if is_unchanged and theirs and all(other.sheet != SHEET for other in theirs):
            entries += [entry._replace(cells=entry.cells | {"mark": "", "comment": ""}), *theirs]
        else:
            entries.append(entry)
    return entries + [entry for rest in earlier.values() for entry in rest]  # Their rows are gone.
