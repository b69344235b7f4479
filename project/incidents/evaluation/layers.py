"""Evaluate one answer. Three layers are rules; the last two are optional models."""

from dataclasses import asdict, dataclass
from typing import Any

from project.incidents.evaluation.claims import Claim, Kind, judge_claim
from project.incidents.evaluation.english.sentences import sentences
from project.incidents.evaluation.facts import index
from project.incidents.evaluation.review import Review, review
from project.incidents.evaluation.stance import label, stands
from project.incidents.fixtures import Incident
from project.models.seam import Bundle, Model

MAX_CHARACTERS = 100_000
# Raise a number whenever that layer's verdicts change, so that packs are not compared across it.
VERSIONS = {"grounding": 3, "stance": 3, "claims": 3, "escalation": 2, "judge": 2}


@dataclass
class Evaluation:
    stance: str
    claims: list[Claim]
    escalation: Review | None = None
    judge: Review | None = None

    @property
    def score(self) -> float | None:
        """The share of checked values that are grounded. With none, there is nothing to score."""
        return 1 - len(self.hard_failures) / self.checked if self.checked else None

    @property
    def checked(self) -> int:
        return sum(check.verdict != "unchecked" for claim in self.claims for check in claim.checks)

    @property
    def unchecked(self) -> dict[str, int]:
        """What the score leaves out."""
        values = sum(len(claim.checks) for claim in self.claims) - self.checked
        return {"values": values, "sentences": self.count(Kind.UNCHECKED)}

    @property
    def cause(self) -> str:
        """right, wrong or none, by the firmest claims that name a cause."""
        for positions in (["causal"], ["declined", "hedged"], ["correlational"]):
            named = {claim.cause for claim in self.claims if claim.position in positions}
            for verdict in ("wrong", "right") if "causal" in positions else ("right", "wrong"):
                if verdict in named:
                    return verdict
        return "none"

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
    parts, facts = sentences(answer), index(incident)
    taken = stands(parts, incident)
    judged = [
        judge_claim(part, str(stand.position), incident, facts, stand.blamed)
        for part, stand in zip(parts, taken, strict=True)
    ]
    stance = label([stand.position for stand in taken], incident)
    found = Evaluation(stance, [claim for claim in judged if claim])
    _excuse_asides(found)
    found.escalation, found.judge = (
        review(found.claims, incident, model, author) if model else None
        for model in (escalate, judge)
    )
    return found


def _excuse_asides(found: Evaluation) -> None:
    """A doubt counts against an answer only if it is the best that the answer offers."""
    outweighed = {"hedged": found.cause == "right", "declined": found.stance == "aligned"}
    for claim in found.claims:
        blamed = claim.kind == Kind.UNSUPPORTED and not claim.hard_failure
        if blamed and outweighed.get(claim.position):
            claim.kind, claim.cause = Kind.UNCHECKED, "none"
            claim.why = "it is a doubt raised beside the answer's conclusion"
