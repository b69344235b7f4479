"""The instructor's report. Its first screen answers "what do I reteach tomorrow?"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from project.lab.checker.checking.written import other_text
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.lab.classroom.download import Download
from project.lab.classroom.tables import MOST_IN_A_CELL
from project.lab.views.feedback import BESIDE, FEEDBACK, OTHER_TEXT, Result
from project.lab.views.page import Markup, details, html_table, join, meter, page, tag
from project.lab.views.text import counted

SIGNS = {
    "passed": "\u2713",
    "failed": "\u2717",
    "self_review": "w",
    "not_started": "\u00b7",
    "not_checked": "?",
    "nothing_to_check": "\u2013",
}


class Failures(NamedTuple):
    """Why work on one exercise failed."""

    exercise: Exercise
    failed: int
    mistakes: list[tuple[list[str], str, str]]  # who, what, and the idea; the commonest first


def class_report(
    exercises: list[Exercise], rows: list[Result], download: Download, reference: dict[str, str]
) -> bytes:
    failures = [found for e in exercises if (found := _failures(e, rows)).mistakes]
    failures.sort(key=lambda f: (f.exercise.stretch, -len(f.mistakes[0][0]), -f.failed))
    checked = [row for row in rows if row.verdicts]
    unread = unread_files(rows, download)
    sections = {
        "Reteach first": _reteach(failures, checked),
        "Class grid": _grid(exercises, rows),
        "Why work failed": join(list(map(_explained, failures))),
        "Learners": join(list(map(_learner, rows))),
        "Written answers": _written(exercises, checked, reference),
        "Files not read": html_table(["file", "whose", "why"], unread) if unread else None,
    }
    summary = f"{counted(len(checked), 'submission')} checked. Layout: {download.layout}."
    cautions = _cautions(rows, len(unread))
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


def results_table(exercises: list[Exercise], rows: list[Result]) -> list[list[object]]:
    ids = [exercise.id for exercise in exercises]
    table: list[list[object]] = [
        ["submission", *ids, "problem", "learner", "learner_id", "late", "passed", "notes"]
    ]
    for row in rows:
        learner, submission = row.learner, row.submission
        statuses = [str(verdict.status) for verdict in row.verdicts.values()] or [""] * len(ids)
        notes = " | ".join([*submission.notes, *submission.overlooked, *row.private_notes])
        about = [learner.label, learner.id, learner.late, statuses.count(Status.PASSED)]
        table.append([learner.label, *statuses, learner.problem, *about, notes[:MOST_IN_A_CELL]])
    return table


def unread_files(rows: list[Result], download: Download) -> list[tuple[str, str, str]]:
    """Each one, whose it is, and why it was not read."""
    files = [(origin, "no one", "Its name does not say whose it is.") for origin in download.unused]
    for row in rows:
        files += [(origin, row.learner.label, why) for origin, why in row.submission.unused.items()]
    return files


def _cautions(rows: list[Result], unread: int) -> list[str]:
    """What would make the rest of the first screen misleading."""
    found, verdicts = [], [verdict for row in rows for verdict in row.verdicts.values()]
    if blank := sum(not row.verdicts for row in rows):
        found.append(f"Nothing could be checked for {blank} of {counted(len(rows), 'learner')}.")
    if unmatched := [row.learner.label for row in rows if row.learner.unmatched]:
        found.append(f"Not matched to the roster: {', '.join(unmatched)}.")
    if unread:
        found.append(f"Not read: {counted(unread, 'file')} that may be work.")
    if unchecked := {v.exercise.id for v in verdicts if v.status == Status.NOT_CHECKED}:
        found.append(f"Some work on {', '.join(sorted(unchecked))} could not be checked.")
    return found


def _failures(exercise: Exercise, rows: list[Result]) -> Failures:
    failed, makers = 0, defaultdict(list)
    for row in rows:
        if verdict := row.verdicts.get(exercise.id):
            failed += verdict.status == Status.FAILED
            for mistake in dict.fromkeys(_mistakes(verdict)):
                makers[mistake].append(row.learner.label)
    mistakes = [(names, *mistake) for mistake, names in makers.items()]
    return Failures(exercise, failed, sorted(mistakes, key=lambda mistake: -len(mistake[0])))


def _mistakes(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each with its idea. Work that failed has at least one."""
    for miss in verdict.misses:
        yield f"said {miss.field} = {miss.given} for [{miss.case}]. It is {miss.real}.", miss.idea
    verb = "failed" if verdict.exercise.kind in ("code", "build") else "did not catch"
    for name in verdict.survivors:
        yield f"{verb} {name}.", verdict.exercise.hint_for(name)
    if verdict.status == Status.FAILED:
        is_explained = verdict.misses or verdict.survivors
        for cause in verdict.troubles or ([] if is_explained else [verdict.message]):
            # Without each learner's own names and lines, the same cause reads the same.
            cause = re.sub(r" \([^()]* line \d+\)$| line \d+", "", cause)
            yield "failed for this cause:", re.sub(r"^\w+ (?=fails on)", "A test ", cause)


def _reteach(failures: list[Failures], checked: list[Result]) -> Markup:
    if not failures:
        statuses = {verdict.status for row in checked for verdict in row.verdicts.values()}
        if statuses.isdisjoint([Status.PASSED, Status.SELF_REVIEW]):
            return tag("p", "There is no work to go by.")
        return tag("p", "No work that was checked failed.")
    cards = []
    for rank, (exercise, failed, mistakes) in enumerate(failures[:6], start=1):
        names, mistake, idea = mistakes[0]
        card = [
            tag("h3", f"{rank}. {exercise.title}"),
            tag("p", f"Lesson {exercise.module}, {exercise.id}", class_="soft"),
            meter(failed, len(checked), f"{failed} failed"),
            [" ", tag("a", "Every cause", href=f"#why-{quote(exercise.id)}")],
            tag("p", tag("strong", f"{len(names)} of {len(checked)} "), mistake),
            tag("p", idea[:400], class_="soft"),
        ]
        cards.append(tag("div", card, class_="panel"))
    return tag("div", cards, class_="columns")


def _explained(failures: Failures) -> Markup:
    exercise, blocks = failures.exercise, []
    for names, mistake, idea in failures.mistakes:
        what = [tag("p", tag("strong", f"{len(names)} "), mistake), tag("p", idea, class_="prose")]
        blocks.append(tag("div", what, tag("p", ", ".join(names), class_="soft"), class_="claim"))
    title = f"{exercise.id}: {exercise.title} ({failures.failed} failed)"
    rest = details(f"{len(blocks) - 4} more", blocks[4:]) if blocks[4:] else None
    return join(tag("h3", title, id=f"why-{exercise.id}"), blocks[:4], rest)


def _link(row: Result) -> Markup:
    label = row.learner.label
    return tag("a", label, href=f"{BESIDE}/{quote(row.learner.page)}", title=label)


def _cell(row: Result, exercise: Exercise) -> Markup:
    status = row.verdicts[exercise.id].status if row.verdicts else "nothing_to_check"
    title, like = f"{exercise.id}: {row.learner.problem or status}", row.alike.get(exercise.id)
    title += f"; much the same as {like}" if like else ""
    return tag("span", SIGNS[status], class_=f"cell {status}{' alike' * bool(like)}", title=title)


def _grid(exercises: list[Exercise], rows: list[Result]) -> Markup:
    """A table a module, so that each fits a phone and a sheet of paper."""
    tables = []
    for module, group in groupby(exercises, lambda exercise: exercise.module):
        columns = list(group)
        cells = [[_link(row), *(_cell(row, exercise) for exercise in columns)] for row in rows]
        tables.append(html_table([f"Module {module}", *(e.id for e in columns)], cells, "grid"))
    key = [[tag("span", SIGNS[s], class_=f"cell {s}"), f" {s.replace('_', ' ')}"] for s in SIGNS]
    key.append([tag("span", "\u00a0", class_="cell alike"), " much like another's: see Learners"])
    return join(
        tag("p", [tag("span", entry, class_="key") for entry in key]),
        tag("div", tables, class_="grids"),
    )


def _learner(row: Result) -> Markup:
    statuses: list[str] = [verdict.status for verdict in row.verdicts.values()]
    counts = [f"{statuses.count(s)} {s.replace('_', ' ')}" for s in SIGNS if s in statuses]
    result = f": {row.learner.problem or ', '.join(counts)}. "
    hand_back = tag("a", "Page to hand back", href=f"{FEEDBACK}/{quote(row.learner.page)}")
    notes = ["Late."] * (row.learner.late == "yes") + row.submission.notes + row.private_notes
    lines = [tag("p", note, class_="soft") for note in notes]
    return tag("div", tag("p", _link(row), result, hand_back), lines, class_="claim")


def _written(exercises: list[Exercise], rows: list[Result], solutions: dict[str, str]) -> Markup:
    def answer(title: str, text: str) -> list[Markup]:
        return [tag("h3", title), tag("pre", text, class_="answer")]

    blocks = []
    for exercise in exercises:
        answers = {row.learner.label: row.verdicts[exercise.id].answer for row in rows}
        if given := [answer(label, text) for label, text in answers.items() if text]:
            source = "Your answers have" if exercise.added else "This copy of the lab has"
            text = solutions[exercise.id] or f"{source} none for this question."
            reference = [tag("p", exercise.task, class_="soft"), answer("Reference", text)]
            rubric = tag("ul", [tag("li", point) for point in exercise.rubric])
            left = tag("div", reference, rubric, class_="panel pinned")
            both = tag("div", left, tag("div", given), class_="columns")
            blocks.append(details(f"{exercise.id}: {exercise.title} ({len(given)})", both))
    paths = dict.fromkeys(e.path for e in exercises if e.kind == "written")
    others = [
        answer(f"{row.learner.label}, {path}", text)
        for row in rows
        for path in paths
        if (text := other_text(row.submission, path))
    ]
    if others:
        blocks.append(details(f"{OTHER_TEXT} ({len(others)})", others))
    return join(blocks)
