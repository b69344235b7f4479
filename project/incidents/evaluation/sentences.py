"""Split an answer into sentences, reading Markdown as models write it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MARKER = re.compile(r"(?:[>\s]*)(?:(#{1,6})\s*|[-*+\u2022]\s+|\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
LABEL = re.compile(r"([A-Za-z][A-Za-z '()/-]{1,40}?)(?::(?:\s+|$)|\s[-\u2013\u2014]\s)")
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
        labelled = bool(label and re.search(r"(?i)cause|culprit|next|action|recommend", label[1]))
        if is_heading or (label and label.end() == len(text)):
            heading, section = label[1] if label else text, section + 1
            if not label or label.end() == len(text):
                found.append(Sentence(text, heading, section, is_heading=True))
                continue
        own = label[1] if label and labelled else heading
        section += labelled
        found += [
            Sentence(part, own, section, outer=heading) for part in SENTENCE_END.split(text) if part
        ]
    return found


def _blocks(answer: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, list item, table row or heading, and whether it is a heading."""
    lines = [" ".join(line.split()) for line in answer.splitlines()]
    header: list[str] = []
    block: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        marker = MARKER.match(line)
        start = marker.end() if marker else 0
        text = _plain(line[start:])
        is_heading = bool(marker and marker[1]) or _looks_like_a_heading(line[start:], following)
        fresh = is_heading or line[:start].strip("> ") or line[:1] == "|" or RULE.fullmatch(line)
        if block and (fresh or not _continues(block[-1], text)):
            yield " ".join(block), False
            block = []
        if RULE.fullmatch(line):
            header = header if "|" in line else []
        elif line.startswith("|"):
            cells = [cell.strip() for cell in text.strip("|").split("|")]
            if "|" in following and RULE.fullmatch(following):
                header = cells
            else:
                yield _row(header, cells), False
        elif is_heading:
            yield text, True
        else:
            block.append(text)
    if block:
        yield " ".join(block), False


def _looks_like_a_heading(line: str, following: str) -> bool:
    text = _plain(line)
    bold = re.fullmatch(r"(\*\*|__)[^*]{1,50}[^*.]\1:?", line) and SECTION.search(text)
    underlined = re.fullmatch(r"={3,}|-{3,}", following) and not text.endswith(".")
    return bool(bold or underlined or TITLE.fullmatch(text))


def _continues(previous: str, text: str) -> bool:
    """Whether a line break is only an editor's wrapping."""
    return (text[:1].islower() or len(previous) > 60) and not LABEL.match(text)


def _row(header: list[str], cells: list[str]) -> str:
    """A table row as a sentence. Each value takes its column's name with it."""
    if len(cells) == 2 and not re.search(r"\d", cells[0]):
        return ": ".join(cells)
    names = header if len(header) == len(cells) else [""] * len(cells)
    return ", ".join(f"{name[:40]} {cell}".strip() for name, cell in zip(names, cells, strict=True))


def _plain(text: str) -> str:
    text = re.sub(r"\]\([^()\s]{1,300}\)|[*`\[\]]|\b_{1,3}|_{1,3}\b", "", text)
    return re.sub(r"^[^\w\"'(|~<>]+", "", text.replace("\u2019", "'").replace("\u2011", "-"))
