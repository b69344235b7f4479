"""What the child processes of the fault tests do. Each tool call leaves a line in a log."""

import os
import sys
from contextlib import suppress

from project.engine import Checkpoints, Engine, IllegalTransition, Request, StaleRevision
from project.workflow import SyntheticCatalogue


class LoggedCatalogue(SyntheticCatalogue):
    def __init__(self, log, during=lambda: None):
        super().__init__()
        self.log, self.during, self.job = log, during, "A"

    def lookup(self, exhibit_id):
        # One file a process, because appending to a shared one is not atomic on Windows.
        with open(os.path.join(self.log, str(os.getpid())), "a") as file:
            file.write(self.job + "\n")
        self.during()
        return super().lookup(exhibit_id)


def finish(engine):
    """Take job A from wherever it is to its end."""
    if engine.start(Request("A", "EX-001", 1927))["phase"] == "IN_FLIGHT":
        engine.recover("A")
    job = engine.run("A")
    if job["phase"] == "REVIEW":
        job = engine.review("A", approve=True, reviewer="R", draft_digest=job["draft_digest"])
    return engine.simulate("A") if job["phase"] == "APPROVED_FOR_SIMULATION" else job


def die(path, log, moment):
    """Exit without any cleanup in the tool, or at the Nth moment before or after a commit."""
    from project.support.database import Database

    commit, moments = Database.__exit__, iter(range(99))

    def maybe_die():
        if str(next(moments)) == moment:
            os._exit(9)

    def fatal_commit(*arguments):
        maybe_die()
        commit(*arguments)
        maybe_die()

    Database.__exit__ = fatal_commit
    tool = LoggedCatalogue(log, lambda: moment == "tool" and os._exit(9))
    with Checkpoints(path) as store:
        print(finish(Engine(store, tool))["phase"])


def race(path, log, name, jobs):
    print("ready", flush=True)
    sys.stdin.readline()
    with Checkpoints(path) as store:
        engine = Engine(store, LoggedCatalogue(log))
        for job in map(str, range(int(jobs))):
            engine.tool.job = job
            engine.start(Request(job, "EX-001", 1927))
            digest = None
            while digest is None:  # Everyone stays to race for the decision too.
                with suppress(StaleRevision, IllegalTransition):
                    digest = engine.run(job)["draft_digest"]
            with suppress(StaleRevision, IllegalTransition):
                decided = engine.review(job, approve=name < "3", reviewer=name, draft_digest=digest)
                print(job, name, decided["phase"])


def cramped(path, how):
    """Use the command line with a disk that is full, or a file that is read-only."""
    import resource
    import signal

    from project.lab.cli.main import main

    main(["job", "list", "--db", path])  # Import everything while that is still allowed.
    if how == "full":
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (33_000, 33_000))
    else:
        os.chmod(path, 0o444)
        if os.geteuid() == 0:  # File modes do not bind root.
            os.chmod(os.path.dirname(path), 0o755)
            os.setuid(65534)
    sys.exit(main(["job", "start", "B", "--note", "\u20ac" * 10_000, "--db", path]))


def protected(folder):
    """Use a store while it is read-only, then follow the error's advice. Print each exit code."""
    from project.lab.tests.support import quay

    path = os.path.join(folder, "jobs.db")
    quay("job", "start", "A", "--db", path)  # Import everything while that is still allowed.
    if os.name != "nt" and os.geteuid() == 0:  # File modes do not bind root.
        for name in (folder, path):
            os.chown(name, 65534, -1)
        os.setuid(65534)
    for mode in (0o444, 0o644):
        os.chmod(path, mode)
        shown, started = (quay("job", *call, "--db", path) for call in (["list"], ["start", "B"]))
        print(shown.code, started.code, "writable" in started.err, *os.listdir(folder))


if __name__ == "__main__":
    workers = {"die": die, "race": race, "cramped": cramped, "protected": protected}
    workers[sys.argv[1]](*sys.argv[2:])
