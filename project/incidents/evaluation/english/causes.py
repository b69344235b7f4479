"""How strongly does one sentence claim a cause?

It judges wording alone. Whether the claim is about this incident is for stance.py.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from project.incidents.evaluation.english import cues

REACH = 160  # How far from a cue the rules look, which keeps their time linear.


class Strength(StrEnum):
    NONE = "none"
    CORRELATIONAL = "correlational"
    HEDGED = "hedged"
    CAUSAL = "causal"


class Link(NamedTuple):
    """One statement of cause and effect."""

    strength: Strength
    cue: str
    cause: str
    effect: str
    outright: bool  # "caused" or "due to", as against a verb such as "raised"


def clauses(text: str) -> list[str]:
    """A hedge, a denial or an "if" reaches to the end of its clause, and no further."""
    text = re.sub(r"^(?:although|though|while|even though) ([^,]{1,200}),", r"\1;", text)
    return [clause.strip(" ,") for clause in cues.CLAUSE.split(text)]


def links(clause: str) -> Iterator[Link]:
    for cue, kind in _cues(clause):
        before, after = (
            clause[max(cue.start() - REACH, 0) : cue.start()],
            clause[cue.end() : cue.end() + REACH],
        )
        if _asserted(before, cue[0], after, outright=kind != "effect"):
            hedged = cues.HEDGE.search(before + cue[0]) or cues.HEDGE.search(_lead(after, kind))
            leaning = kind != "effect" and cues.LEANING.search(before)
            cause, effect = (after, before) if kind == "follows" else (before, after)
            strength = Strength.HEDGED if hedged or leaning else Strength.CAUSAL
            yield Link(strength, cue[0], cause, effect, outright=kind != "effect")


def _cues(clause: str) -> Iterator[tuple[re.Match[str], str]]:
    starts = set()
    for cue in cues.CAUSE_FOLLOWS.finditer(clause):
        starts.add(cue.start())
        yield cue, "follows"
    for cue in cues.CAUSE_PRECEDES.finditer(clause):
        if cue.start() not in starts:  # "caused by" is not also "caused"
            yield cue, "precedes"
    for cue in cues.INFLUENCE.finditer(clause):
        yield cue, "effect"
    for cue in cues.EFFECT.finditer(clause):
        has_subject = not cues.NO_SUBJECT.search(clause[max(cue.start() - 20, 0) : cue.start()])
        if has_subject and not cues.NO_OBJECT.match(clause[cue.end() : cue.end() + 20]):
            yield cue, "effect"


def _asserted(before: str, cue: str, after: str, outright: bool) -> bool:
    """False for a denial, a plan, a condition, or a cause that is said to be unknown."""
    before = cues.NOT_A_DENIAL.without(before)
    nearby = re.split(", | and $", before)[-1]
    if cue in ("because", "due to", "owing to"):
        if cues.DENIES_A_REASON.search(nearby):
            return False
    elif cues.NEGATION.search(nearby + cue) or re.match(r" ?(not|no|unlikely)\b", after):
        return False
    if cues.OPEN_QUESTION.search(before) or re.search(r"\bif\b", after):
        return False
    if cues.DECLINE.search(nearby + cue + after[:40]):
        return False
    # "Roll back the release that caused this" is a plan, but it takes the cause as given.
    given = outright and re.search(r"\b(that|which|it|because) (\S+ ){0,3}$", before)
    return bool(given) or not cues.ACTION.search(before + cue)


def _lead(after: str, kind: str) -> str:
    """Later words that still soften a cue: "the cause is probably...", "..., I think"."""
    opening = " ".join(after.split()[:3]) if kind == "follows" else ""
    ending = re.search(r"[,(] ?((?:\w+ ){0,2}\w+)[.)]*$", after)
    return f"{opening} {ending[1] if ending else ''}"
