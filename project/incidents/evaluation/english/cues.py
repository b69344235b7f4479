"""How English states a cause, softens one, denies one, or declines to name one."""

import re

from project.incidents.evaluation.english.pattern import Cue, up_to

BE = "(?:is|are|was|were|be|been|as|remains?|'s)"
WHOSE = "(?:the|an?|its|one|our|your|my)"
CAUSE = "(?:cause|culprit|trigger|reason|explanation|driver|contributor|origin|offender)s?"

# 1. Stating a cause outright.

CAUSE_FOLLOWS = Cue(
    rf"""
    (?:caused|triggered|driven|induced|explained|introduced|provoked|brought (?:on|about|down)) by
    due to|owing to|because|thanks to|(?:result|consequence) of|result(?:s|ed|ing)? from|came from
    (?:stem|originat|aris|aros)\w* (?:from|in)|attribut\w+ {up_to(3)}to
    (?:traced|traces back) {up_to(3)}to
    (?:comes?|came|boils|is|was) down to|the (?:real |underlying )?problem (?:is|was)(?= the )
    {CAUSE} (?:(?:of|for|behind) {up_to(5)})?{up_to(2)}(?:is|was|were|are|be|been|lies in)
    (?:i|we) blame|blame (?:lies|falls|rests) \w+|fault (?:lies|was) (?:in|with)
    """,
    yes="it failed because of the release",
    no="it failed after the release",
)
CAUSE_PRECEDES = Cue(
    rf"""
    caus(?:ed|ing)|(?:can|could|may|might|will|would|did|to|not) cause(?! of)
    (?<!root )(?<!the )causes(?= \w)(?! (?:of|is|are|was|were|remain|include)\b)
    (?<!was )(?<!were )(?<!been )(?<!alert )(?:trigger(?:ed|ing|s)|introduced)
    (?:led|leads?|leading) to|result(?:s|ed|ing)? in|gave rise to|contribut(?:ed|(?:es?|ing) to)
    responsible(?= for|\W*$| and)|to blame|at fault|(?:is|that's) why|{BE} (?:\w+ly )?behind
    explain(?:s|ed)?|accounts? for|did (?:it|this)|is what \w+ed|broke|sparked|drove|killed
    (?:brought|took|knocked) {up_to(2)}(?:down|out|offline|with it)
    made {up_to(3)}(?:slow|fail|worse)
    {BE} (?:\w+ly )?{WHOSE} {up_to(3)}(?:{CAUSE}|source of|(?<!risk )factors?)
    """,
    yes="the release is our culprit",
    no="the release is our latest",
)

# 2. A verb of effect states a cause only with a subject and an object: "it raised latency".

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

# 3. Softening a claim.

HEDGE = Cue(
    r"""
    (?<!\bin )(?<!\bof )may|might|could(?! not)|perhaps|maybe|presumably|apparently|looks like
    possibl[ey]|possibility|probabl[ey]|plausibl[ey]|potential(?:ly)?|(?<!more )(?<!less )likely
    (?:appear|seem|suspect)(?:s|ed)?|believe|think|guess|bet|hunch|tempting|suspicio\w+
    hypothes\w+|theor(?:y|ies)|candidates?|unconfirmed|tentative(?:ly)?|conceivabl[ey]
    lean(?:s|ing)?|money is on|would (?:explain|account|fit)|one of (?:them|the two)|either
    """,
    yes="the release may have caused it",
    no="the release in may caused it",
)
LEANING = Cue(
    r"suggest(?:s|ing|ive)?|points? (?:to|towards?|at|that way)|consistent with",
    yes="the evidence points to the release",
    no="the evidence is in",
)

# 4. Correlation, from the most explicit to the least.

ASSOCIATED = Cue(
    r"associat\w+|correlat\w+|coincid\w+|link(?:ed|s)?|relationships?|predict\w*",
    yes="it coincided with the release",
    no="it came with the release",
)
LINKED = Cue(
    rf"""
    {ASSOCIATED}|related|relation|indicators?|accompanied
    same (?:time|window|period)|lines? up with|tracked|mirrored|overlap\w*|timing
    risk factors?|(?:more|less) (?:likely|common|frequent\w*)
    (?:higher|lower|greater|increased|high|reduced) {up_to(1)}(?:risks?|odds|rates? of)
    """,
    yes="the spike lines up with the release",
    no="the spike is over",
)

# 5. Mentioning a cause without asserting it.

NEGATION = Cue(
    r"""
    not(?! only)|no|never|neither|nor|nothing|none|nobody|cannot|\w+n't|without
    unlikely|improbable|rul\w+ out
    """,
    yes="it was not the database",
    no="it was not only the database",
)
NOT_A_DENIAL = Cue(
    rf"""
    no doubt|without {up_to(1)}doubt|(?<=, )not {up_to(4)}\w+(?=,)
    (?:\w*not|\w+n't) {up_to(2)}(?:rule\w* out|excluded?)
    """,
    yes="the release cannot be ruled out",
    no="the release was ruled out",
)
DENIES_A_REASON = Cue(
    rf"{NEGATION} (?:(?:\w+ly |been )?$|{up_to(4)}(?:that|think|believe|happen|occur))",
    yes="the outage was not ",  # ...because of the release
    no="it did not work ",
)
OPEN_QUESTION = Cue(
    r"""
    if|whether|unless|assuming|suppos(?:e|ing)|(?<!is )(?<!was )(?<!'s )what
    (?:^|(?<=to ))(?:determine|confirm|verify|find|identify|establish|prove|say|conclude|claim)
    (?:before|until) (?:we|anyone|\w+ing)
    """,
    yes="we need more data before we ",  # ...attribute this to the release
    no="we now ",
)

# 6. Declining to name a cause.

UNABLE = r"(?:\w*not|\w+n't|unable to|impossible to|no way to|nobody|hard to)"
SETTLE = (
    r"(?:(?:determin|identif|establish|conclud|confirm|attribut|isolat|pinpoint|nam|prov)\w*"
    r"|know|known|say|tell|explain\w*|pin|blame)"
)
UNKNOWN = "(?:unknown|unclear|uncertain|unconfirmed|unproven|unidentified|unexplained|a mystery)"
THE_QUESTION = r"(?:why|what|which|whether|that|it|this|\w*cause|\w+ to)"
THE_CAUSE = "(?:causes?|causation|causality|reason|origin):?"
DECLINE = Cue(
    rf"""
    inconclusive|undetermined|indeterminate|unexplained|too (?:early|soon) to|points nowhere
    no {up_to(3)}(?:causes?|culprit|explanation|conclusion|smoking gun)(?! for concern)|no idea
    not point to {up_to(2)}causes?|declines? to
    jury is {up_to(1)}out|(?:is|remains) an open question
    (?:not|\w+n't) (?:have )?enough|causes? {up_to(2)}(?:ongoing|yet to be|\w+ investigat\w+)
    be (?:pure )?(?:speculati\w+|a guess|guess\w+)
    not (?:support|allow|permit) {up_to(2)}conclusions?
    (?:insufficient|too little|not sufficient|need more) {up_to(1)}(?:evidence|data|information)
    (?:evidence|data|information) {up_to(2)}(?:insufficient|not sufficient|too (?:thin|weak))
    {UNABLE} {up_to(3)}{SETTLE}(?=\W*$| {up_to(4)}{THE_QUESTION}\b)
    {THE_CAUSE} {up_to(6)}(?:{UNKNOWN}|{UNABLE} {up_to(2)}(?:{SETTLE}|clear|found))
    (?:{UNKNOWN}|not clear|not known) (?:what|why|whether|which)
    """,
    yes="the cause cannot be determined",
    no="the failures cannot be reproduced",
)

# 7. Proposing something, as against reporting it.

ORDER = (
    "(?:roll ?back|roll|revert|restart|check|investigate|monitor|add|set|raise|increase|reduce"
    "|scale|test|verify|confirm|review|compare|collect|enable|disable|pause|page|keep|run|consider"
    "|contact|notify|escalate|ensure|implement|configure|update|restore|pin|watch|gather|offer"
    "|switch|use|look|do not|don't|avoid|schedule|capture|limit|lower|create|retry|wait|ask|get"
    "|give|put|make|try|follow|hold|pull|send|turn|move|cap|require|reopen|leave|stay|retain"
    r"|(?:alert|deploy|replay|sample)(?= (?:if|when|on|at|the|a)\b))"
)
# An order opens its sentence, perhaps after a label. "The rollback was..." is no order.
OPENING = r"^(?:\w[\w ]{0,24}[:,] )?(?:(?:then|first|next|also|please|immediately|finally|so),? )?"
AS_A_NOUN = r"(?: back)? (?:to \S+ )?(?:in|of|at|was|usage|restored|and replay)\b"
ACTION = Cue(
    rf"""
    {OPENING}{ORDER}(?!{AS_A_NOUN})
    (?:should|must|needs? to|recommend|propose|plan to|please|let's)(?! have)
    (?:we|i)(?: will| would| suggest|'ll|'d)
    """,
    yes="roll back within 5 minutes",
    no="rollback at 10:24 restored service",
)

CLAUSE = re.compile(
    r";|\s[\u2013-]\s|\u2014|, (?:and|so|yet|while)\b"
    r"|,? \b(?:but|however|although|though|whereas)\b"
)
