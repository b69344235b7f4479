"""A `written` exercise. Its answer is found and counted, and a person reviews it."""

import re
from contextlib import suppress

from project.lab.checker.checking.workfiles import text_of
from project.lab.checker.exercises import Course, Exercise, Status, Unreadable, Verdict
from project.lab.checker.inifile import word
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.sections import Page, read_page, without_comments
from project.lab.checker.starters import TITLE_WORDS, starter

TOO_SHORT = 3  # With under a third of the least that is asked for, it is not done.
WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
PHRASE = 3  # words
# A line that opens in bold, with a number or with a label, or a short one with no punctuation.
LIKE_A_HEADING = re.compile(r"(?m)^ *(\*\*|__|\d+[.)]|[^\n.:]{1,40}:|[^\n.,;]{1,60}\n)")


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer = written_answer(exercise, submission)
    count, aim = len(WORD.findall(answer)), "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    enough, own = exercise.words[0] // TOO_SHORT, _own_words(exercise, answer)
    if answer and own >= enough:
        message = f"Words: {count} (aim for {aim})."
        message += rubric and f" Check that you covered:{rubric}"
        doubt = "" if _answer(exercise, submission) else _unread_text(exercise, submission)
        doubt = doubt and f"This answer is an earlier attempt's. {doubt}"
        return Verdict(exercise, Status.SELF_REVIEW, message, doubt=doubt, answer=answer)

    message = f"Write {aim} words under '## {exercise.id}' in {exercise.path}."
    page = _page(submission, exercise.path)
    if word(exercise.id) not in page.sections and (page.sections or not page.other.strip()):
        message += " The init command adds that heading."
    if answer:
        but = f" ({own} without repeats and the question's own text)" if count >= enough else ""
        message = f"Words: {count}{but}, which is far too few to count as done. {message}"
    message += rubric and f" Cover:{rubric}"
    doubts = (_unread_text(exercise, version) for version in submission.versions(exercise.path))
    doubt = "" if answer else next(filter(None, doubts), "")
    return Verdict(exercise, Status.NOT_STARTED, message, doubt=doubt, answer=answer)


def written_answer(exercise: Exercise, submission: Submission) -> str:
    """From the latest attempt that has one."""
    answers = (_answer(exercise, version) for version in submission.versions(exercise.path))
    return next(filter(None, answers), "")


def _answer(exercise: Exercise, submission: Submission) -> str:
    return without_comments(_page(submission, exercise.path).sections.get(word(exercise.id), ""))


def other_text(submission: Submission, path: str) -> str:
    """What a learner wrote in an answers.md, and yet in none of that file's answers."""
    course = submission.course
    if path not in course.by_path:
        return ""
    asked = [exercise for exercise in course.exercises if exercise.path == path]
    texts = []
    with suppress(Unreadable):  # Each of its exercises says why.
        for version in submission.versions(path):
            texts.append(_other_text(_page(version, path), course, path))
            if not (asked := [exercise for exercise in asked if not _answer(exercise, version)]):
                break
    return "\n".join(dict.fromkeys(texts)).strip()


def _other_text(page: Page, course: Course, path: str) -> str:
    asked = {word(exercise.id) for exercise in course.exercises if exercise.path == path}
    texts = [page.other]
    for name, section in page.sections.items():
        if name not in asked and without_comments(section):
            texts += [page.headings[name], section]
        else:
            texts += _around_the_answer(course.by_word[name], page)
    return "\n".join(texts).strip()


def _page(submission: Submission, path: str) -> Page:
    course = submission.course
    return read_page(text_of(submission, path), course, course.by_path[path].module)


def _unread_text(exercise: Exercise, submission: Submission) -> str:
    """Where an answer that was not found might be."""
    name, page = word(exercise.id), _page(submission, exercise.path)
    if name in page.sections and _around_the_answer(exercise, page):
        return "Text on the line of its heading is not read, nor is text between <!-- and -->."
    if page.own_headings:
        shown = " or ".join(f"'{heading[:60]}'" for heading in page.own_headings[-3:])
        return f"Your answer may be under a heading that names no exercise, such as {shown}."
    if len(page.other.split(maxsplit=TITLE_WORDS)) > TITLE_WORDS:
        return f"{exercise.path} has text that is under no exercise's heading."
    answers = map(without_comments, page.sections.values())
    if name not in page.sections and any(map(LIKE_A_HEADING.search, answers)):
        return f"{exercise.path} has no heading for it, so its answer may be part of another."
    for path in filter(lambda path: path.endswith(".md"), submission.course.by_path):
        with suppress(Unreadable):
            if without_comments(_page(submission, path).sections.get(name, "")):
                return f"Your answer is in {path}, which is another module's."
    return ""


def _around_the_answer(exercise: Exercise, page: Page) -> list[str]:
    """The lines of its heading and its comments that have words of the learner's own."""
    section = page.sections[word(exercise.id)]
    known = set(_plain_words(f"{starter(exercise)} {without_comments(section)}"))
    lines = [page.headings[word(exercise.id)], *section.split("\n")]
    return [line for line in lines if not known.issuperset(_plain_words(line))]


def _own_words(exercise: Exercise, answer: str) -> int:
    """How many words are in no phrase that the lab supplied, or that the answer has had before."""
    supplied = " ".join([starter(exercise), *exercise.rubric, *exercise.hints])
    seen = set(_phrases(_plain_words(supplied)))
    words = _plain_words(answer)
    stale: set[int] = set()
    for start, phrase in enumerate(_phrases(words)):
        if phrase in seen:
            stale.update(range(start, start + PHRASE))
        seen.add(phrase)
    return len(words) - len(stale)


def _plain_words(text: str) -> list[str]:
    """Without case, digits or punctuation, so that "1. TODO 2. todo" is one word twice."""
    return WORD.findall(re.sub(r"[^\w\s]|[\d_]", "", text.casefold()))


def _phrases(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1)]
