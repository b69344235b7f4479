"""A `written` exercise. Its answer is found and counted, and a person reviews it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from project.lab.checker.exercises import Exercise, Status, Unreadable, Verdict
from project.lab.checker.inifile import word
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.sections import Page, read_page
from project.lab.checker.starters import starter

TOO_SHORT = 3  # With under a third of the least that is asked for, it is not done.
WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
# A line that is blank, or opens in bold, with a number or a label, or is short with no punctuation.
NEW_PART = re.compile(r"(?m)^ *(\n|\*\*|__|\d+[.)]|[^\n.:]{1,40}:|[^\n.,;]{1,60}\n)")


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer, doubt = written_answer(exercise, submission), _doubt(exercise, submission)
    count, aim = len(WORD.findall(answer)), "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    if answer and doubt:
        doubt = f"This answer is an earlier attempt's. {doubt}"
    if answer and count >= exercise.words[0] // TOO_SHORT:
        message = f"Words: {count} (aim for {aim})."
        message += rubric and f" Check that you covered:{rubric}"
        return Verdict(exercise, Status.SELF_REVIEW, message, doubt=doubt, answer=answer)

    message = f"Write {aim} words under '## {exercise.id}' in {exercise.path}."
    if answer:
        message = f"Words: {count}, which is far too few to count as done. {message}"
    message += rubric and f" Cover:{rubric}"
    return Verdict(exercise, Status.NOT_STARTED, message, doubt=doubt, answer=answer)


def written_answer(exercise: Exercise, submission: Submission) -> str:
    """From the latest attempt that has one."""
    answers = (page.answers.get(word(exercise.id)) for page in _pages(submission, exercise.path))
    return next(filter(None, answers), "")


def other_text(submission: Submission, path: str) -> str:
    """What a learner wrote in an answers.md, in any attempt, and yet in none of its answers."""
    course, texts = submission.course, []
    asked = {word(exercise.id) for exercise in course.exercises if exercise.path == path}
    with suppress(Unreadable):  # Each of its exercises says why.
        for page in _pages(submission, path) if path in course.by_path else []:
            texts.append(page.other)
            for name, answer in page.answers.items():
                if answer and name not in asked:
                    texts.append(page.sections[name])
                else:
                    texts += _around_the_answer(course.by_word[name], page)
    return "\n".join(dict.fromkeys(texts)).strip()


def _pages(submission: Submission, path: str) -> Iterator[Page]:
    """Each attempt's, from the latest."""
    course = submission.course
    for version in submission.versions(path):
        yield read_page(version.text(path), course, course.by_path[path].module)


def _doubt(exercise: Exercise, submission: Submission) -> str:
    """Where its answer might be, in the attempts that seem to have none."""
    name, doubt = word(exercise.id), ""
    for page in _pages(submission, exercise.path):
        if page.answers.get(name):
            return ""
        if _around_the_answer(exercise, page):
            return "Text on the line of its heading is not read, nor is text between <!-- and -->."
        if page.unplaced:
            shown = " or ".join(f"'{line[:60]}'" for line in page.unplaced[-3:])
            return f"Your answer may be in text under no exercise's heading, such as {shown}."
        if name not in page.answers and any(map(NEW_PART.search, page.answers.values())):
            doubt = f"{exercise.path} has no heading for it, so its answer may be part of another."
    for path in filter(lambda path: path.endswith(".md"), submission.course.by_path):
        with suppress(Unreadable):
            if any(page.answers.get(name) for page in _pages(submission, path)):
                return f"Your answer is in {path}, which is another module's."
    return doubt


def _around_the_answer(exercise: Exercise, page: Page) -> list[str]:
    """The lines of its heading and its comments that have words of the learner's own."""
    name = word(exercise.id)
    known = _words(f"{starter(exercise)} {page.answers.get(name, '')}")
    return [line for line in page.sections.get(name, "").split("\n") if _words(line) - known]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))
