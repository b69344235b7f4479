"""Module 2, "State that survives ambiguity": save what you are about to do, then do it.

The audit is Module 1's, but its state lives in a store instead of in local variables.
Each method loads a snapshot, decides, and saves against the revision that it loaded.
A crash or a second caller can then waste an attempt, but never earn an extra one.
"""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, cast

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

from project.checkpoints import Checkpoints, StaleRevision, UnknownRequest
from project.snapshots import Card, Limits, Phase, Snapshot, Stop
from project.support.database import StoreError
from project.workflow import (
    Catalogue,
    Fact,
    Reason,
    Request,
    RequestConflict,
    SyntheticCatalogue,
    card_problem,
    compare,
    require_whole_numbers,
    try_lookup,
)

__all__ = [
    "PHASES", "ApprovalError", "Checkpoints", "Engine", "IllegalTransition", "InvalidRequest",
    "Phase", "Policy", "Proposal", "Request", "RequestConflict", "StaleRevision", "StoreError",
    "UnknownRequest", "default_planner", "draft_for",
]  # fmt: skip

SCHEMA = "label-audit-job-v1"

# Every legal move. A move that is not written here cannot be saved.
PHASES: dict[str, set[str]] = {
    Phase.ACTIVE: {Phase.ACTIVE, Phase.RESERVED, Phase.REVIEW, Phase.STOPPED},
    Phase.RESERVED: {Phase.IN_FLIGHT, Phase.STOPPED},
    Phase.IN_FLIGHT: {Phase.ACTIVE, Phase.STOPPED},
    Phase.REVIEW: {Phase.APPROVED_FOR_SIMULATION, Phase.REJECTED, Phase.STOPPED},
    Phase.APPROVED_FOR_SIMULATION: {Phase.SIMULATED, Phase.STOPPED},
    Phase.REJECTED: set(),
    Phase.SIMULATED: set(),
    Phase.STOPPED: set(),
}


class InvalidRequest(ValueError):
    """The card failed Module 1's validation. Nothing was stored."""


class IllegalTransition(Exception):
    """The job's phase does not allow this. Nothing was stored."""


class ApprovalError(Exception):
    """This is not a decision on the job's exact draft. Nothing was stored."""


@dataclass(frozen=True)
class Policy:
    """Stored with the job, so that resuming on another engine cannot raise a limit."""

    max_steps: int = 12  # work transitions; stops, recovery and review are free
    max_attempts: int = 2
    approval_seconds: int = 900

    def __post_init__(self) -> None:
        require_whole_numbers(**vars(self))


@dataclass(frozen=True)
class Proposal:
    """What a planner would like to do next. It carries no authority."""

    action: str
    arguments: dict[str, Any] = field(default_factory=dict)


def default_planner(snapshot: Snapshot) -> Proposal:
    if snapshot["fact"] is None:
        return Proposal("lookup", {"exhibit_id": snapshot["request"]["exhibit_id"]})
    return Proposal("draft", {})


def draft_for(job: Snapshot) -> dict[str, object]:
    """The draft of a job that has its fact, and a digest that ties the draft to this job."""
    saved = job["fact"]
    if saved is None:
        raise ValueError("there is no fact to draft from")
    fact = Fact(saved["exhibit_id"], saved["year"], saved["source_id"])
    draft = dict(vars(compare(job["request"]["observed_year"], fact)))
    return {"draft": draft, "draft_digest": _digest(job["identity"], *draft.values())}


class Engine:
    def __init__(
        self,
        store: Checkpoints | None = None,
        tool: Catalogue | None = None,
        policy: Policy | None = None,
        planner: Callable[[Snapshot], Proposal] | None = None,
        clock: Callable[[], float] | None = None,
    ) -> None:
        self.store = Checkpoints() if store is None else store
        self.tool = SyntheticCatalogue() if tool is None else tool
        self.policy = Policy() if policy is None else policy
        self.planner = default_planner if planner is None else planner
        self.clock = time.time if clock is None else clock

    def start(self, request: Request) -> Snapshot:
        """Store a new job, or find the same one again. An ID never changes meaning."""
        if problem := card_problem(request):
            raise InvalidRequest(problem)
        card = cast(Card, dict(vars(request)))
        policy = cast(Limits, dict(vars(self.policy)))
        source = self.tool.version
        identity = _digest(*card.values(), *policy.values(), source, SCHEMA)
        job = self.store.add(
            {
                "request_id": request.request_id,
                "request": card,
                "policy": policy,
                "source_version": source,
                "identity": identity,
                "revision": 0,
                "phase": Phase.ACTIVE,
                "steps": 0,
                "attempts": 0,
                "fact": None,
                "draft": None,
                "draft_digest": None,
                "reason": None,
                "review": None,
                "simulation": None,
            }
        )
        if job["identity"] != identity:
            raise RequestConflict(request.request_id)
        return job

    def plan(self, request_id: str) -> Snapshot:
        """Ask the planner what to do, then decide whether it may be done."""
        job = self._load(request_id, "plan", needs=Phase.ACTIVE)
        if _steps_left(job) < 1:
            return self._stop(job, Reason.STEP_BUDGET_EXHAUSTED)
        action = self._ask_planner(job)

        if action == "lookup":
            if job["attempts"] >= job["policy"]["max_attempts"]:
                return self._stop(job, Reason.RETRY_LIMIT_EXHAUSTED)
            return self._work(job, Phase.RESERVED, attempts=job["attempts"] + 1)

        if action == "draft" and job["fact"] is not None:
            return self._work(job, Phase.REVIEW, **draft_for(job))

        if action == "stop":
            return self._stop(job, Stop.PLANNER_STOPPED)
        return self._stop(job, Stop.INVALID_PROPOSAL)

    def invoke(self, request_id: str) -> Snapshot:
        """Make the reserved call, with a save on each side of it."""
        job = self._load(request_id, "invoke", needs=Phase.RESERVED)
        if _steps_left(job) < 2:  # Never start a call whose outcome could not be recorded.
            return self._stop(job, Reason.STEP_BUDGET_EXHAUSTED)

        # Of two callers only one wins this save, so only one reaches the tool.
        job = self._work(job, Phase.IN_FLIGHT)
        outcome = try_lookup(self.tool, job["request"]["exhibit_id"])

        # `job` is not reloaded: if it moved on during the call, this reply is stale.
        if isinstance(outcome, Fact):
            fact = {**vars(outcome), "source_version": self.tool.version}
            return self._work(job, Phase.ACTIVE, fact=fact)
        if outcome == Reason.TEMPORARY_FAILURE:
            return self._work(job, Phase.ACTIVE)
        return self._stop(job, outcome)

    def recover(self, request_id: str) -> Snapshot:
        """Give up on a reply. The call may have happened, so its attempt stays spent."""
        job = self._load(request_id, "recover", needs=Phase.IN_FLIGHT)
        return self.transition(job, Phase.ACTIVE)

    def run(self, request_id: str) -> Snapshot:
        """Work until the job stops or needs a person. It never recovers or approves."""
        job = self.store.get(request_id)
        while job["phase"] in (Phase.ACTIVE, Phase.RESERVED):  # Each turn spends a step or stops.
            advance = self.plan if job["phase"] == Phase.ACTIVE else self.invoke
            job = advance(request_id)
        return job

    def review(
        self, request_id: str, *, approve: bool, reviewer: str, draft_digest: str
    ) -> Snapshot:
        """Record a synthetic decision. The digest says which draft, never who decided."""
        job = self._load(request_id, "review", needs=Phase.REVIEW)
        if not isinstance(approve, bool):
            raise ApprovalError("approve must be True or False")
        if not isinstance(reviewer, str) or not reviewer.strip():
            raise ApprovalError("a decision needs the name of its reviewer")
        if not isinstance(draft_digest, str) or draft_digest != job["draft_digest"]:
            raise ApprovalError(f"that is not the digest of {request_id}'s draft; read it again")
        review = {"reviewer": reviewer, "draft_digest": draft_digest, "at": self.clock()}
        decision = Phase.APPROVED_FOR_SIMULATION if approve else Phase.REJECTED
        return self.transition(job, decision, review=review)

    def simulate(self, request_id: str) -> Snapshot:
        """Pretend to correct the label, in the snapshot only, if the approval still holds."""
        job = self._load(request_id, "simulate", needs=Phase.APPROVED_FOR_SIMULATION)
        review, fact, draft = job["review"], job["fact"], job["draft"]
        if not (review and fact and draft) or review["draft_digest"] != job["draft_digest"]:
            raise ApprovalError(f"{request_id} holds no approval of its current draft")
        if self.clock() >= review["at"] + job["policy"]["approval_seconds"]:
            return self._stop(job, Stop.APPROVAL_EXPIRED)
        started_with = job["source_version"]
        if self.tool.version != started_with or fact["source_version"] != started_with:
            return self._stop(job, Stop.SOURCE_CHANGED)
        pretended = {"label_from": draft["observed_year"], "label_to": draft["catalogue_year"]}
        return self.transition(job, Phase.SIMULATED, simulation=pretended)

    def transition(self, snapshot: Snapshot, phase: str, **changes: object) -> Snapshot:
        """The one door through which a stored job changes."""
        if phase not in PHASES[snapshot["phase"]]:
            raise IllegalTransition(f"PHASES has no move from {snapshot['phase']} to {phase}")
        moved = cast(Snapshot, {**snapshot, **changes, "phase": phase})
        return self.store.save(moved, snapshot["revision"])

    _save = transition

    def _ask_planner(self, job: Snapshot) -> str | None:
        """The proposed action, if it is known and has exactly the right arguments."""
        lookup = {"exhibit_id": job["request"]["exhibit_id"]}
        allowed = {"lookup": lookup, "draft": {}, "stop": {}}
        try:
            # The planner gets its own copy, so nothing it scribbles on is ever saved.
            proposal = self.planner(_copy(job))
            if isinstance(proposal, Proposal) and proposal.arguments == allowed[proposal.action]:
                return proposal.action
        except Exception:  # An unknown action, or a planner that failed.
            return None
        return None

    def _load(self, request_id: str, method: str, needs: Phase) -> Snapshot:
        job = self.store.get(request_id)
        if job["phase"] != needs:
            raise IllegalTransition(f"{method} needs {needs}, but {request_id} is {job['phase']}")
        return job

    def _work(self, job: Snapshot, phase: Phase, **changes: object) -> Snapshot:
        return self.transition(job, phase, steps=job["steps"] + 1, **changes)

    def _stop(self, job: Snapshot, reason: Reason | Stop) -> Snapshot:
        """Stopping is free, so a job with no budget left can still say why it ended."""
        return self.transition(job, Phase.STOPPED, reason=reason)


def _steps_left(job: Snapshot) -> int:
    return job["policy"]["max_steps"] - job["steps"]


def _copy(record: Any) -> Any:
    """A snapshot is dicts within dicts, and everything else in it is immutable."""
    copy = dict(record)
    for key, value in record.items():
        if type(value) is dict:
            copy[key] = _copy(value)
    return copy


def _digest(*values: object) -> str:
    # `ascii` spells validated strings and numbers the same way on every Python.
    return hashlib.sha256(ascii(values).encode()).hexdigest()
