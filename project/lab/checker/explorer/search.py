"""Breadth-first search of every state, so that the first failure found is a shortest one."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from project.engine import Policy
from project.lab.checker.explorer.rules import EDGES, broken_rules, unreached_goals
from project.lab.checker.explorer.turns import (
    LAB,
    OPERATIONS,
    EngineCaller,
    EngineUnderTest,
    JobWorld,
    Move,
    advance,
    first_move,
)

CHANGED_SOURCE = "museum-fixture-v2"


class SearchState(NamedTuple):
    world: JobWorld
    a: EngineCaller | None = None  # None is a caller between operations.
    b: EngineCaller | None = None


class Exploration(NamedTuple):
    states: int
    violations: Sequence[str]
    # How to reach them: who moves ("A", "B" or "world"), and the move. A goal has none.
    schedule: Sequence[tuple[str, Move]] = ()
    untaken: set[tuple[str, str]] = EDGES


def explore(
    policy: Policy,
    tested: EngineUnderTest = LAB,
    on_state: Callable[[int], None] = lambda count: None,
) -> Exploration:
    first = first_move(tested, policy)
    if first.broken:
        return Exploration(1, first.broken)
    moves = cache(partial(_caller_moves, tested))  # remembered for this engine and search alone
    start = SearchState(first.world)
    queue: deque[tuple[SearchState, list[tuple[str, Move]]]] = deque([(start, [])])
    seen, saves = {start}, set()

    while queue:
        state, schedule = queue.popleft()
        for who, move, following in _successors(state, moves):
            if move.broken:
                return Exploration(len(seen), move.broken, [*schedule, (who, move)])
            if state.world.job != move.world.job:
                saves.add((state.world.job, move.world.job))
            mirrored = SearchState(move.world, following.b, following.a)  # The callers are alike.
            if following not in seen and mirrored not in seen:
                seen.add(following)
                queue.append((following, [*schedule, (who, move)]))
                on_state(len(seen))

    changes = [(json.loads(before), json.loads(after)) for before, after in saves]
    taken = {(before["phase"], after["phase"]) for before, after in changes}
    jobs = [after for _, after in changes]
    unreached = unreached_goals(jobs, policy.max_steps, policy.max_attempts)
    return Exploration(len(seen), unreached, untaken=EDGES - taken)


def _successors(
    state: SearchState, moves: Callable[[JobWorld, EngineCaller | None], list[Move]]
) -> Iterator[tuple[str, Move, SearchState]]:
    world, a, b = state
    for move in moves(world, a):
        yield "A", move, SearchState(move.world, move.caller, b)
    for move in moves(world, b):
        yield "B", move, SearchState(move.world, a, move.caller)
    for move in _world_moves(world):
        yield "world", move, SearchState(move.world, a, b)


def _caller_moves(
    tested: EngineUnderTest, world: JobWorld, caller: EngineCaller | None
) -> list[Move]:
    """A caller in the middle of an operation goes on, or crashes. Any other may begin any."""
    digest = json.loads(world.job)["draft_digest"]
    moves = []
    for one in [caller] if caller else [EngineCaller(name, digest) for name in OPERATIONS]:
        for move in advance(world, one, tested):
            if move.world != world:
                move = move._replace(broken=broken_rules(world, move.world, one.operation))
            moves.append(move)
    return [*moves, Move("crashes and restarts", world)] if caller else moves


@cache
def _world_moves(world: JobWorld) -> list[Move]:
    job, moves = json.loads(world.job), []
    if world.source != CHANGED_SOURCE:
        moves.append(Move("the source changes", world._replace(source=CHANGED_SOURCE)))
    if job["review"] and world.now == 0:
        seconds = job["policy"]["approval_seconds"]
        moves.append(Move(f"{seconds} seconds pass", world._replace(now=seconds)))
    return moves
