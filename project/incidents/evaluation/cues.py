"""The general English that the stance rules listen for, as patterns over lower-case text."""

import re


def words(pattern: str) -> re.Pattern[str]:
    """Match whole words. Each line is an alternative, and "~3" skips up to three words."""
    choices = "|".join(line.strip() for line in pattern.strip().splitlines())
    return re.compile(r"\b(?:" + re.sub(r"~(\d) ", r"(?:[\\w.'-]+ ){0,\1}?", choices) + r")\b")


BE = "(?:is|are|was|were|be|been|as|remains?)"

# 1. Connectives name a cause outright. The cause comes after these...
CAUSE_FOLLOWS = words(r"""
    (?:caused|triggered|driven|induced|explained|introduced|brought (?:on|about|down)) by
    due to|owing to|because|(?:result|consequence) of|result(?:s|ed|ing)? from|came from
    (?:stem|originat|aris|aros)\w* (?:from|in)|attribut\w+ ~3 to|trace[ds] ~3 to
    (?:comes?|came) down to|the (?:real |underlying )?problem (?:is|was)(?= the )
    (?:cause|culprit|trigger|reason)s? (?:(?:of|for|behind) ~5 )?~2 (?:is|was|were|are|be|been)
""")
# ...and before these.
CAUSE_PRECEDES = words(rf"""
    caus(?:ed|ing|ative)|(?:can|could|may|might|will|would|did|to|not) cause(?! of)
    (?<!root )(?<!the )causes(?= \w)(?! (?:of|is|are|was|were|remain|include)\b)
    (?<!was )(?<!were )(?<!been )(?<!alert )(?:trigger(?:ed|ing|s)|introduced)
    (?:led|leads?|leading) to|result(?:s|ed|ing)? in|gave rise to|contribut(?:ed|(?:es?|ing) to)
    responsible(?= for|\W*$)|to blame|at fault|is why|{BE} behind|explain(?:s|ed)?
    broke|sparked|drove|(?:brought|took|knocked) ~2 down|made ~3 (?:slow|fail|worse)
    {BE} (?:\w+ly )?(?:the|an?|its|one) ~3 (?:cause|culprit|trigger|reason|source of|origin)s?
    {BE} (?:\w+ly )?(?:the|an?|one) ~3 (?:driver|explanation|contributor|(?<!risk )factor)s?
""")

# 2. Verbs of effect state a cause only with a subject and an object: "it raised latency".
VERBS = (  # Stems, so that "reduc" is reduce, reduces, reduced and reducing.
    "(?:improv|reduc|increas|decreas|enhanc|promot|induc|produc|alleviat|influenc|facilitat|rais"
    "|eliminat|exacerbat|accelerat|degrad|saturat|creat|minimi[sz]|optimi[sz]|restor|doubl|tripl"
    "|starv|mitigat|mediat|elevat|modulat|reliev|stimulat|attenuat|revers|lower(?=s|ed|ing)|prevent"
    "|affect|impact|impair|worsen|protect|boost|inhibit|suppress|exhaust|overload|slow(?=s|ed|ing)"
    "|disrupt|strengthen|weaken|alter|help|benefit|crash|overwhelm|delay|exert|confer|yield)"
)
EFFECT = words(f"{VERBS}(?:e|e?s|ed)?")
NO_SUBJECT = re.compile(
    r"(?:^|[^\w\s)] |\b(?:the|an?|of|with|to|for|in|by|on|at|from|or|no|than|its|their|despite"
    r"|is|are|was|were|be|been|had|saw|show\w*|observed|experienc\w+|reported|\w+ing) )$"
)
NO_OBJECT = re.compile(
    r"\s*(?:$|[^\w\s]|\d|(?:from|to|by|at|in|on|after|before|during|with|over|between|around|as"
    r"|and|or|of|for|when|while|since|than|again|down|among|across|about|within|\w+ly)\b)"
)
# Other ways of saying that one thing acts on another.
INFLUENCE = words(rf"""
    {BE} ~4 (?:cost-)?(?:effective|beneficial|efficacious|harmful|protective|superior|safe)
    (?:has|have|had|show\w*|demonstrat\w+) ~3 (?:effects?|impact|influence|role|benefits?|efficacy)
    (?:beneficial|positive|negative|favou?rable|protective|significant) (?:effect|impact)s?
    (?:effects?|benefits?|impact) (?:of|on)|benefit(?:s|ed)? from|play\w* ~3 (?:role|part)
    (?:effective|efficacious|essential|critical|crucial|fundamental|key|vital) (?:in|for|at|to)
    {VERBS}ed ~2 by(?! \d| about)|(?:found|shown|able|appears?|seems?) to {VERBS}e?
    determinants?|effectively
""")

# 3. Hedges soften a claim.
HEDGE = words(r"""
    (?<!\bin )(?<!\bof )may|might|could(?! not)|perhaps|maybe|presumably|apparently|looks like
    possibl[ey]|possibility|probabl[ey]|plausibl[ey]|potential(?:ly)?|(?<!more )(?<!less )likely
    (?:appear|seem|suspect)(?:s|ed)?|believe|think|guess
    hypothes\w+|candidates?|unconfirmed|tentative(?:ly)?
""")
LEANING = words(r"suggest(?:s|ing)?|points? (?:to|towards?)|consistent with")
MODAL = words(r"may|might|could|likely|possibly|potentially|seems?|appears?")
ANY_EFFECT = words(
    rf"{VERBS}(?:e|ed|ing)?|effects?|role|useful|benefi\w+|contribut\w+|involved|factor"
)

# 4. Correlation, from the most explicit to the least.
ASSOCIATED = words(r"associat\w+|correlat\w+|coincid\w+|link(?:ed|s)?|relationships?|predict\w*")
LINKED = words(rf"""
    {ASSOCIATED.pattern}|related|relation|indicators?|accompanied
    same time|lines? up with|tracked|mirrored|overlap\w*
    risk factors?|(?:more|less) (?:likely|common|frequent\w*)
    (?:higher|lower|greater|increased|high|reduced) ~1 (?:risks?|odds|rates? of)
""")
ALONGSIDE = words(r"""
    higher|lower|greater|better|worse|poorer|longer|shorter
    differ(?:ed|s|ences?)|compared (?:to|with)
    (?:rose|spiked|began|started|climbed|jumped|fell|occurred) ~6 (?:after|following|with|when)
    (?:increased|decreased) ~6 (?:after|following|with|when)|followed|preceded
    (?:increased|decreased|elevated|reduced) (?:in|among)
""")

# 5. Ways of mentioning a cause without asserting it.
NEGATION = words(r"""
    not(?! only)|no|never|neither|nor|nothing|none|cannot|\w+n't|unlikely|without|rul\w+ out
""")
NOT_A_DENIAL = words(
    r"no doubt|without ~1 doubt|(?:\w*not|\w+n't) ~2 rule\w* out|(?<=, )not ~4 \w+(?=,)"
)
# In "it did not work because...", the negation belongs to the effect. Here it denies the reason.
DENIES_A_REASON = re.compile(
    rf"{NEGATION.pattern} (?:(?:\w+ly |been )?$"
    r"|(?:\w+ ){0,4}(?:that|think|believe|happen|occur)\b)"
)
OPEN_QUESTION = words(r"""
    if|whether|unless|assuming|suppos(?:e|ing)|(?<!is )(?<!was )what
    (?:^|(?<=to ))(?:determine|confirm|verify|find|identify|establish|prove)
""")
UNDONE = words(r"needed|warranted|required|necessary|future|further|should")
UNABLE = "(?:can ?not|could not|do(?:es)? not|(?:can|could|do|does)n?'t|(?:unable|impossible) to)"
SETTLE = r"(?:determin|identif|establish|conclud|confirm|attribut|isolat|pinpoint|kno|nam|prov)\w*"
UNKNOWN = "(?:unknown|unclear|uncertain|unconfirmed|unproven|unidentified)"
DECLINE = words(rf"""
    inconclusive|undetermined|indeterminate|too (?:early|soon) to|points nowhere
    no ~3 causes?(?! for concern)|not point to ~2 causes?|declines? to|not (?:yet )?{SETTLE} that
    (?:not|\w+n't) have enough|causes? ~2 (?:ongoing|yet to be|\w+ investigat\w+)
    be (?:pure )?speculati\w+ to|not (?:support|allow|permit) ~2 conclusions?
    (?:insufficient|not enough|too little|not sufficient) ~1 (?:evidence|data|information)
    (?:evidence|data|information) ~2 (?:insufficient|not enough|not sufficient|too (?:thin|weak))
    (?:{UNABLE}|not (?:possible|able) to) ~2 (?:{SETTLE}|say|tell)
    (?:causes?|causation|causality|reason):? ~6 (?:{UNKNOWN}|not ~2 (?:{SETTLE}|clear|found))
    (?:{UNKNOWN}|not clear|not known) (?:what|why|whether|which)
""")
ORDER = (
    "(?:roll ?back|roll|revert|restart|check|investigate|monitor|add|set|raise|increase|reduce"
    "|scale|test|verify|confirm|review|compare|collect|enable|disable|pause|page|keep|run|consider"
    "|contact|notify|escalate|ensure|implement|configure|update|restore|pin|watch|gather|offer"
    "|switch|use|look|do not|don't|avoid|schedule|capture|limit|lower|create|retry|wait"
    r"|(?:alert|deploy|replay)(?= (?:if|when|on|the|a)\b))"
)
# An order opens its sentence, perhaps after a label. "The rollback was..." is no order.
OPENING = r"^(?:\w[\w ]{0,20}: )?(?:(?:then|first|next|also|please|immediately|finally),? )?"
AS_A_NOUN = r"(?: back)? (?:to \S+ )?(?:in|of|at|was|usage|restored|and replay)\b"
ACTION = words(rf"""
    {OPENING}{ORDER}(?!{AS_A_NOUN})
    (?:should|must|needs? to|recommend|propose|(?:we|i) (?:will|suggest)|let's)(?! have)
""")

CLAUSE = re.compile(
    r";|\s[\u2013-]\s|\u2014|, (?:and|so|yet|while)\b"
    r"|,? \b(?:but|however|although|though|whereas)\b"
)
