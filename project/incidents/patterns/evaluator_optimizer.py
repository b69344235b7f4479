"""Draft, criticise, revise. The model gives a verdict, and code decides what follows it."""

import re

from project.incidents.runs import ANALYSE, Run, Stop

MAX_REVISIONS = 2
EVALUATE = "Check the draft against the evidence. Begin with PASS, or with REVISE and what to fix."


def solve(run: Run) -> str:
    evidence = run.incident.evidence()
    draft = run.ask("generate", ANALYSE, evidence)
    for revisions_left in range(MAX_REVISIONS, -1, -1):
        material = f"{evidence}\n\nDraft:\n{draft}"
        criticism = run.ask("evaluate", EVALUATE, material)
        verdict = re.match(r"\W*(?:verdict\W+)?(pass|revise)\b", criticism.lower())
        if verdict is None:
            raise Stop("invalid_verdict", f"{criticism[:80]!r} is neither PASS nor REVISE")
        if verdict[1] == "pass":
            return draft
        if revisions_left:
            task = f"Rewrite the draft to meet the criticism. {ANALYSE}"
            draft = run.ask("revise", task, f"{material}\n\nCriticism:\n{criticism}")
    raise Stop("budget_exhausted", f"the draft had not passed after {MAX_REVISIONS} revisions")
