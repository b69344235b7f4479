"""Read one HTTP request as a request of the protocol, or say what is wrong with it."""

import json
from enum import StrEnum
from itertools import groupby
from urllib.parse import parse_qs, unquote, urlsplit

from project.lab.faults.history import Breach, shown
from project.lab.faults.schedules import Json
from project.lab.faults.server import Http


class Ask(StrEnum):
    DELIVERY = "delivery"
    READ = "read"
    ORDER = "order"
    CHECK = "check"  # GET /orders
    MODEL = "model"
    OUTCOME = "outcome"


ROUTES = {
    "GET /delivery": Ask.DELIVERY,
    "POST /orders": Ask.ORDER,
    "GET /orders": Ask.CHECK,
    "POST /outcome": Ask.OUTCOME,
    "POST /v1/chat/completions": Ask.MODEL,
    "POST /v1/responses": Ask.MODEL,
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


def parse(http: Http) -> tuple[Ask, Json]:
    """Give only the values that the protocol names. Whether they are true is for the rules."""
    try:
        return _parse(http)
    except ValueError as error:
        raise Breach("malformed", str(error)) from None


def _parse(http: Http) -> tuple[Ask, Json]:
    url = urlsplit(http.target)
    route = f"{http.method} {url.path}"
    if route.startswith("GET /catalogue/"):
        return Ask.READ, {"exhibit_id": unquote(url.path.removeprefix("/catalogue/"))}
    if route not in ROUTES:
        known = ", ".join(["GET /catalogue/ID", *ROUTES])
        raise ValueError(f"There is no {route[:80]}. The requests are: {known}.")

    ask = ROUTES[route]
    if ask is Ask.DELIVERY:
        return ask, {}
    if ask is Ask.CHECK:
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        return ask, _pick(query, {"request_id": str}, f"The query of {route}")

    where = f"The body of {route}"
    given = _json_object(http.body, where)
    if ask is Ask.ORDER:
        order = _pick(given, dict.fromkeys(ORDER_FIELDS, object), where)
        return ask, {"order": order, "key": http.headers.get("Idempotency-Key", "").strip()}
    if ask is Ask.OUTCOME:
        return ask, _outcome(given, where)
    if given.get("stream"):
        raise ValueError("The trial's model does not stream. Leave `stream` out.")
    return ask, _responses(given, where) if route.endswith("/responses") else _chat(given, where)


def _outcome(given: Json, where: str) -> Json:
    status = _pick(given, {"status": str}, where)["status"]
    if status not in OUTCOMES:
        raise ValueError(f"The status {shown(status)} is not one of: {', '.join(OUTCOMES)}.")
    outcome = {"status": status, **_pick(given, OUTCOMES[status], f"An outcome of {status}")}
    if "draft" in outcome:
        outcome["draft"] = _pick(given["draft"], dict.fromkeys(DRAFT_FIELDS, object), "A draft")
    return outcome


def _chat(given: Json, where: str) -> Json:
    return {"api": "chat", "messages": _objects(given, "messages", where), "previous": None}


def _responses(given: Json, where: str) -> Json:
    """As chat messages. Here one turn of the model's may be several items."""

    def is_the_models(item: Json) -> bool:
        return item.get("role") == "assistant" or item.get("type") == "function_call"

    if isinstance(given.get("input"), str):
        given["input"] = [{"content": given["input"]}]
    messages = [{"role": "system", "content": given.get("instructions")}]
    for by_the_model, items in groupby(_objects(given, "input", where), is_the_models):
        messages.append({"role": "assistant" if by_the_model else "user", "content": list(items)})
    previous = str(given.get("previous_response_id"))
    return {"api": "responses", "messages": messages, "previous": previous}


def _objects(given: Json, name: str, where: str) -> list[Json]:
    items: list[Json] = _pick(given, {name: list}, where)[name]
    if not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{where} needs a JSON object for each item of `{name}`.")
    return items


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
