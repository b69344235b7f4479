"""What a broken rule usually means, in words for whoever is writing an engine."""

# By a phrase that is in the rule.
ADVICE = {
    "NotImplementedError": "Write plan, invoke and recover yourself. The lab's are switched off.",
    "no operation crashes": "In the wrong phase raise IllegalTransition, and raise nothing else.",
    "never moves a job": (
        "Each method works in one phase only, and plan does what self._ask_planner(job) answers."
    ),
    "every move is in PHASES": "Change the phase only through self.transition.",
    "revisions rise by one": "Save only through self.transition, which counts the revisions.",
    "final phases stay final": "Look at the job's phase before you do anything else.",
    "costs 1 step": 'This move does work, so save it with steps=job["steps"] + 1.',
    "costs 0 step": "A stop and a recovery are free, so leave steps as it is.",
    "an attempt is charged": "Add 1 to attempts on the move to RESERVED, and on no other.",
    "calls <= attempts": (
        "Look at max_attempts before you reserve, save IN_FLIGHT before you call, and never give"
        " an attempt back."
    ),
    "steps <= the limit": "Look at max_steps before you move. plan needs one step, and invoke two.",
    "no fact unless": "Store a fact only when try_lookup has returned one.",
    "without a valid fact": "A planner may ask for a draft too early. Stop with invalid_proposal.",
    "a draft compares": "Move to REVIEW with **draft_for(job).",
    "a reply is refused": (
        "Save the reply on the job that your move to IN_FLIGHT returned. Do not fetch it again."
    ),
    "remembers nothing": "Keep nothing on self. After a crash, only the store is left.",
    "an operation ends": "Each method makes its move and returns. It needs no loop.",
    "a snapshot keeps": 'Use the keys under "A job\'s snapshot" in docs/reference.md.',
    "some schedule reaches": (
        "No job ever gets there. Look for a missing branch, a misspelt reason, or a limit that"
        " stops a job too soon."
    ),
}


def advice_on(rule: str) -> str:
    return next((advice for phrase, advice in ADVICE.items() if phrase in rule), "")
