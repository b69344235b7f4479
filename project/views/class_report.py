"""The instructor's report. Its first screen answers "what do I reteach tomorrow?"."""

import re

from project.classroom.results import ClassResults
from project.course.checking.predictions import describe, real_answer
from project.course.checking.written import written_answer
from project.course.exercises import Exercise
from project.course.workbook import Submission
from project.views.page import Markup, details, html_table, join, meter, page, tag

MARKS = {"passed": "\u2713", "failed": "\u2717", "self_review": "w", "not_started": "\u00b7"}


def class_report(results: ClassResults, solutions: Submission) -> bytes:
    sections = {
        "Reteach first": _reteach(results),
        "Class grid": _grid(results),
        "Missed exercises": _missed(results),
        "Wrong predictions": _predictions(results),
        "Surviving bugs": _survivors(results),
        "Written answers": _written(results, solutions),
        "Feedback by submission": _feedback(results),
    }
    unread = len(results.rows) - results.readable
    summary = f"{results.readable} submissions checked"
    summary += f"; {unread} more could not be read (see the grid)." if unread else "."
    return page(
        "North Quay Lab: class report",
        tag("p", summary, " This is feedback, not a grade.", class_="soft"),
        tag("nav", [tag("a", title, href=f"#part-{n}") for n, title in enumerate(sections)]),
        [
            [tag("h2", title, id=f"part-{n}"), content or tag("p", "None.", class_="soft")]
            for n, (title, content) in enumerate(sections.items())
        ],
    )


def _reteach(results: ClassResults) -> Markup:
    """Ranked by one shared misunderstanding, since ten syntax errors are not a topic."""
    topics = []
    for exercise in results.exercises:
        for (case, guess), names in results.wrong_predictions(exercise)[:1]:
            topics.append((len(names), exercise, *_misprediction(exercise, case, guess)))
        for bug, names in results.survivors(exercise)[:1]:
            mistake = f"failed with {bug}." if exercise.stage else f"did not catch {bug}."
            topics.append((len(names), exercise, mistake, exercise.hint_for(bug)))
    cards = [
        tag(
            "div",
            tag("h3", f"{rank}. {exercise.title}"),
            tag("p", f"Lesson {exercise.module}, {exercise.id}", class_="soft"),
            meter(
                failed := results.count(exercise, "failed"), results.readable, f"{failed} failed"
            ),
            tag("p", tag("strong", f"{count} of {results.readable} "), mistake),
            tag("p", idea, class_="soft"),
            class_="panel",
        )
        for rank, (count, exercise, mistake, idea) in enumerate(
            sorted(topics, key=lambda topic: (topic[1].stretch, -topic[0]))[:6], start=1
        )
    ]
    if not cards:
        return tag("p", "No wrong prediction and no surviving bug. Read the written answers next.")
    return tag("div", cards, class_="columns")


def _misprediction(exercise: Exercise, name: str, guess: str) -> tuple[str, str]:
    real = _real(exercise, name).splitlines()
    wrong = next(line for line in guess.splitlines() if line not in real)
    field, _, value = wrong.partition(" = ")
    right = next(line.partition(" = ")[2] for line in real if line.startswith(f"{field} = "))
    case = next(case for case in exercise.cases if case.name == name)
    return f"said {wrong} for [{name}]. It is {right}.", exercise.idea(case, field, value)


def _real(exercise: Exercise, name: str) -> str:
    return describe(real_answer(exercise, next(c for c in exercise.cases if c.name == name)))


def _grid(results: ClassResults) -> Markup:
    def cell(status: str, title: str) -> Markup:
        return tag("span", MARKS[status], class_=f"cell {status}", title=title)

    key = [[cell(status, status), f" {status.replace('_', ' ')}  "] for status in MARKS]
    rows = [
        [submission.name, *(cell(v.status, f"{v.exercise.id}: {v.status}") for v in row)]
        for submission, row in results.rows
        if row
    ]
    unread = [(s.name, s.problem) for s, _ in results.rows if s.problem]
    return join(
        tag("p", key),
        html_table(["submission", *(e.id for e in results.exercises)], rows, "grid"),
        html_table(["could not be read", "cause"], unread) if unread else None,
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


def _survivors(results: ClassResults) -> Markup | None:
    groups = [(e, *group) for e in results.exercises for group in results.survivors(e)]
    rows = [
        (len(names), f"{bug} ({e.id})", details(e.hint_for(bug), ", ".join(names)))
        for e, bug, names in sorted(groups, key=lambda group: -len(group[2]))
    ]
    return html_table(["times", "bug", "hint, and who"], rows) if rows else None


def _written(results: ClassResults, solutions: Submission) -> Markup:
    def answer(title: str, text: str) -> list[Markup]:
        flowing = re.sub(r"(?<=\S)\n *(?=[A-Za-z`(])", " ", text)  # Undo an editor's line wrapping.
        return [tag("h3", title), tag("p", flowing, class_="prose")]

    blocks = []
    for exercise in results.exercises:
        given = [answer(name, v.answer) for name, v in results.verdicts(exercise) if v.answer]
        if given:
            reference = answer("Reference", written_answer(exercise, solutions))
            rubric = tag("ul", [tag("li", point) for point in exercise.rubric])
            left = tag("div", reference, rubric, class_="panel pinned")
            both = tag("div", left, tag("div", given), class_="columns")
            blocks.append(details(f"{exercise.id}: {exercise.title} ({len(given)})", both))
    return join(blocks)


def _feedback(results: ClassResults) -> Markup:
    blocks = []
    for submission, row in results.rows:
        if failed := [verdict for verdict in row if verdict.status == "failed"]:
            notes = [
                [tag("h3", v.exercise.id), tag("p", v.message, class_="prose")] for v in failed
            ]
            blocks.append(details(f"{submission.name} ({len(failed)} failed)", notes))
    return join(blocks)
