"""Written answers are found and counted, never scored. The learner reviews their own."""

import difflib
import re
from functools import cache

from project.lab.checker.exercises import Course, Exercise, Status, Verdict, require_known_format
from project.lab.checker.inifile import word
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.sections import heading_in, sections, without_comments
from project.lab.checker.starters import starter, starters

TOO_SHORT = 3  # With under a third of the least that is asked for, it is not done.
WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
PHRASE = 3  # words


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer = written_answer(exercise, submission)
    count, aim = len(WORD.findall(answer)), "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    enough, own = exercise.words[0] // TOO_SHORT, _own_words(exercise, answer)
    if answer and own >= enough:
        message = f"Words: {count} (aim for {aim})." + (
            rubric and f" Check that you covered:{rubric}"
        )
        return Verdict(exercise, Status.SELF_REVIEW, message, answer=answer)
    if answer and count >= enough:
        slip = (
            f"Words: {count}, but only {own} without repeats and the question's own text,"
            " which is far too few to count as done. "
        )
    elif answer:
        slip = f"Words: {count}, which is far too few to count as done. "
    else:
        slip = _overlooked(exercise, submission.text(exercise.path), submission.course)
    message = f"{slip}Write {aim} words under '## {exercise.id}' in {exercise.path}."
    message += rubric and f" Cover:{rubric}"
    return Verdict(exercise, Status.NOT_STARTED, message, noticed=bool(slip), answer=answer)


def written_answer(exercise: Exercise, submission: Submission) -> str:
    text = submission.text(exercise.path)
    require_known_format(text, exercise.path)
    found = sections(text, submission.course, exercise.module)
    return without_comments(found.get(word(exercise.id), ""))


def other_text(submission: Submission, path: str) -> str:
    """The lines of an answers.md that are the learner's own, and yet in no answer."""
    try:
        text = submission.text(path)
    except ValueError:  # Each of its exercises says why.
        return ""
    course = submission.course
    if path not in course.by_path:
        return ""
    module = course.by_path[path].module
    questions = [e for e in course.exercises if e.kind == "written"]
    found = sections(text, course, module)
    same_file = [e for e in questions if submission.files.get(e.path) == submission.files.get(path)]
    answers = [without_comments(found.get(word(e.id), "")) for e in same_file]
    answered = {line.strip() for answer in answers for line in answer.split("\n")}
    headings = {word(e.id) for e in same_file}

    def is_placed(line: str) -> bool:
        heading = heading_in(line, course, module)
        if heading and heading.name in headings:
            return heading.rest in {"", *answered} or line.strip() in answered
        return line.strip() in answered or line.strip() in _starter_lines(course)

    return "\n".join(line for line in text.split("\n") if not is_placed(line))


@cache
def _starter_lines(course: Course) -> set[str]:
    texts = [text for path, text in starters(course).items() if path.endswith(".md")]
    texts += [starter(exercise) for exercise in course.dropped if exercise.kind == "written"]
    return {line.strip() for text in texts for line in text.split("\n")}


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
    letters = (re.sub(r"[\W\d_]", "", found) for found in WORD.findall(text.casefold()))
    return [found for found in letters if found]


def _phrases(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1)]


def _overlooked(exercise: Exercise, text: str, course: Course) -> str:
    """Why an answer that the learner did write is not being found."""
    found = sections(text, course, exercise.module)
    unknown = found.keys() - course.by_word.keys()
    if close := difflib.get_close_matches(word(exercise.id), unknown, n=1, cutoff=0.7):
        return f"The heading {close[0].replace('_', '-')} looks mistyped. "
    extra = set(found.get(word(exercise.id), "").split()) - set(starter(exercise).split())
    if len(extra) > 3:
        return "Text between <!-- and --> is a comment, and is not read. "
    headings = [heading_in(line, course, exercise.module) for line in text.split("\n")]
    for heading in filter(None, headings):
        if heading.name == word(exercise.id) and len(heading.rest.split()) > 8:
            return "An answer goes below its heading, and not on the same line or elsewhere. "
    if not found and len(without_comments(text).split()) > 8:
        return f"{exercise.path} has text, but no exercise's heading. "
    return ""
