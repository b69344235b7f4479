"""The shape of a statement, told by the small words that hold it together."""

from project.incidents.evaluation.english.pattern import Cue, up_to
from project.incidents.evaluation.english.topics import AT_ISSUE

THE = r"(?:the|an?|this|that|these|our|its|their|your|my)"
JOINING = r"(?:of|in|on|at|to|for|from|with|by|and|or)"
BEING = r"(?:is|are|was|were|be|been|has|have|had)"
WHO = r"(?:i|we|you|they|it|people|some|many)"
WORD = rf"(?!(?:{THE}|{JOINING}|{BEING}|{WHO})\b)\S+"
# In a name, only the first word after "the" and the last word of all may look like a verb.
NOUNS = rf"(?:{WORD}(?<![^']s)(?<!ed) ){{0,3}}{WORD} "
NAME = rf"(?:{WHO} |{THE} |(?:some|many) {WORD} |(?:{THE} (?:{WORD} )?)?{NOUNS})"
OPENER = r"(?:(?:ok|so|and|then|this time|\w+ly) )*"
TAIL = rf"(?:{BEING}(?: the| a)?|not|\w+ly|\w+ed and)"

SMALL = Cue(rf"{THE}|{JOINING}|{BEING}|it|which|we|utc|s", yes="of", no="after")
ONLY_IT = Cue(rf"^(?:{SMALL}| )*(?:\W*$|[,:(]|and )", yes=" it.", no=" the job to be paused")
A_SUBJECT = Cue(  # Names alone, names and a "which", or an opening that names what is at issue.
    rf"""
    ^{OPENER}(?:{WORD} |{JOINING} \S+ )?(?:{NAME}(?:{JOINING} {NAME})*)?(?:{TAIL} )*$
    ^{NAME}(?:{JOINING} {NAME})*(?:that|which|who) {WORD} .*$
    ^(?!.* (?:to \w+|that) (?:{THE}|it) )(?:{THE} (?:{WORD} ){{0,2}}|\S+ )?{AT_ISSUE}\w*
    """,
    yes="a bad change to the pool ",  # ...caused it
    no="people assume the scanner ",
)
HANGS_ON = Cue(
    r"(?:which|that|and) (?:\w+ly |in turn )?<.*|<(?:\w+ing.*|.* by|because|due to)$",
    yes="we shipped a change that <caused",  # The cue follows the <, and hangs on a whole clause.
    no="the change <caused",
)
VOUCHING = Cue(
    r"^.*\b(?<!to )(?<!be )(?:confirm\w*|shows?|prove[sdn]?|establishe[sd]|concluded|found|know"
    r"|clear|sure|certain|confident|convinced|obvious|(?:no|beyond) doubt)(?: that)? ",
    yes="the replay confirms that ",
    no="people say that ",
)
IT_WAS = Cue(
    rf"(?:it|this)(?: was| is|'s)(?: \w+ly)? (?:(?:the|our) {up_to(2)})?\S+\w(?<!ed)\W*(?:$|,)",
    yes="it's the deploy",
    no="it was deployed",
)
DESCRIBES = Cue(
    r"(?:is|are|was|were|be|look\w*|seem\w*|stay\w*|remain\w*|appear\w*) (?!\w+ed |cut |to )",
    yes="the cache seems fine",
    no="the pool was reduced to 5",
)
AN_ASIDE = Cue(
    rf"""
    ^ ?(?:with|despite|given|as|like) .*
    (?:not|no|nor|than|unlike|instead|while|after|and {up_to(3)}(?={DESCRIBES})\w+) .*
    """,
    yes="the pool rather than a leak",
    no="a leak in the pool",
)
UNFINISHED = Cue(rf"(?:,|(?!this|that){THE}|{JOINING}|{BEING}|may|not)$", yes="up to", no="up")
