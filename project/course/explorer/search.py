"""Breadth-first search of every state, so that the first failure found is a shortest one."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from project.course.explorer.rules import broken_rules
from project.course.explorer.turns import CARD, OPERATIONS, Caller, World, advance
from project.engine import PHASES, Engine, Policy

CHANGED_SOURCE = "museum-fixture-v2"


class State(NamedTuple):
    world: World
    a: Caller | None = None  # None is a caller between operations.
    b: Caller | None = None


class Event(NamedTuple):
    who: str  # "A", "B" or "world"
    story: str


@dataclass
class Exploration:
    states: int = 0
    untaken: set[tuple[str, str]] = field(default_factory=set)  # edges of PHASES
    violations: list[str] = field(default_factory=list)
    schedule: list[Event] = field(default_factory=list)  # how to reach the violations
    last: World | None = None


def explore(policy: Policy) -> Exploration:
    engine = Engine(policy=policy)
    start = State(World(json.dumps(engine.start(CARD)), engine.tool.version))
    found = Exploration(1, {(a, b) for a in PHASES for b in PHASES[a]})
    came_from: dict[State, tuple[State, Event] | None] = {start: None}
    queue = deque([start])
    checked: set[tuple[World, World]] = set()

    while queue:
        state = queue.popleft()
        for event, following in _successors(state):
            before, after = change = state.world, following.world
            if before != after and change not in checked:
                checked.add(change)
                if before.job != after.job:
                    found.untaken.discard((_phase(before), _phase(after)))
                if broken := broken_rules(before, after):
                    found.violations, found.schedule, found.last = broken, [event], after
                    while step := came_from[state]:
                        state = step[0]
                        found.schedule.insert(0, step[1])
                    return found
            mirrored = State(after, following.b, following.a)  # The callers are alike.
            if following not in came_from and mirrored not in came_from:
                came_from[following] = (state, event)
                queue.append(following)
                found.states += 1
    return found


def _successors(state: State) -> Iterator[tuple[Event, State]]:
    world, a, b = state
    for story, after, caller in _caller_moves(world, a):
        yield Event("A", story), State(after, caller, b)
    for story, after, caller in _caller_moves(world, b):
        yield Event("B", story), State(after, a, caller)
    for story, after in _world_moves(world):
        yield Event("world", story), State(after, a, b)


@cache
def _caller_moves(world: World, caller: Caller | None) -> list[tuple[str, World, Caller | None]]:
    if caller is not None:
        return [*advance(world, caller), ("crashes and restarts", world, None)]
    digest = json.loads(world.job)["draft_digest"]
    moves = [move for name in OPERATIONS for move in advance(world, Caller(name, digest))]
    return [move for move in moves if move[1:] != (world, None)]  # Drop those that did nothing.


@cache
def _world_moves(world: World) -> list[tuple[str, World]]:
    job, moves = json.loads(world.job), []
    if world.source != CHANGED_SOURCE:
        moves.append(("the source changes", world._replace(source=CHANGED_SOURCE)))
    if job["review"] and world.now == 0:
        seconds = job["policy"]["approval_seconds"]
        moves.append((f"{seconds} seconds pass", world._replace(now=seconds)))
    return moves


def _phase(world: World) -> str:
    return str(json.loads(world.job)["phase"])
