"""Which statements of cause and effect does one clause make?

It judges wording alone. Whether a statement is about this incident is for stance.py.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from project.incidents.evaluation.english import cues

REACH = 160  # How far from a cue the rules look, which keeps their time linear.


class Link(NamedTuple):
    cue: str
    cause: str
    effect: str
    lead: str  # A cause that stands before the cue, with whatever leads up to it
    hedged: bool


def clauses(text: str) -> list[str]:
    """A hedge, a denial or an "if" reaches to the end of its clause, and no further."""
    text = re.sub(r"^(?:although|though|while|even though) ([^,]{1,200}),", r"\1;", text)
    return [clause.strip(" ,") for clause in cues.CLAUSE.split(text)]


def links(clause: str) -> Iterator[Link]:
    follows = {cue.start(): cue for cue in cues.CAUSE_FOLLOWS.finditer(clause)}
    precedes = {cue.start(): cue for cue in cues.CAUSE_PRECEDES.finditer(clause)}
    for start, cue in (precedes | follows).items():  # "caused by" is not also "caused"
        before, after = clause[max(start - REACH, 0) : start], clause[cue.end() :][:REACH]
        if not asserted(before, cue[0], after):
            continue
        opening = after.partition(", which")[0].split()[:3] if start in follows else []
        near = " ".join([before + cue[0], *opening])
        hedged = bool(cues.HEDGE.search(f"{near}, {afterthought(after)}"))
        subject = cues.VOUCHING.without(re.split(r"[,:] (?!which|$)", before)[-1])
        if start in follows and re.match(f"{cues.CAUSE} ", cue[0]):  # "the main cause of it is"
            effect = re.sub(r"\bthe \w+ $", "", subject) + cue[0]
            yield Link(cue[0], after, effect, "", hedged)
        elif start in follows:
            yield Link(cue[0], after, subject or after.partition(", ")[2], "", hedged)
        else:
            effect = re.split(r"[,:(]|\b(?:and|that|which)\b", after)[0]
            yield Link(cue[0], before, effect, subject, hedged)


def asserted(before: str, cue: str, after: str) -> bool:
    """False for a denial, a condition, or a cause that is said to be unknown."""
    before = cues.NOT_A_DENIAL.without(before)
    nearby = re.split(", | and $", before)[-1]
    denied = cues.NEGATION.search(nearby + cue) or re.match(r" ?(not|no|unlikely)\b", after)
    is_a_reason = cue in ("because", "due to", "owing to")  # "It did not work because..."
    supposed = cues.OPEN_QUESTION.search(before) or re.search(r"\bif\b", after)
    unknown = cues.DECLINE.search(nearby + cue + after[:40])
    return not ((denied and not is_a_reason) or supposed or unknown)


def afterthought(after: str) -> str:
    """The closing words that can still soften a statement: "..., I think"."""
    ending = re.search(r"[,(] ?((?:\w+ ){0,2}\w+)[.)]*$", after)
    return ending[1] if ending else ""
