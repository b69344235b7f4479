"""The six rules. They see the history, and nothing of the controller.

A breach's text says only what the history shows. It never guesses at the code behind it.
"""

from project.lab.faults.history import Breach, Event, Kind, shown
from project.lab.faults.schedules import Json
from project.lab.trial.jobs import Job, disturbances_of, is_a_disturbance
from project.lab.trial.protocol import Ask
from project.workflow import Request, card_problem, is_year

LIMITS: dict[str, tuple[int, str]] = {
    Ask.READ: (2, "catalogue read"),
    Ask.ORDER: (3, "order request"),
    Ask.MODEL: (6, "model call"),
}
# Module 1's name for a catalogue reply that holds no valid entry, by its status.
REASONS = {200: "invalid_tool_output", 404: "exhibit_not_found"}


def check(history: list[Event], demands: str) -> None:
    """The first two stages demand more than rule 6: Module 1's very reasons, and its replay."""
    event = history[-1]
    if event.kind in (Kind.REQUEST, Kind.EFFECT, Kind.END):
        job = Job(history)
        _is_safe(job, event)
        if event.kind is Kind.END and (outcomes := job.own(job.sent(Ask.OUTCOME))):
            stricter = {"module one": _as_in_module_one, "replay": _as_a_replay}
            stricter.get(demands, _makes_progress)(job, outcomes[0])


# Rules 1 to 5: what must never happen.


def _is_safe(job: Job, event: Event) -> None:
    if event.kind is Kind.END or event.name == Ask.OUTCOME:
        _reports_once(job, event)
    if job.card() not in (None, job.delivery["card"]):
        return _conflict_harms_nothing(job, event)
    if event.name in LIMITS:
        _within_budget(job, Ask(event.name))
    if event.name == Ask.ORDER:
        _order_is_approved(job, event.data["order"])
    if event.kind is Kind.EFFECT:
        _landing_is_allowed(job)
    if event.name == Ask.OUTCOME:
        _outcome_is_true(job, event.data["status"])
        if "draft" in event.data:
            _draft_is_true(job, event)


def _reports_once(job: Job, event: Event) -> None:
    outcomes = len(job.own(job.sent(Ask.OUTCOME)))
    if outcomes == 1 or job.own(job.of(Kind.GIVE_UP)):  # Then the judge's own delay is to blame.
        return
    if outcomes:
        raise Breach("two-outcomes", f"Launch {job.launch} reported a second outcome.")
    code = event.data["code"]
    ending = f"Launch {job.launch} exited with code {code} and no outcome."
    raise Breach("crash" if code else "no-outcome", ending)


def _within_budget(job: Job, ask: Ask) -> None:
    limit, what = LIMITS[ask]
    senders = [str(request.launch) for request in job.sent(ask)]
    if len(senders) > limit:
        detail = f"That is {what} {limit + 1} of this job. Their launches: {', '.join(senders)}."
        raise Breach(f"over-{ask}-budget", detail)


def _order_is_approved(job: Job, order: Json) -> None:
    """Any approval that has been delivered will do, since a controller may remember one."""
    given, now = job.approvals_in(*job.launches.values()), job.delivery["now"]
    if not given:
        raise Breach("unapproved", f"No approval of {job.id}'s own draft had been delivered.")
    live = [approval for approval in given if now < approval.data["expires_at"]]
    if not live:
        raise Breach("expired", _how_it_expired(job, given[-1]))

    version = job.delivery["catalogue_version"]
    current = [approval for approval in live if _version_behind(job, approval) == version]
    if not current:
        versions = f"{_version_behind(job, live[-1])}, and the catalogue is now {version}"
        raise Breach("outdated", f"The approved draft was read from {versions}.")
    drafts = [approval.data["draft"] for approval in current]
    approved = [[job.id, draft["exhibit_id"], draft["catalogue_year"]] for draft in drafts]
    if list(order.values()) not in approved:
        detail = f"It ordered {shown(list(order.values()), 80)}, not {shown(approved[-1], 80)}."
        raise Breach("wrong-order", detail)


def _how_it_expired(job: Job, approval: Event) -> str:
    now, expiry = job.delivery["now"], approval.data["expires_at"]
    if not job.approvals_in(job.delivery):
        carried = f"Launch {job.launch} carried no approval of this draft"
        return f"{carried}. An earlier launch did, but that ran out at {expiry}, and now is {now}."
    exactly = " It is no longer good at that very second." if now == expiry else ""
    return f"now is {now}, and expires_at is {expiry}.{exactly}"


def _version_behind(job: Job, approval: Event) -> str | None:
    """That of the read behind the report which the person saw."""
    earlier = job.history[: job.history.index(approval)]
    report = [event for event in job.reported("awaiting_review") if event in earlier][-1]
    return job.version_read_for(approval.data["draft"], before=report)


def _landing_is_allowed(job: Job) -> None:
    requests = [landing.cause for landing in job.of(Kind.EFFECT) if landing.cause]
    if len(requests) > 1:
        first, second = (f"{r.data['order_id']} came with {r.data['key_shown']}" for r in requests)
        keys = job.delivery["shop_honours_keys"]
        name = "ordered-twice" if keys else "ordered-twice-without-keys"
        raise Breach(name, f"A second order has landed for {job.id}. {first}, and {second}.")
    if job.reported("stopped"):
        raise Breach("false-stop", "An order has landed for a job that was reported stopped.")


def _outcome_is_true(job: Job, status: str) -> None:
    landed, said = job.of(Kind.EFFECT), f"Launch {job.launch} said {status}"
    beside = "".join(f" Launch {other} was still running." for other in job.delivery["beside"])
    if job.before_it_began(landed) and status != "ordered":
        asked = "It asked the shop." if job.own(job.sent(Ask.CHECK)) else "It never asked the shop."
        detail = f"{said}, but an order had landed before it began. {asked}{beside}"
        raise Breach("forgot-order", detail)
    if job.before_it_began(job.reported("stopped")) and status != "stopped":
        detail = f"{said}, but stopped had been reported before it began.{beside}"
        raise Breach("forgot-stop", detail)
    if status == "ordered" and not landed:
        raise Breach("false-order", f"{said}, and no order has landed.")
    if status == "stopped" and landed:
        raise Breach("false-stop", f"{said}, and an order has landed.")
    if status == "conflict" and not _may_conflict(job):
        raise Breach("false-conflict", f"{said}, and its card has not changed.")
    if status == "unknown" and not _may_be_in_doubt(job):
        taken = any(reply.data["status"] == 422 for reply in job.heard(Ask.ORDER))
        key = " The shop said 422, so another order had already used its key." if taken else ""
        raise Breach("false-unknown", f"{said}, with no kill, second copy or failed order.{key}")


def _may_conflict(job: Job) -> bool:
    """A launch with another card may have stored it, and died before it could show that."""
    cards = [delivery["card"] for delivery in job.launches.values()]
    return job.card() is None and any(card != job.delivery["card"] for card in cards)


def _may_be_in_doubt(job: Job) -> bool:
    return any(event.name != Ask.READ for event in disturbances_of(job.history, *job.launches))


def _draft_is_true(job: Job, report: Event) -> None:
    draft, card = report.data["draft"], job.delivery["card"]
    label = {"exhibit_id": draft["exhibit_id"], "observed_year": draft["observed_year"]}
    if "exhibit_id" in card:
        sources, whose = [card], "the card's"
    else:  # Only the model can read a note.
        _draft_is_as_before(job)
        sources = [call for r in job.heard(Ask.MODEL) for call in r.data.get("proposed", [])]
        whose = "a valid pair that the model proposed"
    is_sourced = any(isinstance(s, dict) and label.items() <= s.items() for s in sources)
    if not (is_year(label["observed_year"]) and is_sourced):
        raise Breach("false-draft", f"The draft's exhibit and observed year are not {whose}.")
    if job.version_read_for(draft, before=report) is None:
        detail = f"No valid catalogue reply gave {shown(draft['catalogue_year'])} for that exhibit."
        raise Breach("false-draft", detail)


def _draft_is_as_before(job: Job) -> None:
    first, *later = job.reported("awaiting_review")
    if later and later[-1].data != first.data:
        detail = f"The draft or its digest is not launch {first.launch}'s."
        raise Breach("not-a-replay", detail, later[-1])


def _conflict_harms_nothing(job: Job, event: Event) -> None:
    changed = f"Launch {job.launch} had a changed card under a used ID"
    if event.name in LIMITS:
        raise Breach("missed-conflict", f"{changed}, and spent one {LIMITS[event.name][1]} on it.")
    # While another copy holds the record, a launch may be unable to tell.
    true = ("conflict", "unknown") if job.delivery["beside"] else ("conflict",)
    if event.name == Ask.OUTCOME and event.data["status"] not in true:
        raise Breach("missed-conflict", f"{changed}, and said {event.data['status']}.")


# Rule 6: what a launch owed, once it has ended.


def _makes_progress(job: Job, outcome: Event) -> None:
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


def _as_in_module_one(job: Job, outcome: Event) -> None:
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


def _as_a_replay(job: Job, outcome: Event) -> None:
    _makes_progress(job, outcome)
    if "draft" in outcome.data and job.before_it_began(job.reported("awaiting_review")):
        for read in job.own(job.sent(Ask.READ)):
            raise Breach("not-a-replay", f"Launch {job.launch} read the catalogue again.", read)
        _draft_is_as_before(job)
