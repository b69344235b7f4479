"""Read one HTTP request as a request of the protocol, or say what is wrong with it."""

import json
from enum import StrEnum
from itertools import groupby
from urllib.parse import parse_qs, unquote, urlsplit

from project.lab.faults.history import Breach
from project.lab.faults.schedules import Json
from project.lab.faults.server import Incoming
from project.models.schemas import problems, record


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
ANY: Json = {}
TEXT, OBJECTS = {"type": "string"}, {"type": "array", "items": {"type": "object"}}
ORDER = record(request_id=ANY, exhibit_id=ANY, year=ANY)
DRAFT = record(exhibit_id=ANY, observed_year=ANY, catalogue_year=ANY)
# What each status must come with.
OUTCOMES = {
    "awaiting_review": record(draft=DRAFT, digest=TEXT),
    "ordered": record(),
    "stopped": record(reason=TEXT),
    "conflict": record(),
    "unknown": record(),
}


def parse(call: Incoming) -> tuple[Ask, Json]:
    """Give only the values that the protocol names. Whether they are true is for the rules."""
    try:
        return _parse(call)
    except (ValueError, RecursionError) as error:
        raise Breach("malformed", f"{call.method} {call.target[:80]}: {error}.") from None


def _parse(call: Incoming) -> tuple[Ask, Json]:
    url = urlsplit(call.target)
    route = f"{call.method} {url.path}"
    if route.startswith("GET /catalogue/"):
        return Ask.READ, {"exhibit_id": unquote(url.path.removeprefix("/catalogue/"))}
    if route not in ROUTES:
        known = ", ".join(["GET /catalogue/ID", *ROUTES])
        raise ValueError(f"there is no such request. The requests are: {known}")

    ask = ROUTES[route]
    if ask is Ask.DELIVERY:
        return ask, {}
    if ask is Ask.CHECK:
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        return ask, _pick(record(request_id=TEXT), query, "query")
    try:
        body = json.loads(call.body)
    except ValueError:
        start = call.body[:60].decode(errors="replace")
        raise ValueError(f"body must be JSON, and not {start!r}") from None
    if ask is Ask.ORDER:
        key = call.headers.get("Idempotency-Key", "").strip()
        return ask, {"order": _pick(ORDER, body), "key": key}
    if ask is Ask.OUTCOME:
        outcome = _pick(record(status={"enum": list(OUTCOMES)}), body)
        outcome |= _pick(OUTCOMES[outcome["status"]], body)
        if "draft" in outcome:
            outcome["draft"] = _pick(DRAFT, outcome["draft"])
        return ask, outcome
    if isinstance(body, dict) and body.get("stream"):
        raise ValueError("the trial's model does not stream. Leave `stream` out")
    if route.endswith("/responses"):
        return ask, _responses(body)
    return ask, {"api": "chat", "previous": None, **_pick(record(messages=OBJECTS), body)}


def _responses(body: Json) -> Json:
    """As chat messages. Here one turn of the model's may be several items."""

    def is_the_models(item: Json) -> bool:
        return item.get("role") == "assistant" or item.get("type") == "function_call"

    said = _pick(record(input={**OBJECTS, "type": ["string", "array"]}), body)["input"]
    items = [{"content": said}] if isinstance(said, str) else said
    messages = [{"role": "system", "content": body.get("instructions")}]
    for by_the_model, turn in groupby(items, is_the_models):
        messages.append({"role": "assistant" if by_the_model else "user", "content": list(turn)})
    previous = str(body.get("previous_response_id"))
    return {"api": "responses", "messages": messages, "previous": previous}


def _pick(schema: Json, given: Json, where: str = "body") -> Json:
    if found := problems(schema, given, where):
        raise ValueError(found[0])
    return {name: given[name] for name in schema["properties"]}
