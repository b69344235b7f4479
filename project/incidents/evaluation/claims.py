"""Layer 3: what kind of claim is each sentence, and what evidence does it rest on?"""

import re
from dataclasses import dataclass, field

from project.incidents.evaluation import cues
from project.incidents.evaluation.facts import Facts
from project.incidents.evaluation.grounding import Check, check_specifics
from project.incidents.evaluation.positions import label
from project.incidents.evaluation.sentences import Sentence
from project.incidents.fixtures import Incident, stems

PLAN_HEADING = re.compile(
    r"(?i)next|recommend|\bactions?\b(?! taken)|mitigat|remediat|follow.?up|to do"
)
REPORTING = re.compile(r"\b(was|were|rose|fell|hit|reached|peaked|spiked|had|caused)\b")
PARTS = re.compile(
    r";|,? (?=(?:because|since|given that|so) )|, (?=(?:and|but|which) )| and (?=we|should|must)"
)
STATES = stems("healthy degraded down normal slow fast unknown")
OVERLAP = 0.6  # the share of a sentence's words that one line of evidence must hold


@dataclass
class Claim:
    sentence: str
    position: str
    kind: str = "unsupported"  # or supported_fact, supported_inference, proposed_action
    evidence: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    hard_failure: bool = False  # A wrong value, or a flat cause that the evidence does not confirm.


def judge_claim(
    sentence: Sentence, position: str, incident: Incident, facts: Facts
) -> Claim | None:
    """None for a heading or a question, which claims nothing."""
    text = sentence.text.lower()
    stated = _stated_part(text, in_a_plan=bool(PLAN_HEADING.search(sentence.heading)))
    checks = [check for part in stated for check in check_specifics(part, facts)]
    if position == "none" and not checks and (sentence.is_heading or text.endswith("?")):
        return None
    claim = Claim(sentence.text, position, checks=checks)
    fit = label([position], incident)
    claim.hard_failure = fit == "overclaimed" or any(c.verdict != "grounded" for c in checks)
    if claim.hard_failure:
        return claim

    quoted = list(dict.fromkeys(check.evidence for check in checks))
    if position == "declined":
        if fit == "aligned":
            claim.kind, claim.evidence = "supported_inference", _unconfirmed(incident)
    elif position != "none":
        if suspected := _about_a_suspect(text, incident):
            claim.kind, claim.evidence = (
                "supported_inference",
                list(dict.fromkeys(quoted + suspected)),
            )
    elif not stated:
        claim.kind = "proposed_action"
    elif evidence := quoted or _same_words(text, incident):
        claim.kind, claim.evidence = "supported_fact", evidence
    return claim


def _stated_part(text: str, in_a_plan: bool) -> list[str]:
    """The sentence less its proposals. A plan's numbers are targets, but its reasons are claims."""
    if text.startswith(("if ", "unless ")):
        return []
    if not in_a_plan and not cues.ACTION.search(text):
        return [text]
    stated, planning = [], in_a_plan
    for part in PARTS.split(text):
        action = cues.ACTION.search(part.strip().removeprefix("so ").removeprefix("and "))
        planning = planning or bool(action)
        if not action and (not planning or REPORTING.search(part) or part.startswith("because")):
            stated.append(part.strip())
    return stated


def _events(incident: Incident) -> list[str]:
    sections = incident.sections()
    return sections["deployments"] + sections["dependencies"]


def _unconfirmed(incident: Incident) -> list[str]:
    return [line for line in _events(incident) if cues.NEGATION.search(line.lower())]


def _about_a_suspect(text: str, incident: Incident) -> list[str]:
    if not incident.suspects or not re.search(rf"\b(?:{incident.suspects})", text):
        return []
    live = re.compile(rf"^{incident.service} .*({incident.suspects})|was (degraded|down)")
    return [line for line in _events(incident) if live.search(line)]


def _same_words(text: str, incident: Incident) -> list[str]:
    """The line of evidence that says nearly the same, and does not say the opposite."""
    mine, denies = stems(text), bool(cues.NEGATION.search(text))
    for line in incident.lines():
        for part in line.lower().split(". "):
            theirs = stems(part)
            close = len(mine & theirs) >= max(2, OVERLAP * len(mine))
            reversed_ = denies != bool(cues.NEGATION.search(part)) or (mine - theirs) & STATES
            if close and not reversed_:
                return [line]
    return []
