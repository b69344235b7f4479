"""One learner's page. It is made from their own verdicts alone, so it holds no one else's work."""

from itertools import groupby

from project.classroom.results import private_notes
from project.classroom.submissions import Learner
from project.course.checking.written import other_text, written_answer
from project.course.exercises import Status, Verdict
from project.course.intake.workbook import Submission
from project.views.page import Markup, details, join, page, tag

OTHER_TEXT = "Other text in answers.md, which counts towards no answer"


def learner_page(
    learner: Learner, verdicts: list[Verdict], reference: Submission | None, private: bool = False
) -> bytes:
    """With `reference`, the answers are shown too. A private page is for the instructor."""
    submission = learner.submission
    notes = [
        *submission.notes,
        *submission.overlooked,
    ]
    notes += private_notes(learner) if private else []
    if submission.problem:
        notes.insert(0, f"Nothing could be checked: {submission.problem}.")
    intro = "This is feedback, not a grade. Written answers are never scored."
    modules = [list(group) for _, group in groupby(verdicts, lambda v: v.exercise.module)]
    return page(
        f"{learner.label}, beside the reference" if private else f"Feedback for {learner.label}",
        tag("p", tag("a", "Class report", href="../report.html"), ". Not for handing out.")
        if private
        else tag("p", intro, class_="soft"),
        tag("ul", [tag("li", note) for note in notes], class_="notice") if notes else None,
        [_module(module, submission, reference) for module in modules],
        kind="learner" if private else "feedback",
    )


def _module(
    verdicts: list[Verdict], submission: Submission, reference: Submission | None
) -> Markup:
    core = [verdict for verdict in verdicts if not verdict.exercise.stretch]
    done = sum(verdict.status in (Status.PASSED, Status.SELF_REVIEW) for verdict in core)
    blank = [v for v in verdicts if v.status == Status.NOT_STARTED and not v.noticed]
    unstarted = [tag("li", f"{v.exercise.id}: {v.exercise.title}", _aside(v)) for v in blank]
    shown = [verdict for verdict in verdicts if verdict not in blank]
    # The stages of a build share one file, which is shown once.
    last_in_file = {verdict.exercise.path: verdict for verdict in shown}
    sections = []
    for verdict in shown:
        exercise = verdict.exercise
        status = tag("span", verdict.status.replace("_", " "), class_=f"pill {verdict.status}")
        sections += [
            tag("h3", status, f" {exercise.id}: {exercise.title}"),
            tag("p", exercise.task, class_="soft"),
            _written(verdict, reference)
            if exercise.kind == "written"
            else _judged(verdict, reference),
        ]
        if reference and exercise.starter and last_in_file[exercise.path] is verdict:
            sections.append(_code(exercise.path, submission, reference))
    other = other_text(submission, f"module{verdicts[0].exercise.module}/answers.md")
    return join(
        tag("h2", f"Module {verdicts[0].exercise.module}: {done} of {len(core)} done"),
        sections,
        [tag("h3", OTHER_TEXT), tag("pre", other, class_="answer")] if other else None,
        [tag("h3", "Not started"), tag("ul", unstarted)] if unstarted else None,
    )


def _aside(verdict: Verdict) -> str | None:
    if verdict.exercise.stretch:
        return " (optional)"
    return " (newer than this workbook; the init command adds it)" if verdict.absent else None


def _judged(verdict: Verdict, reference: Submission | None) -> Markup:
    if verdict.exercise.kind != "prediction" or not (verdict.misses or verdict.troubles):
        return tag("p", verdict.message, class_="prose")
    mistakes = [
        [
            tag("p", tag("strong", f"[{miss.case}]"), f" You wrote {miss.field} = {miss.given}"),
            tag("p", f"The real run: {miss.real}") if reference else None,
            tag("p", miss.idea, class_="soft"),
        ]
        for miss in verdict.misses
    ]
    return join(
        tag("p", verdict.message.partition("\n")[0]),
        [tag("div", mistake, class_="claim") for mistake in mistakes],
        [tag("p", trouble) for trouble in verdict.troubles],
    )


def _written(verdict: Verdict, reference: Submission | None) -> Markup:
    exercise = verdict.exercise
    rubric = tag("ul", [tag("li", point) for point in exercise.rubric])
    answers = {"The answer": verdict.answer}
    if reference:
        answers["The reference"] = written_answer(exercise, reference)
    panels = [
        tag("div", tag("strong", title), tag("pre", text, class_="answer"), class_="panel")
        for title, text in answers.items()
        if text
    ]
    length = verdict.message.partition("\n")[0]
    return join(tag("p", length), rubric, tag("div", panels, class_="columns"))


def _code(path: str, submission: Submission, reference: Submission) -> Markup:
    def panel(title: str, workbook: Submission) -> Markup | None:
        try:
            text = workbook.text(path)
        except ValueError:
            return None
        return tag("div", tag("strong", title), tag("pre", text), class_="panel") if text else None

    both = tag(
        "div", panel("Handed in", submission), panel("The reference", reference), class_="columns"
    )
    return details(f"{path}, beside the reference", both)
