"""Drive a Module 2 job that is stored in a file, from as many terminals as you like.

Exits 1 when the engine refuses, or when an action leaves the job STOPPED or IN_FLIGHT.

Example: quay job start AUDIT-001 --db jobs.db
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from project.checkpoints import Checkpoints, Snapshot, StaleRevision, UnknownRequest
from project.engine import ApprovalError, Engine, IllegalTransition, Policy, StoreError
from project.lab.cli import options
from project.lab.cli.options import Actions, Arguments, Parser, add_count, positive_number
from project.lab.views.audits import history_text, job_text
from project.lab.views.console import Refused, say_result, warn
from project.lab.views.run_page import job_page
from project.lab.views.saving import save_page
from project.lab.views.text import table
from project.workflow import Fact, Request, RequestConflict, SyntheticCatalogue, card_problem


class StagedCatalogue(SyntheticCatalogue):
    """A catalogue that can be slow enough to race, or take its process down."""

    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments.failures)
        self.version = arguments.source_version
        self.delay = arguments.delay
        self.crash = arguments.crash

    def lookup(self, exhibit_id: str) -> Fact:
        if self.crash:
            warn("The process dies inside the tool.")
            os._exit(1)
        time.sleep(self.delay)
        return super().lookup(exhibit_id)


def configure(parser: Parser) -> None:
    parser.set_defaults(failures=0, delay=0, crash=False, source_version=SyntheticCatalogue.version)
    actions = Actions(parser)

    flags = actions.add(start, _add_job, options.add_card)
    add_count(flags, "--max-steps", Policy.max_steps, "the limit on steps")
    add_count(flags, "--max-attempts", Policy.max_attempts, "calls to the catalogue")
    add_count(flags, "--approval-seconds", Policy.approval_seconds, "how long an approval lasts")

    for flags in (actions.add(step, _add_job), actions.add(run, _add_job)):
        add_count(flags, "--failures", 0, "how many of this command's calls fail")
        text = "make each call take this long"
        flags.add_argument("--delay", type=positive_number, default=0, metavar="SECONDS", help=text)
        flags.add_argument("--crash", action="store_true", help="die inside the tool")
    actions.add(recover, _add_job)

    flags = actions.add(review, _add_job)
    decision = flags.add_mutually_exclusive_group(required=True)
    decision.add_argument("--approve", action="store_true", help="approve the draft")
    decision.add_argument("--reject", action="store_true", help="reject the draft")
    flags.add_argument("--reviewer", required=True, metavar="NAME", help="who decides")
    flags.add_argument("--digest", required=True, help="the draft's digest, from `job show`")
    actions.add(simulate, _add_job)

    flags = actions.add(show, _add_file, options.add_html)
    flags.add_argument("id", metavar="ID", help="the request ID")
    actions.add(list_, _add_file)


def _add_file(parser: Parser) -> None:
    parser.add_argument("--db", required=True, metavar="FILE", help="the checkpoint file")
    options.add_json(parser)


def _add_job(parser: Parser) -> None:
    """The flags of each action that may change a job."""
    parser.add_argument("id", metavar="ID", help="the request ID")
    _add_file(parser)
    version = SyntheticCatalogue.version
    text = f"the catalogue's version (default {version})"
    parser.add_argument("--source-version", default=version, metavar="NAME", help=text)


def start(arguments: Arguments) -> int:
    """Store a new job, making the file if need be.

    Example: quay job start AUDIT-001 --year 1927 --db jobs.db
    """
    card = Request(arguments.id, arguments.exhibit, arguments.year, arguments.note)
    if problem := card_problem(card):
        raise ValueError(f"the card is not valid: {problem}")
    policy = Policy(arguments.max_steps, arguments.max_attempts, arguments.approval_seconds)
    with _engine(arguments, create=True) as engine:
        engine.policy = policy
        return _report(engine.start(card), arguments)


def step(arguments: Arguments) -> int:
    """Plan or invoke once, whichever the phase calls for.

    Example: quay job step AUDIT-001 --db jobs.db
    """
    with _engine(arguments) as engine:
        reserved = engine.store.get(arguments.id)["phase"] == "RESERVED"
        return _report((engine.invoke if reserved else engine.plan)(arguments.id), arguments)


def run(arguments: Arguments) -> int:
    """Work until the job stops or needs a person.

    Example: quay job run AUDIT-001 --delay 30 --db jobs.db
    """
    with _engine(arguments) as engine:
        return _report(engine.run(arguments.id), arguments)


def recover(arguments: Arguments) -> int:
    """Give up on a call that is in flight. Its attempt stays spent.

    Example: quay job recover AUDIT-001 --db jobs.db
    """
    with _engine(arguments) as engine:
        return _report(engine.recover(arguments.id), arguments)


def review(arguments: Arguments) -> int:
    """Approve or reject one exact draft.

    Example: quay job review AUDIT-001 --approve --reviewer me --digest DIGEST --db jobs.db
    """
    with _engine(arguments) as engine:
        job = engine.review(
            arguments.id,
            approve=arguments.approve,
            reviewer=arguments.reviewer,
            draft_digest=arguments.digest,
        )
        return _report(job, arguments)


def simulate(arguments: Arguments) -> int:
    """Record the pretended correction, if the approval still holds.

    Example: quay job simulate AUDIT-001 --db jobs.db
    """
    with _engine(arguments) as engine:
        return _report(engine.simulate(arguments.id), arguments)


def show(arguments: Arguments) -> None:
    """Show a job and its history.

    Example: quay job show AUDIT-001 --html job.html --db jobs.db
    """
    with _engine(arguments) as engine:
        engine.store.get(arguments.id)  # The current snapshot could be damaged on its own.
        history = engine.store.history(arguments.id)
    if arguments.html:
        save_page(arguments.html, job_page(history))
    say_result(history[-1], f"{job_text(history[-1])}\n\n{history_text(history)}", arguments.json)


def list_(arguments: Arguments) -> int:
    """List the jobs in a file.

    Example: quay job list --db jobs.db
    """
    with _engine(arguments) as engine:
        jobs, names = [], engine.store.request_ids()
        for name in names:
            try:
                jobs.append(engine.store.get(name))
            except StoreError as error:  # One damaged job must not hide the others.
                warn(f"error: {error}")
    columns = ["request_id", "revision", "phase", "reason"]
    text = table(columns, ([job.get(name) for name in columns] for job in jobs))
    say_result({"jobs": jobs}, text, arguments.json)
    return 0 if len(jobs) == len(names) else 2


@contextmanager
def _engine(arguments: Arguments, create: bool = False) -> Iterator[Engine]:
    with Checkpoints(arguments.db, create=create) as store:
        try:
            yield Engine(store, StagedCatalogue(arguments))
        except UnknownRequest as error:
            raise ValueError(f"{arguments.db}: {error}") from None
        except (ApprovalError, IllegalTransition, RequestConflict, StaleRevision) as error:
            raise Refused(f"{type(error).__name__}: {error}") from None


def _report(job: Snapshot, arguments: Arguments) -> int:
    say_result(job, job_text(job), arguments.json)
    return int(job["phase"] in ("STOPPED", "IN_FLIGHT"))
