"""Split an answer into sentences, reading Markdown as models write it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from project.incidents.evaluation.english.cues import CAUSE_HEADING, PLAN_HEADING
from project.incidents.evaluation.english.grammar import UNFINISHED
from project.incidents.evaluation.english.quantities import CLOCK

LONGEST_HEADING, LONGEST_SENTENCE = 150, 700  # which keep every later rule's time linear
MARKER = re.compile(r"[>\s]*(?:#{1,6}\s*|[-*+\u2022]\s+|\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
LABEL = re.compile(r"([A-Za-z][A-Za-z ',()/-]{1,40}?)(?::(?:\s+|$)|\s[-\u2013\u2014]\s)")
TITLE = re.compile(
    r"(\w+ )?((root[ -])?causes?( analysis)?|summary|steps|actions|\w+ations?)", re.I
)
SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!approx\.)(?<=[.!?])[\"')]?\s+")
RULE = re.compile(r"```.*|~~~.*|[-=*_|: ]*")
BOLD = re.compile(r"(\*\*|__)[^*]{1,50}[^*.]\1:?")
SECTION = re.compile(  # A bold line is a heading if it names a section. Otherwise it is emphasis.
    r"(?i)\b(causes?|summary|impact|timeline|evidence|findings|happened|severity|assessment|analysis"
    r"|conclusion|next|steps|actions?|\w+ations?|incidents|history|hypothes.s|factors|metrics)\b"
)


class Sentence(NamedTuple):
    text: str
    heading: str = ""  # the heading that it stands under, or its own line's label
    is_heading: bool = False
    outer: str = ""  # the heading above a labelled line


def sentences(answer: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading = ""
    for text, is_heading in _blocks(answer):
        label = LABEL.match(text)  # "Root cause:" heads what follows it, on its line or below.
        name = label[1] if label else ""
        stands_alone = label.end() == len(text) if label else is_heading
        if is_heading or stands_alone:
            heading = name or text
        if stands_alone:
            found.append(Sentence(text, heading, is_heading=True))
            continue
        labelled = CAUSE_HEADING.search(name.lower()) or PLAN_HEADING.search(name.lower())
        own = name if labelled else heading
        for part in SENTENCE_END.split(text):
            pieces = textwrap.wrap(part, LONGEST_SENTENCE)
            found += [Sentence(piece, own, outer=heading) for piece in pieces]
    return found


def _blocks(answer: str) -> Iterator[tuple[str, bool]]:
    """Each statement, table row or heading: its text, and whether it is a heading."""
    paragraph: list[str] = []
    lines = unicodedata.normalize("NFKC", answer).splitlines()
    for written, following in pairwise([*lines, "", ""]):
        line = " ".join(written.split())
        rest = MARKER.sub("", line, count=1)
        marker, text = line.removesuffix(rest).strip("> "), _plain(rest)
        bold = BOLD.fullmatch(rest) and SECTION.search(text)
        underlined = re.fullmatch(r"={3,}|-{3,}", following.strip()) and not text.endswith(".")
        titled = "#" in marker or bold or underlined or TITLE.fullmatch(text)
        is_heading = bool(titled) and len(text) <= LONGEST_HEADING
        is_row = "|" in line  # Its cells are not tied to their columns, so it stays unchecked.
        if is_heading or is_row or marker or RULE.fullmatch(line):
            yield from ((statement, False) for statement in _unwrapped(paragraph))
            paragraph = []
        if RULE.fullmatch(line):
            continue
        if is_heading or is_row:
            yield text, is_heading
        else:
            paragraph.append(text)


def _unwrapped(texts: list[str]) -> list[str]:
    """A line break ends a statement, unless something shows that it is only wrapping."""
    has_stops = bool(re.search(r"[.:][\"')]?$|\. ", " ".join(texts)))
    statements = [[text] for text in texts[:1]]
    for last, text in pairwise(texts):
        begins = CLOCK.match(text) or re.match("[A-Z][a-z]", text)
        if UNFINISHED.search(last[-20:]) or (has_stops and not begins):
            statements[-1].append(text)
        else:
            statements.append([text])
    return [" ".join(statement) for statement in statements]


def _plain(text: str) -> str:
    text = re.sub(r" ?</?[a-z]+(?: \w+=[^<>]{1,200})?/?> ?", " ", text).rstrip()  # HTML tags
    text = re.sub(r"\]\([^()\s]{1,300}\)|[*`\[\]]|\b_{1,3}|_{1,3}\b", "", text)
    return re.sub(r"^[^\w\"'(|~<>]+", "", text.replace("\u2019", "'").replace("\u2010", "-"))
