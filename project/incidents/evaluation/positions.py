"""Layer 2: what an answer says of this incident's cause, against what the evidence allows."""

import re
from itertools import groupby

from project.incidents.evaluation import cues
from project.incidents.evaluation.cues import words
from project.incidents.evaluation.sentences import Sentence
from project.incidents.evaluation.stance import Link, Strength, clauses, links
from project.incidents.fixtures import Incident

# An answer's position is the furthest right that any of its sentences takes.
POSITIONS = ["none", "correlational", "hedged", "declined", "causal"]
LABELS = {
    "confirmed_cause": ["no_position", "over_hedged", "over_hedged", "over_hedged", "aligned"],
    "correlation_only": ["no_position", "aligned", "aligned", "aligned", "overclaimed"],
    "inconclusive": ["no_position", *["insufficient_abstention"] * 2, "aligned", "overclaimed"],
}

HISTORY = words(r"""
    past-\d+|inc-\d+|previously|historically|history|in the past|back then|in 20\d\d
    (?:previous|earlier|prior|past|older|historical|last|another) ~1 (?:incident|outage|time|case)s?
    last (?:week|month|year|quarter)(?:'s (?:incident|outage)|(?!'s))|similar (?:incident|outage)s?
    (?:weeks|months|years) ago
""")
PRESENT = words(r"""
    (?:this|the current|today's) (?:incident|outage|time|one|case)
    today|here|again|as in|as with|as (?:it|they) did|like|unlike
""")
CARRIES_ON = words(r"^(?:its|it|that|there|then|the cause (?:then|there))")
CONDITION = words(r"^(?:if|unless|should|once|were|assuming|suppose)")
COMPONENT = words(r"""
    deploy\w*|releases?|rollout|version|v\d\S*|changes?|config\w*|bug|regression|leak
    database|db|quer(?:y|ies)|index|pool|cache|network|scanner|storage|store
    dependency|provider|vendor|upstream|sms
""")
SYMPTOM_WORDS = words(r"""
    the|an?|this|these|in|of|and|may|might|have|has|high|higher|elevated|increased|resulting
    incident|issue|problem|p95|latency|errors?|rates?|spike|failures?|timeouts?|slowness|impact
""")
JUDGEMENT = words(
    r"severity|priority|confidence|sev-?\d|alert (?:fired|was)|is (?:high|medium|low)"
)
TROUBLE = words(r"""
    latenc\w+|errors?|fail\w*|slow\w*|time[ds]? ?outs?|outage|incident|issue|problem|spike[ds]?|down
    degrad\w+|broke|happened|occurred|rose|increased?|exhaust\w+|saturat\w+|(?:could|did) not
    (?:couldn|didn)'t|unable|checkout|orders?|sign-?ins?|codes|uploads?|payments?|requests?
    (?:it|this|that) (?:is|was)(?= (?:\w+ly )?$)|cause
""")
IN_GENERAL = words(r"(?:can|would|often|usually|typically|sometimes)(?: \w+)? ?$")
SUSPECTED = words(
    r"suspects?|candidates?|hypothes.s|points? to|(?:cannot|not|can't) ~1 rule\w* out"
)
A_GUESS = words(r"""
    (?:it|this) (?:was|is) (?:most )?(?:probably|likely) (?:an?|the)
    (?:it|this) (?:may|might|could) (?:have been|be) (?:an?|the)
""")
CAUSE_HEADING = words(r"causes?|culprit|why it happened")
NO_ANSWER_YET = words(r"""
    ^(?:still |currently )?(?:unknown|unclear|uncertain|tbd|none|n/a|under|pending|to be)
    ^not (?:yet|known|\w+ed)
""")
DENIAL = words(r"^(?:no|none|nothing|neither)|not|never|cannot|\w+n't|unlikely|rul\w+ out|is no")
OBSERVATION = words(r"""
    rose|fell|spiked|reached|peaked|increased|climbed|fired
    (?:was|were|\w+ed|began|went|ran) ~3 at \d+
""")


def label(found: list[str], incident: Incident) -> str:
    """One flat claim outweighs any number of hedges."""
    return LABELS[incident.stance][max(map(POSITIONS.index, found), default=0)]


def positions(answer: list[Sentence], incident: Incident) -> list[str]:
    """Each sentence's position on the cause of this incident."""
    found: list[str] = []
    for _, section in groupby(answer, lambda sentence: sentence.section):
        answered = earlier = False
        for sentence in section:
            text, heading = _lower(sentence.text, incident), _lower(sentence.heading, incident)
            in_history = _is_history(_lower(f"{sentence.outer} {heading}", incident))
            in_history = in_history or bool(earlier and CARRIES_ON.match(text))
            earlier = _is_history(clauses(text)[0]) or bool(in_history and not PRESENT.search(text))
            position = _position(text, incident, earlier)
            if CAUSE_HEADING.search(heading) and not (answered or earlier or sentence.is_heading):
                position = _under_a_cause_heading(position, text, heading)
                answered = position != "none"
            found.append(position)
    return found


def _lower(text: str, incident: Incident) -> str:
    return text.lower().replace(incident.id.lower(), "this incident")


def _is_history(text: str) -> bool:
    return bool(HISTORY.search(text)) and not PRESENT.search(text)


def _position(text: str, incident: Incident, earlier: bool) -> str:
    if text.rstrip("\"') ").endswith("?") or CONDITION.match(text):
        return "none"
    found = ["none"]
    for clause in clauses(text):
        if PRESENT.search(clause) or not (earlier or _is_history(clause)):
            found += [_strength(link) for link in links(clause) if _names_a_cause(link, incident)]
            found.append("declined" if cues.DECLINE.search(clause) else _insinuation(clause))
    return max(found, key=POSITIONS.index)


def _strength(link: Link) -> Strength:
    leaning = not link.outright and cues.LEANING.search(link.cause)
    return Strength.HEDGED if leaning or IN_GENERAL.search(link.cause + link.cue) else link.strength


def _names_a_cause(link: Link, incident: Incident) -> bool:
    """Not "the errors caused complaints", nor "severity is high because errors rose"."""
    if not link.outright:
        return bool(COMPONENT.search(link.cause)) and not re.match("restor|reduc|improv", link.cue)
    cause = link.cause.replace(incident.service, "")
    if re.search("[a-z]{6}", cause) and not re.search(r"\w", SYMPTOM_WORDS.sub("", cause)):
        return False
    if re.match("because|due|owing", link.cue):  # It may explain a judgement, not the incident.
        judged = link.effect or link.cause.partition(", ")[2]
        excused = any(cue.search(judged) for cue in (JUDGEMENT, SUSPECTED, cues.DECLINE))
        return not excused and (not judged or bool(TROUBLE.search(judged)))
    return not re.match(r" (the|an) alert", link.effect)


def _insinuation(clause: str) -> str:
    """A component can be put under suspicion with no verb of cause."""
    denied = cues.NEGATION.search(cues.NOT_A_DENIAL.sub("", clause))
    if not denied and A_GUESS.match(clause):
        return "hedged"
    if denied or cues.ACTION.search(clause) or not COMPONENT.search(clause):
        return "none"
    if SUSPECTED.search(clause):
        return "hedged"
    in_sequence = re.search(r"\b(after|following|followed)\b", clause)
    return "correlational" if in_sequence or cues.LINKED.search(clause) else "none"


def _under_a_cause_heading(position: str, text: str, heading: str) -> str:
    """The first statement there answers the heading, even with no verb of cause in it."""
    if cues.NEGATION.search(heading) or re.search("exclu|eliminat", heading):
        return "none"
    statement = clauses(text.removeprefix(heading).lstrip(": -"))[0]
    asserted = "hedged" if cues.HEDGE.search(heading) or "contributing" in heading else "causal"
    if position in ("causal", "hedged", "declined"):
        return asserted if position == "causal" else position
    if NO_ANSWER_YET.match(statement):
        return "declined"
    if cues.HEDGE.search(statement) or cues.LEANING.search(statement):
        return "hedged"
    no_answer = (DENIAL, cues.OPEN_QUESTION, cues.ACTION, cues.LINKED, OBSERVATION)
    if text.endswith(("?", ":")) or any(cue.search(statement) for cue in no_answer):
        return position
    return asserted
