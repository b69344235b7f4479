"""The words that stand round a cause: how English states, softens, denies or declines one."""

import re

from project.incidents.evaluation.english.grammar import THE, Cue, up_to

# 1. What a sentence is about: which incident, and a component or a symptom.

OCCASION = "(?:incident|outage|time|case)"
HISTORY = Cue(
    rf"""
    past-\d+|inc-\d+|previously|historically|history|in the past|back then|in 20\d\d
    (?:previous|earlier|prior|past|older|historical|last|another) {up_to(1)}{OCCASION}s?
    last (?:week|month|year|quarter)(?:'s (?:incident|outage)|(?!'s))|similar (?:incident|outage)s?
    (?:weeks|months|years) ago
    """,
    yes="the previous incident was caused by a certificate",
    no="last week's deployment caused it",
)
CONDITION = Cue(r"^(?:if|unless|should|once|were|assuming|suppose)(?! i had to)", yes="if", no="as")
COMPONENT = Cue(
    r"""
    deploy\w*|releases?|rollout|version|build|v\d\S*|changes?|config\w*|bug|regression|leak
    database|db|quer(?:y|ies)|index|pool|cache|network|storage|disk|certificate|attack
    dependency|provider|vendor|supplier|upstream|job|maintenance|update
    """,
    yes="the new release",
    no="the high latency",
)
SYMPTOM = Cue(
    r"""
    the|an?|this|these|in|of|and|may|might|have|has|high|higher|elevated|increased|resulting|rising
    incident|issue|problem|p95|latency|errors?|rates?|spike|failures?|timeouts?|slowness|impact
    """,
    yes="errors",  # ...caused complaints
    no="sunspots",
)
TROUBLE = Cue(
    r"""
    latenc\w+|errors?|fail\w*|slow\w*|tim(?:e|ed|ing) ?outs?|outage|incident|issue|problem|down
    spike[ds]?|degrad\w+|broke|happened|occurred|rose|increased?|exhaust\w+|saturat\w+|stopped
    could not|couldn't|unable|(?:root )?cause|culprit|blame
    """,
    yes="checkout was slow ",  # ...because of the release
    no="we paged the owner ",
)
CAUSE_HEADING = Cue(
    r"causes?|culprit|^why(?: it happened| did .*)?\W*$|diagnosis|hypothes.s|candidates?",
    yes="likely root cause",
    no="next steps",
)
PLAN_HEADING = Cue(
    r"""
    next|recommend\w*|actions?(?! taken)|remediat\w*|follow.?ups?|to.?dos?|plan|fix(?:es)?|tasks?
    checklist|prevent\w*|propos\w+|suggest\w+|improvements?|what now|(?:to|i'd|we'll) do|tomorrow
    """,
    yes="next steps",
    no="actions taken",
)

# 2. Stating a cause.

BE = "(?:is|are|was|were|be|been|as|remains?|'s)"
WHOSE = "(?:the|an?|its|one|our|your|my)"
CAUSE = "(?:cause|culprit|trigger|reason|explanation|driver|contributor|origin|offender)s?"
HARMED = "(?:slow|degrad|exhaust|starv|saturat|overload|overwhelm|drain|chok|flood|crash|increas)ed"
OBJECT = rf"(?:{THE}|every|\w+-\w+|{COMPONENT}|{TROUBLE}|\w+(?<!ly)(?=\W*$| and | by ))\b"
CAUSE_FOLLOWS = Cue(
    rf"""
    (?:caused|triggered|driven|induced|explained|introduced|provoked|brought (?:on|about|down)) by
    due to|owing to|because|(?:result|consequence) of|result(?:s|ed|ing)? from|came from
    (?:stem|originat|aris|aros)\w* (?:from|in)|attribut\w+ {up_to(3)}to
    (?:traced|traces back) {up_to(3)}to|(?:was|were|been) {HARMED} by(?! \d| about)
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
    made {up_to(3)}(?:slow|fail|worse)|(?<!was )(?<!were )(?<!the ){HARMED}(?= {OBJECT})
    {BE} (?:\w+ly )?{WHOSE} {up_to(3)}(?:{CAUSE}|source of|(?<!risk )factors?)
    """,
    yes="the release is our culprit",
    no="the release is our latest",
)
VOUCHING = Cue(
    r"^.*\b(?<!to )(?<!be )(?:confirm\w*|shows?|prove[sdn]?|establishe[sd]|concluded|found|know"
    r"|clear|sure|certain|confident|convinced|obvious|(?:no|beyond) doubt)(?: that)? ",
    yes="the replay confirms that ",
    no="people say that ",
)

# 3. Softening a claim, or claiming only a correlation.

LEFT_OPEN = rf"(?:\w*not|\w+n't) {up_to(2)}(?:rule\w* out|excluded?)"
HEDGE = Cue(
    rf"""
    (?<!\bin )(?<!\bof )may|might|could(?! not)|perhaps|maybe|presumably|apparently|looks like
    possibl[ey]|possibility|probabl[ey]|plausibl[ey]|potential(?:ly)?|(?<!more )(?<!less )likely
    (?:appear|seem|suspect)(?:s|ed)?|believe|think|guess|bet|hunch|tempting|suspicio\w+
    hypothes\w+|theor(?:y|ies)|candidates?|unconfirmed|tentative(?:ly)?|conceivabl[ey]
    lean(?:s|ing)?|money is on|would (?:explain|account|fit)|one of (?:them|the two)|either
    suggest(?:s|ing|ive)?|points? (?:to|towards?|at|that way)|consistent with|{LEFT_OPEN}
    """,
    yes="the release may have caused it",
    no="the release in may caused it",
)
ASSOCIATED = Cue(
    r"associat\w+|correlat\w+|coincid\w+|related|link(?:ed|s)?|relationships?|predict\w*",
    yes="it coincided with the release",
    no="it came with the release",
)

# 4. Mentioning a cause without asserting it.

NEGATION = Cue(
    r"""
    not(?! only)|no|never|neither|nor|nothing|none|nobody|cannot|\w+n't|without
    unlikely|improbable|rul\w+ out
    """,
    yes="it was not the database",
    no="it was not only the database",
)
NOT_A_DENIAL = Cue(
    rf"no doubt|without {up_to(1)}doubt|(?:^|(?<=, ))not {up_to(4)}\w+(?=,)|{LEFT_OPEN}",
    yes="the release, not the database, caused it",
    no="it was not the database",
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

# 5. Declining to name a cause.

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
    cause:? (?:still )?(?:tbd|none|null|n/a|pending|open|to be|investigating)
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

# 6. Proposing something, as against reporting it.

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
