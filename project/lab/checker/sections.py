"""Split answers.md into its answers. A line that is not plainly a heading is the learner's text.

## m1-truth: Valid is not true     a heading
**m1-truth**                       a heading, if the file has no "## m1-truth"
m1-truth: It is not, because       likewise, with the start of its answer
* m1-traces passed.                text, and so is any line that names no written exercise

An instructor's ID may be an ordinary word, which an answer may use for a heading of its own. So
of the lines that could be one exercise's heading, only the plainest are. But if the starter's is
left blank, a learner's own "## ethics" further down counts too.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from project.lab.checker.exercises import Course, Exercise
from project.lab.checker.inifile import word

OPENS_WITH_AN_ID = re.compile(
    r"(?i)\s*(#+\s*)?[*_]*(?P<id>m\d[-_\u2013][\w\u2013-]*[^\W_])[*_\s]*(?P<rest>.*)"
)


class Plainness(IntEnum):
    LABEL = 0  # ethics: It is the keeper who
    ROUGH = 1  # ## Ethics, my answer
    MARKED = 2  # ## ethics
    WHOLE = 3  # ## ethics: Who answers for a wrong label?


class Heading(NamedTuple):
    name: str  # the ID, as `word` spells it
    plainness: Plainness
    rest: str  # what else is on its line, apart from the exercise's title


def sections(text: str, course: Course, module: int | None = None) -> dict[str, str]:
    """The text under each heading, whether or not its ID is spelled rightly."""
    return dict(_sections(text, course, module))


@lru_cache(maxsize=64)  # Each exercise in a file asks.
def _sections(text: str, course: Course, module: int | None) -> dict[str, str]:
    lines = [(line.rstrip(), heading_in(line, course, module)) for line in text.split("\n")]
    headings = sorted(heading for _, heading in lines if heading)
    plainest = {heading.name: heading.plainness for heading in headings}
    plainest |= dict.fromkeys(_left_blank(lines), Plainness.MARKED)
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for line, heading in lines:
        if heading and heading.plainness >= plainest[heading.name]:
            section = found.setdefault(heading.name, [])
            section += [heading.rest] if heading.plainness == Plainness.LABEL else []
        else:
            section.append(line)
    return {name: "\n".join(section) for name, section in found.items()}


def _left_blank(lines: list[tuple[str, Heading | None]]) -> Iterator[str]:
    """The names of the whole headings that have no answer under them."""
    marked = {n: h for n, (_, h) in enumerate(lines) if h and h.plainness >= Plainness.MARKED}
    for start, end in pairwise([*marked, len(lines)]):
        below = "\n".join(line for line, _ in lines[start + 1 : end])
        if marked[start].plainness == Plainness.WHOLE and not without_comments(below):
            yield marked[start].name


def heading_in(line: str, course: Course, module: int | None = None) -> Heading | None:
    """`module` is that of the file, if it is known."""
    is_marked = line.lstrip().startswith("#")
    added = [e for e in course.added if e.kind == "written"]
    for exercise in added if is_marked else []:
        if word(line) == word(f"{exercise.id} {exercise.title}"):
            return Heading(word(exercise.id), Plainness.WHOLE, "")
    opening = OPENS_WITH_AN_ID.fullmatch(line.rstrip())
    named = course.by_word.get(word(opening["id"])) if opening else None
    if not named:
        nearby = [exercise for exercise in added if module in (None, exercise.module)]
        for exercise in sorted(nearby, key=lambda e: -len(e.id)):  # "q1.2" before "q1"
            if heading := _with_any_id(line, exercise, is_marked):
                return heading
    if not opening or (named and named.kind != "written"):
        return None
    rest = opening["rest"].lstrip(":*_ \t")
    name, plainness = word(opening["id"]), Plainness.WHOLE if is_marked else Plainness.LABEL
    if word(rest) in ("", word(named.title) if named else ""):
        return Heading(name, plainness, "")
    is_a_label = named is not None and opening["rest"].startswith(":")
    return Heading(name, plainness, rest) if is_marked or is_a_label else None


def _with_any_id(line: str, exercise: Exercise, is_marked: bool) -> Heading | None:
    name, title = word(exercise.id), word(exercise.title)
    spelling = r"[\W_]+".join(re.findall(r"[^\W_]+", exercise.id))
    opening = re.fullmatch(rf"(?i)[\W_]*{spelling}(?![^\W_])(?P<rest>.*)", line)
    if not opening:  # Its ID may be mistyped or gone, and its title still there.
        has_its_title = is_marked and title and f"_{word(line)}".endswith(f"_{title}")
        return Heading(name, Plainness.ROUGH, "") if has_its_title else None
    if word(opening["rest"]) in ("", title):
        return Heading(name, Plainness.MARKED if is_marked else Plainness.LABEL, "")
    label = re.fullmatch(r"[^\w:]*:[*_\s]*(.*)", opening["rest"])
    if label:
        return Heading(name, Plainness.MARKED if is_marked else Plainness.LABEL, label[1])
    return Heading(name, Plainness.ROUGH, opening["rest"]) if is_marked else None


def without_comments(section: str) -> str:
    first, *rest = section.split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip("\n")
    return answer.rstrip() if re.search(r"\w", answer) else ""
