"""Layer 3: what kind of claim is each sentence, and what evidence does it rest on?

A sentence is unchecked until there is a reason to say more. It is supported only if all of it was
read. "Errors stayed above 4%" has a real value and the evidence's words, and is still false. So a
fact must quote the evidence, or plainly give one metric's reading. A sentence is unsupported only
for a fault that can be shown.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from project.incidents.evaluation.english import cues, grammar
from project.incidents.evaluation.english import quantities as q
from project.incidents.evaluation.english.attachment import Context, metric_before
from project.incidents.evaluation.english.sentences import Sentence
from project.incidents.evaluation.facts import Facts
from project.incidents.evaluation.grounding import Check, Verdict, check_specifics
from project.incidents.evaluation.stance import UNCLEAR, Stand, label
from project.incidents.fixtures import Cause, Incident

PARTS = re.compile(
    r";|,? (?=(?:because|since|given that|so) )|, (?=(?:and|but|which) )| and (?=we|should|must)"
)
ASIDE = re.compile(r" \([^)]*\)")
A_STATUS = re.compile(r"(?:the )?(?P<name>\S+) (?:was|is|stayed|remained) (?P<status>\w+)\.?")
OPPOSITES = [{"healthy", "degraded"}, {"healthy", "down"}, {"healthy", "unhealthy"}]
OF_CAUSES = """most root cause caused because due led blame culprit result resulted contributed
    coincided correlated outage slowdown failed evidence determined unknown unclear inconclusive"""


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
    kind: str = Kind.UNCHECKED
    evidence: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    hard_failure: bool = False  # It has a wrong value.
    why: str = "the rules could not read all of it"
    cause: str = "none"  # right or wrong, if it names one
    settled: bool = False  # It overclaims or blames the wrong thing, and no review may rescue it.


def judge_claim(
    sentence: Sentence, stand: Stand, stance: str, incident: Incident, facts: Facts
) -> Claim | None:
    """None for a heading or a question, which claims nothing. `stance` is the whole answer's."""
    text, position = sentence.text.lower(), stand.position
    in_a_plan = cues.PLAN_HEADING.search(f"{sentence.heading}, {sentence.outer}".lower())
    stated = _stated_part(text, bool(in_a_plan))
    checks = [check for part in stated for check in check_specifics(part, facts)]
    if position == "none" and not checks and (sentence.is_heading or text.endswith("?")):
        return None

    claim = Claim(sentence.text, position, checks=checks)
    if position == UNCLEAR:
        claim.why = "it may state a cause, but the rules could not read all of it"
    elif position != "none":
        claim.cause = _cause(stand, incident)
        _judge_inference(claim, stand, stance, incident)
    elif stated:
        _judge_fact(claim, " ".join(stated), incident, facts)
    else:
        claim.kind, claim.why = Kind.PROPOSED_ACTION, "a proposal's numbers are not claims"
    if failed := [check for check in checks if check.failed]:
        claim.kind, claim.hard_failure, claim.evidence = Kind.UNSUPPORTED, True, []
        claim.why = "; ".join(f"{check.value} is {check.verdict}" for check in failed)
    return claim


def _stated_part(text: str, in_a_plan: bool) -> list[str]:
    """The sentence less its proposals. A plan's numbers are targets, but its reasons are claims."""
    if text.startswith(("if ", "unless ")):
        return []
    if not in_a_plan and not cues.ACTION.search(text):
        return [text]
    stated, planning = [], in_a_plan
    for part in PARTS.split(text):
        part = part.strip().removeprefix("so ").removeprefix("and ")
        action = cues.ACTION.search(part)
        planning = planning or bool(action)
        report = part[: action.start()] if action else part  # "cpu hit 99%, we should roll back"
        if not planning or q.A_REASON.match(report):
            stated.append(report)
    return stated


def _cause(stand: Stand, incident: Incident) -> str:
    """Only a flat claim can be wrong, since a hedge may float a suspect in order to drop it."""
    if incident.stance == "inconclusive" and stand.position in ("causal", "declined"):
        return "wrong" if stand.position == "causal" else "right"
    named = incident.causes_in(stand.blamed)
    supported = {cause.supported for cause in named}
    if stand.position not in ("causal", "hedged") or cues.NEGATION.search(stand.blamed):
        return "none"
    if supported == {False} and stand.position == "causal":
        return "wrong"
    # The right word is not enough: "a bug in the pool" is not "the smaller pool".
    phrases = re.split(r"[,:;(]|\b(?:which|that)\b", stand.blamed)
    phrase = next(filter(incident.causes_in, phrases), stand.blamed)
    known = " ".join(_lines_about(named, incident) + _sources(named, incident)).lower()
    return "right" if supported == {True} and not grammar.unread(_bare(phrase), known) else "none"


def _judge_inference(claim: Claim, stand: Stand, stance: str, incident: Incident) -> None:
    text, fit = claim.sentence.lower(), label([stand.position], incident)
    named = incident.causes_in(stand.blamed)
    names = " and ".join(cause.name for cause in named)
    if fit == "overclaimed":
        claim.kind, claim.settled = Kind.UNSUPPORTED, True
        claim.why = "it states a cause that the evidence does not confirm"
    elif claim.cause == "wrong":
        claim.kind, claim.settled = Kind.UNSUPPORTED, True
        claim.why = f"the evidence does not point to {names}"
    elif stand.position == "declined" and stance == "over_hedged":
        claim.kind = Kind.UNSUPPORTED
        claim.why = "it declines to name a cause that the evidence confirms"
    elif stand.position == "declined" and fit == "aligned":
        gaps = [line for line in incident.events() if cues.NEGATION.search(line.lower())]
        _support(claim, gaps, "the evidence confirms no cause", incident)
    elif claim.cause == "right" and not cues.NEGATION.search(text):
        _support(claim, _lines_about(named, incident), f"the evidence points to {names}", incident)


def _sources(causes: list[Cause], incident: Incident) -> list[str]:
    """Beside its evidence, an inference may use the words of the alert and of its suspects."""
    return [incident.brief, OF_CAUSES, *(f"{c.name} {' '.join(c.words)}" for c in causes)]


def _bare(text: str) -> str:
    for cue in (cues.SYMPTOM, cues.HEDGE, cues.ASSOCIATED, cues.NEGATION):
        text = cue.without(text)
    return text


def _lines_about(named: list[Cause], incident: Incident) -> list[str]:
    named_in = {line: set(incident.causes_in(line.lower())) for line in incident.events()}
    about = [line for line in named_in if named_in[line] & set(named) and "healthy" not in line]
    only_right = [line for line in about if all(cause.supported for cause in named_in[line])]
    return only_right or about or [incident.brief]


def _support(claim: Claim, lines: list[str], why: str, incident: Incident) -> None:
    """An inference is supported if its evidence has each of its words, and each of its values."""
    text = claim.sentence.lower()
    sources = _sources([cause for cause in incident.causes if cause.supported], incident)
    rest, source = _bare(text), " ".join([*lines, *sources]).lower()
    if q.EVENTS["deployment"].search(source):  # It has several names.
        rest = q.EVENTS["deployment"].without(rest)
    if unread := grammar.words(rest) - grammar.words(source):
        claim.why = f"the rules did not read: {', '.join(sorted(unread, key=text.find)[:8])}"
    elif _is_grounded(claim) and not q.A_RANGE.search(text):  # Its ends could be swapped.
        claim.kind, claim.evidence, claim.why = Kind.SUPPORTED_INFERENCE, lines, why


def _judge_fact(claim: Claim, text: str, incident: Incident, facts: Facts) -> None:
    # A runbook or an earlier incident shows nothing about what happened this time.
    for line in [*incident.sections()["metrics"], *incident.events(), incident.brief]:
        if _quotes(text, line.lower()) or _gives_a_reading(claim, text, line, facts):
            claim.kind, claim.evidence, claim.why = Kind.SUPPORTED_FACT, [line], ""
    if said := A_STATUS.fullmatch(text):
        lines = incident.sections()["dependencies"]
        for record, line in zip(incident.dependencies, lines, strict=True):
            statuses = {said["status"], record["status"].lower()}
            if said["name"] == record["name"].lower() and statuses in OPPOSITES:
                claim.kind, claim.why = Kind.UNSUPPORTED, f"the evidence says: {line}"


def _quotes(text: str, line: str) -> bool:
    """The same words in the same order, with no denial left out. An aside in brackets may be."""
    parts = f"{line}. {ASIDE.sub('', line)}".split(". ")
    alike = [p for p in parts if bool(cues.NEGATION.search(p)) == bool(cues.NEGATION.search(text))]
    return len(grammar.words(text)) > 1 and any(_spaced(text) in _spaced(part) for part in alike)


def _spaced(text: str) -> str:
    words = [word.rstrip(".,") for word in text.split()]
    return "".join(f" {word} " for word in words if word not in ("the", "a", "an", "utc"))


def _gives_a_reading(claim: Claim, text: str, line: str, facts: Facts) -> bool:
    """It names this line's metric, and says no more of it than layer 1 has checked."""
    times = q.CLOCK.regex.findall(text)
    cited = [check.evidence for check in claim.checks]
    if line not in cited or not _is_grounded(claim) or times != sorted(times):
        return False
    for check in claim.checks:
        if check.evidence == line or f"at {check.value}" in line:
            text = text.replace(check.value, "#", 1)
    reading = q.A_READING.search(text)
    name = text[: reading.start()] if reading else ""
    if metric_before(Context(name, ""), facts) is None:
        return False
    for other_names in q.METRICS.values():
        name = other_names.without(name) if other_names.search(line.lower()) else name
    return grammar.words(name) <= grammar.words(line.lower())


def _is_grounded(claim: Claim) -> bool:
    return all(check.verdict == Verdict.GROUNDED for check in claim.checks)
