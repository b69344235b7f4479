"""Module 1, "Control before autonomy": code picks every next step, within limits.

A label at the fictional North Quay Museum shows one year and the catalogue may show
another. This controller compares the two and drafts a finding for a person. It has
no way to change a label, send a message or approve a draft, and it calls no model.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from enum import StrEnum, auto
from importlib.util import find_spec
from typing import Protocol

if not __package__ and find_spec("_launch"):  # Started from inside project/: see _launch.py.
    __import__("_launch").join(__name__)

SCHEMA_VERSION = "label-audit-v1"


class Reason(StrEnum):
    """Why a run ended, or why one read failed. Each equals its own name in lower case."""

    INVALID_REQUEST_ID = auto()
    INVALID_EXHIBIT_ID = auto()
    INVALID_OBSERVED_YEAR = auto()
    INVALID_NOTE = auto()
    TEMPORARY_FAILURE = auto()
    EXHIBIT_NOT_FOUND = auto()
    INVALID_TOOL_OUTPUT = auto()
    UNCLASSIFIED_TOOL_FAILURE = auto()
    RETRY_LIMIT_EXHAUSTED = auto()
    TOOL_BUDGET_EXHAUSTED = auto()
    STEP_BUDGET_EXHAUSTED = auto()
    DRAFT_READY = auto()

    __repr__ = str.__repr__  # It prints as that plain word, too.


# The card: what was asked for, and how much work it may cost.


@dataclass(frozen=True)
class Request:
    """Building a card never raises. VALIDATE judges it, so a bad one gets a reason."""

    request_id: str
    exhibit_id: str
    observed_year: int
    note: str = ""  # Carried as data. No branch below looks at what it says.


@dataclass(frozen=True)
class Limits:
    """Three independent bounds. Zero allows none; it never means unlimited."""

    max_steps: int = 6  # state visits
    max_tool_calls: int = 2  # calls to the catalogue
    max_attempts: int = 2  # tries in one retry sequence, the first included

    def __post_init__(self) -> None:
        require_whole_numbers(**vars(self))


def require_whole_numbers(**values: object) -> None:
    for name, value in values.items():
        if type(value) is not int or value < 0:
            raise ValueError(f"{name} must be a whole number from 0, not {value!r}")


def is_year(value: object) -> bool:
    # Exact types throughout: isinstance would take True for an int.
    return type(value) is int and 1000 <= value <= 2100


def is_text(value: object, longest: int) -> bool:
    return type(value) is str and len(value) <= longest


def is_request_id(value: str) -> bool:
    return is_text(value, 100) and value.isprintable() and value.strip() != ""


def card_problem(request: Request) -> Reason | None:
    """Name the first fault in the card's shape. A valid shape is not a true year."""
    if not is_request_id(request.request_id):
        return Reason.INVALID_REQUEST_ID
    if not (is_text(request.exhibit_id, 6) and re.fullmatch("EX-[0-9]{3}", request.exhibit_id)):
        return Reason.INVALID_EXHIBIT_ID
    if not is_year(request.observed_year):
        return Reason.INVALID_OBSERVED_YEAR
    if not is_text(request.note, 10_000):
        return Reason.INVALID_NOTE
    return None


# The one tool. It only reads, which is why trying it again is safe.


@dataclass(frozen=True)
class Fact:
    exhibit_id: str
    year: int
    source_id: str


class TemporaryReadError(Exception):
    """The read failed in a known way, and may work next time."""


class ExhibitNotFound(Exception):
    """The catalogue answered that it has no such exhibit."""


class Catalogue(Protocol):
    @property
    def version(self) -> str: ...

    def lookup(self, exhibit_id: str) -> Fact: ...


class SyntheticCatalogue:
    """Two fictional facts. The first `transient_failures` calls fail."""

    version = "museum-fixture-v1"

    def __init__(self, transient_failures: int = 0) -> None:
        require_whole_numbers(transient_failures=transient_failures)
        self.transient_failures = transient_failures
        self.years = {"EX-001": 1924, "EX-002": 1961}
        self.calls = 0

    def lookup(self, exhibit_id: str) -> Fact:
        self.calls += 1
        if self.calls <= self.transient_failures:
            raise TemporaryReadError("the catalogue is busy")
        if exhibit_id not in self.years:
            raise ExhibitNotFound(exhibit_id)
        return Fact(exhibit_id, self.years[exhibit_id], f"CAT-v1:{exhibit_id}")


def try_lookup(tool: Catalogue, exhibit_id: str) -> Fact | Reason:
    """Call the tool once. Give a checked fact, or our own name for what went wrong."""
    try:
        fact = tool.lookup(exhibit_id)
    except TemporaryReadError:
        return Reason.TEMPORARY_FAILURE
    except ExhibitNotFound:
        return Reason.EXHIBIT_NOT_FOUND
    except Exception:  # Its text is dropped: it could hold anything, a secret too.
        return Reason.UNCLASSIFIED_TOOL_FAILURE
    trusted = (
        isinstance(fact, Fact)
        and is_text(fact.exhibit_id, 100)
        and is_text(fact.source_id, 100)
        and fact.exhibit_id == exhibit_id
        and fact.source_id == f"CAT-v1:{exhibit_id}"
        and is_year(fact.year)
    )
    return fact if trusted else Reason.INVALID_TOOL_OUTPUT


# The outcome: a draft for a person, or a named stop.


class State(StrEnum):
    VALIDATE = "VALIDATE"
    LOOKUP = "LOOKUP"
    DRAFT = "DRAFT"


class Status(StrEnum):
    AWAITING_REVIEW = "AWAITING_REVIEW"
    STOPPED = "STOPPED"


@dataclass(frozen=True)
class Draft:
    exhibit_id: str
    observed_year: int
    catalogue_year: int
    finding: str
    source_id: str
    recommendation: str = "Have the source reviewed before any change."


def compare(observed_year: int, fact: Fact) -> Draft:
    finding = "MATCH" if observed_year == fact.year else "MISMATCH"
    return Draft(fact.exhibit_id, observed_year, fact.year, finding, fact.source_id)


@dataclass(frozen=True)
class Visit:
    state: State
    detail: str


@dataclass(frozen=True)
class Result:
    status: Status
    reason: Reason
    draft: Draft | None
    trace: tuple[Visit, ...]
    tool_calls: int


@dataclass(frozen=True)
class Receipt:
    """The result says what the audit once did. The rest says what this call did."""

    result: Result
    replayed: bool
    new_tool_calls: int


# The controller.

# Where each state can lead. The diagram is drawn from this, and a test holds
# `_execute` to it.
ROUTES: dict[str, set[str]] = {
    "VALIDATE": {"LOOKUP", "STOPPED"},
    "LOOKUP": {"LOOKUP", "DRAFT", "STOPPED"},
    "DRAFT": {"AWAITING_REVIEW"},
    "AWAITING_REVIEW": set(),
    "STOPPED": set(),
}


class RequestConflict(Exception):
    """A request ID came back with different content."""

    def __init__(self, request_id: str) -> None:
        super().__init__(f"{request_id} already names different work; use a new request ID")


class Workflow:
    def __init__(self, tool: Catalogue | None = None, limits: Limits | None = None) -> None:
        self.tool = SyntheticCatalogue() if tool is None else tool
        self.limits = Limits() if limits is None else limits
        # Request ID -> (fingerprint, result). This ledger dies with the object.
        self._ledger: dict[str, tuple[str, Result]] = {}

    def run(self, request: Request) -> Receipt:
        """Do new work, replay finished work, or refuse an ID that changed meaning."""
        if not is_request_id(request.request_id):  # There is no name to file it under.
            return Receipt(self._execute(request), replayed=False, new_tool_calls=0)

        card = (request.exhibit_id, request.observed_year, request.note)
        current = fingerprint(*card, SCHEMA_VERSION, self.tool.version)
        if request.request_id in self._ledger:
            saved, result = self._ledger[request.request_id]
            if saved != current:
                raise RequestConflict(request.request_id)
            return Receipt(result, replayed=True, new_tool_calls=0)

        result = self._execute(request)
        self._ledger[request.request_id] = (current, result)
        return Receipt(result, replayed=False, new_tool_calls=result.tool_calls)

    def _execute(self, request: Request) -> Result:
        state = State.VALIDATE
        trace: list[Visit] = []
        calls = 0  # There is one retry sequence, so each call is also one attempt.

        def stop(reason: Reason) -> Result:
            trace.append(Visit(state, reason))
            return Result(Status.STOPPED, reason, None, tuple(trace), calls)

        for _ in range(self.limits.max_steps):
            if state is State.VALIDATE:
                if problem := card_problem(request):
                    return stop(problem)
                trace.append(Visit(state, "card accepted"))
                state = State.LOOKUP

            elif state is State.LOOKUP:
                if calls >= self.limits.max_tool_calls:
                    return stop(Reason.TOOL_BUDGET_EXHAUSTED)
                if self.limits.max_attempts == 0:
                    return stop(Reason.RETRY_LIMIT_EXHAUSTED)
                calls += 1  # Charged first: a call that fails has still been made.
                outcome = try_lookup(self.tool, request.exhibit_id)
                if isinstance(outcome, Fact):
                    fact = outcome
                    trace.append(Visit(state, f"read {fact.source_id}"))
                    state = State.DRAFT
                elif outcome != Reason.TEMPORARY_FAILURE:
                    return stop(outcome)
                elif calls >= self.limits.max_attempts:
                    return stop(Reason.RETRY_LIMIT_EXHAUSTED)
                else:
                    trace.append(Visit(state, "temporary failure"))
                    state = State.LOOKUP

            else:  # State.DRAFT
                draft = compare(request.observed_year, fact)
                trace.append(Visit(state, draft.finding))
                return Result(
                    Status.AWAITING_REVIEW, Reason.DRAFT_READY, draft, tuple(trace), calls
                )

        return Result(Status.STOPPED, Reason.STEP_BUDGET_EXHAUSTED, None, tuple(trace), calls)


def fingerprint(*values: object) -> str:
    """Digest any values at all, keeping 1927 and "1927" apart."""
    spelt = [f"{type(value).__name__} {_spell(value)}" for value in values]
    return hashlib.sha256(json.dumps(spelt).encode()).hexdigest()


def _spell(value: object) -> str:
    """A bad card may hold anything, and must still get its reason instead of an exception."""
    if type(value) is int:
        return hex(value)
    try:
        return repr(value)
    except Exception:
        return f"unprintable {id(value)}"
