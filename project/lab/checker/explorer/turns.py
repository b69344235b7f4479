"""Advance one caller of an engine by one store read, store write or tool call.

There are no threads. A caller is its operation plus the answers that it has had so far.
To resume it, run the operation again from the top, replay those answers, allow one new
access, and pause at the next.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from project.checkpoints import Checkpoints, Snapshot, StaleRevision
from project.engine import ApprovalError, Engine, IllegalTransition, Policy, Proposal
from project.lab.places import PACKAGE
from project.support.own_code import describe
from project.workflow import ExhibitNotFound, Fact, Request, RequestConflict, TemporaryReadError

CARD = Request("AUDIT-001", "EX-001", 1927)
JOB = CARD.request_id
FAILURES = {
    "temporary failure": TemporaryReadError,
    "absent": ExhibitNotFound,
    "exception": OSError,
}
OUTCOMES = ["fact", "bad output", *FAILURES]
MAX_ACCESSES = 20  # in one operation


class EngineUnderTest(NamedTuple):
    """The engine that is being explored."""

    engine: type[Engine]
    proposal: type[Proposal]
    refusals: tuple[type[Exception], ...]  # the proper ways to say no
    file: Path = PACKAGE / "engine.py"


LAB = EngineUnderTest(
    Engine, Proposal, (IllegalTransition, ApprovalError, RequestConflict, StaleRevision)
)
PLANS = {
    "plan lookup": ("lookup", {"exhibit_id": CARD.exhibit_id}),
    "plan draft": ("draft", {}),
    "plan stop": ("stop", {}),
    "plan other exhibit": ("lookup", {"exhibit_id": "EX-002"}),
}


def _review(engine: Engine, approve: bool, digest: str) -> Snapshot:
    return engine.review(JOB, approve=approve, reviewer="explorer", draft_digest=digest)


# Any caller may try any of these at any time. The second argument is the draft's digest.
OPERATIONS: dict[str, Callable[[Engine, str], Snapshot]] = {
    **dict.fromkeys(PLANS, lambda engine, _: engine.plan(JOB)),
    "invoke": lambda engine, _: engine.invoke(JOB),
    "recover": lambda engine, _: engine.recover(JOB),
    "approve": lambda engine, digest: _review(engine, True, digest),
    "reject": lambda engine, digest: _review(engine, False, digest),
    "wrong digest": lambda engine, _: _review(engine, True, "another digest"),
    "simulate": lambda engine, _: engine.simulate(JOB),
    "start other card": lambda engine, _: engine.start(Request(JOB, "EX-002", 1961)),
}


class JobWorld(NamedTuple):
    job: str  # the stored snapshot, as JSON
    source: str
    calls: int = 0
    now: int = 0
    fact_given: bool = False


class EngineCaller(NamedTuple):
    operation: str
    digest: str  # the draft's, when the operation began
    answers: tuple[Any, ...] = ()


class Move(NamedTuple):
    story: str
    world: JobWorld  # afterwards
    caller: EngineCaller | None = None  # if its operation is unfinished
    broken: Sequence[str] = ()  # rules


class _Pause(BaseException):
    """Not an Exception, so that the engine's own handlers let it through."""


def first_move(tested: EngineUnderTest, policy: Policy) -> Move:
    proper = Engine(policy=policy)
    job, broken = proper.start(CARD), []
    wanted = {**job, "identity": None}
    try:
        engine = tested.engine(Checkpoints(), proper.tool, policy)
        engine.start(CARD)
        job = engine.store.get(JOB)
    except Exception as error:
        broken = [f"start stores a job, but {describe(error, tested.file)}"]
    if not wanted.items() <= {**job, "identity": None}.items():
        broken = ["a new job is ACTIVE, with its card, its limits and nothing spent"]
    return Move("start", JobWorld(json.dumps(job), proper.tool.version), broken=broken)


def advance(world: JobWorld, caller: EngineCaller, tested: EngineUnderTest) -> list[Move]:
    """Each way that the turn can go. It finds the broken rules that no stored job would show."""
    moves = []
    for outcome in OUTCOMES:
        turn = _Turn(world, caller.answers, outcome)
        try:
            with suppress(_Pause, *tested.refusals):
                engine = tested.engine(cast(Checkpoints, turn), turn, clock=turn.clock)
                if caller.operation in PLANS:
                    engine.planner = lambda snapshot: tested.proposal(*PLANS[caller.operation])
                OPERATIONS[caller.operation](engine, caller.digest)
        except (Exception, SystemExit) as error:
            turn.fault = turn.fault or f"no operation crashes, but {describe(error, tested.file)}"
        story = f"{caller.operation}: {turn.story or 'begins'}"
        if turn.fault:
            return [Move(story, world, broken=[turn.fault])]
        rest = caller._replace(answers=tuple(turn.answers)) if turn.paused else None
        moves.append(Move(story, turn.world, rest))
        if turn.world.calls == world.calls:  # The tool was not reached: one outcome is enough.
            break
    return moves


class _Turn:
    """The engine's store, tool and clock for the length of one turn."""

    def __init__(self, world: JobWorld, answers: tuple[Any, ...], outcome: str) -> None:
        self.world = world
        self.answers = list(answers)  # (what was asked, the answer)
        self.outcome = outcome
        self.position = 0
        self.story = ""  # Set by the turn's one access, after which the caller pauses.
        self.paused = False
        self.fault = ""
        self.last_seen: int | None = None  # the revision in the store's latest reply
        self.called_at: int | None = None  # the same, when the tool was called

    def _answer(self, question: str, fresh: Callable[[], Any]) -> Any:
        if self.position == MAX_ACCESSES:
            self.fault = f"an operation ends within {MAX_ACCESSES} accesses"
        if self.position == len(self.answers):
            if self.story or self.fault:
                self.paused = True
                raise _Pause
            self.answers.append((question, fresh()))
        asked, answer = self.answers[self.position]
        if asked != question:
            self.fault = "an engine remembers nothing outside its store"
            raise _Pause
        self.position += 1
        return answer

    @property
    def version(self) -> str:
        return str(self._answer("version", lambda: self.world.source))

    def clock(self) -> float:
        return float(self._answer("clock", lambda: self.world.now))

    def lookup(self, exhibit_id: str) -> Fact:
        def call() -> str:
            given = self.world.fact_given or self.outcome == "fact"
            self.world = self.world._replace(calls=self.world.calls + 1, fact_given=given)
            self.story = f"calls tool, {self.outcome}"
            return self.outcome

        outcome = self._answer("lookup", call)
        self.called_at = self.last_seen
        if outcome in FAILURES:
            raise FAILURES[outcome]
        return Fact(exhibit_id, 1924 if outcome == "fact" else 0, f"CAT-v1:{exhibit_id}")

    def get(self, request_id: str) -> Snapshot:
        return self._store("get", request_id)

    def add(self, snapshot: Snapshot) -> Snapshot:
        return self._store("add", snapshot)

    def save(self, snapshot: Snapshot, expected_revision: int) -> Snapshot:
        return self._store("save", snapshot, expected_revision)

    def _store(self, method: str, *arguments: object) -> Snapshot:
        def access() -> str | None:
            self.story, job, reply = _real_store(self.world.job, method, json.dumps(arguments))
            self.world = self.world._replace(job=job)
            return reply

        reply = self._answer(method, access)
        if reply is None:
            raise StaleRevision
        snapshot: Snapshot = json.loads(reply)
        if method == "save" and self.called_at is not None:
            if snapshot["revision"] != self.called_at + 1:
                self.fault = "a reply is refused if the job moved on during the call"
            self.called_at = None
        self.last_seen = snapshot["revision"]
        return snapshot


@cache
def _real_store(job: str, method: str, arguments: str) -> tuple[str, str, str | None]:
    """Make one call on real SQLite holding `job`: its story, the job afterwards, the reply."""
    with Checkpoints() as store:
        store.add(json.loads(job))
        try:
            reply = getattr(store, method)(*json.loads(arguments))
        except StaleRevision:
            return "is refused as stale", json.dumps(store.get(JOB)), None
        after = json.dumps(store.get(JOB))
    story = f"{'reads' if after == job else 'saves'} r{reply['revision']} {reply['phase']}"
    return story, after, json.dumps(reply)
