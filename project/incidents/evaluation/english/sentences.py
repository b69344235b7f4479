"""Split an answer into sentences, reading Markdown and JSON as models write them."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from project.incidents.evaluation.english.cues import ACTION
from project.incidents.evaluation.english.grammar import UNFINISHED
from project.incidents.evaluation.english.quantities import A_REASON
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
REFERENCE = re.compile(  # [1], [^2], [3, 4] and [ref 5], perhaps as links, and raised numbers
    r"(?i) ?\[(?:\^|[a-z]{1,8}\.? )?\d{1,3}(?:[,;\u2013-] ?\d\d?)*\](?:\([^()\s]{1,300}\))?"
    r"|\u3010[^\u3011]{1,40}\u3011|<sup>[^<]{1,20}</sup>|[\u00b9\u00b2\u00b3\u2070\u2074-\u2079]"
)
Cells = tuple[tuple[str, str], ...]  # a table row, with each cell's heading before it


class Sentence(NamedTuple):
    text: str
    heading: str = ""  # the heading that it stands under, or its own line's label
    section: int = 0  # changes whenever the heading does
    is_heading: bool = False
    outer: str = ""  # the heading above a labelled line
    cells: Cells = ()


def sentences(answer: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading, section = "", 0
    for text, is_heading, cells in _blocks(_json_as_markdown(answer)):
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
        for part in [text] if cells else SENTENCE_END.split(text):  # A row is read as a whole.
            pieces = textwrap.wrap(part, LONGEST_SENTENCE)
            row = cells if len(pieces) == 1 else ()
            found += [Sentence(piece, own, section, outer=heading, cells=row) for piece in pieces]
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


def _blocks(answer: str) -> Iterator[tuple[str, bool, Cells]]:
    """Each statement, table row or heading: its text, whether it is a heading, and its cells."""
    lines = unicodedata.normalize("NFKC", REFERENCE.sub("", answer)).splitlines()
    header: list[str] = []
    paragraph: list[str] = []
    for written, following in zip([*lines, ""], [*map(str.strip, lines[1:]), "", ""], strict=False):
        line = " ".join(written.split())
        marker = MARKER.match(line)
        start = marker.end() if marker else 0
        text = _plain(line[start:])
        is_heading = bool(marker and marker[1]) or _looks_like_a_heading(line[start:], following)
        is_heading = is_heading and len(text) <= LONGEST_HEADING
        is_header = "|" in following and RULE.fullmatch(following)
        is_row = line[:1] == "|" or ("|" in line and (header or is_header))
        if is_heading or is_row or line[:start].strip("> ") or RULE.fullmatch(line):
            yield from ((statement, False, ()) for statement in _unwrapped(paragraph))
            paragraph = []
        if RULE.fullmatch(line):
            header = header if "|" in line else []
        elif is_row:
            cells = [cell.strip() for cell in text.strip("|").split("|")]
            if is_header:
                header = cells
            else:
                yield _row(header, cells)
        elif is_heading:
            yield text, True, ()
        else:
            paragraph.append(written.rstrip())


def _unwrapped(paragraph: list[str]) -> list[str]:
    """A line break ends a statement, unless something shows that it is only wrapping."""
    texts = [_plain(MARKER.sub("", " ".join(line.split()), count=1)) for line in paragraph]
    width = max(map(len, paragraph), default=0)
    has_stops = bool(re.search(r"[.:][\"')]?$|\. ", " ".join(texts)))
    # Of two lines the longer is always full, so that shows wrapping only at a usual width.
    narrowest = 30 if len(paragraph) > 2 else 60
    in_a_list = re.match(r"\s*(?:[-*+]|\d+[.)]) ", "".join(paragraph[:1]))
    statements = [[text] for text in texts[:1]]
    for (above, last), (line, text) in pairwise(zip(paragraph, texts, strict=True)):
        no_room = len(f"{above} {line.split()[0]}") > width >= narrowest
        same_item = in_a_list and (no_room or line[0] == " ")
        stands_alone = ACTION.match(text) or A_REASON.match(text) or re.match("[a-z]+ ", texts[0])
        in_prose = has_stops and (no_room or (text[:1].islower() and not stands_alone))
        begins = CLOCK.match(text) or re.match("[A-Z][a-z]", text)
        if UNFINISHED.search(last[-20:]) or ((same_item or in_prose) and not begins):
            statements[-1].append(text)
        else:
            statements.append([text])
    return [" ".join(statement) for statement in statements]


def _looks_like_a_heading(line: str, following: str) -> bool:
    text = _plain(line)
    bold = re.fullmatch(r"(\*\*|__)[^*]{1,50}[^*.]\1:?", line) and SECTION.search(text)
    underlined = re.fullmatch(r"={3,}|-{3,}", following) and not text.endswith(".")
    return bool(bold or underlined or TITLE.fullmatch(text))


def _row(header: list[str], cells: list[str]) -> tuple[str, bool, Cells]:
    """A table row as a sentence. Each value takes its column's name with it."""
    if len(cells) == 2 and not re.search(r"\d", cells[0]):
        return (" " if cells[0].endswith("?") else ": ").join(cells), False, ()
    names = [name[:40] for name in header] if len(header) == len(cells) else [""] * len(cells)
    named = [("", cells[0])]
    for name, cell in zip(names[1:], cells[1:], strict=True):
        if cell:
            time = CLOCK.search(name.lower())
            named.append(("", f"{cell} at {time[0]}") if time else (name, cell))
    rest = ", ".join(" ".join(pair).strip() for pair in named[1:])
    return f"{cells[0]}: {rest}", False, tuple((name.lower(), cell.lower()) for name, cell in named)


def _plain(text: str) -> str:
    text = re.sub(r" ?</?[a-z]+(?: \w+=[^<>]{1,200})?/?> ?", " ", text).rstrip()  # HTML tags
    text = re.sub(r"\{,\}|(?<=\d)\\,", ",", text).replace("\\%", "%")  # as LaTeX has them
    text = re.sub(r"\]\([^()\s]{1,300}\)|[*`\[\]]|\b_{1,3}|_{1,3}\b", "", text)
    return re.sub(r"^[^\w\"'(|~<>]+", "", text.replace("\u2019", "'").replace("\u2010", "-"))
