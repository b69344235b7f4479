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
