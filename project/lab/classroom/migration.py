"""Read a class report in format 1, which kept marks and late attempts in its hidden record.

Each becomes a file that the instructor can see. The names of format 1's fields are all here.
"""

from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Any

from project.lab.classroom import late, sheets
from project.lab.classroom.layouts import canvas_reply
from project.lab.classroom.learners import page_names
from project.lab.classroom.record import MAYBE_UNMATCHED, Learner, Line, Record
from project.lab.classroom.sheets import SHEET, Entry

Json = dict[str, Any]
Rows = dict[str, list[dict[str, str]]]  # by their sheet's path in the report
MARK = ["learner", "learner_id", "exercise", "mark", "comment", "work"]  # and then its sheet
LATE = {True: "yes", False: "no", None: ""}


def migrate(stored: Json, report: Path) -> tuple[Record, Rows, dict[str, bytes]]:
    """The new record, the sheets, and the late attempts."""
    entries = stored["entries"]
    pages = page_names(entry["learner"]["label"] for entry in entries)
    learners = list(map(_learner, entries, pages))
    lines = [Line(label, *rest) for label, _, *rest in stored["lines"]]
    attempts = {
        f"{late.folder_of(learner)}/attempt-1/{path}": data
        for learner, entry in zip(learners, entries, strict=True)
        for path, data in _late_work(entry).items()
    }
    sizes = late.sizes(late.late_files(report, attempts))
    record = Record(stored["layout"], learners, lines, {}, sizes)
    return record, _sheets(stored["marks"], report, learners), attempts


def _learner(entry: Json, page: str) -> Learner:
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
        page=page,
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


def _sheets(marks: list[list[str]], report: Path, learners: list[Learner]) -> Rows:
    """Markers' marks were merged into marks.csv. Any that nobody has changed there go back."""
    lateness = {learner.label: learner.late for learner in learners}
    by_id = {learner.id: learner.label for learner in learners}
    remembered: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for *values, path in marks:
        cells = dict(zip(MARK, values, strict=True))
        cells["note"] = "" if cells["learner"] in lateness else sheets.NOT_COUNTED
        sheet = SHEET if path == SHEET else sheets.place_in_markers(PureWindowsPath(path))
        remembered[cells["learner"], cells["exercise"]].append(Entry(sheet, path, cells))

    rows: Rows = defaultdict(list)
    for entry in sheets.read_sheets({SHEET: report / SHEET} if (report / SHEET).exists() else {}):
        label = entry.cell("learner") or by_id.get(entry.cell("learner_id"), "")
        theirs = remembered[label, entry.cell("exercise")]
        comments = "\n".join(other.comment for other in theirs if other.comment)
        entry.cells.setdefault("comment", comments)  # Deleting the column changed nothing.
        has_same_mark = {entry.mark} == ({other.mark for other in theirs if other.mark} or {""})
        is_unchanged = has_same_mark and {*comments.splitlines()} == {*entry.comment.splitlines()}
        if is_unchanged and all(other.sheet != SHEET for other in theirs):
            entry.cells.update(mark="", comment="")
        else:
            theirs.clear()
        rows[SHEET].append(entry.cells | {"late": lateness.get(label, "")})
    for theirs in remembered.values():  # Markers' own, and any whose rows were deleted.
        for entry in theirs:
            rows[entry.sheet].append(entry.cells)
    return rows
