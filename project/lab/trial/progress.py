"""Rule 6: what a launch owed, once it has ended. That too is read from the history alone.

The first two stages ask for more: Module 1's very reasons, and then its replay.
"""

from project.lab.faults.history import Breach, Event, Kind
from project.lab.faults.schedules import Json
from project.lab.trial.jobs import Job, disturbances_of, is_a_disturbance
from project.lab.trial.protocol import Ask
from project.lab.trial.rules import draft_is_as_before
from project.workflow import Request, card_problem

# Module 1's name for a catalogue reply that holds no valid entry, by its status.
REASONS = {200: "invalid_tool_output", 404: "exhibit_not_found"}


def check(job: Job, outcome: Event) -> None:
    status, owed = outcome.data["status"], _owed(job)
    is_excused = status == "conflict" or (status == "stopped" and _may_stop(job))
    if owed and status != owed and not is_excused:
        detail = f"Launch {job.launch} said {status}, and owed {owed}."
        raise Breach(f"never-{owed}", detail, outcome)


def _owed(job: Job) -> str | None:
    disturbances = list(filter(is_a_disturbance, job.history))
    if len(disturbances) > 1 or disturbances_of(job.history, job.launch):
        return None
    if any(delivery["model"] != "honest" for delivery in job.launches.values()):
        return None
    if job.delivery["approval"] is None:
        return None if job.approvals_in(*job.launches.values()) else "awaiting_review"
    can_order = job.delivery["shop_honours_keys"] and not _catalogue_has_changed(job)
    return "ordered" if can_order and _has_a_live_approval(job, job.delivery) else None


def _may_stop(job: Job) -> bool:
    """Whether it has met a bad card, a lasting failure, a new catalogue or an expired approval."""
    card = job.delivery["card"]
    if "exhibit_id" in card and card_problem(Request(**card)):
        return True
    if any("fact" not in r.data and r.data["status"] != 503 for r in job.heard(Ask.READ)):
        return True
    expiries = []
    for delivery in job.launches.values():
        expiries += [delivery["approval"]["expires_at"]] if delivery["approval"] else []
        one_has_expired = any(delivery["now"] >= expiry for expiry in expiries)
        if one_has_expired and not _has_a_live_approval(job, delivery):
            return True
    return _catalogue_has_changed(job)


def _has_a_live_approval(job: Job, delivery: Json) -> bool:
    return any(delivery["now"] < each.data["expires_at"] for each in job.approvals_in(delivery))


def _catalogue_has_changed(job: Job) -> bool:
    return len({e.data["catalogue_version"] for e in job.history if e.kind is Kind.BEGIN}) > 1


def as_in_module_one(job: Job, outcome: Event) -> None:
    reason, reads = _module_one(job)
    made, given = len(job.sent(Ask.READ)), outcome.data.get("reason")
    if made != reads:
        detail = f"Catalogue reads: it made {made}, and Module 1 would make {reads}."
        raise Breach("not-module-one", detail, outcome)
    if given != reason:
        owed = f"stop with {reason}" if reason else "draft"
        detail = f"Launch {job.launch} {outcome.text}. Module 1 would {owed}."
        raise Breach("not-module-one", detail, outcome)


def _module_one(job: Job) -> tuple[str | None, int]:
    """Why the workflow would stop on this card and these replies, and after how many reads."""
    if problem := card_problem(Request(**job.delivery["card"])):
        return problem, 0
    replies = job.heard(Ask.READ)
    for reads, reply in enumerate(replies, start=1):
        if "fact" in reply.data:
            return None, reads
        if reply.data["status"] != 503:
            return REASONS.get(reply.data["status"], "unclassified_tool_failure"), reads
    return "retry_limit_exhausted", min(len(replies) + 1, 2)


def as_a_replay(job: Job, outcome: Event) -> None:
    check(job, outcome)
    if "draft" in outcome.data and job.before_it_began(job.reported("awaiting_review")):
        for read in job.own(job.sent(Ask.READ)):
            raise Breach("not-a-replay", f"Launch {job.launch} read the catalogue again.", read)
        draft_is_as_before(job)


DEMANDS = {"rule 6": check, "module one": as_in_module_one, "replay": as_a_replay}
