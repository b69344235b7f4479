"""Split an answer into sentences, reading Markdown as models write it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from project.incidents.evaluation.english.grammar import UNFINISHED
from project.incidents.evaluation.english.times import CLOCK
from project.incidents.evaluation.english.topics import CAUSE_HEADING, PLAN_HEADING

LONGEST_HEADING, LONGEST_SENTENCE = 150, 700  # which keep every later rule's time linear
MARKER = re.compile(r"(?:[>\s]*)(?:(#{1,6})\s*|[-*+\u2022]\s+|\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
LABEL = re.compile(r"([A-Za-z][A-Za-z ',()/-]{1,40}?)(?::(?:\s+|$)|\s[-\u2013\u2014]\s)")
TITLE = re.compile(
    r"(\w+ )?((root[ -])?causes?( analysis)?|summary|steps|actions|\w+ations?)", re.I
)
SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!approx\.)(?<=[.!?])[\"')]?\s+")
RULE = re.compile(r"```.*|~~~.*|[-=*_|: ]*")
SECTION = re.compile(  # A bold line is a heading if it names a section. Otherwise it is emphasis.
    r"(?i)\b(causes?|summary|impact|timeline|evidence|findings|happened|severity|assessment|analysis"
    r"|conclusion|next|steps|actions?|\w+ations?|incidents|history|hypothes.s|factors|metrics)\b"
)


class Sentence(NamedTuple):
    text: str
    heading: str = ""  # the heading that it stands under, or its own line's label
    section: int = 0  # changes whenever the heading does
    is_heading: bool = False
    outer: str = ""  # the heading above a labelled line


def sentences(answer: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading, section = "", 0
    for text, is_heading in _blocks(answer):
        label = LABEL.match(text)
        labelled = bool(
            label and any(cue.search(label[1].lower()) for cue in (CAUSE_HEADING, PLAN_HEADING))
        )
        if is_heading or (label and label.end() == len(text)):
            heading, section = label[1] if label else text, section + 1
            if not label or label.end() == len(text):
                found.append(Sentence(text, heading, section, is_heading=True))
                continue
        own = label[1] if label and labelled else heading
        section += labelled
        for part in SENTENCE_END.split(text):
            pieces = textwrap.wrap(part, LONGEST_SENTENCE)
            found += [Sentence(piece, own, section, outer=heading) for piece in pieces]
    return found


def _blocks(answer: str) -> Iterator[tuple[str, bool]]:
    """Each statement, table row or heading: its text, and whether it is a heading."""
    lines = unicodedata.normalize("NFKC", answer).splitlines()
    paragraph: list[str] = []
    for written, following in zip([*lines, ""], [*map(str.strip, lines[1:]), "", ""], strict=False):
        line = " ".join(written.split())
        marker = MARKER.match(line)
        start = marker.end() if marker else 0
        text = _plain(line[start:])
        is_heading = bool(marker and marker[1]) or _looks_like_a_heading(line[start:], following)
        is_heading = is_heading and len(text) <= LONGEST_HEADING
        is_row = "|" in line  # Its cells are not tied to their columns, so it stays unchecked.
        if is_heading or is_row or line[:start].strip("> ") or RULE.fullmatch(line):
            yield from ((statement, False) for statement in _unwrapped(paragraph))
            paragraph = []
        if RULE.fullmatch(line):
            continue
        if is_heading or is_row:
            yield text, is_heading
        else:
            paragraph.append(written.rstrip())


def _unwrapped(paragraph: list[str]) -> list[str]:
    """A line break ends a statement, unless something shows that it is only wrapping."""
    texts = [_plain(MARKER.sub("", " ".join(line.split()), count=1)) for line in paragraph]
    has_stops = bool(re.search(r"[.:][\"')]?$|\. ", " ".join(texts)))
    statements = [[text] for text in texts[:1]]
    for last, text in pairwise(texts):
        begins = CLOCK.match(text) or re.match("[A-Z][a-z]", text)
        if UNFINISHED.search(last[-20:]) or (has_stops and not begins):
            statements[-1].append(text)
        else:
            statements.append([text])
    return [" ".join(statement) for statement in statements]


def _looks_like_a_heading(line: str, following: str) -> bool:
    text = _plain(line)
    bold = re.fullmatch(r"(\*\*|__)[^*]{1,50}[^*.]\1:?", line) and SECTION.search(text)
    underlined = re.fullmatch(r"={3,}|-{3,}", following) and not text.endswith(".")
    return bool(bold or underlined or TITLE.fullmatch(text))


def _plain(text: str) -> str:
    text = re.sub(r" ?</?[a-z]+(?: \w+=[^<>]{1,200})?/?> ?", " ", text).rstrip()  # HTML tags
    text = re.sub(r"\]\([^()\s]{1,300}\)|[*`\[\]]|\b_{1,3}|_{1,3}\b", "", text)
    return re.sub(r"^[^\w\"'(|~<>]+", "", text.replace("\u2019", "'").replace("\u2010", "-"))
