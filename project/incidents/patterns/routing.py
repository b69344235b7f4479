"""The model picks one specialist from an enum, and so decides which evidence is read."""

from project.incidents.runs import ANALYSE, Run, Stop, undecorated

SPECIALISTS = {
    "deployment": ("metrics", "deployments", "runbook"),
    "dependency": ("metrics", "dependencies", "runbook"),
    "performance": ("metrics", "runbook", "previous incidents"),
    "security": ("metrics", "deployments", "previous incidents"),
}


def solve(run: Run) -> str:
    task = f"Classify this incident. Reply with exactly one word from: {', '.join(SPECIALISTS)}."
    said = run.ask("classify", task, run.incident.evidence())
    route = undecorated(said)
    if route not in SPECIALISTS:  # Fail closed: a guess here would be code choosing in secret.
        raise Stop("invalid_route", f"{said[:80]!r} is not one of {', '.join(SPECIALISTS)}")
    run.route = route
    task = f"You are the {route} specialist. {ANALYSE}"
    evidence = run.incident.evidence(*SPECIALISTS[route])
    return run.ask(f"{route} specialist", task, evidence, chosen_by="model")
