"""Split answers.md into its answers, and the other text that is in none of them.

    ## m1-truth: Valid is not true     a heading
    **m1-truth**                       a heading, if the file has no "## m1-truth"
    m1-truth: It is not, because       likewise, with the start of its answer
    * m1-traces passed.                text
    ## Evidence statement              a heading of the learner's own

A heading of the learner's own is part of the answer above it. But if a question has no heading,
this may be meant for it. Then it ends that answer, unless it is a subheading.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from project.lab.checker.exercises import Course
from project.lab.checker.inifile import word

OPENING = re.compile(r"# Module \d answers|<!-- workbook format \d+ -->")  # of a starter
TITLE_WORDS = 8  # With no more than this under no heading, it is a name and a date.
LONGEST_ID = 30  # words


class Form(IntEnum):
    """An instructor's ID may be an ordinary word, so only its best heading counts."""

    LABEL = 0  # ethics: It is the keeper who
    ROUGH = 1  # ## Ethics, my answer
    WHOLE = 2  # ## ethics: Who answers for a wrong label?


class Heading(NamedTuple):
    name: str  # the ID, as `word` spells it
    form: Form
    rest: str = ""  # the start of the answer, after a label


class Page(NamedTuple):
    answers: dict[str, str]  # by the name of each heading, and perhaps blank
    sections: dict[str, str]  # the same, with their headings and comments
    other: str  # the text that is under no exercise's heading
    unplaced: list[str]  # each line at which an answer might begin, under no heading of its own


@lru_cache(maxsize=64)  # Each exercise in a file asks.
def read_page(text: str, course: Course, module: int) -> Page:
    lines = [line.rstrip() for line in text.split("\n")]
    headings = _headings(lines, _known_headings(course, module))
    below: dict[str, list[str]] = {heading.name: [] for heading in headings.values()}
    asked = {word(e.id) for e in course.exercises if e.kind == "written" and e.module == module}
    is_one_missing = bool(asked - below.keys())

    outside: list[str] = []
    above, unplaced, place, is_code = {}, [], outside, False
    for number, line in enumerate(lines):
        if heading := headings.get(number):
            above[heading.name], place, is_code = line, below[heading.name], False
            place += [heading.rest] if heading.rest else []
            continue
        is_code ^= line.lstrip().startswith("```")
        if above and not is_code and re.match(" {0,3}#", line):
            unplaced.append(line.strip())
            place = outside if is_one_missing and not line.lstrip().startswith("###") else place
        place.append(line)

    other = OPENING.sub("", "\n".join(outside)).strip()
    if not unplaced and len(other.split()) > TITLE_WORDS:
        unplaced = [other.partition("\n")[0]]
    answers = {name: _without_comments(below[name]) for name in below}
    sections = {name: "\n".join([above[name], *below[name]]) for name in below}
    return Page(answers, sections, other, unplaced)


def _known_headings(course: Course, module: int) -> dict[str, Heading]:
    """By ID, and by ID and title. An instructor's question counts only in its own module."""
    written = [e for e in course.known if e.kind == "written"]
    questions = [e for e in written if not e.added or e.module == module]
    titled = {word(f"{e.id} {e.title}"): Heading(word(e.id), Form.WHOLE) for e in questions}
    bare = [Heading(word(e.id), Form.ROUGH if e.added else Form.WHOLE) for e in questions]
    return titled | {heading.name: heading for heading in bare}


def _headings(lines: list[str], known: dict[str, Heading]) -> dict[int, Heading]:
    """By line. If the starter's heading is left blank, a rough one further down counts too."""
    found = {n: heading for n, line in enumerate(lines) if (heading := _heading_in(line, known))}
    best = {heading.name: heading.form for heading in sorted(found.values())}
    marked = [number for number in found if found[number].form > Form.LABEL]
    for start, end in zip(marked, [*marked[1:], len(lines)], strict=False):
        if not _without_comments(lines[start + 1 : end]):
            best[found[start].name] = Form.ROUGH
    return {number: h for number, h in found.items() if h.form >= best[h.name]}


def _heading_in(line: str, known: dict[str, Heading]) -> Heading | None:
    if line.lstrip().startswith("#"):
        words = word(line).split("_")
        openings = [words, *(words[:end] for end in range(LONGEST_ID, 0, -1))]  # "q1.2" before "q1"
        return next((known[key] for key in map("_".join, openings) if key in known), None)
    if re.match(r"\s*[-*+] ", line):  # an item in a list
        return None
    label, _, rest = line.partition(":")
    for key, start in ((word(line), ""), (word(label), rest.lstrip("*_ \t"))):
        if key in known:
            return Heading(known[key].name, Form.LABEL, start)
    return None


def _without_comments(lines: list[str]) -> str:
    first, *rest = "\n".join(lines).split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip("\n")
    return answer.rstrip() if re.search(r"\w", answer) else ""
