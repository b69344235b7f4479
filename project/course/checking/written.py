"""Written answers are found and counted, never scored. The learner reviews their own."""

import difflib
import re
from functools import cache

from project.course.exercises import Exercise, Status, Verdict, all_exercises, require_known_format
from project.course.inifile import word
from project.course.intake.workbook import Submission
from project.course.sections import heading_in, sections, without_comments
from project.course.starters import starter, starters

TOO_SHORT = 1 / 3  # of the least that is asked for
WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
PHRASE = 3  # words


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer = written_answer(exercise, submission)
    count, aim = len(WORD.findall(answer)), "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    enough, own = TOO_SHORT * exercise.words[0], _own_words(exercise, answer)
    if answer and own >= enough:
        message = f"Words: {count} (aim for {aim}). Check that you covered:{rubric}"
        return Verdict(exercise, Status.SELF_REVIEW, message, answer=answer)
    if answer and count >= enough:
        slip = (
            f"Words: {count}, but only {own} without repeats and the question's own text,"
            " which is far too few to count as done. "
        )
    elif answer:
        slip = f"Words: {count}, which is far too few to count as done. "
    else:
        slip = _overlooked(exercise, submission.text(exercise.path))
    message = f"{slip}Write {aim} words under '## {exercise.id}' in {exercise.path}. Cover:{rubric}"
    return Verdict(exercise, Status.NOT_STARTED, message, noticed=bool(slip), answer=answer)


def written_answer(exercise: Exercise, submission: Submission) -> str:
    text = submission.text(exercise.path)
    require_known_format(text, exercise.path)
    return without_comments(sections(text).get(word(exercise.id), ""))


def other_text(submission: Submission, path: str) -> str:
    """The lines of an answers.md that are the learner's own, and yet in no answer."""
    try:
        text = submission.text(path)
    except ValueError:  # Each of its exercises says why.
        return ""
    questions = [e for e in all_exercises() if e.kind == "written"]
    found = sections(text)
    same_file = [e for e in questions if submission.files.get(e.path) == submission.files.get(path)]
    answers = [without_comments(found.get(word(e.id), "")) for e in same_file]
    answered = {line.strip() for answer in answers for line in answer.split("\n")}
    headings = {word(e.id) for e in same_file}

    def is_placed(line: str) -> bool:
        heading = heading_in(line)
        if heading and heading.name in headings:
            return heading.rest in {"", *answered} or line.strip() in answered
        return line.strip() in answered or line.strip() in _starter_lines()

    return "\n".join(line for line in text.split("\n") if not is_placed(line))


@cache
def _starter_lines() -> set[str]:
    texts = [text for path, text in starters().items() if path.endswith(".md")]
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


def _overlooked(exercise: Exercise, text: str) -> str:
    """Why an answer that the learner did write is not being found."""
    found = sections(text)
    unknown = found.keys() - {word(other.id) for other in all_exercises()}
    if close := difflib.get_close_matches(word(exercise.id), unknown, n=1, cutoff=0.7):
        return f"The heading {close[0].replace('_', '-')} looks mistyped. "
    extra = set(found.get(word(exercise.id), "").split()) - set(starter(exercise).split())
    if len(extra) > 3:
        return "Text between <!-- and --> is a comment, and is not read. "
    for heading in filter(None, map(heading_in, text.split("\n"))):
        if heading.name == word(exercise.id) and len(heading.rest.split()) > 8:
            return "An answer goes below its heading, and not on the same line or elsewhere. "
    if not found and len(without_comments(text).split()) > 8:
        return f"{exercise.path} has text, but no exercise's heading. "
    return ""
