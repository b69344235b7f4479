"""What Module 2 stores for a job. A snapshot is a plain dict, and these types name its keys."""

from enum import StrEnum
from typing import TypedDict


class Phase(StrEnum):
    ACTIVE = "ACTIVE"
    RESERVED = "RESERVED"
    IN_FLIGHT = "IN_FLIGHT"
    REVIEW = "REVIEW"
    APPROVED_FOR_SIMULATION = "APPROVED_FOR_SIMULATION"
    REJECTED = "REJECTED"
    SIMULATED = "SIMULATED"
    STOPPED = "STOPPED"

    __repr__ = str.__repr__  # It prints as the plain word that is stored.


class Stop(StrEnum):
    """Why a job may stop, besides Module 1's reasons."""

    INVALID_PROPOSAL = "invalid_proposal"
    PLANNER_STOPPED = "planner_stopped"
    APPROVAL_EXPIRED = "approval_expired"
    SOURCE_CHANGED = "source_changed"

    __repr__ = str.__repr__


class Card(TypedDict):
    request_id: str
    exhibit_id: str
    observed_year: int
    note: str


class Limits(TypedDict):
    max_steps: int
    max_attempts: int
    approval_seconds: int


class SavedFact(TypedDict):
    exhibit_id: str
    year: int
    source_id: str
    source_version: str


class SavedDraft(TypedDict):
    exhibit_id: str
    observed_year: int
    catalogue_year: int
    finding: str
    source_id: str
    recommendation: str


class Review(TypedDict):
    reviewer: str
    draft_digest: str
    at: float


class Simulation(TypedDict):
    label_from: int
    label_to: int


class Snapshot(TypedDict):
    # The card, and what it was accepted under. These never change.
    request_id: str
    request: Card
    policy: Limits
    source_version: str
    identity: str
    # The working record
    revision: int
    phase: Phase
    steps: int
    attempts: int
    fact: SavedFact | None
    # The outcome
    draft: SavedDraft | None
    draft_digest: str | None
    reason: str | None
    review: Review | None
    simulation: Simulation | None
