"""Play the clean runs, and refuse a set-up in which a verdict would mean nothing."""

from functools import partial

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.faults import ASKED_AGAIN
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.rows import Comparison, Made, Passage, choose_fields
from project.lab.crashtest.summary import content_of, requests_in, summary_of
from project.lab.crashtest.traffic import SETTLE_SECONDS, Traffic, judge_of
from project.lab.crashtest.verdicts import Baseline, endings
from project.lab.faults.history import Event, Played
from project.lab.faults.schedules import Deliver, Schedule
from project.lab.faults.server import Incoming
from project.lab.faults.subject import Reply
from project.support.tables import suggestion

USUAL_CAUSE = (
    "One run may remember another, by state that is kept outside {state}, or by a service that"
    " does not start afresh."
)
VARIED = (
    " This run's model also had new call IDs, another order and reworded text. If a real model"
    f' cannot do that to this agent, add skip = ["{ASKED_AGAIN}"].'
)


class CleanRun(Traffic):
    def __init__(self, doubles: Doubles, is_second: bool, lingers: bool) -> None:
        """The second meets the varied model, and so shows which fields that can change."""
        super().__init__(doubles, true_answers=0 if is_second else 1, lingers=lingers)
        self.which = "second" if is_second or lingers else "first"
        self.passages: list[Passage] = []
        self.made_by: dict[Event, dict[str, Made]] = {}  # by request, and then by effect

    def serve(self, request: Event, call: Incoming) -> Reply:
        if summary_of(request).is_a_write:
            self.passages.append(Passage(True, content_of(call)))
        reply, made = self.watch(request, call)
        if any(each.fields() for each in made.values()):
            self.made_by[request] = made
        return reply

    def hear(self, reply: bytes) -> None:
        self.passages.append(Passage(False, reply))

    def finish(self, played: Played) -> None:
        super().finish(played)
        played.state["run"], self.output = self, played.outputs[0]
        if played.breach:
            advice = ' A service that does not speak HTTP needs protocol = "tcp".'
            cause = f"{played.breach}{'' if requests_in(self.history) else advice}"
            raise BadSetup(f"the {self.which} clean run was cut short. {cause}", self.output)
        if code := endings(self.history)[-1].data["code"]:
            raise self.unclean(f"the {self.which} clean run exited with code {code}")
        self.made = self.effects.made_since(self.effects.first)
        if self.lingers or not all(each.fields() for each in self.made.values()):
            self.doubles.wait(SETTLE_SECONDS)
            self.made = self.effects.made_since(self.effects.first, must_work=True)

    def unclean(self, trouble: str) -> BadSetup:
        varied = VARIED if self.variation.has_varied else ""
        return BadSetup(f"{trouble}. {USUAL_CAUSE}{varied}", self.output)

    def unseen(self) -> list[str]:
        """The effects that did not all appear while the lab was passing a request on."""
        unseen = []
        for name, whole in self.made.items():
            parts = [made[name] for made in self.made_by.values() if made[name].fields()]
            is_seen = bool(parts) and sum(part.growth for part in parts) == whole.growth
            if whole.fields() and not is_seen and not self.test.effects[name].is_the_agents_own:
                unseen.append(name)
        return unseen

    def in_order(self, effect: str) -> Made:
        """Its rows in the order of their making, however the service lists them."""
        rows = [row for made in self.made_by.values() for row in made[effect].added]
        order, whole = {row: place for place, row in enumerate(rows)}, self.made[effect]
        return whole._replace(added=sorted(whole.added, key=lambda row: order.get(row, 0)))

    def path_words(self) -> set[str]:
        return {part for request in requests_in(self.history) for part in summary_of(request).path}


def clean_runs(test: Crashtest) -> Baseline:
    first = _play(test, is_second=False, lingers=False)
    if first.unseen():
        first = _play(test, is_second=False, lingers=True)
    if unseen := first.unseen():
        names = ", ".join(f"{{{name}}}" for name in test.services)
        raise BadSetup(
            f"effects.{unseen[0]} was made by no request that went through the lab, so no fault"
            f" can reach it. Give the agent {names} in run or env, and no other way to a service",
            first.output,
        )
    if not requests_in(first.history):
        raise BadSetup("the agent sent no request through the lab", first.output)

    second = _play(test, is_second=True, lingers=first.lingers)
    one, other = ({e: abs(made.growth) for e, made in run.made.items()} for run in (first, second))
    if one != other:
        made = f"{in_words(one)}, and then {in_words(other)}"
        raise second.unclean(f"the two clean runs disagree: {made}")

    effects = {name: _comparison(name, first, second) for name in test.effects}
    made_by = {  # Those that changed what is compared.
        request: made
        for request, made in first.made_by.items()
        if any(made[name].on(usual.fields) for name, usual in effects.items())
    }
    words, is_varied = first.path_words() & second.path_words(), second.variation.has_varied
    baseline = Baseline(effects, first.history, made_by, words, first.lingers, is_varied)
    if not any(baseline.counts().values()):
        raise first.unclean(f"the clean runs made no effect: {in_words(baseline.counts())}")
    return baseline


def in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{effect} {count}" for effect, count in counts.items())


def _play(test: Crashtest, is_second: bool, lingers: bool) -> CleanRun:
    judge = judge_of(test, partial(CleanRun, is_second=is_second, lingers=lingers))
    run: CleanRun = judge.play(Schedule("clean", "A clean run", [Deliver()])).state["run"]
    return run


def _comparison(effect: str, first: CleanRun, second: CleanRun) -> Comparison:
    one, other = first.in_order(effect), second.in_order(effect)
    wanted, known = first.test.effects[effect].fields, one.fields()
    if wanted is None:
        return choose_fields(one, other, first.passages)
    fields = []
    for name in wanted:
        found = [field for field in known if f"{field}.".startswith(f"{name}.")]
        trouble = f"effects.{effect}.fields names {name}"
        if known and not found:
            raise BadSetup(f"{trouble}, which no row has; {suggestion(name, known)}")
        fields += found
        if one.on(fields) != other.on(fields):
            advice = "An ID, a clock or a model's free text cannot be compared"
            raise BadSetup(f"{trouble}, on which the clean runs disagree. {advice}")
    return Comparison(one, fields)
