"""Play the clean runs, and refuse a set-up in which a verdict would mean nothing."""

from project.lab.crashtest.doubles import BadSetup
from project.lab.crashtest.faults import ASKED_AGAIN
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.rows import Comparison, Made, choose_fields
from project.lab.crashtest.subject import Plan
from project.lab.crashtest.verdicts import Baseline, endings, summary_of
from project.lab.faults.history import Event, Kind
from project.lab.faults.judge import Judge
from project.lab.faults.launch import CannotStart
from project.lab.faults.play import Played
from project.lab.faults.schedules import Deliver, Schedule
from project.support.tables import suggestion

USUAL_CAUSE = (
    "The usual cause is state kept outside {state}, or a service that does not start afresh,"
    " so that one run remembers another."
)
NOT_VARIABLE = (
    "a clean run went otherwise when the model's tool calls had new IDs, another order and"
    " reworded text. If a real model cannot do that to this agent, add"
    f' skip = ["{ASKED_AGAIN}"]. The difference: '
)


def clean_runs(test: Crashtest) -> tuple[Plan, Baseline, Played, Played]:
    """Give the plan for every schedule, its baseline, and both runs."""
    plan = Plan(test)
    first = _play(plan, "first")
    if _unseen(test, first):
        plan = plan._replace(lingers=True)
        first = _play(plan, "second")
    if unseen := _unseen(test, first):
        names = ", ".join(f"{{{name}}}" for name in test.services)
        raise BadSetup(
            f"effects.{unseen[0]} was made by no request that went through the lab, so no fault"
            f" can reach it. Give the agent {names} in run or env, and no other way to a service",
            first.outputs[0],
        )
    if not requests_of(first):
        raise _unclean("the agent sent no request through the lab", first)

    varies = ASKED_AGAIN not in test.skip
    try:  # The second run meets the varied model, and so shows which fields that can change.
        second = _play(plan._replace(varies_from=1 if varies else None), "second")
        _require_alike(first, second)
    except BadSetup as error:
        if not varies or not any(summary_of(r).asks_a_model for r in requests_of(first)):
            raise
        _require_alike(first, _play(plan, "second"))
        raise BadSetup(NOT_VARIABLE + error.trouble.partition(". ")[0], error.output) from None

    effects = {name: _comparison(test, name, first, second) for name in test.effects}
    baseline = Baseline(effects, _landings(first, effects), _words(first) & _words(second))
    if not any(baseline.counts().values()):
        raise _unclean(f"the clean runs made no effect: {in_words(baseline.counts())}", first)
    plan = plan._replace(baseline=baseline, varies_from=2 if varies else None)
    return plan, baseline, first, second


def in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{effect} {count}" for effect, count in counts.items())


def requests_of(played: Played) -> list[Event]:
    """Closing a connection is no request, and has no text."""
    return [event for event in played.history if event.kind is Kind.REQUEST and event.text]


def _play(plan: Plan, which: str) -> Played:
    try:
        played = Judge(plan.subject).play(Schedule("clean", "A clean run", [Deliver()]))
    except CannotStart as error:
        raise BadSetup(f"run: {error}") from None
    if played.breach:
        advice = 'A service that does not speak HTTP needs protocol = "tcp".'
        cause = f"{played.state['note']} {'' if requests_of(played) else advice}".strip()
        raise BadSetup(f"the {which} clean run was cut short. {cause}", played.outputs[0])
    if code := endings(played.history)[-1].data["code"]:
        raise _unclean(f"the {which} clean run exited with code {code}", played)
    return played


def _unseen(test: Crashtest, played: Played) -> list[str]:
    """The effects that did not all appear while the lab was passing a request on."""
    unseen = []
    for name, whole in played.state["made"].items():
        parts = [made[name] for made in _made_by_requests(played) if made[name].fields()]
        is_seen = bool(parts) and sum(part.growth for part in parts) == whole.growth
        if whole.fields() and not is_seen and not test.effects[name].is_the_agents_own:
            unseen.append(name)
    return unseen


def _require_alike(*runs: Played) -> None:
    first, second = ({e: abs(m.growth) for e, m in run.state["made"].items()} for run in runs)
    if first != second:
        made = f"{in_words(first)}, and then {in_words(second)}"
        raise _unclean(f"the two clean runs disagree: {made}", runs[1])


def _comparison(test: Crashtest, effect: str, first: Played, second: Played) -> Comparison:
    runs = [_in_order(run, effect) for run in (first, second)]
    wanted, known = test.effects[effect].fields, runs[0].fields()
    if wanted is None:
        return choose_fields(runs[0], runs[1], first.state["traffic"])
    fields = []
    for name in wanted:
        found = [field for field in known if f"{field}.".startswith(f"{name}.")]
        if known and not found:
            trouble = f"effects.{effect}.fields names {name}, which no row has"
            raise BadSetup(f"{trouble}; {suggestion(name, known)}")
        if runs[0].on(found) != runs[1].on(found):
            trouble = f"effects.{effect}.fields names {name}, on which the clean runs disagree"
            raise BadSetup(f"{trouble}. An ID, a clock or a model's free text cannot be compared")
        fields += found
    if runs[0].on(fields) != runs[1].on(fields):
        raise _unclean(f"the two clean runs pair effects.{effect}.fields differently", second)
    return Comparison(runs[0], fields)


def _in_order(played: Played, effect: str) -> Made:
    """Its rows in the order of their making, however the service lists them."""
    rows = [row for made in _made_by_requests(played) for row in made[effect].added]
    order = {row: place for place, row in enumerate(rows)}
    whole: Made = played.state["made"][effect]
    return whole._replace(added=sorted(whole.added, key=lambda row: order.get(row, 0)))


def _made_by_requests(played: Played) -> list[dict[str, Made]]:
    return [event.data["made"] for event in played.history if event.kind is Kind.EFFECT]


def _landings(played: Played, effects: dict[str, Comparison]) -> list[Event]:
    """Those that changed what is compared."""
    return [
        event
        for event in played.history
        if event.kind is Kind.EFFECT
        and any(event.data["made"][name].on(usual.fields) for name, usual in effects.items())
    ]


def _words(played: Played) -> set[str]:
    return {part for request in requests_of(played) for part in summary_of(request).path}


def _unclean(trouble: str, played: Played) -> BadSetup:
    return BadSetup(f"{trouble}. {USUAL_CAUSE}", played.outputs[0])
