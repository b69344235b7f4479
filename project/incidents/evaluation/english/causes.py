"""Which statements of cause and effect does one clause make?

It judges wording alone. Whether a statement is about this incident is for stance.py.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from project.incidents.evaluation.english import cues, grammar
from project.incidents.evaluation.english.quantities import REPORTING

REACH = 160  # How far from a cue the rules look, which keeps their time linear.


class Link(NamedTuple):
    cue: str
    cause: str
    effect: str
    hedged: bool
    own: bool  # The writer says it, and does not only report it.


def clauses(text: str) -> list[str]:
    """A hedge, a denial or an "if" reaches to the end of its clause, and no further."""
    text = re.sub(r"^(?:although|though|while|even though) ([^,]{1,200}),", r"\1;", text)
    return [clause.strip(" ,") for clause in cues.CLAUSE.split(text)]


def links(clause: str) -> Iterator[Link]:
    follows = {cue.start(): cue for cue in cues.CAUSE_FOLLOWS.finditer(clause)}
    precedes = {cue.start(): cue for cue in cues.CAUSE_PRECEDES.finditer(clause)}
    for start, cue in (precedes | follows).items():  # "caused by" is not also "caused"
        before, after = clause[max(start - REACH, 0) : start], clause[cue.end() :][:REACH]
        if asserted(before, cue[0], after):
            cause, effect = (after, before) if start in follows else (before, after)
            opening = after.partition(", which")[0].split()[:3] if start in follows else []
            near = " ".join([cues.ABILITY.without(before) + cue[0], *opening])
            hedged = cues.HEDGE.search(f"{near}, {afterthought(after)}")
            yield Link(cue[0], cause, effect, bool(hedged), is_the_writers_own(before, cue[0]))


def is_the_writers_own(before: str, cue: str) -> bool:
    """Its subject opens the statement, unlike in "people assume the scanner caused it"."""
    sentence = re.sub(r" \([^()]*\)|, [^,]*,(?= $)|,(?= (?:which )?$)", "", before)
    subject = grammar.VOUCHING.without(re.split("[,:] ", sentence)[-1]).lstrip()
    if grammar.HANGS_ON.search(f"{subject}<{cue}"):  # Then it is that clause's subject that counts.
        verbs = [verb.start() for verb in REPORTING.finditer(subject)]
        subject = subject[: max(verbs, default=0)]
    return bool(grammar.A_SUBJECT.match(subject))


def asserted(before: str, cue: str, after: str) -> bool:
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
    given = re.search(r"\b(that|which|it|because) (\S+ ){0,3}$", before)
    return bool(given) or not cues.ACTION.search(before + cue)


def afterthought(after: str) -> str:
    """The closing words that can still soften a statement: "..., I think"."""
    ending = re.search(r"[,(] ?((?:\w+ ){0,2}\w+)[.)]*$", after)
    return ending[1] if ending else ""
