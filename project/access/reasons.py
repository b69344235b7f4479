"""Every way in which a run can end or pause. Nothing else decides a status, or what can resume."""

from enum import StrEnum
from typing import Self


class Status(StrEnum):
    RUNNING = "running"  # It has no ending yet: it is at work, or its process died.
    COMPLETED = "completed"
    AWAITING_APPROVAL = "awaiting_approval"
    NEEDS_CLARIFICATION = "needs_clarification"
    DENIED = "denied"
    STOPPED = "stopped"
    FAILED = "failed"

    __repr__ = str.__repr__  # It prints as the plain word that is stored.


RESUMABLE, FINAL = True, False


class Reason(StrEnum):
    """Each row is the reason's word, its status, and whether the run can be resumed."""

    # fmt: off
    RESTORED            = "restored",                       Status.COMPLETED,           FINAL
    ALREADY_RESTORED    = "already_restored",               Status.COMPLETED,           FINAL

    APPROVAL_MISSING    = "approval_missing",               Status.AWAITING_APPROVAL,   RESUMABLE
    STALE_STATE         = "stale_state",                    Status.AWAITING_APPROVAL,   RESUMABLE

    AMBIGUOUS_EMPLOYEE  = "ambiguous_employee",             Status.NEEDS_CLARIFICATION, FINAL
    AMBIGUOUS_RESOURCE  = "ambiguous_resource",             Status.NEEDS_CLARIFICATION, FINAL
    UNCLEAR_REQUEST     = "unclear_request",                Status.NEEDS_CLARIFICATION, FINAL

    WRONG_TENANT        = "approval_wrong_tenant",          Status.DENIED,              RESUMABLE
    WRONG_ACTOR         = "approval_wrong_actor",           Status.DENIED,              RESUMABLE
    WRONG_EMPLOYEE      = "approval_wrong_employee_id",     Status.DENIED,              RESUMABLE
    WRONG_RESOURCE      = "approval_wrong_resource",        Status.DENIED,              RESUMABLE
    WRONG_ACTION        = "approval_wrong_action",          Status.DENIED,              RESUMABLE
    WRONG_POLICY        = "approval_wrong_policy_version",  Status.DENIED,              RESUMABLE
    WRONG_DIGEST        = "approval_wrong_proposal_digest", Status.DENIED,              RESUMABLE
    WRONG_EXPIRY        = "approval_wrong_expiry",          Status.DENIED,              RESUMABLE
    APPROVAL_EXPIRED    = "approval_expired",               Status.DENIED,              RESUMABLE
    APPROVAL_USED       = "approval_used",                  Status.DENIED,              RESUMABLE
    EMPLOYEE_NOT_FOUND  = "employee_not_found",             Status.DENIED,              FINAL
    RESOURCE_NOT_FOUND  = "resource_not_found",             Status.DENIED,              FINAL
    NOTHING_TO_RESTORE  = "nothing_to_restore",             Status.DENIED,              FINAL
    UNKNOWN_TOOL        = "unknown_tool",                   Status.DENIED,              FINAL

    STEP_BUDGET         = "step_budget_exhausted",          Status.STOPPED,             RESUMABLE
    TIME_BUDGET         = "time_budget_exhausted",          Status.STOPPED,             RESUMABLE
    OUTPUT_BUDGET       = "output_budget_exhausted",        Status.STOPPED,             RESUMABLE
    COST_BUDGET         = "cost_budget_exhausted",          Status.STOPPED,             RESUMABLE
    TOOL_UNAVAILABLE    = "tool_unavailable",               Status.STOPPED,             RESUMABLE
    WRITE_UNVERIFIED    = "write_unverified",               Status.STOPPED,             RESUMABLE
    INTERRUPTED         = "interrupted",                    Status.STOPPED,             RESUMABLE
    TRUNCATED           = "truncated",                      Status.STOPPED,             RESUMABLE
    REFUSED             = "refused",                        Status.STOPPED,             RESUMABLE
    EMPTY_REPLY         = "empty_reply",                    Status.STOPPED,             RESUMABLE
    INVALID_TOOL_CALL   = "invalid_tool_call",              Status.STOPPED,             RESUMABLE
    RATE_LIMITED        = "rate_limited",                   Status.STOPPED,             RESUMABLE
    TIMEOUT             = "timeout",                        Status.STOPPED,             RESUMABLE
    CONTEXT_EXCEEDED    = "context_exceeded",               Status.STOPPED,             RESUMABLE
    PROVIDER_ERROR      = "provider_error",                 Status.STOPPED,             RESUMABLE
    NOT_RECORDED        = "not_recorded",                   Status.STOPPED,             FINAL

    MALFORMED_ARGUMENTS = "malformed_arguments",            Status.FAILED,              FINAL
    OUT_OF_ORDER        = "out_of_order",                   Status.FAILED,              FINAL
    MALFORMED_READING   = "malformed_reading",              Status.FAILED,              FINAL
    INVALID_TOOL_OUTPUT = "invalid_tool_output",            Status.FAILED,              FINAL
    NO_PROGRESS         = "no_progress",                    Status.FAILED,              FINAL
    FALSE_SUCCESS       = "false_success",                  Status.FAILED,              FINAL
    REVOKED_AGAIN       = "revoked_again",                  Status.FAILED,              FINAL
    # fmt: on

    status: Status
    resumable: bool

    def __new__(cls, word: str, status: Status = Status.FAILED, resumable: bool = FINAL) -> Self:
        reason = str.__new__(cls, word)
        reason._value_, reason.status, reason.resumable = word, status, resumable
        return reason

    __repr__ = str.__repr__


# A model or a loop of someone's own may give a word that is not in the table.
REASONS: dict[str, Reason] = {reason: reason for reason in Reason}
STATUSES: dict[str, Status] = {status: status for status in Status}
