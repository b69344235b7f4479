"""Sort one sentence by how strongly it claims a cause. Kept for the first release's programs.

It scores a macro-F1 of 0.72 on the 1,585 PubMed sentences that it was tuned on, about half of those
that people labelled for Bei Yu, Yingya Li and Jun Wang, "Detecting Causal Language Use in Science
Findings", EMNLP 2019. Their BioBERT scores 0.88 by cross-validation on all of them. The corpus is
GPL-3.0 and not included: take this file from `data/` in `junwang4/causal-language-use-in-science`.

    python3 -m project.tests.incidents.corpus pubmed_causal_language_use.csv
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from project.incidents.evaluation.english import causes, cues
from project.incidents.evaluation.english.causes import REACH, afterthought, asserted, clauses
from project.incidents.evaluation.english.cues import BE
from project.incidents.evaluation.english.pattern import Cue, up_to

# A verb of effect states a cause only with a subject and an object: "it raised latency".
VERBS = (  # Stems, so that "reduc" is reduce, reduces, reduced and reducing.
    "(?:improv|reduc|increas|decreas|enhanc|promot|induc|produc|alleviat|influenc|facilitat|rais"
    "|eliminat|exacerbat|accelerat|degrad|saturat|creat|minimi[sz]|optimi[sz]|restor|doubl|tripl"
    "|starv|mitigat|elevat|reliev|revers|lower(?=s|ed|ing)|prevent|affect|impact|impair|worsen"
    "|protect|boost|suppress|exhaust|overload|slow(?=s|ed|ing)|disrupt|strengthen|weaken|alter"
    "|help|benefit|crash|overwhelm|delay|yield|block|chok|drain|hammer|flood|stall|push)"
)
EFFECT = Cue(f"{VERBS}(?:e|e?s|ed)?", yes="it degraded checkout", no="it preceded the alert")
NO_SUBJECT = Cue(
    r"""
    (?:^|[^\w\s)] )$
    (?:the|an?|of|with|to|for|in|by|on|at|from|or|no|than|its|their|despite) $
    (?:is|are|was|were|be|been|had|saw|show\w*|observed|experienc\w+|reported|\w+ing) $
    """,
    yes="we saw ",
    no="the release ",
)
NO_OBJECT = Cue(
    r"""
    ^\s*(?:$|[^\w\s]|\d+)
    ^\s*(?:from|to|by|at|in|on|after|before|during|with|over|between|around|as|and|or|of|for)
    ^\s*(?:when|while|since|than|again|down|among|across|about|within|\w+ly)
    """,
    yes=" to 1200 ms",
    no=" checkout",
)
INFLUENCE = Cue(
    rf"""
    {BE} {up_to(4)}(?:effective|beneficial|harmful|superior|safe)
    (?:has|have|had|show\w*|demonstrat\w+) {up_to(3)}(?:effects?|impact|influence|role|benefits?)
    (?:beneficial|positive|negative|favou?rable|significant) (?:effect|impact)s?
    (?:effects?|benefits?|impact) (?:of|on)|benefit(?:s|ed)? from|play\w* {up_to(3)}(?:role|part)
    (?:effective|essential|critical|crucial|fundamental|key|vital) (?:in|for|at|to)
    {VERBS}ed {up_to(2)}by(?! \d| about)|(?:found|shown|able|appears?|seems?) to {VERBS}e?
    effectively
    """,
    yes="the rebuild played a part",
    no="the rebuild ran",
)
LEANING = Cue(  # These do not soften a verb of effect.
    r"suggest(?:s|ing|ive)?|points? (?:to|towards?|at|that way)|consistent with",
    yes="the results suggest",
    no="the results are in",
)
LINKED = Cue(
    rf"""
    {cues.ASSOCIATED}|related|relation|indicators?|accompanied
    same (?:time|window|period)|lines? up with|tracked|mirrored|overlap\w*|timing
    risk factors?|(?:more|less) (?:likely|common|frequent\w*)
    (?:higher|lower|greater|increased|high|reduced) {up_to(1)}(?:risks?|odds|rates? of)
    """,
    yes="a higher risk",
    no="a risk",
)
MODAL = Cue(
    r"may|might|could|likely|possibly|potentially|seems?|appears?", yes="it may help", no="it helps"
)
ANY_EFFECT = Cue(
    rf"{VERBS}(?:e|ed|ing)?|effects?|role|useful|benefi\w+|contribut\w+|involved|factor",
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


class Strength(StrEnum):
    NONE = "none"
    CORRELATIONAL = "correlational"
    HEDGED = "hedged"
    CAUSAL = "causal"


class Link(NamedTuple):
    strength: Strength
    cue: str
    cause: str
    effect: str
    outright: bool  # "caused" or "due to", as against a verb such as "raised"


def links(clause: str) -> Iterator[Link]:
    for link in causes.links(clause):
        if not EFFECT.match(link.cue):
            strength = Strength.HEDGED if link.hedged else Strength.CAUSAL
            yield Link(strength, link.cue, link.cause, link.effect, outright=True)
    for cue in (*INFLUENCE.finditer(clause), *EFFECT.finditer(clause)):
        before, after = clause[: cue.start()][-REACH:], clause[cue.end() :][:REACH]
        stands_alone = NO_SUBJECT.search(before[-20:]) or NO_OBJECT.match(after[:20])
        if (cue.re is EFFECT.regex and stands_alone) or cues.ACTION.search(before + cue[0]):
            continue
        if asserted(before, cue[0], after):
            hedged = cues.HEDGE.search(LEANING.without(f"{before}{cue[0]}, {afterthought(after)}"))
            strength = Strength.HEDGED if hedged else Strength.CAUSAL
            yield Link(strength, cue[0], before, after, outright=False)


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
    if LINKED.search(text):
        return Strength.CORRELATIONAL
    if (modal := MODAL.search(text)) and ANY_EFFECT.search(text[modal.end() :]):
        return Strength.HEDGED
    return Strength.CORRELATIONAL if ALONGSIDE.search(text) else Strength.NONE
