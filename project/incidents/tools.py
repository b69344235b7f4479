"""The agent's five tools. They only read, and only the incident that is being analysed."""

import json
from dataclasses import dataclass
from typing import Annotated, cast

from project.incidents.fixtures import Incident, bullets
from project.models.schemas import check_call, schema_of
from project.models.seam import Tool, ToolCall, ToolResult


@dataclass(frozen=True)
class Lookup:
    incident_id: Annotated[str, {"description": "The active incident's ID", "maxLength": 20}]


@dataclass(frozen=True)
class Search(Lookup):
    query: Annotated[str, {"description": "A few keywords", "minLength": 1, "maxLength": 200}]


TOPICS = {
    "get_service_metrics": "metrics",
    "get_recent_deployments": "deployments",
    "get_dependencies": "dependencies",
    "get_previous_incidents": "previous incidents",
}
TOOLS = [
    Tool("get_service_metrics", "Timestamped metrics around the incident.", schema_of(Lookup)),
    Tool("get_recent_deployments", "The day's deployments and rollbacks.", schema_of(Lookup)),
    Tool("get_dependencies", "What the service depends on, with its status.", schema_of(Lookup)),
    Tool("search_runbook", "The runbook entries that best match a query.", schema_of(Search)),
    Tool("get_previous_incidents", "Earlier incidents, related or not.", schema_of(Lookup)),
]


def use_tool(incident: Incident, call: ToolCall) -> ToolResult:
    def refuse(why: str) -> ToolResult:
        return ToolResult(call.id, f"Error: {why}", is_error=True)

    # A model that is told only what was wrong tends to send it again. Say what would work.
    query = {"query": "a few keywords"} if call.name == "search_runbook" else {}
    advice = f"Send {json.dumps({'incident_id': incident.id, **query})}"
    if bad := check_call(TOOLS, call.name, call.arguments):
        return refuse(bad.advice if bad.no_such_tool else f"{bad.advice}. {advice}")
    arguments = cast(dict[str, str], call.arguments)
    if arguments["incident_id"] != incident.id:
        return refuse(f"only {incident.id} can be read. {advice}")
    if call.name in TOPICS:
        return ToolResult(call.id, incident.evidence(TOPICS[call.name]))
    entries = incident.search_runbook(arguments["query"])
    return ToolResult(call.id, bullets(entries) or "No entry matches.")
