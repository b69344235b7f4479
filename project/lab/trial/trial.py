"""Module 5's trial: the museum as the judge's subject, and its nine stages."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from project.lab.faults.history import Event, Played
from project.lab.faults.judge import Judge, StageResult, is_a_file, require_reached
from project.lab.faults.launch import Program
from project.lab.faults.saved import TEXT, Shapes, read_schedule
from project.lab.faults.schedules import FaultKind, Json
from project.lab.faults.search import SEED, Search
from project.lab.faults.server import HOST, Server
from project.lab.trial import rules
from project.lab.trial.breaches import hint_of, rule_of
from project.lab.trial.draws import lives
from project.lab.trial.model import SCRIPTS
from project.lab.trial.services import APPROVALS, Happens, Services
from project.lab.trial.stages import WRITTEN
from project.support.tables import closed

STAGES = [*WRITTEN, "search"]
SEARCH = Search(SEED, count=150)
ORDER_IN_WORDS = "{order_id} ({request_id}: {exhibit_id}, {year})"

# What a saved schedule may hold.
FIELDS: Json = {"request_id": TEXT, "note": TEXT, "exhibit_id": {}, "observed_year": {}}
CARD = closed(FIELDS, "request_id", "note")
CARD["oneOf"] = [{"required": ["exhibit_id", "observed_year"]}, {"maxProperties": 2}]
SHAPES = Shapes(
    subject="museum",
    setup=closed({"keys": {"type": "boolean"}}),
    given=closed({"card": CARD, "approval": {"enum": list(APPROVALS)}, "model": {"enum": SCRIPTS}}),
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
        self._controller, self._state = controller, state
        self._demands = setup.get("demands", "rule 6")

    def servers(self) -> list[Server]:
        return [Server("museum")]

    def program(self, launch: int, ports: Mapping[str, int]) -> Program:
        url = f"http://{HOST}:{ports['museum']}"
        settings = {
            "QUAY_URL": url,
            "QUAY_STATE": str(self._state),
            "OPENAI_BASE_URL": f"{url}/v1",  # A client left at its defaults comes here.
            "OPENAI_API_KEY": "unused",
        }
        return self._controller.with_settings(settings)

    def check(self, history: list[Event]) -> None:
        rules.check(history, self._demands)

    def finish(self, played: Played) -> None:
        played.title += "" if self.keys else ", at a shop that ignores keys"
        played.state = {"landed": self.landed}
        orders = list(map(ORDER_IN_WORDS.format_map, self.landed))
        played.findings = [("shop holds", " and ".join(orders) or "no order")]
        if breach := played.breach:
            broken = [("broken", rule_of(breach.name)), ("because", str(breach))]
            played.findings = [*broken, *played.findings, ("hint", hint_of(breach.name))]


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
