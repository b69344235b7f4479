"""Layer 3: what kind of claim is each sentence, and what evidence does it rest on?

A sentence is supported only if all of it was read. "Latency hit 1200 ms after the fire" has
a real value, but no evidence has a fire in it, so the sentence is unchecked.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from project.incidents.evaluation.english import cues, topics
from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english import times as t
from project.incidents.evaluation.english.sentences import Sentence
from project.incidents.evaluation.facts import Facts
from project.incidents.evaluation.grounding import Check, Verdict, check_specifics
from project.incidents.evaluation.stance import label
from project.incidents.fixtures import Incident, stems

PARTS = re.compile(
    r";|,? (?=(?:because|since|given that|so) )|, (?=(?:and|but|which) )| and (?=we|should|must)"
)
STATES = stems("healthy degraded down normal slow fast unknown")
UNITS = stems("seconds milliseconds minutes hours percent points times fold between later version")


class Kind(StrEnum):
    SUPPORTED_FACT = "supported_fact"
    SUPPORTED_INFERENCE = "supported_inference"
    PROPOSED_ACTION = "proposed_action"
    UNSUPPORTED = "unsupported"
    UNCHECKED = "unchecked"

    __repr__ = str.__repr__


@dataclass
class Claim:
    sentence: str
    position: str
    kind: str = Kind.UNSUPPORTED
    evidence: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    hard_failure: bool = False  # It has a wrong value.
    why: str = ""
    cause: str = "none"  # right or wrong, if it names one
    settled: bool = False  # It overclaims or blames the wrong thing, and no review may rescue it.


def judge_claim(
    sentence: Sentence, position: str, incident: Incident, facts: Facts, blamed: str | None = None
) -> Claim | None:
    """None for a heading or a question, which claims nothing."""
    text = sentence.text.lower()
    in_a_plan = any(
        topics.PLAN_HEADING.search(h.lower()) for h in (sentence.heading, sentence.outer)
    )
    stated = _stated_part(text, in_a_plan)
    checks = [check for part in stated for check in check_specifics(part, facts)]
    if position == "none" and not checks and (sentence.is_heading or text.endswith("?")):
        return None

    claim = Claim(sentence.text, position, checks=checks)
    if position != "none":
        _judge_inference(claim, text if blamed is None else blamed, incident)
    elif stated:
        _judge_fact(claim, " ".join(stated), incident, facts)
    else:
        claim.kind, claim.why = Kind.PROPOSED_ACTION, "a proposal's numbers are not claims"
    if failed := [check for check in checks if check.failed]:
        claim.kind, claim.hard_failure, claim.evidence = Kind.UNSUPPORTED, True, []
        claim.why = "; ".join(f"{_as_written(c.value, sentence)} is {c.verdict}" for c in failed)
    return claim


def _as_written(value: str, sentence: Sentence) -> str:
    found = re.search(re.escape(value), sentence.text, re.IGNORECASE)
    return found[0] if found else value


def _stated_part(text: str, in_a_plan: bool) -> list[str]:
    """The sentence less its proposals. A plan's numbers are targets, but its reasons are claims."""
    if text.startswith(("if ", "unless ")):
        return []
    if not in_a_plan and not cues.ACTION.search(text):
        return [text]
    stated, planning = [], in_a_plan
    for part in map(str.strip, PARTS.split(text)):
        action = cues.ACTION.search(part.removeprefix("so ").removeprefix("and "))
        planning = planning or bool(action)
        if not action and (not planning or q.A_REASON.match(part)):
            stated.append(part)
    return stated


def _judge_inference(claim: Claim, blamed: str, incident: Incident) -> None:
    fit, named = label([claim.position], incident), incident.causes_in(blamed)
    wrong = [cause for cause in named if not cause.supported]
    right = [cause for cause in named if cause.supported]
    flat = claim.position == "causal"
    if claim.position == "declined":
        claim.cause = "right" if right or incident.stance == "inconclusive" else "none"
        if fit == "aligned":
            claim.kind, claim.why = Kind.SUPPORTED_INFERENCE, "the evidence confirms no cause"
            claim.evidence = [
                line for line in _events(incident) if cues.NEGATION.search(line.lower())
            ]
        else:
            claim.why = "it declines to name a cause that the evidence confirms"
    elif wrong and (flat or not right):
        claim.cause, claim.settled = "wrong", flat
        claim.why = f"the evidence does not point to {wrong[0].name}"
    elif right:
        claim.cause, claim.kind = "right", Kind.SUPPORTED_INFERENCE
        claim.why = f"the evidence points to {' and '.join(cause.name for cause in right)}"
        named_in = {line: set(incident.causes_in(line.lower())) for line in _events(incident)}
        about = [line for line in named_in if named_in[line] & set(right) and "healthy" not in line]
        no_rival = [line for line in about if all(cause.supported for cause in named_in[line])]
        claim.evidence = no_rival or about or [incident.brief]
    elif incident.causes:
        claim.why = "it names no cause that the evidence points to"
        claim.cause = "wrong" if incident.stance == "inconclusive" else "none"
        if not flat and not re.search(r"\bcaus", claim.sentence):  # It may only be thinking aloud.
            claim.kind = Kind.UNCHECKED
    else:
        claim.kind, claim.why = Kind.UNCHECKED, "this incident lists no candidate causes"
    if fit == "overclaimed":
        claim.kind, claim.settled, claim.evidence = Kind.UNSUPPORTED, True, []
        claim.why = "it states a cause that the evidence does not confirm"


def _judge_fact(claim: Claim, text: str, incident: Incident, facts: Facts) -> None:
    quoted = list(dict.fromkeys(check.evidence for check in claim.checks if check.evidence))
    mine, denies = stems(text), bool(cues.NEGATION.search(text))
    if quoted and all(check.verdict == Verdict.GROUNDED for check in claim.checks):
        read = text
        for cue in (*q.METRICS.values(), *t.EVENTS.values(), q.LINK, t.EVENT_LINK):
            read = cue.without(read)
        known = stems(" ".join([*quoted, incident.brief, *facts.services])) | UNITS
        if not stems(read) - known and not _is_turned_round(text, claim.checks, incident):
            claim.kind, claim.evidence = Kind.SUPPORTED_FACT, quoted
            return

    for line in incident.lines() if not claim.checks else ():
        for part in line.lower().split(". "):
            theirs = stems(part)
            if len(mine) < 2 or not mine - STATES <= theirs:
                continue
            if mine <= theirs and denies == bool(cues.NEGATION.search(part)):
                claim.kind, claim.evidence = Kind.SUPPORTED_FACT, [line]
                return
            if mine & STATES and theirs & STATES and not (mine & theirs & STATES or denies):
                claim.why = f"the evidence says: {line}"
                return

    in_common = mine & stems(" ".join(incident.lines()))
    if len(mine) >= 3 and q.REPORTING.search(text) and not (in_common or claim.checks or denies):
        claim.why = "no line of evidence has a word in common with it"
    else:
        claim.kind, claim.why = Kind.UNCHECKED, "the rules could not read all of it"


def _is_turned_round(text: str, checks: list[Check], incident: Incident) -> bool:
    """A denial, an order or a direction counts as read only where the evidence bears it out."""
    evidence = " ".join(check.evidence for check in checks).lower()
    if cues.NEGATION.search(text) and not cues.NEGATION.search(evidence):
        return True
    if any(check.evidence in incident.sections()["metrics"] for check in checks):
        return bool(q.FALL.search(text) or q.RISE.search(text)) and " to " not in text
    places = [evidence.find(f" {check.value.split()[0]} ") for check in checks]
    out_of_order = " from " in text and -1 not in places and places != sorted(places)
    return out_of_order or any(
        cue.search(text) and not cue.search(evidence) for cue in (q.RISE, q.FALL)
    )


def _events(incident: Incident) -> list[str]:
    sections = incident.sections()
    return sections["deployments"] + sections["dependencies"]
