"""Three calls in a fixed order. What the first one drops, the others never see."""

from project.incidents.runs import ANALYSE, Run


def solve(run: Run) -> str:
    facts = run.ask("extract facts", "List the facts that matter.", run.incident.evidence())
    severity = run.ask("assess severity", "Rate the severity as low, medium or high.", facts)
    return run.ask("recommend", ANALYSE, f"{facts}\n\n{severity}")
