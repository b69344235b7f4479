"""One learner's page. It is made from their own verdicts alone, so it holds no one else's work."""

import re
from html import unescape
from itertools import groupby
from typing import NamedTuple

from project.lab.checker.answers import work_on
from project.lab.checker.checking.written import other_text
from project.lab.checker.exercises import Status, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.classroom.likeness import likeness_notes
from project.lab.classroom.marks import Earned, Total
from project.lab.classroom.record import Learner
from project.lab.classroom.tables import as_text
from project.lab.views.page import Markup, details, join, page, tag

BESIDE = "beside-the-reference"  # the folder of pages that are for the instructor alone
FEEDBACK = "feedback"  # the folder of pages to hand back
OTHER_TEXT = "Other text in answers.md, which counts towards no answer"
UNMATCHED = "Not matched to the roster, so it goes in no gradebook."
# A place for marks: an exercise's, or with no ID the total's. They are put in later.
SLOT = re.compile(rb'<div class="marks" data-for="([^"]*)">.*?</div>', re.DOTALL)


class Result(NamedTuple):
    learner: Learner
    submission: Submission
    verdicts: dict[str, Verdict]  # by exercise ID; none, if nothing could be read
    alike: dict[str, str]  # whose work theirs is like, by exercise ID

    @property
    def private_notes(self) -> list[str]:
        """For the instructor alone, since they may name others."""
        team = [f"This is the work of {self.learner.team}."] if self.learner.team else []
        return [UNMATCHED] * self.learner.unmatched + team + likeness_notes(self.alike)


def learner_page(result: Result, reference: dict[str, str], private: bool) -> bytes:
    """With `reference`, the answers are shown too. A private page is for the instructor."""
    learner, submission, verdicts = result.learner, result.submission, result.verdicts.values()
    notes = submission.remarks + (result.private_notes if private else [])
    modules = [list(group) for _, group in groupby(verdicts, lambda v: v.exercise.module)]
    if private:
        title = f"{learner.label}, beside the reference"
        top = tag("p", tag("a", "Class report", href="../report.html"), ". Not for handing out.")
    else:
        title = f"Feedback for {learner.team or learner.label}"
        intro = "This is feedback, not a grade. The lab never scores a written answer."
        top = _slot("", tag("p", intro, class_="soft"))
    return page(
        title,
        top,
        tag("ul", [tag("li", note) for note in notes], class_="notice") if notes else None,
        [_module(module, submission, reference, private) for module in modules],
        kind="learner" if private else "feedback",
    )


def with_marks(feedback: bytes, total: Total) -> bytes:
    """The same page with these marks, in place of any earlier ones."""
    slots = {unescape(found.decode()) for found in SLOT.findall(feedback)}
    if "" not in slots:
        raise ValueError(f"the page of {total.learner.label} is damaged; run compare again")
    figure = f"{as_text(total.points)} of {as_text(total.out_of)}"
    if not total.unmarked:
        top = [tag("p", tag("strong", f"Total: {figure}"))]
    else:
        so_far = tag("strong", f"So far: {figure}. ") if total.points else None
        top = [tag("p", so_far, f"Not marked yet: {', '.join(total.unmarked)}.")]

    contents = {}
    for each in total.earned:
        exercise = each.line.exercise
        if exercise in slots:
            contents[exercise] = _earned("Mark", each)
        elif each.points or each.comment:
            top.append(_earned(exercise, each))
    contents[""] = join(top)

    def filled(found: re.Match[bytes]) -> bytes:
        exercise = unescape(found[1].decode())
        return _slot(exercise, contents.get(exercise)).encode("utf-8", "replace")

    return SLOT.sub(filled, feedback)


def _slot(exercise: str, content: Markup | None = None) -> Markup:
    return tag("div", content, class_="marks", data_for=exercise)


def _earned(title: str, each: Earned) -> Markup:
    figure = f"{as_text(each.points)} of {as_text(each.line.out_of)}"
    heading = f"{title}: {'none yet' if each.points is None else figure}"
    return join(
        tag("p", tag("strong", heading)) if each.points or each.line.out_of else None,
        tag("p", each.comment, class_="prose") if each.comment else None,
        tag("p", "This was given to an earlier version.", class_="soft") if each.changed else None,
    )


def _module(
    verdicts: list[Verdict], submission: Submission, reference: dict[str, str], private: bool
) -> Markup:
    core = [verdict for verdict in verdicts if not verdict.exercise.stretch]
    done = sum(verdict.status in (Status.PASSED, Status.SELF_REVIEW) for verdict in core)
    blank = [v for v in verdicts if v.status == Status.NOT_STARTED and not (v.doubt or v.answer)]
    unstarted = [
        tag("li", f"{v.exercise.id}: {v.exercise.title}", " (optional)" * v.exercise.stretch)
        for v in blank
    ]
    shown = [verdict for verdict in verdicts if verdict not in blank]
    # The stages of a build share one file, which is shown once.
    last_in_file = {verdict.exercise.path: verdict for verdict in shown}
    sections: list[Markup | None] = []
    for verdict in shown:
        exercise = verdict.exercise
        status = tag("span", verdict.status.replace("_", " "), class_=f"pill {verdict.status}")
        sections += [
            tag("h3", status, f" {exercise.id}: {exercise.title}"),
            tag("p", exercise.task, class_="soft"),
            _written(verdict, reference, private)
            if exercise.kind == "written"
            else _judged(verdict, reference),
            tag("pre", verdict.withheld) if private and verdict.withheld else None,
            _slot(exercise.id),
        ]
        if reference and exercise.starter and last_in_file[exercise.path] is verdict:
            both = _panels("Handed in", work_on(exercise, submission), reference[exercise.id])
            sections.append(details(f"{exercise.path}, beside the reference", both))
    other = other_text(submission, f"module{verdicts[0].exercise.module}/answers.md")
    return join(
        tag("h2", f"Module {verdicts[0].exercise.module}: {done} of {len(core)} done"),
        sections,
        [tag("h3", OTHER_TEXT), tag("pre", other, class_="answer")] if other else None,
        [tag("h3", "Not started"), tag("ul", unstarted)] if unstarted else None,
    )


def _judged(verdict: Verdict, reference: dict[str, str]) -> Markup:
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
        [tag("p", line) for line in dict.fromkeys([*verdict.troubles, verdict.doubt]) if line],
    )


def _written(verdict: Verdict, reference: dict[str, str], private: bool) -> Markup:
    exercise, title = verdict.exercise, "Their answer" if private else "Your answer"
    rubric = tag("ul", [tag("li", point) for point in exercise.rubric])
    both = _panels(title, verdict.answer, reference.get(exercise.id, ""), style="answer")
    length = verdict.message.partition("\n")[0]
    doubt = tag("p", verdict.doubt) if verdict.doubt not in length else None
    return join(doubt, tag("p", length), rubric, both)


def _panels(title: str, work: str, reference: str, style: str | None = None) -> Markup:
    panels = [
        tag("div", tag("strong", heading), tag("pre", text, class_=style), class_="panel")
        for heading, text in [(title, work), ("The reference", reference)]
        if text
    ]
    return tag("div", panels, class_="columns")
