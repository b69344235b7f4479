"""Advance one caller of the real Engine by one store read, store write or tool call.

There are no threads. A caller is its operation plus the answers that it has had so far.
To resume it, run the operation again from the top, replay those answers, allow one new
access, and pause at the next.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, cast

from project.checkpoints import Checkpoints, Snapshot, StaleRevision
from project.engine import ApprovalError, Engine, IllegalTransition, Proposal
from project.workflow import ExhibitNotFound, Fact, Request, RequestConflict, TemporaryReadError

CARD = Request("AUDIT-001", "EX-001", 1927)
JOB = CARD.request_id
FAILURES = {
    "temporary failure": TemporaryReadError,
    "absent": ExhibitNotFound,
    "exception": OSError,
}
OUTCOMES = ["fact", "bad output", *FAILURES]


def _plan(engine: Engine, action: str, **arguments: str) -> Snapshot:
    engine.planner = lambda snapshot: Proposal(action, arguments)
    return engine.plan(JOB)


def _review(engine: Engine, approve: bool, digest: str) -> Snapshot:
    return engine.review(JOB, approve=approve, reviewer="explorer", draft_digest=digest)


# Any caller may try any of these at any time. The second argument is the draft's digest.
OPERATIONS: dict[str, Callable[[Engine, str], Snapshot]] = {
    "plan lookup": lambda engine, _: _plan(engine, "lookup", exhibit_id=CARD.exhibit_id),
    "plan draft": lambda engine, _: _plan(engine, "draft"),
    "plan stop": lambda engine, _: _plan(engine, "stop"),
    "invoke": lambda engine, _: engine.invoke(JOB),
    "recover": lambda engine, _: engine.recover(JOB),
    "approve": lambda engine, digest: _review(engine, True, digest),
    "reject": lambda engine, digest: _review(engine, False, digest),
    "wrong digest": lambda engine, _: _review(engine, True, "another digest"),
    "simulate": lambda engine, _: engine.simulate(JOB),
    "start other card": lambda engine, _: engine.start(Request(JOB, "EX-002", 1961)),
}


class World(NamedTuple):
    job: str  # the stored snapshot, as JSON
    source: str
    calls: int = 0
    now: int = 0


class Caller(NamedTuple):
    operation: str
    digest: str  # the draft's, when the operation began
    answers: tuple[Any, ...] = ()


class _Pause(BaseException):
    """Not an Exception, so that the engine's own handlers let it through."""


def advance(world: World, caller: Caller) -> list[tuple[str, World, Caller | None]]:
    """Each way that the turn can go: its story, the new world, and the caller if unfinished."""
    results = []
    for outcome in OUTCOMES:
        turn, rest = _Turn(world, caller.answers, outcome), None
        engine = Engine(cast(Checkpoints, turn), turn, clock=turn.clock)
        try:
            with suppress(IllegalTransition, ApprovalError, RequestConflict, StaleRevision):
                OPERATIONS[caller.operation](engine, caller.digest)
        except _Pause:
            rest = caller._replace(answers=tuple(turn.answers))
        results.append((f"{caller.operation}: {turn.story}", turn.world, rest))
        if turn.world.calls == world.calls:  # The tool was not reached: one outcome is enough.
            break
    return results


class _Turn:
    """The engine's store, tool and clock for the length of one turn."""

    def __init__(self, world: World, answers: tuple[Any, ...], outcome: str) -> None:
        self.world = world
        self.answers = list(answers)
        self.outcome = outcome
        self.position = 0
        self.story = ""  # Set by the turn's one access, after which the caller pauses.

    def _answer(self, fresh: Callable[[], Any]) -> Any:
        if self.position == len(self.answers):
            if self.story:
                raise _Pause
            self.answers.append(fresh())
        self.position += 1
        return self.answers[self.position - 1]

    @property
    def version(self) -> str:
        return str(self._answer(lambda: self.world.source))

    def clock(self) -> float:
        return float(self._answer(lambda: self.world.now))

    def lookup(self, exhibit_id: str) -> Fact:
        def call() -> str:
            self.world = self.world._replace(calls=self.world.calls + 1)
            self.story = f"calls tool, {self.outcome}"
            return self.outcome

        outcome = self._answer(call)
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

        reply = self._answer(access)
        if reply is None:
            raise StaleRevision
        return cast(Snapshot, json.loads(reply))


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
