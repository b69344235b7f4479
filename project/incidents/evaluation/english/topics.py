"""What a sentence is about: this incident or an earlier one, a component or a symptom."""

from project.incidents.evaluation.english.pattern import Cue, up_to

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
PRESENT = Cue(
    r"""
    (?:this|the current|today's) (?:incident|outage|time|one|case)
    today|here|again|as in|as with|as (?:it|they) did|like|unlike|repeat of|(?:the )?same
    """,
    yes="as in past-117, a query caused it",
    no="past-117 was caused by a query",
)
CARRIES_ON = Cue(
    r"^(?:its|it|that|there|then|the cause (?:then|there))",
    yes="its cause was found later",
    no="the release caused it",
)
POINTS_BACK = Cue(
    r"^\W*(?:and |so )?(?:it|its|this|that|these|those|which|they|both|either|one)|^\W*$",
    yes="that change ",  # ...caused the timeouts
    no="a change ",
)
CONDITION = Cue(
    r"^(?:if|unless|should|once|were|assuming|suppose)(?! i had to)",
    yes="if the release caused it, roll back",
    no="the release caused it",
)
COMPONENT = Cue(
    r"""
    deploy\w*|releases?|rollout|version|build|v\d\S*|changes?|config\w*|bug|regression|leak
    database|db|quer(?:y|ies)|index|pool|cache|network|storage|disk|certificate|attack
    dependency|provider|vendor|supplier|upstream|job|maintenance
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
JUDGEMENT = Cue(
    r"""
    severity|priority|confidence|sev-?\d|alert (?:fired|was)|is (?:high|medium|low)
    sure|certain|matters?|blind spot|suspects?|candidates?|cannot|can't|unlikely
    """,
    yes="severity is high ",  # ...because payments fail
    no="checkout was slow ",
)
TROUBLE = Cue(
    r"""
    latenc\w+|errors?|fail\w*|slow\w*|tim(?:e|ed|ing) ?outs?|outage|incident|issue|problem|down
    spike[ds]?|degrad\w+|broke|happened|occurred|rose|increased?|exhaust\w+|saturat\w+|stopped
    (?:could|did|were) not|(?:couldn|didn|weren)'t|unable|cause
    (?:it|this|that) (?:is|was)(?= (?:\w+ly )?$)
    """,
    yes="checkout was slow ",  # ...because of the release
    no="we paged the owner ",
)
IN_GENERAL = Cue(
    r"(?:can|would|often|usually|typically|sometimes)(?: \w+)? ?$",
    yes="a rebuild can cause",
    no="the rebuild did cause",
)
MENDING = Cue(
    r"restor\w*|reduc\w*|improv\w*|help\w*|mitigat\w*|protect\w*",
    yes="the rollback restored service",
    no="the release degraded service",
)
IT_WAS = Cue(
    r"^(?:\w+,? ){0,3}?(?:it|this)(?: was| is|'s)(?: \w+ly)?(?! not\b)",
    yes="ok so it's the deploy",
    no="it was not the deploy",
)
SUSPECTED = Cue(
    rf"(?:cannot|not|can't) {up_to(1)}(?:rule\w* out|be excluded)|worth a {up_to(1)}look",
    yes="the release cannot be ruled out",
    no="the release was ruled out",
)
OF_SUSPECTS = Cue(
    r"""
    causes?|explanations?|culprit|suspects?|responsible|related|connected|involved|contribut\w+
    ^(?:both|either|neither|one of (?:them|these)|it (?:may|might|could) (?:be|have been))
    """,
    yes="both are plausible",  # which says nothing of what, but is about the cause
    no="users may retry",
)
NOT_THAT = Cue(r"^not (?:\w+ ?){1,3},", yes="not us, it was them", no="it was not us")
A_WAGER = Cue(r"bet|lean|guess|suspect", yes="i'd bet on the release", no="i'd roll back")
CARRIED_ON = Cue(r", (?:and|so) (?:that|this|it)", yes=", and that broke it", no=", and we rolled")
A_REASON = Cue(r"because|due to|owing to|thanks to", yes="due to", no="led to")
WHY = Cue(r"why|what caused|cause", yes="q: why?", no="q: what now?")
IN_SEQUENCE = Cue(
    r"""
    (?:shortly|just|right|soon|immediately|rose|began|started) after
    following|followed|preced\w+
    """,
    yes="latency rose shortly after the release",
    no="we paged after lunch",
)
CAUSE_HEADING = Cue(
    r"causes?|culprit|^why(?: it happened| did .*)?\W*$|diagnosis|hypothes.s|candidates?",
    yes="likely root cause",
    no="next steps",
)
TENTATIVE = Cue(r"contributing|can|about", yes="what can be said about the cause", no="root cause")
EXCLUDING = Cue(
    r"exclu\w+|eliminat\w+|rul\w+ out|not|non", yes="causes ruled out", no="possible causes"
)
NO_ANSWER_YET = Cue(
    r"""
    ^(?:still |currently )?(?:unknown|unclear|uncertain|tbd|none|null|n/a|under|pending|to be)
    ^not (?:yet|known|\w+ed)|^(?:no idea|open)
    """,
    yes="not established",
    no="the release",
)
DENIAL = Cue(
    r"^(?:no|none|nothing|neither)|not|never|cannot|\w+n't|unlikely|rul\w+ out|(?:is|are) no",
    yes="the database was not involved",
    no="pool exhaustion with no limit set",
)
OBSERVATION = Cue(
    rf"""
    rose|fell|spiked|reached|peaked|increased|climbed|fired|two things|there (?:is|are|were)
    (?:was|were|\w+ed|began|went|ran) {up_to(3)}at \d+
    """,
    yes="the release went out at 14:08",
    no="the new release",
)
PLAN_HEADING = Cue(
    r"""
    next|recommend\w*|actions?(?! taken)|remediat\w*|follow.?ups?|to.?dos?|plan|fix(?:es)?|tasks?
    checklist|prevent\w*|propos\w+|suggest\w+|improvements?|what now|(?:to|i'd|we'll) do|tomorrow
    """,
    yes="next steps",
    no="actions taken",
)
