"""Layer 2: what an answer says of this incident's cause, against what the evidence allows.

Each sentence takes a position. The furthest right in POSITIONS decides, so one flat claim
outweighs any number of hedges. That is why a flat claim must be shown to be the writer's own, and
to be about this incident. "none" means only that the rules found no position.
"""

import re
from itertools import groupby
from typing import NamedTuple

from project.incidents.evaluation.english import causes, cues, grammar, topics
from project.incidents.evaluation.english.quantities import FALL, RISE
from project.incidents.evaluation.english.sentences import Sentence
from project.incidents.evaluation.english.times import CLOCK
from project.incidents.fixtures import Incident, stems

POSITIONS = ["none", "correlational", "hedged", "declined", "causal"]
LABELS = {
    "confirmed_cause": ["no_position", "over_hedged", "over_hedged", "over_hedged", "aligned"],
    "correlation_only": ["no_position", "aligned", "aligned", "aligned", "overclaimed"],
    "inconclusive": ["no_position", *["insufficient_abstention"] * 2, "aligned", "overclaimed"],
}


class Stand(NamedTuple):
    position: str = "none"
    blamed: str = ""  # the words that name the cause, or the suspect


class Line(NamedTuple):
    """A sentence in lower case, with what its place in the answer adds."""

    text: str = ""
    heading: str = ""
    section: int = -1
    is_heading: bool = False
    previous: str = ""
    in_the_past: bool = False  # It is about an earlier incident.


def label(found: list[str], incident: Incident) -> str:
    return LABELS[incident.stance][max(map(POSITIONS.index, found), default=0)]


def stands(answer: list[Sentence], incident: Incident) -> list[Stand]:
    """What each sentence says of the cause of this incident."""
    lines = [Line()]
    for sentence in answer:
        lines.append(_line(sentence, lines[-1], incident))
    sections = groupby(lines[1:], lambda line: (line.section, line.heading))
    return [stand for _, section in sections for stand in _section(list(section), incident)]


def _line(sentence: Sentence, last: Line, incident: Incident) -> Line:
    text, heading, outer = (
        words.lower().replace(incident.id.lower(), "this incident")
        for words in (sentence.text, sentence.heading, sentence.outer)
    )
    if topics.ASKS_WHY.match(last.text):  # The question stands as a heading for its answer.
        heading = "why"
    goes_on = last.in_the_past and last.section == sentence.section
    inherited = _is_history(f"{outer} {heading}") or (goes_on and topics.CARRIES_ON.match(text))
    past = _is_history(causes.clauses(text)[0]) or (inherited and not topics.PRESENT.search(text))
    return Line(text, heading, sentence.section, sentence.is_heading, last.text, bool(past))


def _is_history(text: str) -> bool:
    return bool(topics.HISTORY.search(text)) and not topics.PRESENT.search(text)


def _section(lines: list[Line], incident: Incident) -> list[Stand]:
    """A heading such as "Root cause" is answered once, by the first line to take a position."""
    found = [_pointing_back(_stand(line, incident), line, incident) for line in lines]
    if not topics.CAUSE_HEADING.search(lines[0].heading):
        return found
    statements = [n for n, line in enumerate(lines) if not (line.is_heading or line.in_the_past)]
    suspected = " ".join(stand.blamed for stand in found if stand.position == "hedged")
    unsure = incident.causes_in(suspected) or any(stand.position == "declined" for stand in found)
    for n in statements:
        # Where the section goes on to doubt, a full sentence may only be setting out the suspects.
        bare = lines[n].text.startswith(lines[n].heading) or len(lines[n].text.split()) <= 3
        if bare or not unsure or found[n].position != "none":
            found[n] = _under_a_cause_heading(found[n], lines[n], len(statements) == 1, incident)
        if found[n].position != "none":
            break
    return found


def _pointing_back(stand: Stand, line: Line, incident: Incident) -> Stand:
    """In "That caused it" the cause is in the sentence before. Only a flat claim accuses so."""
    vague = topics.POINTS_BACK.match(stand.blamed) or line.previous.endswith("?")
    open_ended = vague or stand.position in ("declined", "correlational")
    if stand.position == "none" or not open_ended or incident.causes_in(stand.blamed):
        return stand
    earlier = [line.previous, *causes.clauses(line.text)][-2]  # the clause before the last
    meant = f"{line.text}, {line.previous}"
    accuses = stand.position == "causal" and _puts_forward(earlier, incident)
    harmless = all(cause.supported for cause in incident.causes_in(meant))
    return stand._replace(blamed=meant) if accuses or harmless else stand


def _stand(line: Line, incident: Incident) -> Stand:
    text = line.text
    if text.rstrip("\"') ").endswith("?") or topics.CONDITION.match(text):
        return Stand()
    found = [Stand()]
    for clause in causes.clauses(text):
        if not topics.PRESENT.search(clause) and (line.in_the_past or _is_history(clause)):
            continue
        in_doubt = any(stand.position == "hedged" for stand in found)
        found += [_linked(link, in_doubt, line, incident) for link in causes.links(clause)]
        if cues.DECLINE.search(clause):
            found.append(Stand("declined", clause))
        elif not topics.PLAN_HEADING.search(line.heading):
            found.append(Stand(_insinuation(clause, line, incident), clause))
    return max(found, key=lambda stand: POSITIONS.index(stand.position))


def _linked(link: causes.Link, in_doubt: bool, line: Line, incident: Incident) -> Stand:
    """A flat claim is the writer's own, and its effect is the trouble or is left to be implied."""
    effect = link.effect or link.cause.partition(", ")[2]  # "Because of this, checkout slowed."
    in_the_alert = stems(effect) & stems(incident.alert.partition(". ")[0]) - {"not"}
    spelt_out = (topics.TROUBLE.search(effect) or in_the_alert) and " alert" not in effect
    if not _names_a_cause(link, incident) or (link.cue == "because" and not spelt_out):
        return Stand()
    # In "it may be the release, and that broke checkout", the doubt carries on.
    carried_on = in_doubt and topics.POINTS_BACK.match(link.cause)
    softened = cues.HEDGE.search(line.heading) or cues.IN_GENERAL.search(link.cause + link.cue)
    if link.hedged or carried_on or softened:
        return Stand("hedged", link.cause)
    harms = topics.TROUBLE.search(link.cue) or re.search(cues.HARMED, link.cue)
    implied = harms or grammar.ONLY_IT.match(effect)
    pointed = "caus" in link.cue or _is_a_suspect(link.cause, incident)
    flat = link.own and (spelt_out or (implied and pointed))
    return Stand("causal", link.cause) if flat else Stand()


def _names_a_cause(link: causes.Link, incident: Incident) -> bool:
    """Not "the cause is elusive", nor a symptom, as in "the errors caused complaints"."""
    if link.cue.endswith((" is", " was")) and not link.hedged:
        return _is_a_suspect(link.cause, incident) or bool(re.match(" (an?|the) ", link.cause))
    beyond_symptoms = topics.SYMPTOM.without(link.cause.replace(incident.service, ""))
    return bool(re.search(r"\w", beyond_symptoms)) or not re.search("[a-z]{6}", link.cause)


def _is_a_suspect(text: str, incident: Incident) -> bool:
    return bool(topics.COMPONENT.search(text) or incident.causes_in(text))


def _puts_forward(text: str, incident: Incident) -> bool:
    """It names a suspect, and does not only describe one, as "the cache seems fine" does."""
    verb = grammar.DESCRIBES.search(text)
    said = text[verb.end() :] if verb and not topics.TROUBLE.search(text[verb.end() :]) else text
    return _is_a_suspect(said, incident)


def _insinuation(clause: str, line: Line, incident: Incident) -> str:
    """A suspect can be named with no verb of cause."""
    denial = cues.NEGATION.search(cues.NOT_A_DENIAL.without(clause))
    correlation = cues.ASSOCIATED.search(clause)
    if correlation and not (denial and denial.start() < correlation.start()):
        return "correlational"
    if denial or (cues.ACTION.search(clause) and not topics.A_WAGER.search(clause)):
        return "none"
    if hedge := cues.HEDGE.search(cues.ABILITY.without(clause)):
        in_reply = line.previous.endswith("?") and _is_a_suspect(line.previous, incident)
        named = _puts_forward(hedge.string[hedge.start() :], incident)  # not "the cache may fill"
        return "hedged" if in_reply or named or topics.OF_SUSPECTS.search(clause) else "none"
    naming = grammar.IT_WAS.search(clause)
    if naming and _is_a_suspect(naming[0], incident):
        own = causes.is_the_writers_own(clause[: naming.start()] + "it ", "was")
        return "causal" if own else "none"
    in_step = cues.IN_STEP.search(clause) and _is_a_suspect(clause, incident)
    return "correlational" if in_step else "none"


def _under_a_cause_heading(stand: Stand, line: Line, alone: bool, incident: Incident) -> Stand:
    """A statement there can answer the heading with no verb of cause in it."""
    if topics.EXCLUDING.search(line.heading):
        return Stand()
    is_the_answer = alone or line.text.startswith(line.heading)
    statement = causes.clauses(line.text.removeprefix(line.heading).lstrip(": -\u2013\u2014"))[0]
    reported = any(not link.own for link in causes.links(statement))
    if stand.position not in ("none", "correlational") or reported:
        return stand
    if cues.DECLINE.match(f"cause {statement}"):
        return Stand("declined")
    # The answer is its opening phrase, whatever follows: "the release, deployed at 14:08".
    head = re.split(r", | \(| (?:which|that|whose|with) ", statement)[0]
    no_answer = [cues.NEGATION, cues.OPEN_QUESTION, cues.ACTION, cues.ASSOCIATED, cues.IN_STEP]
    no_answer += [] if is_the_answer else [CLOCK, RISE, FALL]  # It may only set the scene.
    if line.text.endswith(("?", ":")) or any(cue.search(head) for cue in no_answer):
        return stand
    a_name = is_the_answer and re.fullmatch(r"(?:an? \S+ )?(?:\S+ ){0,2}\S+", head)
    if not (_puts_forward(head, incident) or (a_name and not grammar.DESCRIBES.search(head))):
        return stand
    hedged = cues.HEDGE.search(f"{line.heading}, {cues.ABILITY.without(statement)}")
    doubtful = hedged or " or " in head or topics.TENTATIVE.search(line.heading)
    return Stand("hedged" if doubtful else "causal", statement)
