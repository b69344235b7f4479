"""The words that stand round a number: what it measures, how exactly, and whether it is claimed."""

from project.incidents.evaluation.english.pattern import Cue

# Kinds of metric that English has several names for. An incident adds its own.
METRICS = {
    "latency": Cue(
        r"""
        (?:p95 )?(?:latenc(?:y|ies)|response times?)|p95
        quer(?:y|ies)(?: times?| latency)?|writes?(?: latency)?
        """,
        yes="response time",
        no="downtime",
    ),
    "another percentile": Cue(r"(?:p(?!95)\d\d|median)(?: latency)?", yes="p99", no="p95"),
    "error rate": Cue(
        r"(?:error|failure)(?:s| rates?)?|5xx", yes="failure rate", no="request rate"
    ),
    "CPU usage": Cue(r"cpu", yes="cpu", no="gpu"),
    "memory usage": Cue(r"memory|ram|heap", yes="heap", no="disk"),
    "pool usage": Cue(r"pool", yes="pool", no="queue"),
    "another percentage": Cue(r"disk|hit rat\w+|packet loss", yes="disk", no="memory"),
    "traffic": Cue(r"traffic|throughput|request rate", yes="throughput", no="error rate"),
}
FAILING = Cue(
    r"^ of (?:[\w-]+ ){1,4}?(?:fail\w*|error\w*)", yes=" of payments failed", no=" of payments"
)
AND = Cue(
    r"^(?: usage| rate)?(?:,| and|, and|/| &)? ?(?:the |[\w-]+ )?$",
    yes=" and the ",  # latency... error rate
    no=" rose, and the ",
)
A_SERVICES = Cue(
    r"<service>(?:'s)? (?:own |version |\()?$", yes="<service>'s ", no="<service> and "
)
OF_A_SERVICE = Cue(
    r"^(?: usage| rate)? (?:(?:of|on|for|in|at) (?:the )?|\()<service>(?!')",
    yes=" on <service>",
    no=" after <service>",
)

RISE = Cue(
    r"""
    rose|rises?|ris(?:en|ing)|climb\w*|increas\w+|jump\w*|spik\w+|surg\w+|soar\w*|grew
    (?:went|shot) up|worsened
    """,
    yes="climbed",
    no="eased",
)
FALL = Cue(
    r"fell|fall\w*|drop\w*|declin\w+|decreas\w+|dip\w*|eas(?:ed|ing)|improved|plung\w+|went down",
    yes="eased",
    no="climbed",
)
ABOUT = Cue(
    r"(?:about|around|roughly|approx\w*\.?|nearly|near|almost|close to|some|~|\u2248) ?$",
    yes="roughly ",
    no="exactly ",
)
ABOVE = Cue(
    r"(?:over|above|more than|exceed\w*|at least|past|beyond|topp\w+|cross\w+|>=?) ?(?:the )?$",
    yes="over ",
    no="under ",
)
BELOW = Cue(r"(?:under|below|less than|within|at most|<=?) ?$", yes="under ", no="over ")

# Only these may stand between a name and its value. With any other word the tie is not plain.
LINK = Cue(
    rf"""
    {RISE}|{FALL}|is|are|was|were|had|has|have|been|being|reach\w*|hits?|peak\w*|touch\w*|stood|sat
    went|goes|going|stay\w*|remain\w*|held|ran|measured|took|taking|averag\w+|topped out|return\w*
    recover\w*|settled|pegged|usage|use|utili[sz]ation|rate|level|from|to|at|of|a|an|the|its|back
    up|down|then|only|just|still|now|about|around|almost|over|above|under|below|high|low|as|also
    \w+ly|utc|max(?:imum)?|min(?:imum)?|highest|lowest|worst|value|continued|kept
    """,
    yes="peaked",
    no="and",
)
FROM_TO = Cue(
    r"(?:from|between) (?:\w+ )?\d[\d.,: ]*\S*(?: [a-z]+)?"
    r"(?: at [\d:]+)?(?: utc)? (?:to|and) (?:[a-z]+ )?$",
    yes="rose from 22 ms at 14:00 to ",
    no="rose to ",
)
A_SPAN = Cue(r"[\d ,.-]+(?:min\w*|h|hrs?|hours?|\w+[ -]points?|points|pp)$", yes="4 min", no="4 ms")
ENDS_THE_PHRASE = Cue(r"^(?:[.,;]|$| (?:at|to|by) )", yes=" at 14:15", no=" regions")
ONE_IN = Cue(r"(?:in|of|per|every) $", yes="1 in ", no="it hit ")
NO_COUNT = Cue(r"^(?:(?:19|20)\d\d|[45][02]\d)$", yes="503", no="2300")  # a year, or a status
QUALIFIER = "(?:only|just|another|a further|about|roughly|nearly|over|less than|more than)"
CHANGE_BEFORE = Cue(
    rf"""
    (?:by|up|down|added|within|{RISE}|{FALL}|\+) ?(?:{QUALIFIER} |~)?$
    (?:increase|rise|jump|drop|gap|difference|change) of (?:{QUALIFIER} |~)?$
    """,
    yes="latency rose by ",
    no="latency rose to ",
)
CHANGE_AFTER = Cue(
    r"""
    ^\)? (?:increase|rise|jump|reduction|cut|drop|added|extra|above|below|over)
    ^ (?:higher|lower|more|less|slower|faster|longer|of (?:its|the) (?:baseline|normal|peak))
    """,
    yes=" slower",
    no=" at peak",
)
CONFIDENCE = Cue(
    r"confiden\w+|certain\w*|sure|probab(?:le|ility)|likel\w+|chance|odds|put it at|bet",
    yes="about 60% sure",
    no="about 60% failed",
)
A_RULE = Cue(
    r"runbook\S*|threshold|limit|line|target|slo|sla|budget|trigger|condition|criteri\w+|guidance",
    yes="the runbook's threshold",
    no="the reading",
)
SUPPOSING = Cue(
    r"if|unless|whenever|once|until|would|could|might|may|will|can|e\.g|say|aim|next|want",
    yes="if it stays above ",
    no="it stayed above ",
)
REPORTING = Cue(
    r"""
    was|were|had|(?:has|have) been|rose|fell|hit|went|took|ran|began|saw|held|lost|sat|grew|got
    came|left|found|there (?:is|are)
    (?<!the )(?<!\ba )(?<!an )(?<!of )(?<!any )(?<!\bto )(?<!\bbe )[a-z]{3,}ed
    """,
    yes="it affected 5,000 users",
    no="sample the failed requests",
)
A_REASON = Cue(
    r"^(?:because|since|given that)|^(?:\S+ ){1,4}(?:was|were|rose|fell|hit|reached|peaked)",
    yes="because latency hit 9999 ms",  # which is a claim, even in a plan
    no="alert when latency hits 9999 ms",
)
