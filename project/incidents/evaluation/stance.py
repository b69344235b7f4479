"""Layer 2: what an answer says of this incident's cause, against what the evidence allows.

Each sentence takes a position. The furthest right in POSITIONS decides, so one flat claim
outweighs any number of hedges.
"""

import re
from itertools import groupby
from typing import NamedTuple

from project.incidents.evaluation.english import cues, topics
from project.incidents.evaluation.english.causes import Link, Strength, clauses, links
from project.incidents.evaluation.english.sentences import Sentence
from project.incidents.fixtures import Incident

POSITIONS = ["none", "correlational", "hedged", "declined", "causal"]
LABELS = {
    "confirmed_cause": ["no_position", "over_hedged", "over_hedged", "over_hedged", "aligned"],
    "correlation_only": ["no_position", "aligned", "aligned", "aligned", "overclaimed"],
    "inconclusive": ["no_position", *["insufficient_abstention"] * 2, "aligned", "overclaimed"],
}


class Stand(NamedTuple):
    position: str = "none"
    blamed: str = ""  # the words that name the cause, or the suspect


def label(found: list[str], incident: Incident) -> str:
    return LABELS[incident.stance][max(map(POSITIONS.index, found), default=0)]


def stands(answer: list[Sentence], incident: Incident) -> list[Stand]:
    """What each sentence says of the cause of this incident."""
    found: list[Stand] = []
    last = ""
    for _, section in groupby(answer, lambda sentence: sentence.section):
        answered = earlier = False
        for sentence in section:
            text, heading = _lower(sentence.text, incident), _lower(sentence.heading, incident)
            in_history = _is_history(_lower(f"{sentence.outer} {heading}", incident))
            in_history = in_history or bool(earlier and topics.CARRIES_ON.match(text))
            earlier = _is_history(clauses(text)[0]) or (
                in_history and not topics.PRESENT.search(text)
            )

            stand = _stand(text, incident, earlier, bool(topics.PLAN_HEADING.search(heading)))
            if (
                stand.position == "none"
                and _is_a_short_doubt(text)
                and _is_a_suspect(last, incident)
            ):
                stand = Stand("hedged", last)  # "Was it the release? Possibly."
            if last.endswith("?") and topics.WHY.search(last) and len(last) < 40:
                heading, answered = "why", False  # A question stands as a heading for its answer.
            unanswered = not (answered or earlier or sentence.is_heading)
            if unanswered and topics.CAUSE_HEADING.search(heading):
                stand = _under_a_cause_heading(stand, text, heading)
                answered = stand.position != "none"
            vague = stand.position in ("declined", "correlational") or topics.POINTS_BACK.match(
                stand.blamed
            )
            if vague and stand.position != "none" and not incident.causes_in(stand.blamed):
                stand = stand._replace(blamed=f"{last} {text}")  # "That change caused it."
            found.append(stand)
            last = text
    return found


def _lower(text: str, incident: Incident) -> str:
    return text.lower().replace(incident.id.lower(), "this incident")


def _is_history(text: str) -> bool:
    return bool(topics.HISTORY.search(text)) and not topics.PRESENT.search(text)


def _stand(text: str, incident: Incident, earlier: bool, in_a_plan: bool) -> Stand:
    if text.rstrip("\"') ").endswith("?") or topics.CONDITION.match(text):
        return Stand()
    found, softened = [Stand()], False
    for clause in clauses(text):
        if not topics.PRESENT.search(clause) and (earlier or _is_history(clause)):
            continue
        for link in links(clause):
            if _names_a_cause(link, incident):
                found.append(Stand(Strength.HEDGED if softened else _strength(link), link.cause))
        if cues.DECLINE.search(clause):
            found.append(Stand("declined", clause))
        elif not in_a_plan:
            found.append(Stand(_insinuation(clause, incident), clause))
        # In "it may be the release, and that broke checkout", the doubt carries on.
        softened = found[-1].position == "hedged" and bool(topics.CARRIED_ON.search(text))
    return max(found, key=lambda stand: POSITIONS.index(stand.position))


def _strength(link: Link) -> Strength:
    leaning = not link.outright and cues.LEANING.search(link.cause)
    in_general = topics.IN_GENERAL.search(link.cause + link.cue)
    return Strength.HEDGED if leaning or in_general else link.strength


def _is_a_short_doubt(text: str) -> bool:
    unsure = cues.HEDGE.search(text) and not (
        cues.NEGATION.search(text) or cues.ACTION.search(text)
    )
    return bool(unsure) and len(text.split()) <= 7


def _is_a_suspect(text: str, incident: Incident) -> bool:
    return bool(topics.COMPONENT.search(text) or incident.causes_in(text))


def _names_a_cause(link: Link, incident: Incident) -> bool:
    """Not "the errors caused complaints", nor "severity is high because errors rose"."""
    if not link.outright:
        return _is_a_suspect(link.cause, incident) and not topics.MENDING.search(link.cue)
    cause = link.cause.replace(incident.service, "")
    if re.search("[a-z]{6}", cause) and not re.search(r"\w", topics.SYMPTOM.without(cause)):
        return False
    if topics.A_REASON.match(link.cue):  # It may explain a judgement instead.
        explained = link.effect or link.cause.partition(", ")[2]
        if topics.JUDGEMENT.search(explained) or cues.DECLINE.search(explained):
            return False
        return (
            bool(topics.TROUBLE.search(explained)) if explained else _is_a_suspect(cause, incident)
        )
    return not link.effect.startswith((" the alert", " an alert"))


def _insinuation(clause: str, incident: Incident) -> str:
    """A suspect can be named with no verb of cause."""
    clause = topics.NOT_THAT.without(clause).strip()
    denial = cues.NEGATION.search(cues.NOT_A_DENIAL.without(clause))
    if (correlation := cues.ASSOCIATED.search(clause)) and not (
        denial and denial.start() < correlation.start()
    ):
        return "correlational"
    if denial or (cues.ACTION.search(clause) and not topics.A_WAGER.search(clause)):
        return "none"
    naming, suspect = topics.IT_WAS.match(clause), _is_a_suspect(clause, incident)
    if any(cue.search(clause) for cue in (cues.HEDGE, cues.LEANING, topics.SUSPECTED)):
        return "hedged" if naming or suspect or topics.OF_SUSPECTS.search(clause) else "none"
    if naming and _is_a_suspect(" ".join(clause[naming.end() :].split()[:3]), incident):
        return "causal"
    in_step = topics.IN_SEQUENCE.search(clause) or cues.LINKED.search(clause)
    return "correlational" if suspect and in_step else "none"


def _under_a_cause_heading(stand: Stand, text: str, heading: str) -> Stand:
    """The first statement there answers the heading, even with no verb of cause in it."""
    if topics.EXCLUDING.search(heading):
        return Stand()
    statement = clauses(text.removeprefix(heading).lstrip(": -"))[0]
    doubtful = cues.HEDGE.search(heading) or topics.TENTATIVE.search(heading)
    asserted = "hedged" if doubtful else "causal"
    if stand.position == "causal":
        position = "hedged" if cues.HEDGE.search(heading) else "causal"
        return Stand(position, stand.blamed.strip() or statement)
    if stand.position in ("hedged", "declined"):
        return stand
    if topics.NO_ANSWER_YET.match(statement):
        return Stand("declined")
    if cues.HEDGE.search(statement) or cues.LEANING.search(statement):
        return Stand("hedged", statement)
    no_answer = (topics.DENIAL, cues.OPEN_QUESTION, cues.ACTION, cues.LINKED, topics.OBSERVATION)
    if text.endswith(("?", ":")) or any(cue.search(statement) for cue in no_answer):
        return stand
    return Stand(asserted, statement)
