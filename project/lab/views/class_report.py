"""The instructor's report. Its first screen answers "what do I reteach tomorrow?"."""

from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from project.lab.checker.checking.written import other_text, written_answer
from project.lab.checker.exercises import Exercise, Status
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.names import page_names
from project.lab.classroom.results import ClassResults, Result, other_causes
from project.lab.classroom.tables import MOST_IN_A_CELL
from project.lab.views.feedback import OTHER_TEXT
from project.lab.views.page import Markup, details, html_table, join, meter, page, tag
from project.lab.views.text import counted

BESIDE = "beside-the-reference"  # the folder of pages that are for the instructor alone
FEEDBACK = "feedback"  # the folder of pages to hand back
SIGNS = {
    "passed": "\u2713",
    "failed": "\u2717",
    "self_review": "w",
    "not_started": "\u00b7",
    "not_checked": "?",
    "nothing_to_check": "\u2013",
}


class Failure(NamedTuple):
    """One mistake, and everyone who made it."""

    names: list[str]
    mistake: str
    idea: str


def class_report(results: ClassResults, solutions: Submission) -> bytes:
    failures = [(e, found) for e in results.exercises if (found := _failures(results, e))]
    failures.sort(key=lambda pair: -results.count(pair[0], Status.FAILED))  # to break a tie
    failures.sort(key=lambda pair: (pair[0].stretch, -len(pair[1][0].names)))
    files = [quote(name) for name in page_names(row.learner.label for row in results.rows)]
    rows = list(zip(results.rows, files, strict=True))
    sections = {
        "Reteach first": _reteach(results, failures),
        "Class grid": _grid(results, rows),
        "Why work failed": join([_explained(results, *pair) for pair in failures]),
        "Learners": join([_learner(row, file) for row, file in rows]),
        "Written answers": _written(results, solutions),
        "Files not read": _unused(results),
    }
    summary = f"{counted(results.readable, 'submission')} checked. Layout: {results.layout}."
    cautions = _cautions(results)
    return page(
        "North Quay Lab: class report",
        tag("p", summary, " This is feedback, not a grade.", class_="soft"),
        tag("nav", [tag("a", title, href=f"#part-{n}") for n, title in enumerate(sections)]),
        tag("p", " ".join(cautions), class_="notice") if cautions else None,
        [
            [tag("h2", title, id=f"part-{n}"), content or tag("p", "None.", class_="soft")]
            for n, (title, content) in enumerate(sections.items())
        ],
        kind="class report",
    )


def results_rows(results: ClassResults) -> list[list[object]]:
    ids = [exercise.id for exercise in results.exercises]
    rows: list[list[object]] = [
        ["submission", *ids, "problem", "learner", "learner_id", "late", "passed", "notes"]
    ]
    for row in results.rows:
        learner, submission = row.learner, row.submission
        statuses = [str(verdict.status) for verdict in row.verdicts.values()] or [""] * len(ids)
        notes = " | ".join([*submission.notes, *submission.overlooked, *row.private_notes])
        about = [learner.label, learner.id, learner.late, statuses.count(Status.PASSED)]
        rows.append([learner.label, *statuses, learner.problem, *about, notes[:MOST_IN_A_CELL]])
    return rows


def _cautions(results: ClassResults) -> list[str]:
    """What would make the rest of the first screen misleading."""
    found, everyone = [], counted(len(results.rows), "learner")
    if unread := len(results.rows) - results.readable:
        found.append(f"Nothing could be checked for {unread} of {everyone}.")
    if unmatched := [row.learner.label for row in results.rows if row.learner.unmatched]:
        found.append(f"Not matched to the roster: {', '.join(unmatched)}.")
    if overlooked := results.overlooked():
        found.append(f"Not read: {counted(len(overlooked), 'file')} that may be work.")
    if unchecked := [e.id for e in results.exercises if results.count(e, Status.NOT_CHECKED)]:
        found.append(f"Some work on {', '.join(unchecked)} could not be checked.")
    return found


def _failures(results: ClassResults, exercise: Exercise) -> list[Failure]:
    """Everyone who failed is in at least one of these. The commonest comes first."""
    found = [
        Failure(names, f"said {m.field} = {m.given} for [{m.case}]. It is {m.real}.", m.idea)
        for m, names in results.shared(exercise, lambda verdict: verdict.misses)
    ]
    verb = "failed" if exercise.kind in ("code", "build") else "did not catch"
    for name, names in results.shared(exercise, lambda verdict: verdict.survivors):
        found.append(Failure(names, f"{verb} {name}.", exercise.hint_for(name)))
    for cause, names in results.shared(exercise, other_causes):
        found.append(Failure(names, "failed for this cause:", cause))
    return sorted(found, key=lambda failure: -len(failure.names))


def _reteach(results: ClassResults, failures: list[tuple[Exercise, list[Failure]]]) -> Markup:
    if not failures:
        done = (Status.PASSED, Status.SELF_REVIEW)
        begun = any(results.count(e, status) for e in results.exercises for status in done)
        return tag(
            "p", "No work that was checked failed." if begun else "There is no work to go by."
        )
    cards = []
    for rank, (exercise, (commonest, *_)) in enumerate(failures[:6], start=1):
        failed = results.count(exercise, Status.FAILED)
        card = [
            tag("h3", f"{rank}. {exercise.title}"),
            tag("p", f"Lesson {exercise.module}, {exercise.id}", class_="soft"),
            meter(failed, results.readable, f"{failed} failed"),
            [" ", tag("a", "Every cause", href=f"#why-{quote(exercise.id)}")],
            tag(
                "p",
                tag("strong", f"{len(commonest.names)} of {results.readable} "),
                commonest.mistake,
            ),
            tag("p", commonest.idea[:400], class_="soft"),
        ]
        cards.append(tag("div", card, class_="panel"))
    return tag("div", cards, class_="columns")


def _explained(results: ClassResults, exercise: Exercise, failures: list[Failure]) -> Markup:
    title = f"{exercise.id}: {exercise.title} ({results.count(exercise, Status.FAILED)} failed)"
    blocks = [
        tag(
            "div",
            tag("p", tag("strong", f"{len(names)} "), mistake),
            tag("p", idea, class_="prose"),
            tag("p", ", ".join(names), class_="soft"),
            class_="claim",
        )
        for names, mistake, idea in failures
    ]
    rest = details(f"{len(blocks) - 4} more", blocks[4:]) if blocks[4:] else None
    return join(tag("h3", title, id=f"why-{exercise.id}"), blocks[:4], rest)


def _link(row: Result, file: str) -> Markup:
    return tag("a", row.learner.label, href=f"{BESIDE}/{file}", title=row.learner.label)


def _cell(row: Result, exercise: Exercise) -> Markup:
    status = row.verdicts[exercise.id].status if row.verdicts else "nothing_to_check"
    title, like = f"{exercise.id}: {row.learner.problem or status}", row.alike.get(exercise.id)
    title += f"; much the same as {like}" if like else ""
    return tag("span", SIGNS[status], class_=f"cell {status}{' alike' * bool(like)}", title=title)


def _grid(results: ClassResults, rows: list[tuple[Result, str]]) -> Markup:
    """A table a module, so that each fits a phone and a sheet of paper."""
    tables = []
    for module, group in groupby(results.exercises, lambda exercise: exercise.module):
        exercises = list(group)
        cells = [[_link(row, file), *(_cell(row, e) for e in exercises)] for row, file in rows]
        tables.append(html_table([f"Module {module}", *(e.id for e in exercises)], cells, "grid"))
    key = [[tag("span", SIGNS[s], class_=f"cell {s}"), f" {s.replace('_', ' ')}"] for s in SIGNS]
    key.append([tag("span", "\u00a0", class_="cell alike"), " much like another's: see Learners"])
    return join(
        tag("p", [tag("span", entry, class_="key") for entry in key]),
        tag("div", tables, class_="grids"),
    )


def _learner(row: Result, file: str) -> Markup:
    statuses: list[str] = [verdict.status for verdict in row.verdicts.values()]
    counts = [f"{statuses.count(s)} {s.replace('_', ' ')}" for s in SIGNS if s in statuses]
    result = f": {row.learner.problem or ', '.join(counts)}. "
    hand_back = tag("a", "Page to hand back", href=f"{FEEDBACK}/{file}")
    notes = ["Late."] * (row.learner.late == "yes") + row.submission.notes + row.private_notes
    lines = [tag("p", note, class_="soft") for note in notes]
    return tag("div", tag("p", _link(row, file), result, hand_back), lines, class_="claim")


def _unused(results: ClassResults) -> Markup:
    files = [("no one", file) for file in results.unused]
    files += [(row.learner.label, file) for row in results.rows for file in row.submission.unused]
    header = ["file", "whose", "why"]
    suspect = [(file.origin, name, file.why) for name, file in files if not file.routine]
    routine = [(file.origin, name, file.why) for name, file in files if file.routine]
    title = f"{len(routine)} more: earlier attempts, receipts, copies and empty files"
    return join(
        html_table(header, suspect) if suspect else None,
        details(title, html_table(header, routine)) if routine else None,
    )


def _written(results: ClassResults, solutions: Submission) -> Markup:
    def answer(title: str, text: str) -> list[Markup]:
        return [tag("h3", title), tag("pre", text, class_="answer")]

    blocks = []
    for exercise in results.exercises:
        given = [answer(name, v.answer) for name, v in results.verdicts(exercise) if v.answer]
        if given:
            source = "Your answers have" if exercise.added else "This copy of the lab has"
            text = written_answer(exercise, solutions) or f"{source} none for this question."
            reference = [tag("p", exercise.task, class_="soft"), answer("Reference", text)]
            rubric = tag("ul", [tag("li", point) for point in exercise.rubric])
            left = tag("div", reference, rubric, class_="panel pinned")
            both = tag("div", left, tag("div", given), class_="columns")
            blocks.append(details(f"{exercise.id}: {exercise.title} ({len(given)})", both))
    paths = dict.fromkeys(e.path for e in results.exercises if e.kind == "written")
    others = [
        answer(f"{row.learner.label}, {path}", text)
        for row in results.rows
        for path in paths
        if (text := other_text(row.submission, path))
    ]
    if others:
        blocks.append(details(f"{OTHER_TEXT} ({len(others)})", others))
    return join(blocks)
