"""Three calls at once, each on its own evidence, then one that joins them."""

from threading import Thread

from project.incidents.runs import ANALYSE, Run

BRANCHES = {"metrics": "metrics", "changes": "deployments", "dependencies": "dependencies"}


def solve(run: Run) -> str:
    findings: dict[str, str] = {}
    failures: list[Exception] = []

    def branch(name: str, topic: str) -> None:
        try:
            findings[name] = run.ask(
                name, "List the facts that matter.", run.incident.evidence(topic)
            )
        except Exception as error:  # A thread cannot raise to its caller, so hand it over.
            failures.append(error)

    # Daemon threads, so that Ctrl-C does not have to wait for three slow replies.
    threads = [Thread(target=branch, args=item, daemon=True) for item in BRANCHES.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        while thread.is_alive():
            thread.join(timeout=0.1)  # On Windows, Ctrl-C is not noticed until a wait ends.
    run.steps.sort(key=lambda step: list(BRANCHES).index(step.name))  # not by who began first
    if failures:
        raise failures[0]
    material = [findings[name] for name in BRANCHES]
    material.append(run.incident.evidence("runbook", "previous incidents"))
    return run.ask("synthesise", ANALYSE, "\n\n".join(material))
