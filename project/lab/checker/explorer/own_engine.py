"""Load an engine that a learner wrote, and explore it under several policies."""

from pathlib import Path

from project import engine
from project.lab.checker.explorer.search import Exploration, explore
from project.lab.checker.explorer.turns import LAB, EngineUnderTest
from project.support.own_code import load

METHODS = ("plan", "invoke", "recover")
TIGHT_STEPS = range(5)  # The default limit is never reached, so it would test no step check.
# What a broken rule usually means, by a phrase that is in the rule.
ADVICE = {
    "NotImplementedError": "Write plan, invoke and recover yourself. The lab's are switched off.",
    "no operation crashes": "In the wrong phase raise IllegalTransition, and raise nothing else.",
    "never moves a job": (
        "Each method works in one phase only, and plan does what self._ask_planner(job) answers."
    ),
    "every move is in PHASES": "Change the phase only through self.transition.",
    "revisions rise by one": "Save only through self.transition, which counts the revisions.",
    "final phases stay final": "Look at the job's phase before you do anything else.",
    "costs 1 step": 'This move does work, so save it with steps=job["steps"] + 1.',
    "costs 0 step": "A stop and a recovery are free, so leave steps as it is.",
    "an attempt is charged": "Add 1 to attempts on the move to RESERVED, and on no other.",
    "calls <= attempts": (
        "Look at max_attempts before you reserve, save IN_FLIGHT before you call, and never give"
        " an attempt back."
    ),
    "steps <= the limit": "Look at max_steps before you move. plan needs one step, and invoke two.",
    "no fact unless": "Store a fact only when try_lookup has returned one.",
    "without a valid fact": "A planner may ask for a draft too early. Stop with invalid_proposal.",
    "a draft compares": "Move to REVIEW with **draft_for(job).",
    "a reply is refused": (
        "Save the reply on the job that your move to IN_FLIGHT returned. Do not fetch it again."
    ),
    "remembers nothing": "Keep nothing on self. After a crash, only the store is left.",
    "an operation ends": "Each method makes its move and returns. It needs no loop.",
    "a snapshot keeps": 'Use the keys under "A job\'s snapshot" in docs/reference.md.',
    "some schedule reaches": (
        "No job ever gets there. Look for a missing branch, a misspelt reason, or a limit that"
        " stops a job too soon."
    ),
}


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


def explore_engine(path: Path, policy: engine.Policy) -> tuple[engine.Policy, Exploration]:
    """The first policy under which a rule breaks. If none does, the one that was asked for."""
    tested = load_engine(path)
    found = explore(policy, tested)
    for steps in () if found.violations else TIGHT_STEPS:
        tight = engine.Policy(steps, policy.max_attempts)
        if (other := explore(tight, tested)).violations:
            return tight, other
    return policy, found


def judge_own_methods(path: Path) -> tuple[bool, str]:
    """Whether it passes, and why. This takes the lab's three methods away, so run it in a child."""

    def missing(self: engine.Engine, request_id: str) -> None:
        raise NotImplementedError("write this method yourself, without the lab's")

    for method in METHODS:
        setattr(engine.Engine, method, missing)
    policy, found = explore_engine(path, engine.Policy())
    if not found.violations:
        return True, f"No rule was broken in {found.states:,} states."
    rule = found.violations[0]
    lines = [f"With max_steps={policy.max_steps}, your engine breaks this rule: {rule}."]
    lines += ["The shortest way there, with callers A and B:"] if found.schedule else []
    lines += [f"  {who}: {move.story}" for who, move in found.schedule]
    return False, "\n".join([*lines, advice_on(rule)]).strip()


def advice_on(rule: str) -> str:
    return next((advice for phrase, advice in ADVICE.items() if phrase in rule), "")
