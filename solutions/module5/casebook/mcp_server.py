"""A fictional shop's MCP server, on the official SDK. Both its tools honour idempotency keys.

Needs the package mcp.
"""

import sys

from mcp.server import MCPServer
from starlette.requests import Request
from starlette.responses import JSONResponse

server = MCPServer("shop")
MADE: dict[str, dict[str, object]] = {"refunds": {}, "emails": {}}  # each by its key


@server.tool()
def refund(ticket: str, amount: int, idempotency_key: str) -> str:
    """Refund this many pence to the customer."""
    MADE["refunds"].setdefault(idempotency_key, {"ticket": ticket, "amount": amount})
    return "Refunded."


@server.tool()
def email(ticket: str, text: str, idempotency_key: str) -> str:
    """Write to the customer."""
    MADE["emails"].setdefault(idempotency_key, {"ticket": ticket, "text": text})
    return "Sent."


@server.custom_route("/made/{effect}", methods=["GET"])
async def made(request: Request) -> JSONResponse:
    """For crashtest to count."""
    return JSONResponse(list(MADE[request.path_params["effect"]].values()))


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
