"""Evaluate one answer. Three layers are rules; the last two are optional models."""

from dataclasses import asdict, dataclass
from typing import Any

from project.incidents.evaluation.claims import Claim, judge_claim
from project.incidents.evaluation.facts import index
from project.incidents.evaluation.positions import label, positions
from project.incidents.evaluation.review import Review, review
from project.incidents.evaluation.sentences import sentences
from project.incidents.fixtures import Incident
from project.models.seam import Bundle, Model

MAX_CHARACTERS = 100_000
# Raise a number whenever that layer's verdicts change, so that packs are not compared across it.
VERSIONS = {"grounding": 1, "stance": 1, "claims": 1, "escalation": 1, "judge": 1}


@dataclass
class Evaluation:
    stance: str
    claims: list[Claim]
    escalation: Review | None = None
    judge: Review | None = None

    @property
    def score(self) -> float | None:
        """The share of specifics that are grounded. With none, there is nothing to score."""
        verdicts = [check.verdict for claim in self.claims for check in claim.checks]
        return verdicts.count("grounded") / len(verdicts) if verdicts else None

    @property
    def hard_failures(self) -> list[dict[str, str]]:
        return [
            {"sentence": claim.sentence[:300], **check._asdict()}
            for claim in self.claims
            for check in claim.checks
            if check.verdict != "grounded"
        ]

    def as_json(self) -> dict[str, Any]:
        checked = sum(len(claim.checks) for claim in self.claims)
        return {
            "stance": self.stance,
            "grounding": {
                "score": self.score,
                "checked": checked,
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
    parts, facts = sentences(answer), index(incident)
    taken = positions(parts, incident)
    judged = [judge_claim(*pair, incident, facts) for pair in zip(parts, taken, strict=True)]
    claims = [claim for claim in judged if claim]
    reviews = [
        review(claims, incident, model, author) if model else None for model in (escalate, judge)
    ]
    return Evaluation(label(taken, incident), claims, *reviews)
