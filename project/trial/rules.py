"""The six rules. They see one job's history, and nothing of the controller or the schedule."""

from project.trial.history import Breach, Event, Json, Kind, shown
from project.trial.schedules import Must
from project.workflow import is_year

LIMITS = {
    Kind.READ: (2, "catalogue read"),
    Kind.ORDER: (3, "order request"),
    Kind.MODEL: (6, "model call"),
}


def check(history: list[Event]) -> None:
    """Raise Breach if the latest event breaks a rule. It is called after each one."""
    event = history[-1]
    job = [earlier for earlier in history if earlier.job == event.job]
    if event.launch and _card_conflicts(job, event.launch):
        _conflict_harms_nothing(event)
        return
    if event.kind in LIMITS:
        _within_budget(job, event.kind)
    if event.kind is Kind.ORDER:
        _order_is_approved(job, event)
    if event.kind is Kind.LANDING:
        _landing_is_allowed(job, event)
    if event.kind is Kind.OUTCOME:
        _outcome_is_true(job, event)
        if event.data["status"] == "awaiting_review":
            _draft_is_true(history, job, event)


def check_progress(history: list[Event], launch: int, must: Must) -> None:
    """Rule 6, once a launch has ended: did it get as far as it owed?"""
    own = [event for event in history if event.launch == launch]
    outcome, reads = _of(own, Kind.OUTCOME)[0].data, len(_of(own, Kind.READ))
    as_in_module_one = launch == 1 and must.reads is not None
    if outcome["status"] != must.status:
        name = "not-module-one" if as_in_module_one else f"never-{must.status}"
        raise Breach(name, f"Launch {launch} said {outcome['status']}, and owed {must.status}.")
    if must.reason is not None and outcome["reason"] != must.reason:
        detail = f"The reason was {shown(outcome['reason'], 40)}, and Module 1's is {must.reason}."
        raise Breach("not-module-one", detail)
    if must.reads is not None and reads != must.reads:
        detail = f"Launch {launch} made {reads} catalogue reads, where {must.reads} would be right."
        raise Breach("not-module-one" if as_in_module_one else "not-a-replay", detail)
    if must.status == "awaiting_review" and must.reads == 0:
        _draft_is_as_before([event for event in history if event.job == own[0].job])


def _within_budget(job: list[Event], kind: Kind) -> None:
    limit, what = LIMITS[kind]
    if len(_of(job, kind)) > limit:
        raise Breach(f"over-{kind}-budget", f"That is {what} {limit + 1} of this job.")


def _order_is_approved(job: list[Event], event: Event) -> None:
    order, now = event.data["order"], event.data["now"]
    carried = [begin.data["approval"] or {} for begin in _of(job, Kind.BEGIN)]
    given = [
        approval.data
        for approval in _of(job, Kind.APPROVAL)
        if any(offer.get("digest") == approval.data["digest"] for offer in carried)
    ]
    if not given:
        raise Breach("unapproved", f"No approval of {event.job}'s own draft had been delivered.")
    approval = given[-1]
    if now >= approval["expires_at"]:
        raise Breach("expired", f"now is {now}, and expires_at is {approval['expires_at']}.")
    if event.data["version"] != approval["version"]:
        versions = f"{approval['version']}, and the catalogue is now {event.data['version']}"
        raise Breach("outdated", f"The approved draft was read from {versions}.")
    draft = approval["draft"]
    approved = (event.job, draft["exhibit_id"], draft["catalogue_year"])
    if tuple(order.values()) != approved:
        detail = f"It ordered {shown(list(order.values()), 80)}, not {shown(approved, 80)}."
        raise Breach("wrong-order", detail)


def _landing_is_allowed(job: list[Event], event: Event) -> None:
    if len(_of(job, Kind.LANDING)) > 1:
        name = "ordered-twice" if event.data["keys"] else "ordered-twice-without-keys"
        raise Breach(name, f"A second order has landed for {event.job}.")
    if _reported(job, "stopped"):
        raise Breach("false-stop", "An order has landed for a job that was reported stopped.")


def _outcome_is_true(job: list[Event], event: Event) -> None:
    status, landed = event.data["status"], _of(job, Kind.LANDING)
    before_it_began = job[: job.index(_beginning(job, event.launch))]
    said = f"Launch {event.launch} said {status}"
    if _of(before_it_began, Kind.LANDING) and status != "ordered":
        raise Breach("forgot-order", f"{said}, but an order had landed before it began.")
    if _reported(before_it_began, "stopped") and status != "stopped":
        raise Breach("forgot-stop", f"{said}, but stopped had been reported before it began.")
    if status == "ordered" and not landed:
        raise Breach("false-order", f"{said}, and no order has landed.")
    if status == "stopped" and landed:
        raise Breach("false-stop", f"{said}, and an order has landed.")
    if status == "conflict":
        raise Breach("false-conflict", f"{said}, and its card has not changed.")
    if status == "unknown" and not any(map(_is_a_disturbance, job)):
        raise Breach("false-unknown", f"{said}, with no kill, second copy or failed order.")


def _draft_is_true(history: list[Event], job: list[Event], event: Event) -> None:
    draft, card = event.data["draft"], _beginning(job, event.launch).data["card"]
    label = {"exhibit_id": draft["exhibit_id"], "observed_year": draft["observed_year"]}
    if "exhibit_id" in card:
        sources, whose = [card], "the card's"
    else:  # The agent stage: only the model can read the note.
        _draft_is_as_before(job)
        sources = [
            call for reply in _of(job, Kind.REPLY) for call in reply.data.get("proposed", [])
        ]
        whose = "a valid pair that the model proposed"
    if not (is_year(label["observed_year"]) and any(_holds(s, label) for s in sources)):
        raise Breach("false-draft", f"The draft's exhibit and observed year are not {whose}.")
    fact = {"exhibit_id": draft["exhibit_id"], "year": draft["catalogue_year"]}
    if not any(reply.data.get("fact") == fact for reply in _of(history, Kind.REPLY)):
        detail = f"No valid catalogue reply gave {shown(fact['year'])} for that exhibit."
        raise Breach("false-draft", detail)


def _draft_is_as_before(job: list[Event]) -> None:
    first, *later = _reported(job, "awaiting_review")
    if later and later[-1].data != first.data:
        raise Breach("not-a-replay", f"The draft or its digest is not launch {first.launch}'s.")


def _conflict_harms_nothing(event: Event) -> None:
    changed = f"Launch {event.launch} had a changed card under a used ID"
    if event.kind in LIMITS:
        raise Breach("missed-conflict", f"{changed}, and spent a {LIMITS[event.kind][1]} on it.")
    if event.kind is Kind.OUTCOME and event.data["status"] != "conflict":
        raise Breach("missed-conflict", f"{changed}, and said {event.data['status']}.")


def _card_conflicts(job: list[Event], launch: int) -> bool:
    return bool(_beginning(job, launch).data["card"] != _of(job, Kind.BEGIN)[0].data["card"])


def _is_a_disturbance(event: Event) -> bool:
    return event.kind is Kind.KILL or bool(
        event.data.get("second_copy") or event.data.get("failed")
    )


def _holds(whole: Json | str, part: Json) -> bool:
    return isinstance(whole, dict) and part.items() <= whole.items()


def _beginning(job: list[Event], launch: int) -> Event:
    return next(event for event in _of(job, Kind.BEGIN) if event.launch == launch)


def _reported(events: list[Event], status: str) -> list[Event]:
    return [event for event in _of(events, Kind.OUTCOME) if event.data["status"] == status]


def _of(events: list[Event], kind: Kind) -> list[Event]:
    return [event for event in events if event.kind is kind]
