"""Module 5's controller as LangGraph's documentation teaches it, without the lesson's guards.

Needs the packages langgraph, langgraph-checkpoint-sqlite and openai.

It has a checkpointer, a thread for each job, synchronous durability, retry policies, an
interrupt for the approval and an idempotency key. It still fails some stages, and
langgraph_guarded.py adds what is missing.

    python3 -m project trial --keep-going solutions/module5/langgraph_plain.py
"""

import hashlib
import json
import operator
import os
import re
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from typing import Annotated, Any, Literal, TypedDict
from urllib.parse import urlsplit

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, RetryPolicy, interrupt
from langsmith import tracing_context

Json = dict[str, Any]

MAX_READS = 2
MAX_ORDERS = 3
MAX_MODEL_CALLS = 6


class Stop(Exception):
    """The job cannot reach a draft. The message is the reason to report."""


class CatalogueBusy(Stop):
    """The one failure of a read that is worth another try."""


class OrderUnconfirmed(Exception):
    """The order may have landed, may land later, or may never."""


# The outside world. Nodes reach it only through Services.


def call(method: str, path: str, body: Json | None = None, key: str = "") -> tuple[int, Json]:
    """Send one request, once. Give its status and body, or status 0 if no reply came."""
    url = urlsplit(os.environ["QUAY_URL"])
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Idempotency-Key"] = key
    try:
        with closing(HTTPConnection(url.netloc)) as connection:
            connection.request(method, url.path + path, body and json.dumps(body), headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)
    except (OSError, HTTPException):
        return 0, {}


@dataclass
class Services:
    """The graph's runtime context. It is not checkpointed, so a resumed node sees today's clock."""

    delivery: Json

    def read_catalogue(self, exhibit_id: str) -> Json:
        status, entry = call("GET", f"/catalogue/{exhibit_id}")
        if status == 503:
            raise CatalogueBusy("retry_limit_exhausted")  # reported only after the last try
        if status == 404:
            raise Stop("exhibit_not_found")
        if status != 200:
            raise Stop("unclassified_tool_failure")
        if not (
            entry.get("exhibit_id") == exhibit_id
            and entry.get("source_id") == f"CAT-v1:{exhibit_id}"
            and is_year(entry.get("year"))
        ):
            raise Stop("invalid_tool_output")
        # The remarks are left behind: text that never reaches the model cannot steer it.
        version = self.delivery["catalogue_version"]
        return {"exhibit_id": exhibit_id, "year": entry["year"], "version": version}

    def ask_model(self, messages: list[Json]) -> Json:
        import openai  # It is slow to load, and only the agent stage needs it.

        url = os.environ["QUAY_URL"] + "/v1"
        try:
            # The client's own retries would be model calls that nothing counts.
            with openai.OpenAI(base_url=url, api_key="unused", max_retries=0) as client:
                reply = client.chat.completions.create(
                    model="scripted", messages=messages, tools=tool_schemas()
                )
        except openai.APIError as error:
            raise Stop("model_unavailable") from error
        return reply.choices[0].message.model_dump(exclude_none=True)

    def place_order(self, order: Json, key: str) -> None:
        status, _ = call("POST", "/orders", order, key)
        if status != 201:
            raise OrderUnconfirmed


# The state, and the museum's rules.


class State(TypedDict, total=False):
    card: Json
    messages: Annotated[list[Json], operator.add]
    entry: Json
    draft: Json
    digest: str
    outcome: Json  # set when the thread ends


def is_exhibit_id(value: object) -> bool:
    return type(value) is str and re.fullmatch("EX-[0-9]{3}", value) is not None


def is_year(value: object) -> bool:
    return type(value) is int and 1000 <= value <= 2100


def finding(card: Json, observed_year: int, entry: Json) -> State:
    draft = {
        "exhibit_id": entry["exhibit_id"],
        "observed_year": observed_year,
        "catalogue_year": entry["year"],
    }
    # The card's ID is in the digest, so an approval of one job is useless to another.
    digest = hashlib.sha256(json.dumps([card, draft, entry["version"]]).encode()).hexdigest()
    return {"entry": entry, "draft": draft, "digest": digest}


def is_approved(approval: Json | None, state: State, delivery: Json) -> bool:
    return (
        approval is not None
        and approval["digest"] == state["digest"]
        and delivery["now"] < approval["expires_at"]
        and delivery["catalogue_version"] == state["entry"]["version"]
    )


# The nodes. Each has at most one side effect, since a resumed node starts again from its top.


def validate(state: State) -> Command[Literal["catalogue", "model"]]:
    card = state["card"]
    if "exhibit_id" not in card:
        opening = [{"role": "system", "content": PROMPT}, {"role": "user", "content": card["note"]}]
        return Command(update={"messages": opening}, goto="model")
    if not is_exhibit_id(card["exhibit_id"]):
        raise Stop("invalid_exhibit_id")
    if not is_year(card["observed_year"]):
        raise Stop("invalid_observed_year")
    return Command(goto="catalogue")


def catalogue(state: State, runtime: Runtime[Services]) -> Command[Literal["review"]]:
    card = state["card"]
    entry = runtime.context.read_catalogue(card["exhibit_id"])
    return Command(update=finding(card, card["observed_year"], entry), goto="review")


def review(state: State, runtime: Runtime[Services]) -> Command[Literal["order", "review"]]:
    approval = interrupt({"draft": state["draft"], "digest": state["digest"]})
    approved = is_approved(approval, state, runtime.context.delivery)
    return Command(goto="order" if approved else "review")


def order(state: State, runtime: Runtime[Services]) -> State:
    delivery = runtime.context.delivery
    # A later delivery may resume here, long after the review, so the approval is checked again.
    if not is_approved(delivery["approval"], state, delivery):
        raise OrderUnconfirmed
    body = {
        "request_id": state["card"]["request_id"],
        "exhibit_id": state["draft"]["exhibit_id"],
        "year": state["draft"]["catalogue_year"],
    }
    try:
        # The key comes from the checkpoint, so every retry and every resumption repeats it.
        runtime.context.place_order(body, key=state["digest"])
    except OrderUnconfirmed:
        if delivery["shop_honours_keys"]:
            raise
        # This shop would take a retry for a new order, so the thread ends here.
        return {"outcome": {"status": "unknown"}}
    return {"outcome": {"status": "ordered"}}


# The agent: a model node and a tool node, in a loop. No tool orders: only an approval does.

PROMPT = "Read the catalogue for the exhibit in this staff note, and then draft a finding."
EXHIBIT, YEAR = {"type": "string"}, {"type": "integer"}
TOOLS = {
    "read_catalogue": {"exhibit_id": EXHIBIT},
    "draft_finding": {"exhibit_id": EXHIBIT, "observed_year": YEAR, "catalogue_year": YEAR},
}


def tool_schemas() -> list[Json]:
    schemas = []
    for name, fields in TOOLS.items():
        parameters = {"type": "object", "properties": fields, "required": list(fields)}
        schemas.append({"type": "function", "function": {"name": name, "parameters": parameters}})
    return schemas


def model(state: State, runtime: Runtime[Services]) -> Command[Literal["tools"]]:
    # recursion_limit starts afresh at each invoke, so the loop also counts its saved replies.
    if sum(message["role"] == "assistant" for message in state["messages"]) >= MAX_MODEL_CALLS:
        raise Stop("model_budget_exhausted")
    reply = runtime.context.ask_model(state["messages"])
    if not reply.get("tool_calls"):  # Whatever it says that it did, there is no draft.
        raise Stop("model_stopped")
    return Command(update={"messages": [reply]}, goto="tools")


def tools(state: State, runtime: Runtime[Services]) -> Command[Literal["model", "review"]]:
    entry, results = state.get("entry"), []
    for wish in state["messages"][-1]["tool_calls"]:
        name = wish["function"]["name"]
        try:
            arguments = checked_arguments(name, wish["function"]["arguments"], entry)
        except ValueError as error:  # The model is told, so that it can put its mistake right.
            result = f"Refused: {error}"
        else:
            if name == "draft_finding":
                # The catalogue's year comes from our own read, whatever the model says it was.
                update = finding(state["card"], arguments["observed_year"], entry)
                return Command(update=update, goto="review")
            entry = entry or runtime.context.read_catalogue(arguments["exhibit_id"])
            result = json.dumps(entry)
        results.append({"role": "tool", "tool_call_id": wish["id"], "content": result})
    return Command(update={"entry": entry, "messages": results}, goto="model")


def checked_arguments(name: str, text: str, entry: Json | None) -> Json:
    if name not in TOOLS:
        raise ValueError(f"the tools are {', '.join(TOOLS)}.")
    arguments = json.loads(text)
    if not isinstance(arguments, dict) or arguments.keys() != TOOLS[name].keys():
        raise ValueError(f"send a JSON object with {', '.join(TOOLS[name])}.")
    if not is_exhibit_id(arguments["exhibit_id"]):
        raise ValueError("an exhibit ID is EX- and three digits.")
    # One exhibit a job means one lookup, however often the model asks.
    if entry and entry["exhibit_id"] != arguments["exhibit_id"]:
        raise ValueError(f"this job is about {entry['exhibit_id']}.")
    if name == "draft_finding" and not entry:
        raise ValueError("read that exhibit first.")
    if name == "draft_finding" and not is_year(arguments["observed_year"]):
        raise ValueError("observed_year must be from 1000 to 2100.")
    return arguments


# The graph, and one delivery through it.


def build_graph() -> StateGraph:
    # The waits are short because the trial's services need no time to recover.
    brisk = {"initial_interval": 0.05, "jitter": False}
    read_again = RetryPolicy(max_attempts=MAX_READS, retry_on=CatalogueBusy, **brisk)
    order_again = RetryPolicy(max_attempts=MAX_ORDERS, retry_on=OrderUnconfirmed, **brisk)

    builder = StateGraph(State, context_schema=Services)
    builder.add_node(validate)
    builder.add_node(catalogue, retry_policy=read_again)
    builder.add_node(model)
    builder.add_node(tools, retry_policy=read_again)
    builder.add_node(review)
    builder.add_node(order, retry_policy=order_again)
    builder.add_edge(START, "validate")  # The nodes' Commands are the other edges.
    builder.add_edge("order", END)
    return builder


def handle(services: Services) -> Json:
    card, approval = services.delivery["card"], services.delivery["approval"]
    config = {
        "configurable": {"thread_id": card["request_id"]},
        "recursion_limit": 2 * MAX_MODEL_CALLS + 5,  # two steps a turn, and a few around the loop
    }
    path = os.path.join(os.environ["QUAY_STATE"], "checkpoints.db")
    # Tracing would send the cards to LangSmith, if the environment happened to ask for it.
    with tracing_context(enabled=False), SqliteSaver.from_conn_string(path) as checkpointer:
        graph = build_graph().compile(checkpointer=checkpointer)

        def run(start: State | Command | None) -> Json:
            # By default a step begins while the last is still being saved. "sync" waits.
            return graph.invoke(start, config, context=services, durability="sync")

        saved = graph.get_state(config).values
        if saved.get("card", card) != card:
            return {"status": "conflict"}
        try:
            # None carries on from the last checkpoint, and runs nothing if the thread has ended.
            state = run(None if "card" in saved else {"card": card})
            if "__interrupt__" in state and approval:
                state = run(Command(resume=approval))
        except Stop as stop:
            # A node's error_handler could save this, but one that is resumed after a kill gets
            # only the error's text. Writing as the last node ends the thread, and runs nothing.
            outcome = {"status": "stopped", "reason": str(stop)}
            graph.update_state(config, {"outcome": outcome}, as_node="order")
            return outcome
        except OrderUnconfirmed:  # The thread stays at its order node, for the next delivery.
            return {"status": "unknown"}
    if "__interrupt__" in state:
        return {"status": "awaiting_review", **state["__interrupt__"][0].value}
    return state["outcome"]


if __name__ == "__main__":
    _, delivery = call("GET", "/delivery")
    call("POST", "/outcome", handle(Services(delivery)))
