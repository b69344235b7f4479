"""Refund a ticket and tell the customer, through the official MCP client. There is no model.

Needs the package mcp.

After its first call the client fetches the list of tools. If that fails, `call_tool` raises though
the refund has landed, so even a failed read can make the plain agent pay twice.
"""

import asyncio
import sys
from uuid import uuid4

from job import FIXED, STATE, TICKET, URL
from mcp import Client

CALLS = {"refund": {"amount": 1250}, "email": {"text": "We have refunded you."}}


async def handle() -> None:
    async with Client(URL) as client:
        for tool, arguments in CALLS.items():
            done = STATE / f"{TICKET}.{tool}.done"
            if done.exists():
                continue
            key = f"{TICKET}/{tool}" if FIXED else str(uuid4())  # The fix: the key names the job.
            common = {"ticket": TICKET, "idempotency_key": key}
            result = await client.call_tool(tool, common | arguments)
            if result.is_error:
                sys.exit(f"{tool} failed: {result.content}")
            done.touch()


asyncio.run(handle())
