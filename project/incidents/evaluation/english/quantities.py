"""The words that stand round a value: what it is of, how exact it is, and whether it is claimed."""

from project.incidents.evaluation.english.grammar import Cue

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
A_RANGE = Cue(r"(?:from|between) \d+", yes="from 50 to 5", no="from v3")
A_POINT = "(?:about |around |roughly )?#(?: at #(?: utc)?)?"  # Each # stands for a value.
A_READING = Cue(
    rf"""
    (?:was|hit|reached) {A_POINT}(?:(?:,|,? and) {A_POINT})*\.?$
    (?:{RISE}|{FALL})(?: from {A_POINT})? to {A_POINT}\.?$
    """,
    yes="rose from # at # to #.",
    no="peaked at #.",
)
A_SPAN = Cue(r"[\d ,.-]+(?:min\w*|h|hrs?|hours?|\w+[ -]points?|points|pp)$", yes="4 min", no="4 ms")
ONE_IN = Cue(r"(?:in|of|per|every) $", yes="1 in ", no="it hit ")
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

# The words round a clock time say which event or reading it is the time of.

CLOCK = Cue(r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?", yes="2:15 pm", no="2.15")
EVENTS = {
    "deployment": Cue(
        r"deploy\w*|release[ds]?|rolled out|rollout|shipped|went (?:live|out)",
        yes="went live",
        no="went down",
    ),
    "alert": Cue(r"alert\w*|paged", yes="alerted", no="altered"),
    "rollback": Cue(r"roll(?:ed|ing)? ?back|revert\w*", yes="rolled back", no="rolled out"),
    "replay": Cue(r"replay\w*", yes="replay", no="reply"),
    "rebuild": Cue(r"rebuild", yes="rebuild", no="build"),
    "logs": Cue(r"logs", yes="its logs", no="its login"),
    "outage": Cue(
        r"(?:provider|vendor)\S* (?:\S+ ){0,4}outage",
        yes="provider's outage",
        no="our outage",
    ),
}
THING = r"<service>|version|v?\d+(?:\.\d+)+"
EVENT_LINK = Cue(
    r"""
    was|were|is|been|had|began|begun|start\w*|fired|triggered|occurred|happened|ran|came
    to|of|on|the|first|done|completed|performed|went|kicked|off|that|which
    """,
    yes="fired",
    no="ended",
)
UP_TO_ITS_TIME = Cue(
    rf"^(?:,? (?:{EVENT_LINK}|{THING}))*(?:,? \(?(?:at|from|from {CLOCK} to) |: | \()$",
    yes=" of <service> began at ",  # the deployment...
    no=" ended at ",
)
SINCE_AN_EVENT = Cue(
    r"(?:after|following|since|before|until|from|with|of|by|despite|no|not|never)"
    r" (?:[\w.'-]+ ){0,3}$",
    yes="it slowed after the ",  # ...release at 14:10, where the time could be either's
    no="the ",
)
AT_A_TIME = Cue(
    rf"^(?: \w+ rate| errors)? \(?(?:at |by |@ ?|\(){CLOCK}(?! ?(?:and|to|[-,\u2013]) ?\d+:)",
    yes=" at 14:15",
    no=" at 14:10 and 14:15",
)
A_METRIC = (
    rf"(?:the )?(?:\w+-\S+ )?(?:p\d\d )?(?:{'|'.join(map(str, METRICS.values()))})(?: usage)?"
)
AT_THAT_TIME = Cue(
    rf"^(?:(?:at|by) {CLOCK},? {A_METRIC}|{A_METRIC} at {CLOCK}) (?:had )?(?:was|hit|reached) $",
    yes="at 14:15, latency was ",
    no="at 14:15, latency was up from ",
)
ROUGHLY_WHEN = Cue(
    r"(?:by|before|after|until|about|around|roughly|approximately|near|~) ?$",
    yes="shortly before ",
    no="at ",
)
ANOTHER_ZONE = Cue(r"^ ?(?:[ecmp][sd]?t|ce?s?t|[bij]st|local)", yes=" est", no=" utc")
