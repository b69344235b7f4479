"""Written answers are found and counted, never scored. The learner reviews their own."""

import re

from project.course.exercises import Exercise, Verdict, all_exercises, require_known_format
from project.course.inifile import word
from project.course.submissions import Submission

# A heading is a line that begins with an exercise's ID: after "#" or "**", or before ":".
HEADING = re.compile(r"[ \t]*([#*_][#*_ \t]*)?(m\d[-_\u2013][\w\u2013-]+)[ \t]*(:|$)?", re.I)


def check_written(exercise: Exercise, submission: Submission) -> Verdict:
    answer = written_answer(exercise, submission)
    aim = "{} to {}".format(*exercise.words)
    rubric = "".join(f"\n- {point}" for point in exercise.rubric)
    if not answer:
        where = f"under '## {exercise.id}' in {exercise.path}, outside the comment"
        return Verdict(exercise, "not_started", f"Write {aim} words {where}. Cover:{rubric}")
    message = f"{len(answer.split())} words (aim for {aim}). Check that you covered:{rubric}"
    return Verdict(exercise, "self_review", message, answer=answer)


def written_answer(exercise: Exercise, submission: Submission) -> str:
    text = submission.text(exercise.path)
    require_known_format(text, exercise.path)
    known = {word(other.id) for other in all_exercises()}
    lines, inside = [], False
    for line in _without_comments(text).split("\n"):
        heading = HEADING.match(line)
        if heading and (heading[1] or heading[3] is not None) and word(heading[2]) in known:
            inside = word(heading[2]) == word(exercise.id)
        elif inside:
            lines.append(line.rstrip())
    answer = "\n".join(lines).strip()
    return answer if re.search(r"\w", answer) else ""


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(piece.split("-->", 1)[-1] for piece in rest)
