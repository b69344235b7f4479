"""The instructor's report. Its first screen answers "what do I reteach tomorrow?"."""

from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from project.lab.checker.checking.predictions import describe, real_answer
from project.lab.checker.checking.written import other_text, written_answer
from project.lab.checker.exercises import Exercise, Status
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.names import page_names
from project.lab.classroom.results import ClassResults, private_notes
from project.lab.classroom.submissions import Learner
from project.lab.views.feedback import OTHER_TEXT
from project.lab.views.page import Markup, details, html_table, join, meter, page, tag
from project.lab.views.text import counted

BESIDE = "beside-the-reference"  # the folder of pages that are for the instructor alone
FEEDBACK = "feedback"  # the folder of pages to hand back
MARKS = {
    Status.PASSED: "\u2713",
    Status.FAILED: "\u2717",
    Status.SELF_REVIEW: "w",
    Status.NOT_STARTED: "\u00b7",
    Status.NOT_CHECKED: "?",
}


class Topic(NamedTuple):
    learners: int
    exercise: Exercise
    mistake: str
    idea: str


def class_report(results: ClassResults, solutions: Submission) -> bytes:
    built = [e for e in results.exercises if e.kind in ("code", "build")]
    planted = [e for e in results.exercises if e not in built]
    sections = {
        "Reteach first": _reteach(results),
        "Class grid": _grid(results),
        "Learners": _learners(results),
        "Missed exercises": _missed(results),
        "Wrong predictions": _predictions(results),
        "Surviving bugs": _survivors(results, planted, "bug"),
        "Failed checks": _survivors(results, built, "group of tests, or rule"),
        "Written answers": _written(results, solutions),
        "Files not used": _unused(results),
    }
    summary = f"{counted(results.readable, 'submission')} checked. Layout: {results.layout}."
    return page(
        "North Quay Lab: class report",
        tag("p", summary, " This is feedback, not a grade.", class_="soft"),
        tag("nav", [tag("a", title, href=f"#part-{n}") for n, title in enumerate(sections)]),
        [tag("p", caution, class_="notice") for caution in _cautions(results)],
        [
            [tag("h2", title, id=f"part-{n}"), content or tag("p", "None.", class_="soft")]
            for n, (title, content) in enumerate(sections.items())
        ],
        kind="class report",
    )


def _cautions(results: ClassResults) -> list[str]:
    """What would make the rest of the first screen misleading."""
    found = []
    if unread := len(results.rows) - results.readable:
        found.append(
            f"Nothing could be checked for {unread} of {counted(len(results.rows), 'learner')}."
        )
    if overlooked := results.overlooked():
        found.append(f"Not used: {counted(len(overlooked), 'file')} that may be work.")
    if unchecked := [e.id for e in results.exercises if results.count(e, Status.NOT_CHECKED)]:
        found.append(f"A fault in the course or the lab left {', '.join(unchecked)} unchecked.")
    required = [exercise for exercise in results.exercises if not exercise.stretch]
    # Work that could not be read may well have been started.
    untouched = [
        exercise.id
        for exercise in required
        if results.readable and results.count(exercise, Status.NOT_STARTED) == results.readable
    ]
    if untouched and len(untouched) == len(required):
        found.append("Nobody has started any required exercise.")
    elif untouched:
        found.append(
            f"Nobody has started {len(untouched)} of the required exercises, from {untouched[0]}."
        )
    return [" ".join(found)] if found else []


def _reteach(results: ClassResults) -> Markup:
    topics = [
        max(found, key=lambda t: t.learners)
        for e in results.exercises
        if (found := _topics(results, e))
    ]
    topics.sort(key=lambda topic: (topic.exercise.stretch, -topic.learners))
    if not topics:
        begun = any(
            results.count(e, s)
            for e in results.exercises
            for s in (Status.PASSED, Status.SELF_REVIEW)
        )
        return tag(
            "p",
            "Of the work that was begun, none failed." if begun else "There is no work to go by.",
        )
    cards = []
    for rank, (count, exercise, mistake, idea) in enumerate(topics[:6], start=1):
        failed = results.count(exercise, Status.FAILED)
        card = [
            tag("h3", f"{rank}. {exercise.title}"),
            tag("p", f"Lesson {exercise.module}, {exercise.id}", class_="soft"),
            meter(failed, results.readable, f"{failed} failed"),
            tag("p", tag("strong", f"{count} of {results.readable} "), mistake),
            tag("p", idea, class_="soft"),
        ]
        cards.append(tag("div", card, class_="panel"))
    return tag("div", cards, class_="columns")


def _topics(results: ClassResults, exercise: Exercise) -> list[Topic]:
    """Each is one mistake that learners share, since ten different syntax errors are no topic."""
    topics = [
        Topic(
            len(names),
            exercise,
            f"said {m.field} = {m.given} for [{m.case}]. It is {m.real}.",
            m.idea,
        )
        for m, names in results.wrong_fields(exercise)
    ]
    for name, names in results.survivors(exercise):
        mistake = f"failed with {name}." if exercise.stage else f"did not catch {name}."
        mistake = f"failed the tests in {name}." if exercise.groups else mistake
        topics.append(Topic(len(names), exercise, mistake, exercise.hint_for(name)))
    for trouble, names in results.troubles(exercise):
        topics.append(
            Topic(len(names), exercise, "could not be judged, for the same cause.", trouble)
        )
    failures = [v for _, v in results.verdicts(exercise) if v.status == Status.FAILED]
    if failures and not topics:
        topics.append(Topic(len(failures), exercise, "failed. One was told:", failures[0].message))
    return topics


def _real(exercise: Exercise, name: str) -> str:
    return describe(real_answer(exercise, next(c for c in exercise.cases if c.name == name)))


def _pages(results: ClassResults) -> list[str]:
    return [quote(name) for name in page_names(learner.label for learner in results.people)]


def _link(learner: Learner, file: str) -> Markup:
    return tag("a", learner.label, href=f"{BESIDE}/{file}", title=learner.label)


def _cell(status: Status, title: str, like: str | None = None) -> Markup:
    if like:
        title = f"{title}; much the same as {like}"
    return tag("span", MARKS[status], class_=f"cell {status}{' alike' * bool(like)}", title=title)


def _grid(results: ClassResults) -> Markup:
    """A table a module, so that each fits a phone and a sheet of paper."""
    tables, files = [], _pages(results)
    for module, group in groupby(results.exercises, lambda exercise: exercise.module):
        rows = []
        for learner, file, (_, row) in zip(results.people, files, results.rows, strict=True):
            cells = [
                _cell(v.status, f"{v.exercise.id}: {v.status}", learner.alike.get(v.exercise.id))
                for v in row
                if v.exercise.module == module
            ]
            if cells:
                rows.append([_link(learner, file), *cells])
        tables.append(html_table([f"Module {module}", *(e.id for e in group)], rows, "grid"))
    key = [[_cell(status, status), f" {status.replace('_', ' ')}"] for status in MARKS]
    key.append([tag("span", "\u00a0", class_="cell alike"), " much like another's: see Learners"])
    return join(
        tag("p", [tag("span", entry, class_="key") for entry in key]),
        tag("div", tables, class_="grids"),
    )


def _learners(results: ClassResults) -> Markup:
    blocks, files = [], _pages(results)
    for learner, file, (submission, row) in zip(results.people, files, results.rows, strict=True):
        statuses = [verdict.status for verdict in row]
        counts = [f"{statuses.count(s)} {s.replace('_', ' ')}" for s in MARKS if s in statuses]
        result = f": {submission.problem or ', '.join(counts)}. "
        hand_back = tag("a", "Page to hand back", href=f"{FEEDBACK}/{file}")
        notes = [*(["Late."] if learner.late else []), *submission.notes, *private_notes(learner)]
        lines = [
            tag("p", _link(learner, file), result, hand_back),
            [tag("p", note, class_="soft") for note in notes],
        ]
        blocks.append(tag("div", lines, class_="claim"))
    return join(blocks)


def _unused(results: ClassResults) -> Markup:
    files = [("no one", file) for file in results.unused]
    files += [
        (learner.label, file) for learner in results.people for file in learner.submission.unused
    ]
    header = ["file", "whose", "why"]
    suspect = [(file.origin, name, file.why) for name, file in files if not file.routine]
    routine = [(file.origin, name, file.why) for name, file in files if file.routine]
    title = f"{len(routine)} more: earlier attempts, receipts, copies and tools' files"
    return join(
        html_table(header, suspect) if suspect else None,
        details(title, html_table(header, routine)) if routine else None,
    )


def _missed(results: ClassResults) -> Markup | None:
    rows = [
        (
            f"{exercise.id}: {exercise.title}",
            meter(failed := results.count(exercise, "failed"), results.readable, str(failed)),
            results.count(exercise, "not_started"),
        )
        for exercise in results.most_missed()
    ]
    return html_table(["exercise", "failed", "not started"], rows) if rows else None


def _predictions(results: ClassResults) -> Markup:
    groups = [(e, *group) for e in results.exercises for group in results.wrong_predictions(e)]
    blocks = []
    for exercise, (case, guess), names in sorted(groups, key=lambda group: -len(group[2])):
        real = _real(exercise, case)
        lines = [
            [line if line in real.splitlines() else tag("mark", line), "\n"]
            for line in guess.splitlines()
        ]
        said = tag("div", f"{len(names)} predicted", tag("pre", lines), class_="panel")
        ran = tag("div", "The real run", tag("pre", real), class_="panel")
        title = tag("h3", f"{exercise.id} [{case}]")
        who = tag("p", ", ".join(names), class_="soft")
        blocks.append([title, tag("div", said, ran, class_="columns"), who])
    rest = details(f"{len(blocks) - 6} rarer predictions", blocks[6:]) if blocks[6:] else None
    return join(blocks[:6], rest)


def _survivors(results: ClassResults, exercises: list[Exercise], what: str) -> Markup | None:
    groups = [(e, *group) for e in exercises for group in results.survivors(e)]
    rows = [
        (len(names), f"{bug} ({e.id})", details(e.hint_for(bug), ", ".join(names)))
        for e, bug, names in sorted(groups, key=lambda group: -len(group[2]))
    ]
    return html_table(["times", what, "hint, and who"], rows) if rows else None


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
        answer(f"{learner.label}, {path}", text)
        for learner in results.people
        for path in paths
        if (text := other_text(learner.submission, path))
    ]
    if others:
        blocks.append(details(f"{OTHER_TEXT} ({len(others)})", others))
    return join(blocks)
