"""Three calls at once, each on its own evidence, then one that joins them."""

from concurrent.futures import ThreadPoolExecutor

from project.incidents.runs import ANALYSE, Run

BRANCHES = {"metrics": "metrics", "changes": "deployments", "dependencies": "dependencies"}


def solve(run: Run) -> str:
    with ThreadPoolExecutor(len(BRANCHES)) as pool:  # Leaving the block waits for all three.
        reports = [
            pool.submit(run.ask, name, "List the facts that matter.", run.incident.evidence(topic))
            for name, topic in BRANCHES.items()
        ]
    run.steps.sort(key=lambda step: list(BRANCHES).index(step.name))  # not by who began first
    findings = "\n\n".join(report.result() for report in reports)  # One failure fails the run.
    background = run.incident.evidence("runbook", "previous incidents")
    return run.ask("synthesise", ANALYSE, f"{findings}\n\n{background}")
