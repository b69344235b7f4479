"""Layer 2: what an answer says of this incident's cause, against what the evidence allows.

Each sentence takes a position, and the furthest right in POSITIONS decides. One flat claim
outweighs any number of hedges, so the rules must have read what it is a claim about:

    The deployment caused the outage.                  causal
    People assume the deployment caused the outage.    unclear: "people assume" was not read
    The deployment may have caused the outage.         hedged
"""

import re
from itertools import pairwise
from typing import NamedTuple

from project.incidents.evaluation.english import causes, cues, grammar
from project.incidents.evaluation.english.sentences import Sentence
from project.incidents.fixtures import Incident, stems

POSITIONS = ["none", "correlational", "hedged", "declined", "causal"]
UNCLEAR = "unclear"  # It may be a flat claim, or no position at all.
LABELS = {
    "confirmed_cause": ["no_position", "over_hedged", "over_hedged", "over_hedged", "aligned"],
    "correlation_only": ["no_position", "aligned", "aligned", "aligned", "overclaimed"],
    "inconclusive": ["no_position", *["insufficient_abstention"] * 2, "aligned", "overclaimed"],
}


class Stand(NamedTuple):
    position: str = "none"
    blamed: str = ""  # the words that name the cause, or the suspect


def label(positions: list[str], incident: Incident) -> str:
    """The stance. There is none if the signs conflict, or a flat claim may have been missed."""
    ranks = [POSITIONS.index(position) for position in positions if position != UNCLEAR]
    stance = LABELS[incident.stance][max(ranks, default=0)]
    conclusions = {"causal", "declined"} & {*positions}
    may_have_missed = UNCLEAR in positions and (not conclusions or stance == "over_hedged")
    return "no_position" if len(conclusions) == 2 or may_have_missed else stance


def stands(answer: list[Sentence], incident: Incident) -> list[Stand]:
    """What each sentence says of the cause of this incident."""
    found = []
    evidence = {part for line in incident.lines() for part in line.lower().rstrip(".").split(". ")}
    for previous, sentence in pairwise([Sentence(""), *answer]):
        text, heading = (
            words.lower().replace(incident.id.lower(), "this incident")
            for words in (sentence.text, sentence.heading)
        )
        is_quoted = text.rstrip(".") in evidence  # To copy the evidence is to take no position.
        stand = Stand() if is_quoted else _stand(text, heading, incident)
        # A heading such as "Root cause" is answered once, by the first line under it.
        if cues.CAUSE_HEADING.search(heading) and not sentence.is_heading:
            is_first = previous.is_heading or text.startswith(heading)
            if is_first and stand.position in ("none", UNCLEAR):
                stand = _under_a_cause_heading(text, heading, incident) or stand
            stand = stand._replace(blamed=stand.blamed or text)  # Later lines may name others.
        found.append(stand)
    return found


def _stand(text: str, heading: str, incident: Incident) -> Stand:
    if text.rstrip("\"') ").endswith("?") or cues.CONDITION.match(text):
        return Stand()
    found = [Stand()]
    for clause in causes.clauses(text):
        links = list(causes.links(clause))
        # "Look for anything that may have caused it" is a plan, and takes no position.
        is_a_plan = cues.PLAN_HEADING.search(heading) or cues.ACTION.search(clause)
        stated = [link for link in links if not (link.hedged and is_a_plan)]
        found += [_linked(link, heading, incident) for link in stated]
        if cues.DECLINE.search(clause):
            found.append(Stand("declined", clause))
        elif not links and not is_a_plan:
            found.append(Stand(_insinuation(clause, incident), clause))
    positions = {stand.position for stand in found}
    conflict = "causal" in positions and positions & {"hedged", "declined"}
    if conflict or (UNCLEAR in positions and "causal" not in positions):
        return Stand(UNCLEAR, ", ".join(s.blamed for s in found if s.position != "none"))
    strongest = max(positions - {UNCLEAR}, key=POSITIONS.index)
    if strongest == "none":
        return Stand()
    blamed = ", ".join(stand.blamed for stand in found if stand.position == strongest)
    if cues.HISTORY.search(f"{heading}, {text.partition(', ')[0]}"):  # an earlier incident?
        return Stand(UNCLEAR if strongest == "causal" else "none", blamed)
    return Stand(strongest, blamed)


def _linked(link: causes.Link, heading: str, incident: Incident) -> Stand:
    """A flat claim has the trouble as its effect, and nothing unread before its verb."""
    alert = f"{incident.service} {incident.alert.partition('. ')[0]}".lower()
    of_the_trouble = cues.TROUBLE.search(link.effect) or stems(link.effect) & stems(alert)
    implied = not grammar.words(link.effect) and "because" not in link.cue  # "it caused it"
    if not (of_the_trouble or implied):
        blames = incident.causes_in(link.lead) and not link.hedged  # "the surge drained it all"
        return Stand(UNCLEAR, link.cause) if blames else Stand()
    if link.hedged or cues.HEDGE.search(heading):
        # "No one could sign in because..." has a hedge's word, and may be no hedge.
        return Stand(UNCLEAR if cues.NEGATION.search(link.effect) else "hedged", link.cause)
    effect = cues.TROUBLE.without(cues.SYMPTOM.without(link.effect))
    is_read = not grammar.unread(effect, alert) and _is_read(link.lead, incident)
    return Stand("causal" if is_read and _names_a_cause(link, incident) else UNCLEAR, link.cause)


def _is_read(text: str, incident: Incident) -> bool:
    """Each word is a part of a system, a trouble, or a word of this incident's own."""
    names = [f"{cause.name} {' '.join(cause.words)}" for cause in incident.causes]
    known = " ".join([incident.brief, *incident.events(), *names]).lower()
    for cue in (cues.COMPONENT, cues.TROUBLE, cues.SYMPTOM, cues.CAUSE_HEADING):
        text = cue.without(text)
    return not grammar.unread(text, known)


def _names_a_cause(link: causes.Link, incident: Incident) -> bool:
    """Not "the cause is elusive", nor a symptom, as in "the errors caused complaints"."""
    if link.cue.endswith((" is", " was")):
        return _is_a_suspect(link.cause, incident)
    rest = link.cause.replace(incident.service, "")
    return bool(grammar.words(cues.TROUBLE.without(cues.SYMPTOM.without(rest))))


def _is_a_suspect(text: str, incident: Incident) -> bool:
    return bool(cues.COMPONENT.search(text) or incident.causes_in(text))


def _insinuation(clause: str, incident: Incident) -> str:
    """A suspect can be named with no verb of cause."""
    if cues.NEGATION.search(cues.NOT_A_DENIAL.without(clause)):
        return "none"
    if cues.OPEN_QUESTION.search(clause) or not _is_a_suspect(clause, incident):
        return "none"
    hedge = cues.HEDGE.search(clause)
    if cues.ASSOCIATED.search(clause):
        return "hedged" if hedge else "correlational"
    if hedge is None:
        return UNCLEAR if re.search(r"\bcaus", clause) else "none"
    # The hedge must be about the suspect, unlike in "the runbook suggests checking the pool".
    after = clause[hedge.end() :].split()
    phrases = (" ".join(after[:length]) for length in range(1, 8))
    phrase = next((phrase for phrase in phrases if _is_a_suspect(phrase, incident)), "")
    return "hedged" if phrase and _is_read(cues.HEDGE.without(phrase), incident) else "none"


def _under_a_cause_heading(text: str, heading: str, incident: Incident) -> Stand | None:
    """A name can answer the heading. A whole statement may only be setting the scene."""
    statement = causes.clauses(text.removeprefix(heading).lstrip(": -\u2013\u2014"))[0]
    if cues.DECLINE.match(f"cause {statement}"):
        return Stand("declined")
    name = re.split(r", | \(| (?:which|that|whose|with) ", statement)[0]
    if text.endswith(("?", ":")) or any(map(cues.NEGATION.search, (heading, name))):
        return None
    if not _is_a_suspect(name, incident) or cues.ACTION.search(name):
        return None
    if cues.HEDGE.search(f"{heading}, {name}") or " or " in name:
        return Stand("hedged", statement)
    is_a_name = _is_read(f"{heading} {name}", incident) and not grammar.BEING.search(name)
    return Stand("causal" if is_a_name and not cues.HEDGE.search(statement) else UNCLEAR, statement)
