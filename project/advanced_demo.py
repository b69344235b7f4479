"""Module 2's demo. Every table is a job's history, read back from the store."""

from importlib.util import find_spec

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

from project.engine import Engine, IllegalTransition, Policy, Proposal, Request, StaleRevision
from project.lab.views.audits import history_text
from project.lab.views.console import guarded, say
from project.lab.views.text import heading, paragraph
from project.workflow import SyntheticCatalogue

JOB = "AUDIT-001"


def begin(title: str, story: str, failures: int = 0) -> Engine:
    say(heading(title))
    say(paragraph(story))
    engine = Engine(
        tool=SyntheticCatalogue(failures), policy=Policy(max_attempts=3), clock=lambda: 0.0
    )
    engine.start(Request(JOB, "EX-001", 1927))
    return engine


def show(engine: Engine, first_revision: int = 0) -> None:
    say("\n" + history_text(engine.store.history(JOB), first_revision))


def decide(engine: Engine, approve: bool) -> None:
    digest = str(engine.run(JOB)["draft_digest"])
    engine.review(JOB, approve=approve, reviewer="demo reviewer", draft_digest=digest)


def main() -> None:
    say("This is a synthetic, deterministic rehearsal at the fictional North Quay")
    say("Museum. Its store is in memory, and its reviewer and its clock are pretend.")

    story = "The first call fails. The second is made by a caller who is never heard again."
    engine = begin("1. A crash in the middle of a call", story, failures=1)
    engine.plan(JOB)
    engine.invoke(JOB)
    reserved = engine.plan(JOB)
    engine.transition(reserved, "IN_FLIGHT", steps=reserved["steps"] + 1)
    engine.recover(JOB)
    engine.run(JOB)
    show(engine, 4)

    engine = begin("2. A stale writer", "Two callers read revision 0. Then both save.")
    first, second = engine.store.get(JOB), engine.store.get(JOB)
    engine.transition(first, "ACTIVE", reason="the first caller's reason")
    try:
        engine.transition(second, "STOPPED", reason="the second caller's reason")
    except StaleRevision as error:
        say(paragraph(f"StaleRevision: {error}", 2))
    show(engine)

    engine = begin("3. A forbidden shortcut", "A caller tries to save an approval at once.")
    try:
        engine.transition(engine.store.get(JOB), "APPROVED_FOR_SIMULATION")
    except IllegalTransition as error:
        say(paragraph(f"IllegalTransition: {error}", 2))
    show(engine)

    engine = begin("4. An undisturbed run", "Nothing fails. The label of EX-001 says 1927.")
    job = engine.run(JOB)
    say(f"\n  It waits in {job['phase']} with a draft. You predict its history in lesson 2.")

    engine = begin("5. A refused proposal", "The planner proposes to approve the job itself.")
    engine.planner = lambda snapshot: Proposal("approve", {})
    engine.run(JOB)
    show(engine)

    engine = begin("6. Approval and simulation", "The correction exists in the snapshot only.")
    decide(engine, approve=True)
    engine.simulate(JOB)
    show(engine, 5)
    say(f"\n  The catalogue still says {engine.tool.lookup('EX-001').year}. No label changed.")

    engine = begin("7. A rejection", "No move leads out of REJECTED.")
    decide(engine, approve=False)
    show(engine, 5)

    engine = begin("8. An expired approval", "The approval is used 900 seconds after it was given.")
    decide(engine, approve=True)
    engine.clock = lambda: 900.0
    engine.simulate(JOB)
    show(engine, 5)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
