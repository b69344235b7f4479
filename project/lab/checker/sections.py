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
from collections import Counter, defaultdict
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from project.lab.checker.exercises import Course, Exercise
from project.lab.checker.inifile import word

OTHER = ""  # the place of text that is under no exercise's heading
OPENING = re.compile(r"# Module \d answers|<!-- workbook format \d+ -->")  # of a starter
HEADING_LEVEL = 2  # A starter's headings have this many marks.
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
    sections: dict[str, str]  # by ID, as `word` spells it
    headings: dict[str, str]  # the line above each
    other: str
    own_headings: list[str]


@lru_cache(maxsize=64)
def read_page(text: str, course: Course, module: int) -> Page:
    lines = [line.rstrip() for line in text.split("\n")]
    headings = _best(lines, [_heading_in(line, course, module) for line in lines])
    asked = {word(e.id) for e in course.exercises if e.kind == "written" and e.module == module}
    is_one_missing = bool(asked - {heading.name for heading in headings.values()})

    found: dict[str, list[str]] = defaultdict(list)
    above, own_headings, place, is_code = {}, [], OTHER, False
    for number, line in enumerate(lines):
        if heading := headings.get(number):
            place, is_code = heading.name, False
            found[place] += [heading.rest] if heading.rest else []
            above[place] = line
            continue
        is_code ^= line.lstrip().startswith("```")
        if (level := _level(line)) and above and not is_code and not line.startswith("    "):
            own_headings.append(line.strip())
            place = OTHER if is_one_missing and level <= HEADING_LEVEL else place
        found[place].append(line)
    texts = {name: "\n".join(section) for name, section in found.items()}
    other = OPENING.sub("", texts.pop(OTHER, "")).strip()
    return Page(texts, above, other, own_headings)


def _best(lines: list[str], headings: list[Heading | None]) -> dict[int, Heading]:
    """By line. If the starter's heading is left blank, a rough one further down counts too."""
    found = {number: heading for number, heading in enumerate(headings) if heading}
    best = {heading.name: heading.form for heading in sorted(found.values())}
    marked = [number for number in found if found[number].form > Form.LABEL]
    for start, end in zip(marked, [*marked[1:], len(lines)], strict=False):
        if not without_comments("\n".join(lines[start + 1 : end])):
            best[found[start].name] = Form.ROUGH
    return {number: h for number, h in found.items() if h.form >= best[h.name]}


def _heading_in(line: str, course: Course, module: int) -> Heading | None:
    questions, is_marked = _questions(course, module), _level(line) > 0
    if re.match(r"\s*[-*+] ", line):  # an item in a list
        return None
    label, _, rest = line.partition(":")
    if exercise := questions.get(word(line)):
        is_whole = word(line) != word(exercise.id) or not exercise.added
        form = Form.WHOLE if is_whole else Form.ROUGH
        return Heading(word(exercise.id), form if is_marked else Form.LABEL)
    if not is_marked:
        exercise = questions.get(word(label))
        return Heading(word(exercise.id), Form.LABEL, rest.lstrip("*_ \t")) if exercise else None
    words = word(line).split("_")
    for end in range(min(len(words), LONGEST_ID), 0, -1):  # "q1.2" before "q1"
        if exercise := questions.get("_".join(words[:end])):
            return Heading(word(exercise.id), Form.ROUGH if exercise.added else Form.WHOLE)
    exercise = questions.get(f"#{word(rest or line)}")  # Its ID is mistyped, but not its title.
    return Heading(word(exercise.id), Form.ROUGH) if exercise else None


@lru_cache(maxsize=64)
def _questions(course: Course, module: int) -> dict[str, Exercise]:
    """By ID, by ID and title, and by "#" and title. An instructor's count in their own module."""
    written = [exercise for exercise in course.known if exercise.kind == "written"]
    questions = [e for e in written if not e.added or e.module == module]
    titled = [e for e in questions if e.added and word(e.title)]
    titles = Counter(word(e.title) for e in titled)
    found = {f"#{word(e.title)}": e for e in titled if titles[word(e.title)] == 1}
    found |= {word(f"{e.id} {e.title}"): e for e in questions}
    return found | {word(e.id): e for e in questions}


def _level(line: str) -> int:
    return len(line.lstrip()) - len(line.lstrip().lstrip("#"))


def without_comments(section: str) -> str:
    first, *rest = section.split("<!--")
    answer = (first + "".join(piece.split("-->", 1)[-1] for piece in rest)).strip("\n")
    return answer.rstrip() if re.search(r"\w", answer) else ""
