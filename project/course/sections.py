"""Split answers.md into its answers. A line that is not plainly a heading is the learner's text.

## m1-truth: Valid is not true     a heading
**m1-truth**                       a heading, if the file has no "## m1-truth"
m1-truth: It is not, because       likewise, with the start of its answer
* m1-traces passed.                text, and so is any line that names no written exercise
"""

import re
from typing import NamedTuple

from project.course.exercises import all_exercises
from project.course.inifile import word

OPENS_WITH_AN_ID = re.compile(
    r"(?i)\s*(?P<hashes>#+\s*)?[*_]*(?P<id>m\d[-_\u2013][\w\u2013-]*[^\W_])[*_\s]*(?P<rest>.*)"
)


class Heading(NamedTuple):
    name: str  # the ID, as `word` spells it
    is_marked: bool  # It has Markdown's "#".
    rest: str  # what else is on its line, apart from the exercise's title


def sections(text: str) -> dict[str, str]:
    """The text under each heading, whether or not its ID is spelled rightly."""
    lines = [(line.rstrip(), heading_in(line)) for line in text.split("\n")]
    marked = {heading.name for _, heading in lines if heading and heading.is_marked}
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for line, heading in lines:
        if heading and heading.is_marked:
            section = found.setdefault(heading.name, [])
        elif heading and heading.name not in marked:
            section = found.setdefault(heading.name, [])
            section.append(heading.rest)
        else:
            section.append(line)
    return {name: "\n".join(section) for name, section in found.items()}


def heading_in(line: str) -> Heading | None:
    opening = OPENS_WITH_AN_ID.fullmatch(line.rstrip())
    if not opening:
        return None
    name, is_marked = word(opening["id"]), bool(opening["hashes"])
    exercise = next((e for e in all_exercises() if word(e.id) == name), None)
    if exercise and exercise.kind != "written":
        return None
    rest = opening["rest"].lstrip(":*_ \t")
    if word(rest) in ("", word(exercise.title) if exercise else ""):
        return Heading(name, is_marked, "")
    is_a_label = exercise is not None and opening["rest"].startswith(":")
    return Heading(name, is_marked, rest) if is_marked or is_a_label else None


def without_comments(section: str) -> str:
    first, *rest = section.split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip("\n")
    return answer.rstrip() if re.search(r"\w", answer) else ""
