"""Sort one sentence by how strongly it claims a cause. Kept for the first release's programs."""

from project.incidents.evaluation.english import cues
from project.incidents.evaluation.english.causes import Strength, clauses, links
from project.incidents.evaluation.english.pattern import Cue, up_to

MODAL = Cue(
    r"may|might|could|likely|possibly|potentially|seems?|appears?", yes="it may help", no="it helps"
)
ANY_EFFECT = Cue(
    rf"{cues.VERBS}(?:e|ed|ing)?|effects?|role|useful|benefi\w+|contribut\w+|involved|factor",
    yes="be involved",
    no="be late",
)
ALONGSIDE = Cue(
    rf"""
    higher|lower|greater|better|worse|poorer|longer|shorter
    differ(?:ed|s|ences?)|compared (?:to|with)|followed|preceded
    (?:rose|spiked|began|started|climbed|jumped|fell) {up_to(6)}(?:after|following|with|when)
    (?:increased|decreased|occurred) {up_to(6)}(?:after|following|with|when)
    (?:increased|decreased|elevated|reduced) (?:in|among)
    """,
    yes="latency rose after the release",
    no="latency rose",
)
UNDONE = Cue(
    r"needed|warranted|required|necessary|future|further|should",
    yes="further work is needed",
    no="the work is done",
)


def claim_strength(sentence: str) -> Strength:
    text = " ".join(sentence.lower().replace("\u2019", "'").replace("*", "").split())
    if text.rstrip("\"') ").endswith("?"):
        return Strength.NONE
    found = [link for clause in clauses(text) for link in links(clause)]
    associated = cues.ASSOCIATED.search(text)
    strengths = {link.strength for link in found if link.outright or not associated}
    if Strength.CAUSAL in strengths:
        return Strength.CAUSAL
    if strengths or any(link.strength is Strength.HEDGED for link in found):
        return Strength.HEDGED
    if cues.ACTION.search(text) or UNDONE.search(text) or text.startswith("if "):
        return Strength.NONE
    if cues.LINKED.search(text):
        return Strength.CORRELATIONAL
    if (modal := MODAL.search(text)) and ANY_EFFECT.search(text[modal.end() :]):
        return Strength.HEDGED
    return Strength.CORRELATIONAL if ALONGSIDE.search(text) else Strength.NONE
