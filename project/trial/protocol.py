"""Read one HTTP request as a request of the protocol, or say what is wrong with it."""

import json
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from project.trial.history import Json, Kind, shown

ROUTES = {
    "GET /delivery": Kind.DELIVERY,
    "POST /orders": Kind.ORDER,
    "GET /orders": Kind.CHECK,
    "POST /outcome": Kind.OUTCOME,
    "POST /v1/chat/completions": Kind.MODEL,
}
# What each status must come with.
OUTCOMES: dict[str, dict[str, type]] = {
    "awaiting_review": {"draft": dict, "digest": str},
    "ordered": {},
    "stopped": {"reason": str},
    "conflict": {},
    "unknown": {},
}
DRAFT_FIELDS = ("exhibit_id", "observed_year", "catalogue_year")
ORDER_FIELDS = ("request_id", "exhibit_id", "year")
TYPE_NAMES = {dict: "a JSON object", str: "a string", list: "a list", object: "any value"}


class Request(NamedTuple):
    kind: Kind
    values: Json  # only what the protocol names


def parse(method: str, target: str, key: str | None, body: bytes) -> Request:
    """Raise ValueError for a malformed request. Whether its values are true is for the rules."""
    url = urlsplit(target)
    route = f"{method} {url.path}"
    if route.startswith("GET /catalogue/"):
        return Request(Kind.READ, {"exhibit_id": unquote(url.path.removeprefix("/catalogue/"))})
    if route not in ROUTES:
        known = ", ".join(["GET /catalogue/ID", *ROUTES])
        raise ValueError(f"There is no {route[:80]}. The requests are: {known}.")

    kind = ROUTES[route]
    if kind is Kind.DELIVERY:
        return Request(kind, {})
    if kind is Kind.CHECK:
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        return Request(kind, _pick(query, {"request_id": str}, f"The query of {route}"))

    where = f"The body of {route}"
    given = _json_object(body, where)
    if kind is Kind.ORDER:
        order = _pick(given, dict.fromkeys(ORDER_FIELDS, object), where)
        return Request(kind, {"order": order, "key": (key or "").strip()})
    if kind is Kind.OUTCOME:
        return Request(kind, _outcome(given, where))
    return Request(kind, _chat(given, where))


def _outcome(given: Json, where: str) -> Json:
    status = _pick(given, {"status": str}, where)["status"]
    if status not in OUTCOMES:
        raise ValueError(f"The status {shown(status)} is not one of: {', '.join(OUTCOMES)}.")
    outcome = {"status": status, **_pick(given, OUTCOMES[status], f"An outcome of {status}")}
    if "draft" in outcome:
        outcome["draft"] = _pick(given["draft"], dict.fromkeys(DRAFT_FIELDS, object), "A draft")
    return outcome


def _chat(given: Json, where: str) -> Json:
    chat = _pick(given, {"messages": list}, where)
    if not all(isinstance(message, dict) for message in chat["messages"]):
        raise ValueError("Each of the model's messages must be a JSON object.")
    if given.get("stream"):
        raise ValueError("The trial's model does not stream. Leave `stream` out.")
    return chat


def _json_object(body: bytes, where: str) -> Json:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ValueError(f"{where} is not a JSON object: {body[:60].decode(errors='replace')!r}")
    return value


def _pick(given: Json, fields: dict[str, type], where: str) -> Json:
    for name, kind in fields.items():
        if name not in given:
            raise ValueError(f"{where} has no `{name}`.")
        if not isinstance(given[name], kind):
            raise ValueError(
                f"{where} needs {TYPE_NAMES[kind]} as `{name}`, not {shown(given[name])}."
            )
    return {name: given[name] for name in fields}
