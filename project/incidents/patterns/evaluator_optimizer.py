"""Draft, criticise, revise. The model gives a verdict, and code decides what follows it."""

import re

from project.incidents.runs import ANALYSE, Run, Stop, undecorated

MAX_REVISIONS = 2
EVALUATE = "Check the draft against the evidence. Reply with only PASS, or REVISE and what to fix."


def solve(run: Run) -> str:
    evidence = run.incident.evidence()
    draft = run.ask("generate", ANALYSE, evidence)
    for revisions_left in range(MAX_REVISIONS, -1, -1):
        material = f"{evidence}\n\nDraft:\n{draft}"
        criticism = run.ask("evaluate", EVALUATE, material)
        verdict = undecorated(criticism).removeprefix("verdict: ")
        if verdict == "pass":  # and nothing else: "PASS, but..." could be read both ways
            return draft
        if not re.match(r"revise\b(?!\W*(or\W+)?pass$)", verdict):
            raise Stop("invalid_verdict", f"{criticism[:80]!r} is neither PASS nor REVISE")
        if revisions_left:
            task = f"Rewrite the draft to meet the criticism. {ANALYSE}"
            draft = run.ask("revise", task, f"{material}\n\nCriticism:\n{criticism}")
    raise Stop(
        "budget_exhausted", f"the draft had not passed after {MAX_REVISIONS} revisions", "revisions"
    )
