"""Load an engine that a learner wrote, and explore it under several policies."""

from pathlib import Path

from project import engine
from project.lab.checker.explorer.advice import advice_on
from project.lab.checker.explorer.search import Exploration, explore
from project.lab.checker.explorer.turns import LAB, EngineUnderTest
from project.support.own_code import load

METHODS = ("plan", "invoke", "recover")
TIGHT_STEPS = range(5)  # The default limit is never reached, so it would test no step check.


def load_engine(path: Path) -> EngineUnderTest:
    """A subclass of the lab's Engine, or an edited copy of engine.py with classes of its own."""
    module = load(path, package="project")  # as engine.py is, when it is imported
    engines = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and all(hasattr(value, method) for method in METHODS)
    ]
    own = [found for found in engines if found.__module__ == module.__name__] or engines
    if not own:
        raise ValueError(f"{path.name} has no class with the methods {', '.join(METHODS)}")
    refusals = [getattr(module, refusal.__name__, refusal) for refusal in LAB.refusals]
    proposal = getattr(module, "Proposal", engine.Proposal)
    return EngineUnderTest(own[-1], proposal, (*LAB.refusals, *refusals), path)


def explore_engine(
    tested: EngineUnderTest, policy: engine.Policy
) -> tuple[engine.Policy, Exploration]:
    """The first policy under which a rule breaks. If none does, the one that was asked for."""
    found = explore(policy, tested)
    for steps in () if found.violations else TIGHT_STEPS:
        tight = engine.Policy(steps, policy.max_attempts)
        if (other := explore(tight, tested)).violations:
            return tight, other
    return policy, found


def _what_broke(policy: engine.Policy, found: Exploration) -> str:
    rule = found.violations[0]
    lines = [f"With max_steps={policy.max_steps}, your engine breaks this rule: {rule}."]
    lines += ["The shortest way there, with callers A and B:"] if found.schedule else []
    lines += [f"  {who}: {story}" for who, story in found.schedule]
    return "\n".join([*lines, advice_on(rule)]).strip()


def judge_own_methods(path: Path) -> tuple[bool, str]:
    """Whether it passes, and why. This takes the lab's three methods away, so run it in a child."""

    def missing(self: engine.Engine, request_id: str) -> None:
        raise NotImplementedError("write this method yourself, without the lab's")

    for method in METHODS:
        setattr(engine.Engine, method, missing)
    policy, found = explore_engine(load_engine(path), engine.Policy())
    if found.violations:
        return False, _what_broke(policy, found)
    return True, f"No rule was broken in {found.states:,} states."
