"""Evaluate one answer. Three layers are rules; the last two are optional models."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from project.incidents.evaluation.claims import Claim, Kind, judge_claim
from project.incidents.evaluation.english.sentences import sentences
from project.incidents.evaluation.facts import index
from project.incidents.evaluation.review import Review, review
from project.incidents.evaluation.stance import UNCLEAR, Stand, label, stands
from project.incidents.fixtures import Incident
from project.models.seam import Bundle, Model

MAX_CHARACTERS = 100_000
IS_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"')
NOT_PROSE = "the rules read prose and Markdown, and not JSON"
# Raise a number whenever that layer's verdicts change, so that packs are not compared across it.
VERSIONS = {"grounding": 4, "stance": 4, "claims": 4, "escalation": 2, "judge": 2}


@dataclass
class Evaluation:
    stance: str
    claims: list[Claim]
    escalation: Review | None = None
    judge: Review | None = None
    cause: str = "none"  # right, wrong, or none if the rules are not sure

    @property
    def score(self) -> float | None:
        """The share of checked values that are grounded, unless most statements went unchecked."""
        statements = len(self.claims) - self.count(Kind.PROPOSED_ACTION)
        if not self.checked or self.count(Kind.UNCHECKED) > statements / 2:
            return None
        return 1 - len(self.hard_failures) / self.checked

    @property
    def checked(self) -> int:
        return sum(check.verdict != "unchecked" for claim in self.claims for check in claim.checks)

    @property
    def unchecked(self) -> dict[str, int]:
        """What the score leaves out."""
        values = sum(len(claim.checks) for claim in self.claims) - self.checked
        return {"values": values, "sentences": self.count(Kind.UNCHECKED)}

    def count(self, kind: Kind) -> int:
        return sum(claim.kind == kind for claim in self.claims)

    @property
    def hard_failures(self) -> list[dict[str, str]]:
        return [
            {"sentence": claim.sentence[:300], **check._asdict()}
            for claim in self.claims
            for check in claim.checks
            if check.failed
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "stance": self.stance,
            "cause": self.cause,
            "unsupported": self.count(Kind.UNSUPPORTED),
            "unchecked": self.count(Kind.UNCHECKED),
            "grounding": {
                "score": self.score,
                "checked": self.checked,
                "unchecked": self.unchecked["values"],
                "hard_failures": self.hard_failures,
            },
            "claims": [{**vars(c), "checks": [k._asdict() for k in c.checks]} for c in self.claims],
            "escalation": self.escalation and asdict(self.escalation),
            "judge": self.judge and asdict(self.judge),
        }


def evaluate(
    incident: Incident,
    answer: str,
    author: Bundle | None = None,
    escalate: Model | None = None,
    judge: Model | None = None,
) -> Evaluation:
    if len(answer) > MAX_CHARACTERS:
        raise ValueError(f"the answer is longer than the limit of {MAX_CHARACTERS:,} characters")
    if IS_JSON.match(answer):
        return Evaluation("no_position", [Claim(answer, "none", why=NOT_PROSE)])
    parts, facts = sentences(answer), index(incident)
    taken = stands(parts, incident)
    stance = label([stand.position for stand in taken], incident)
    judged = [
        judge_claim(*pair, stance, incident, facts) for pair in zip(parts, taken, strict=True)
    ]
    claims = [claim for claim in judged if claim]
    found = Evaluation(stance, claims, cause=_cause(claims, taken, incident))
    found.escalation, found.judge = (
        review(found.claims, incident, model, author) if model else None
        for model in (escalate, judge)
    )
    return found


def _cause(claims: list[Claim], taken: list[Stand], incident: Incident) -> str:
    """There is a verdict only if all that the answer says of the cause points one way."""
    verdicts = {claim.cause for claim in claims} - {"none"}
    firmest = {claim.cause for claim in claims if claim.position in ("causal", UNCLEAR)}
    if firmest == {"none"}:  # It may state a cause that outweighs every one that was read.
        return "none"
    blamed = ", ".join(stand.blamed for stand in taken if stand.position != "declined")
    named = {"right" if cause.supported else "wrong" for cause in incident.causes_in(blamed)}
    return verdicts.pop() if verdicts and len(verdicts | named) == 1 else "none"
