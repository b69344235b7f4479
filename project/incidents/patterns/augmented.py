"""One call with all the evidence. Code picks everything. Start here."""

from project.incidents.runs import ANALYSE, Run


def solve(run: Run) -> str:
    return run.ask("analyse", ANALYSE, run.incident.evidence())
