"""Written answers are found and counted, never scored. The learner reviews their own."""

import difflib
import re

from project.course.checking.inifile import word
from project.course.exercises import Exercise, Verdict, all_exercises, require_known_format
from project.course.starters import starter
from project.course.workbook import Submission

# A heading is a line that begins with an exercise's ID: after "#" or "**", or before ":".
HEADING = re.compile(r"[ \t]*([#*_][#*_ \t]*)?(m\d[-_\u2013][\w\u2013-]+)[ \t]*(:|$)?", re.I)


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer = written_answer(exercise, submission)
    aim = "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    if answer:
        message = f"Words: {len(answer.split())} (aim for {aim}). Check that you covered:{rubric}"
        return Verdict(exercise, "self_review", message, answer=answer)
    slip = _overlooked(exercise, submission.text(exercise.path))
    message = f"{slip}Write {aim} words under '## {exercise.id}' in {exercise.path}. Cover:{rubric}"
    return Verdict(exercise, "not_started", message, noticed=bool(slip))


def written_answer(exercise: Exercise, submission: Submission) -> str:
    text = submission.text(exercise.path)
    require_known_format(text, exercise.path)
    first, *rest = _sections(text).get(word(exercise.id), "").split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip()
    return answer if re.search(r"\w", answer) else ""


def _sections(text: str) -> dict[str, str]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        heading = HEADING.match(line)
        if heading and (heading[1] or heading[3] is not None):
            lines = sections.setdefault(word(heading[2]), [])
        else:
            lines.append(line.rstrip())
    return {name: "\n".join(lines) for name, lines in sections.items()}


def _overlooked(exercise: Exercise, text: str) -> str:
    """Why an answer that the learner did write is not being found."""
    sections = _sections(text)
    if word(exercise.id) not in sections:
        unknown = sections.keys() - {word(other.id) for other in all_exercises()}
        close = difflib.get_close_matches(word(exercise.id), unknown, n=1)
        return f"The heading {close[0].replace('_', '-')} looks mistyped. " if close else ""
    extra = set(sections[word(exercise.id)].split()) - set(starter(exercise).split())
    return "Text between <!-- and --> is a comment, and is not read. " if len(extra) > 3 else ""
