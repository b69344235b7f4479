"""Breadth-first search of every state, so that the first failure found is a shortest one."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from project.engine import Policy
from project.lab.checker.explorer.rules import PHASES, broken_rules, goals
from project.lab.checker.explorer.turns import (
    LAB,
    OPERATIONS,
    EngineCaller,
    EngineUnderTest,
    JobWorld,
    Misstep,
    advance,
    first_world,
)

CHANGED_SOURCE = "museum-fixture-v2"


class SearchState(NamedTuple):
    world: JobWorld
    a: EngineCaller | None = None  # None is a caller between operations.
    b: EngineCaller | None = None


class ScheduleStep(NamedTuple):
    who: str  # "A", "B" or "world"
    story: str


class Move(NamedTuple):
    story: str
    world: JobWorld
    caller: EngineCaller | None
    broken: list[str]


@dataclass
class Exploration:
    states: int = 0
    untaken: set[tuple[str, str]] = field(default_factory=set)  # edges of PHASES
    violations: list[str] = field(default_factory=list)
    schedule: list[ScheduleStep] = field(
        default_factory=list
    )  # how to reach them; empty for a goal
    last: JobWorld | None = None


def explore(
    policy: Policy,
    tested: EngineUnderTest = LAB,
    on_state: Callable[[int], None] = lambda count: None,
) -> Exploration:
    found = Exploration(1, {(a, b) for a in PHASES for b in PHASES[a]})
    try:
        start = SearchState(first_world(tested, policy))
    except Misstep as misstep:
        found.violations = [misstep.rule]
        return found
    moves = cache(partial(_caller_moves, tested))  # remembered for this engine and search alone
    came_from: dict[SearchState, tuple[SearchState, ScheduleStep] | None] = {start: None}
    queue = deque([start])
    saves: set[tuple[str, str]] = set()

    while queue:
        state = queue.popleft()
        for event, following, broken in _successors(state, moves):
            if broken:
                found.violations, found.schedule, found.last = broken, [event], following.world
                while step := came_from[state]:
                    state = step[0]
                    found.schedule.insert(0, step[1])
                return found
            if state.world.job != following.world.job:
                saves.add((state.world.job, following.world.job))
            mirrored = SearchState(
                following.world, following.b, following.a
            )  # The callers are alike.
            if following not in came_from and mirrored not in came_from:
                came_from[following] = (state, event)
                queue.append(following)
                found.states += 1
                on_state(found.states)

    changes = [(json.loads(before), json.loads(after)) for before, after in saves]
    found.untaken -= {(before["phase"], after["phase"]) for before, after in changes}
    found.violations = [
        f"some schedule reaches {goal.name}"
        for goal in goals(policy.max_steps, policy.max_attempts)
        if not any(goal.reached_by(after) for _, after in changes)
    ]
    return found


def _successors(
    state: SearchState, moves: Callable[[JobWorld, EngineCaller | None], list[Move]]
) -> Iterator[tuple[ScheduleStep, SearchState, list[str]]]:
    world, a, b = state
    for story, after, caller, broken in moves(world, a):
        yield ScheduleStep("A", story), SearchState(after, caller, b), broken
    for story, after, caller, broken in moves(world, b):
        yield ScheduleStep("B", story), SearchState(after, a, caller), broken
    for story, after in _world_moves(world):
        yield ScheduleStep("world", story), SearchState(after, a, b), []


def _caller_moves(
    tested: EngineUnderTest, world: JobWorld, caller: EngineCaller | None
) -> list[Move]:
    if caller is not None:
        return [*_judged(tested, world, caller), Move("crashes and restarts", world, None, [])]
    digest = json.loads(world.job)["draft_digest"]
    moves = [
        move for name in OPERATIONS for move in _judged(tested, world, EngineCaller(name, digest))
    ]
    return [move for move in moves if move[1:] != (world, None, [])]  # Drop those that did nothing.


def _judged(tested: EngineUnderTest, world: JobWorld, caller: EngineCaller) -> list[Move]:
    try:
        turns = advance(world, caller, tested)
    except Misstep as misstep:
        return [Move(f"{caller.operation}: {misstep.story}", world, None, [misstep.rule])]
    return [
        Move(
            story,
            after,
            rest,
            broken_rules(world, after, caller.operation) if after != world else [],
        )
        for story, after, rest in turns
    ]


@cache
def _world_moves(world: JobWorld) -> list[tuple[str, JobWorld]]:
    job, moves = json.loads(world.job), []
    if world.source != CHANGED_SOURCE:
        moves.append(("the source changes", world._replace(source=CHANGED_SOURCE)))
    if job["review"] and world.now == 0:
        seconds = job["policy"]["approval_seconds"]
        moves.append((f"{seconds} seconds pass", world._replace(now=seconds)))
    return moves
