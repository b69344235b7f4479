"""Module 5's trial: the museum as the judge's subject, and its nine stages."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from project.lab.faults.history import Breach, Event, Kind
from project.lab.faults.judge import Judge, StageResult, is_a_file, require_reached
from project.lab.faults.launch import Program
from project.lab.faults.saved import TEXT, Shapes, read_schedule, record
from project.lab.faults.schedules import FaultKind, Json
from project.lab.faults.search import SEED, Search
from project.lab.faults.server import HttpReader, Read, Response
from project.lab.faults.subject import Ending
from project.lab.trial import progress, rules
from project.lab.trial.breaches import hint_of, rule_of
from project.lab.trial.draws import lives
from project.lab.trial.jobs import Job
from project.lab.trial.model import SCRIPTS
from project.lab.trial.protocol import Ask
from project.lab.trial.services import APPROVALS, Happens, Services
from project.lab.trial.stages import WRITTEN

STAGES = [*WRITTEN, "search"]
SEARCH = Search(SEED, count=150)
ORDER_IN_WORDS = "{order_id} ({request_id}: {exhibit_id}, {year})"

# What a saved schedule may hold.
CARD = record(["request_id", "note"], request_id=TEXT, note=TEXT, exhibit_id={}, observed_year={})
CARD["oneOf"] = [{"required": ["exhibit_id", "observed_year"]}, {"maxProperties": 2}]
SHAPES = Shapes(
    subject="museum",
    setup=record([], keys={"type": "boolean"}),
    given=record([], card=CARD, approval={"enum": list(APPROVALS)}, model={"enum": SCRIPTS}),
    changes={
        **dict.fromkeys([Happens.APPROVE, Happens.LAST_SECOND, Happens.EXPIRE], TEXT),
        Happens.WAIT: {"type": "integer", "minimum": 0},
        Happens.NEW_VERSION: {},
        Happens.NEW_YEAR: {},
    },
    faults=list(FaultKind),
)


class Museum(Services):
    def __init__(self, controller: Program, setup: Json, state: Path) -> None:
        super().__init__(setup.get("keys", True))
        self.addresses: Mapping[str, Read] = {"museum": HttpReader}
        self.setting = "" if self.keys else "at a shop that ignores keys"
        self._controller, self._state = controller, state
        self._demands = progress.DEMANDS[setup.get("demands", "rule 6")]

    def program(self, urls: Mapping[str, str]) -> Program:
        settings = {
            "QUAY_URL": urls["museum"],
            "QUAY_STATE": str(self._state),
            "OPENAI_BASE_URL": f"{urls['museum']}/v1",  # A client left at its defaults comes here.
            "OPENAI_API_KEY": "unused",
        }
        return replace(self._controller, environment={**self._controller.environment, **settings})

    def refuse(self, status: int) -> Response:
        return Response.of(status, {"error": "it went wrong"})

    def delivers_again(self, history: list[Event]) -> bool:
        return False

    def check(self, history: list[Event]) -> None:
        event = history[-1]
        if event.kind not in (Kind.REQUEST, Kind.EFFECT, Kind.END):
            return
        job = Job(history)
        rules.check(job, event)
        if event.kind is Kind.END:
            for outcome in job.own(job.sent(Ask.OUTCOME))[:1]:
                self._demands(job, outcome)

    def finish(self, history: list[Event], breach: Breach | None) -> Ending:
        orders = list(map(ORDER_IN_WORDS.format_map, self.landed))
        findings = [("shop holds", " and ".join(orders) or "no order")]
        if breach:
            broken = [("broken", rule_of(breach.name)), ("because", str(breach))]
            findings = [*broken, *findings, ("hint", hint_of(breach.name))]
        return Ending(breach, {"landed": self.landed}, findings)

    def hide(self, text: str) -> str:
        return text


def judge_of(controller: Program, on_wait: Callable[[], None] = lambda: None) -> Judge:
    return Judge(lambda setup, state, _: nullcontext(Museum(controller, setup, state)), on_wait)


def run_stage(judge: Judge, name: str, search: Search = SEARCH) -> StageResult:
    if name == "search":
        return search.run(judge, lives)
    result = judge.run(name, WRITTEN[name])
    # The rules demand no order at a shop without keys, but a pass then shows little.
    if name == "no-keys" and not any(p.state["landed"] or p.breach for p in result.played):
        return replace(result, remark="it never ordered here, so this shows little")
    return result


def replay(judge: Judge, wanted: str) -> StageResult:
    """Play one schedule: a saved file, or a written one such as "crash/kill-at-read-1"."""
    stage, _, name = wanted.partition("/")
    if is_a_file(wanted):
        played = judge.play(read_schedule(Path(wanted), SHAPES))
        require_reached(played)
        return StageResult("search", [played])
    if stage not in WRITTEN:
        stages = ", ".join(WRITTEN)
        raise ValueError(f"replay a saved file, or STAGE/NAME with a stage from: {stages}")
    return StageResult(stage, [judge.replay(WRITTEN[stage], name)])
