"""Split an answer into sentences, reading Markdown and JSON as models write them."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from project.incidents.evaluation.english.topics import CAUSE_HEADING, PLAN_HEADING

LONGEST_HEADING, LONGEST_SENTENCE = 150, 700  # which keep every later rule's time linear
MARKER = re.compile(r"(?:[>\s]*)(?:(#{1,6})\s*|[-*+\u2022]\s+|\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
LABEL = re.compile(r"([A-Za-z][A-Za-z ',()/-]{1,40}?)(?::(?:\s+|$)|\s[-\u2013\u2014]\s)")
TITLE = re.compile(
    r"(\w+ )?((root[ -])?causes?( analysis)?|summary|steps|actions|\w+ations?)", re.I
)
SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!approx\.)(?<=[.!?])[\"')]?\s+")
CLOCK = re.compile(r"\d{1,2}:\d\d")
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
    for text, is_heading in _blocks(_json_as_markdown(answer)):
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
            pieces = (
                textwrap.wrap(part, LONGEST_SENTENCE) if len(part) > LONGEST_SENTENCE else [part]
            )
            found += [Sentence(piece, own, section, outer=heading) for piece in pieces if piece]
    return found


def _json_as_markdown(answer: str) -> str:
    """Each key becomes a heading, which gives "root_cause" and "next_steps" their meaning."""
    start, end = answer.find("{"), answer.rfind("}") + 1
    try:
        lines = list(_json_lines(json.loads(answer[start:end]), "")) if 0 <= start < end else []
    except (ValueError, RecursionError):
        return re.sub(r'(?m)^\s*"(\w+)": *"?', lambda key: f"## {_key_words(key[1])}\n", answer)
    return "\n".join([answer[:start], *lines, "## ", answer[end:]]) if lines else answer


def _json_lines(value: object, heading: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _json_lines(inner, f"{heading} {_key_words(key)}".strip()[-LONGEST_HEADING:])
    elif isinstance(value, list):
        for item in value:
            yield from _json_lines(item, heading)
    elif isinstance(value, str) or value is None:  # A bare number has no unit to check.
        yield from [f"## {heading}", f"- {value}"]


def _key_words(key: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key)


def _blocks(answer: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, list item, table row or heading, and whether it is a heading."""
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFKC", answer).splitlines()]
    header: list[str] = []
    block: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        marker = MARKER.match(line)
        start = marker.end() if marker else 0
        text = _plain(line[start:])
        is_heading = bool(marker and marker[1]) or _looks_like_a_heading(line[start:], following)
        is_heading = is_heading and len(text) <= LONGEST_HEADING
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
    return (text[:1].islower() or len(previous) > 60) and not (
        LABEL.match(text) or CLOCK.match(text)
    )


def _row(header: list[str], cells: list[str]) -> str:
    """A table row as a sentence. Each value takes its column's name with it."""
    if len(cells) == 2 and not re.search(r"\d", cells[0]):
        return (" " if cells[0].endswith("?") else ": ").join(cells)
    names = [name[:40] for name in header] if len(header) == len(cells) else [""] * len(cells)
    first, *rest = zip(names, cells, strict=True)
    parts = []
    for name, cell in rest:
        time = CLOCK.search(name)
        parts.append(f"{cell} at {time[0]}" if time else f"{name} {cell}".strip())
    return f"{first[1]}: " + ", ".join(
        part for part, (_, cell) in zip(parts, rest, strict=True) if cell
    )


def _plain(text: str) -> str:
    text = re.sub(r"\{,\}|(?<=\d)\\,", ",", text).replace("\\%", "%")  # as LaTeX has them
    text = re.sub(r"\]\([^()\s]{1,300}\)|[*`\[\]]|\b_{1,3}|_{1,3}\b", "", text)
    return re.sub(r"^[^\w\"'(|~<>]+", "", text.replace("\u2019", "'").replace("\u2010", "-"))
