"""The words that stand round a clock time: which event or reading it is the time of."""

from project.incidents.evaluation.english.pattern import Cue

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
ANOTHER_MOMENT = Cue(
    r"""
    from|then|later|earlier|before|after|until|since|began|start\w*|peak\w*|previous\w*|eventual\w*
    baseline|normal\w*|usual\w*|against|versus|vs|compared|instead|than|up|down|will|would
    \u2192|->|\(was
    """,
    yes=", latency was up from ",  # At 14:15...
    no=", latency was ",
)
ROUGHLY_WHEN = Cue(
    r"(?:by|before|after|until|about|around|roughly|approximately|near|~) ?$",
    yes="shortly before ",
    no="at ",
)
ANOTHER_ZONE = Cue(r"^ ?(?:[ecmp][sd]?t|ce?s?t|[bij]st|local)", yes=" est", no=" utc")
